//! Contact manifolds: the few points that stand for the whole patch where two shapes meet.

mod clip;
mod face;
mod feature;
mod manifold;
mod patch;
mod rim;
mod search;
mod sides;

use serde::{Deserialize, Serialize};

use super::pair::Pair;
use super::{Convex, PairCache, distance};
use crate::math::Pose;
#[cfg(any(test, feature = "gizmos"))]
pub use face::contact_face;
pub use feature::ContactFeatures;
pub use manifold::{Manifold, ManifoldPoint};
use search::Search;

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
    let mut search = Search {
        pair,
        margin,
        cache,
    };
    match method {
        NarrowPhaseMethod::Fastest => search.by_shortcuts(),
        NarrowPhaseMethod::GjkEpa => search.by_gjk_and_epa(),
    }
}
