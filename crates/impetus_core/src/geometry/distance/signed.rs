//! Chooses the algorithm for a signed distance.

use super::cache::{CLEARANCE, SHALLOW};
use super::gjk::{self, Gjk, SeparatingAxis};
use super::minkowski::MinkowskiDifference;
use super::{PairCache, Proximity, epa, over_triangle, with_half_space, with_sphere};
use crate::geometry::Convex;
use crate::geometry::posed_shapes::PosedShapes;
use crate::math::Pose;

/// The signed distance, by a closed form if there is one. Only the cached simplex is reused.
pub fn signed_distance(a: &Convex, b: &Convex, b_in_a: Pose, cache: &mut PairCache) -> Proximity {
    with_sphere(a, b, b_in_a).unwrap_or_else(|| {
        let pair = &PosedShapes::new(a, b, b_in_a);
        over_triangle(pair, f32::INFINITY).unwrap_or_else(|| gjk_epa(pair, f32::INFINITY, cache))
    })
}

/// GJK, and then EPA if the cores overlap. It stops at any axis that separates the shapes by more
/// than `margin`.
pub fn gjk_epa(pair: &PosedShapes, margin: f32, cache: &mut PairCache) -> Proximity {
    if let Some(nearest) = with_half_space(pair) {
        return nearest;
    }
    let difference = MinkowskiDifference::new(pair);
    let mut simplex = cache.simplex(pair, &difference);
    let found = match gjk::search(
        &difference,
        &mut simplex,
        (margin + pair.convex_radii).into(),
    ) {
        Gjk::Apart(found) => found,
        Gjk::Overlapping => epa::penetration(&difference, &mut simplex),
    };
    cache.finish(pair, &simplex, found)
}

/// Updates a shallow penetration from the last query without EPA, which makes resting pairs cheap.
///
/// The cores are moved apart along the last normal, so that GJK can measure them, starting from the
/// cached simplex. If the closest features still face each other when the move is undone, their
/// normal is a local minimum of the penetration depth.
pub fn track_penetration(pair: &PosedShapes, cache: &mut PairCache) -> Option<Proximity> {
    const TRIES: usize = 3;
    /// The cosine of 1.4 milliradians, which is GJK's accuracy for the normal of a curved surface.
    const SAME_DIRECTION: f64 = 1.0 - 1e-6;

    let clearance = f64::from(CLEARANCE * pair.scale);
    let shallow = f64::from(-SHALLOW * pair.scale)..0.25 * clearance;
    let mut gap = f64::from(cache.separation + pair.convex_radii);
    if !cache.has_simplex() || !shallow.contains(&gap) {
        return None;
    }
    let mut axis = cache.axis(pair).as_dvec3();
    for _ in 0..TRIES {
        let lift = axis * (clearance - gap);
        let difference = MinkowskiDifference::new(pair).with_b_moved(lift);
        let mut simplex = cache.simplex(pair, &difference);
        let Gjk::Apart(lifted) = gjk::search(&difference, &mut simplex, f64::INFINITY) else {
            return None;
        };
        gap = lifted.gap - lift.dot(lifted.normal);
        let settled = simplex.project(-lift)
            || axis.dot(lifted.normal) > SAME_DIRECTION && difference.is_curved();
        let proximity = cache.finish(pair, &simplex, SeparatingAxis { gap, ..lifted });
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
