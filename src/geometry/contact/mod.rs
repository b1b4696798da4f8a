//! Contact manifolds: the few points that stand for the whole patch where two shapes meet.

mod clip;
mod face;
mod feature;
mod manifold;
mod patch;
mod rim;

use serde::{Deserialize, Serialize};

use super::distance::{self, CuboidAxis};
use super::pair::Pair;
use super::{Convex, PairCache};
use crate::math::{Pose, Vec3};
pub use face::contact_face;
pub use feature::ContactFeatures;
pub use manifold::{Manifold, ManifoldPoint};

/// Which algorithms find the contacts of convex shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NarrowPhaseMethod {
    /// Closed forms where they pay, and GJK and EPA elsewhere.
    #[default]
    Fastest,
    /// GJK and EPA for every pair.
    GjkEpa,
}

/// The points at which two shapes are at most `margin` apart.
#[inline]
pub fn collide(
    a: &Convex,
    b: &Convex,
    b_in_a: Pose,
    margin: f32,
    method: NarrowPhaseMethod,
    cache: &mut PairCache,
) -> Manifold {
    if method == NarrowPhaseMethod::Fastest
        && let Some(nearest) = distance::with_sphere(a, b, b_in_a)
    {
        return Manifold::at_one_point(nearest, margin);
    }
    collide_by_search(a, b, b_in_a, margin, method, cache)
}

/// Kept out of line, so that spheres do not pay for its stack frame.
#[inline(never)]
fn collide_by_search(
    a: &Convex,
    b: &Convex,
    b_in_a: Pose,
    margin: f32,
    method: NarrowPhaseMethod,
    cache: &mut PairCache,
) -> Manifold {
    let pair = &Pair::new(a, b, b_in_a);
    if let Some((normal, gap)) = cache.still_apart(pair, margin) {
        return Manifold::empty(normal, gap);
    }
    let mut nearest = None;
    if method == NarrowPhaseMethod::Fastest {
        if let (Convex::Cuboid { half_size: half_a }, Convex::Cuboid { half_size: half_b }) = (a, b)
        {
            if let Some(manifold) = collide_cuboids(pair, *half_a, *half_b, margin) {
                cache.remember_axis(pair, manifold.normal, manifold.separation);
                return manifold;
            }
        } else {
            nearest =
                distance::between_rods(pair).or_else(|| distance::follow_overlap(pair, cache));
        }
    }
    let nearest = nearest.unwrap_or_else(|| distance::measure(pair, margin, cache));
    if nearest.separation > margin {
        return Manifold::empty(nearest.normal, nearest.separation);
    }
    patch::around(pair, nearest, margin)
}

/// `None` where the separating-axis test does not find the nearest features.
#[inline]
fn collide_cuboids(pair: &Pair, half_a: Vec3, half_b: Vec3, margin: f32) -> Option<Manifold> {
    match distance::cuboid_axis(pair, half_a, half_b, margin) {
        CuboidAxis::Apart { normal, gap } => Some(Manifold::empty(normal, gap)),
        CuboidAxis::Face {
            of_a,
            normal,
            gap,
            widest,
        } => patch::on_face(pair, of_a, normal, gap, widest, margin),
        CuboidAxis::Edges(nearest) => Some(patch::around(pair, nearest, margin)),
        CuboidAxis::Unknown => None,
    }
}
