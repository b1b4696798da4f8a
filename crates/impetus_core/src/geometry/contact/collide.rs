//! The entry to the narrow phase for one pair of convex shapes.

use bevy_reflect::{Reflect, std_traits::ReflectDefault};
use serde::{Deserialize, Serialize};

use super::capsule_triangle::capsule_on_triangle;
use super::search::Search;
use super::{Manifold, Margins};
use crate::geometry::posed_shapes::PosedShapes;
use crate::geometry::{Convex, PairCache, distance};
use crate::math::{Pose, Vec3};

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

/// The contact manifold of two shapes, in the frame of the first.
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
        return Manifold::single_point(nearest, margins.touch);
    }
    match (a, b, method) {
        (
            &Convex::Cuboid { half_size: a },
            &Convex::Cuboid { half_size: b },
            NarrowPhaseMethod::Fastest,
        ) => collide_cuboids([a, b], b_in_a, margins, cache),
        (_, &Convex::Triangle(corners), NarrowPhaseMethod::Fastest) => {
            collide_with_triangle(a, corners, b_in_a, margins, cache)
        }
        _ => collide_by_search(a, b, b_in_a, margins, method, cache),
    }
}

/// The search is compiled anew for boxes, which are the commonest shape, and so has no choice of shape left in it.
#[inline(never)]
fn collide_cuboids(
    half_sizes @ [half_a, half_b]: [Vec3; 2],
    b_in_a: Pose,
    margins: Margins,
    cache: &mut PairCache,
) -> Manifold {
    let cuboids = || half_sizes.map(|half_size| Convex::Cuboid { half_size });
    let [a, b] = &cuboids();
    let found = search(
        [a, b],
        b_in_a,
        margins,
        cache,
        #[inline(always)]
        |search| search.between_cuboids(half_a, half_b),
    );
    found.unwrap_or_else(|| {
        let [a, b] = &cuboids();
        collide_by_search(a, b, b_in_a, margins, NarrowPhaseMethod::GjkEpa, cache)
    })
}

/// The same for triangles, of which a body on a mesh meets several.
#[inline(never)]
fn collide_with_triangle(
    a: &Convex,
    corners: [Vec3; 3],
    b_in_a: Pose,
    margins: Margins,
    cache: &mut PairCache,
) -> Manifold {
    let b = &Convex::Triangle(corners);
    if let Some(manifold) = capsule_on_triangle(a, b, b_in_a, margins) {
        *cache = PairCache::default();
        return manifold;
    }
    search(
        [a, b],
        b_in_a,
        margins,
        cache,
        #[inline(always)]
        |search| search.by_fast_paths(),
    )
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
    search(
        [a, b],
        b_in_a,
        margins,
        cache,
        #[inline(always)]
        |search| match method {
            NarrowPhaseMethod::Fastest => search.by_fast_paths(),
            NarrowPhaseMethod::GjkEpa => search.by_gjk_and_epa(),
        },
    )
}

/// Calls `find`, unless the cached axis still separates the shapes.
#[inline(always)]
fn search<T: From<Manifold>>(
    [a, b]: [&Convex; 2],
    b_in_a: Pose,
    margins: Margins,
    cache: &mut PairCache,
    find: impl FnOnce(&mut Search) -> T,
) -> T {
    let pair = &PosedShapes::new(a, b, b_in_a);
    match cache.cached_separating_axis(pair, margins.touch) {
        Some((normal, gap)) => Manifold::empty(normal, gap).into(),
        None => find(&mut Search {
            pair,
            margins,
            cache,
        }),
    }
}
