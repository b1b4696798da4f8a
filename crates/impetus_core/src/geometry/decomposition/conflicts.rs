//! Pairs of surface points that have air between them, and so belong in different pieces. A good
//! cut parts many of them. The pair a, b has
//!
//! ```text
//! weight = distance((a + b) / 2, solid)
//! ```
//!
//! This is the midpoint test for convexity, as in Rahtu, Salo and Heikkilä 2006, "A New Convexity
//! Measure Based on a Probabilistic Interpretation of Images".

use glam::DVec3;

use super::field::Field;
use super::plane::Plane;
use super::sampling::scatter;

/// The number of pairs that are tried.
const PAIRS: usize = 320;
/// This many of the heaviest pair are added to the sum, so that a few chance ones decide little.
const DOUBT: f64 = 2.0;

pub struct Conflicts {
    pairs: Vec<([DVec3; 2], f64)>,
    total: f64,
}

impl Conflicts {
    /// Of pairs that weigh more than `least`.
    pub fn among(field: &Field, points: &[DVec3], least: f64) -> Self {
        let mut pairs = Vec::new();
        let count = PAIRS.min(points.len() * points.len());
        for step in (0..count).take_while(|_| !field.work.is_spent()) {
            let partner = (scatter(step).x * points.len() as f64) as usize;
            let (a, b) = (points[step % points.len()], points[partner]);
            let weight = field.nearest(a.midpoint(b), least).distance;
            if weight > least {
                pairs.push(([a, b], weight));
            }
        }
        let weights = pairs.iter().map(|&(_, weight)| weight);
        let total = weights.clone().sum::<f64>() + DOUBT * weights.fold(least, f64::max);
        Self { pairs, total }
    }

    /// The share that a cut leaves together. A point within `margin` of it may go either way.
    pub fn left_by(&self, plane: Plane, margin: f64) -> f64 {
        let is_together = |pair: &[DVec3; 2]| {
            let [a, b] = pair.map(|point| plane.height(point));
            a.min(b) > margin || a.max(b) < -margin
        };
        let left = self.pairs.iter().filter(|(pair, _)| is_together(pair));
        left.map(|(_, weight)| weight).sum::<f64>() / self.total
    }
}
