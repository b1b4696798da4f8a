//! The distance between convex shapes, by GJK (Gilbert, Johnson and Keerthi 1988, "A fast procedure
//! for computing the distance between complex objects in three-dimensional space"; Catto 2010,
//! "Computing Distance").
//!
//! Let v be the point nearest to the origin of a simplex inside the Minkowski difference. Then
//!
//! ```text
//! w = support(-v)        v · w / |v|  ≤  distance  ≤  |v|
//! ```
//!
//! The support point w joins the simplex, and this repeats until the two bounds agree.

use glam::DVec3;

use super::minkowski::MinkowskiDifference;
use super::simplex::Simplex;

/// Polyhedra need a handful. On a curved shape, each roughly halves the error in the normal.
const MAX_ITERATIONS: usize = 64;
/// A simplex nearer to the origin than this fraction of the precision gives no usable direction.
const TOUCHING: f64 = 1e-2;

/// A unit axis from the first core to the second, and their separation along it. That is negative
/// if their projections overlap.
#[derive(Clone, Copy)]
pub struct SeparatingAxis {
    pub normal: DVec3,
    pub gap: f64,
}

impl SeparatingAxis {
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
    Apart(SeparatingAxis),
    /// The simplex is left around the origin, or touching it.
    Overlapping,
}

/// It stops early at any axis with a separation of more than `margin`.
pub fn search(difference: &MinkowskiDifference, simplex: &mut Simplex, margin: f64) -> Gjk {
    let mut best = SeparatingAxis::UNKNOWN;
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
        if best.gap > margin || distance - best.gap <= difference.precision {
            return Gjk::Apart(best);
        }
        if distance >= last_distance || iteration == MAX_ITERATIONS {
            break;
        }
        last_distance = distance;
        simplex.push(vertex);
    }
    // Rounding stopped the progress. Unless a separating axis was found, assume an overlap.
    if best.gap > 0.0 {
        Gjk::Apart(best)
    } else {
        Gjk::Overlapping
    }
}
