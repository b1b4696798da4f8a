//! The distance algorithm of Gilbert, Johnson and Keerthi.
//!
//! A simplex inside the difference bounds the distance from above. The farthest point of the
//! difference toward the origin bounds it from below, and joins the simplex, until the two agree.

use glam::DVec3;

use super::minkowski::Difference;
use super::simplex::Simplex;

/// Flat shapes need a handful. Curved ones gain about a bit of the angle with each.
const MAX_ITERATIONS: usize = 64;
/// Nearer to the origin than this share of the precision, a simplex gives no direction.
const TOUCHING: f64 = 1e-2;

/// A unit axis from the first core to the second, and the gap between their shadows on it.
#[derive(Clone, Copy)]
pub struct Separation {
    pub normal: DVec3,
    pub gap: f64,
}

impl Separation {
    pub const UNKNOWN: Self = Self {
        normal: DVec3::Y,
        gap: f64::NEG_INFINITY,
    };

    #[inline]
    pub fn keep_wider(&mut self, normal: DVec3, gap: f64) {
        if gap > self.gap {
            *self = Self { normal, gap };
        }
    }
}

pub enum Gjk {
    /// The simplex is left at the nearest features.
    Apart(Separation),
    /// The simplex is left around the origin, or touching it.
    Overlapping,
}

/// It stops early at any axis with a gap of more than `enough`.
pub fn search(difference: &Difference, simplex: &mut Simplex, enough: f64) -> Gjk {
    let mut best = Separation::UNKNOWN;
    let mut last_distance = f64::INFINITY;
    for iteration in 1..=MAX_ITERATIONS {
        let nearest = simplex.reduce();
        let distance = nearest.length();
        if distance <= TOUCHING * difference.precision || simplex.vertices().len() == 4 {
            return Gjk::Overlapping;
        }
        let normal = nearest * (-1.0 / distance);
        let vertex = difference.support(normal);
        best.keep_wider(normal, -vertex.point.dot(normal));
        if best.gap > enough || distance - best.gap <= difference.precision {
            return Gjk::Apart(best);
        }
        if distance >= last_distance || iteration == MAX_ITERATIONS {
            break;
        }
        last_distance = distance;
        simplex.push(vertex);
    }
    // Rounding stopped the search. Unless it has shown a gap, the cores may well touch.
    if best.gap > 0.0 {
        Gjk::Apart(best)
    } else {
        Gjk::Overlapping
    }
}
