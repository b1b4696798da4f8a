//! Contact manifolds: the few points that stand for the whole patch where two shapes meet.

mod clip;
mod face;
mod feature;
mod manifold;
mod neighbours;
mod patch;
mod rim;
mod search;
mod sides;

use bevy_reflect::{Reflect, std_traits::ReflectDefault};
pub(super) use neighbours::NEARLY_FACING;
use serde::{Deserialize, Serialize};

use super::pair::Pair;
use super::{Convex, PairCache, distance};
use crate::math::Pose;
pub use face::contact_face;
pub use feature::ContactFeatures;
pub use manifold::{Manifold, ManifoldPoint};
use search::Search;

/// Which algorithms find the contacts of convex shapes.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum NarrowPhaseMethod {
    /// Closed forms where they pay, and GJK and EPA elsewhere.
    #[default]
    Fastest,
    /// GJK and EPA for every pair.
    GjkEpa,
}

/// How far apart shapes may be and still have points.
#[derive(Clone, Copy)]
pub struct Margins {
    /// Shapes that are nowhere this near have none.
    pub touch: f32,
    /// Those that are have one wherever they are this near. It is no less than `touch`.
    pub points: f32,
}

impl From<f32> for Margins {
    #[inline]
    fn from(margin: f32) -> Self {
        Self {
            touch: margin,
            points: margin,
        }
    }
}

/// The points at which two shapes meet, or nearly.
#[inline(always)]
pub fn collide(
    a: &Convex,
    b: &Convex,
    b_in_a: Pose,
    margins: impl Into<Margins>,
    method: NarrowPhaseMethod,
    cache: &mut PairCache,
) -> Manifold {
    let margins = margins.into();
    if method == NarrowPhaseMethod::Fastest
        && let Some(nearest) = distance::with_sphere(a, b, b_in_a)
    {
        return Manifold::at_one_point(nearest, margins.touch);
    }
    collide_by_search(a, b, b_in_a, margins, method, cache)
}

/// Kept out of line, so that spheres do not pay for its stack frame.
#[inline(never)]
fn collide_by_search(
    a: &Convex,
    b: &Convex,
    b_in_a: Pose,
    margins: Margins,
    method: NarrowPhaseMethod,
    cache: &mut PairCache,
) -> Manifold {
    let pair = &Pair::new(a, b, b_in_a);
    if let Some((normal, gap)) = cache.still_apart(pair, margins.touch) {
        return Manifold::empty(normal, gap);
    }
    let mut search = Search {
        pair,
        margins,
        cache,
    };
    match method {
        NarrowPhaseMethod::Fastest => search.by_shortcuts(),
        NarrowPhaseMethod::GjkEpa => search.by_gjk_and_epa(),
    }
}
