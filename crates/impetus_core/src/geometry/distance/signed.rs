//! Chooses the algorithm for a signed distance.

use super::cache::{CLEARANCE, SHALLOW};
use super::gjk::{self, Gjk, Separation};
use super::minkowski::Difference;
use super::{PairCache, Proximity, epa, over_triangle, with_half_space, with_sphere};
use crate::geometry::Convex;
use crate::geometry::pair::Pair;
use crate::math::Pose;

/// The quickest way to the signed distance that starts from no guess but the cached simplex.
pub fn signed_distance(a: &Convex, b: &Convex, b_in_a: Pose, cache: &mut PairCache) -> Proximity {
    with_sphere(a, b, b_in_a).unwrap_or_else(|| {
        let pair = &Pair::new(a, b, b_in_a);
        over_triangle(pair, f32::INFINITY).unwrap_or_else(|| measure(pair, f32::INFINITY, cache))
    })
}

/// GJK, and EPA if the cores overlap. It stops at any axis with a gap of more than `enough`.
pub fn measure(pair: &Pair, enough: f32, cache: &mut PairCache) -> Proximity {
    if let Some(nearest) = with_half_space(pair) {
        return nearest;
    }
    let difference = Difference::new(pair);
    let mut simplex = cache.simplex(pair, &difference);
    let found = match gjk::search(&difference, &mut simplex, (enough + pair.rounding).into()) {
        Gjk::Apart(found) => found,
        Gjk::Overlapping => epa::penetration(&difference, &mut simplex),
    };
    cache.conclude(pair, &simplex, found)
}

/// Follows a shallow overlap from the last query without EPA, which makes resting pairs cheap.
///
/// Lifted apart along the last normal, the cores are GJK's to measure, and it starts at the features
/// that met last time. If those still face each other once the lift is taken back, their normal is
/// a way out that no nearby direction improves on.
pub fn follow_overlap(pair: &Pair, cache: &mut PairCache) -> Option<Proximity> {
    const TRIES: usize = 3;
    /// The cosine of 1.4 milliradians, which is as well as GJK finds the normal of a curve.
    const SAME_DIRECTION: f64 = 1.0 - 1e-6;

    let clearance = f64::from(CLEARANCE * pair.scale);
    let shallow = f64::from(-SHALLOW * pair.scale)..0.25 * clearance;
    let mut gap = f64::from(cache.separation + pair.rounding);
    if !cache.has_simplex() || !shallow.contains(&gap) {
        return None;
    }
    let mut axis = cache.axis(pair).as_dvec3();
    for _ in 0..TRIES {
        let lift = axis * (clearance - gap);
        let difference = Difference::new(pair).with_b_moved(lift);
        let mut simplex = cache.simplex(pair, &difference);
        let Gjk::Apart(lifted) = gjk::search(&difference, &mut simplex, f64::INFINITY) else {
            return None;
        };
        gap = lifted.gap - lift.dot(lifted.normal);
        let settled = simplex.weigh_under(-lift)
            || axis.dot(lifted.normal) > SAME_DIRECTION && difference.is_curved();
        let proximity = cache.conclude(pair, &simplex, Separation { gap, ..lifted });
        if settled && gap > shallow.start {
            return Some(proximity);
        }
        if !(shallow.start..0.0).contains(&gap) {
            return None;
        }
        axis = lifted.normal;
    }
    None
}
