//! The digits of a translation that `f32` drops.

use bevy::math::DVec3;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// `Transform::translation` in `f64`, for an entity that is far from its parent. For an entity with no parent, it is
/// the exact place in the world, which does not change when the [origin](crate::PhysicsOrigin) moves.
///
/// Physics uses each coordinate in place of the `Transform`'s, as long as it rounds to that. So a write to the
/// `Transform` overrides it, and writing it alone moves nothing.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct PreciseTranslation(pub DVec3);

/// The exact point that `shown`, which is relative to `base`, stands for. Each coordinate is that of the first
/// candidate that rounds to it, if there is one.
pub fn refine(shown: Vec3, base: DVec3, candidates: &[Option<DVec3>]) -> DVec3 {
    let candidates = candidates.iter().flatten().rev();
    candidates.fold(base + shown.as_dvec3(), |point, &exact| {
        let fits: [bool; 3] = (exact - base).as_vec3().cmpeq(shown).into();
        DVec3::select(fits.into(), exact, point)
    })
}
