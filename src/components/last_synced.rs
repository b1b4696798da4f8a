//! Internal components that let the plugin distinguish the game's writes from its own.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::motion::{AngularVelocity, LinearVelocity, Position, Rotation};
use crate::hierarchy::{PreciseTranslation, refine};
use crate::math::DVec3;
use crate::simulation::BodyId;

/// Marks bodies, colliders and their ancestors: the entities whose `Transform` matters.
#[derive(Component, Default, Clone, PartialEq, Serialize, Deserialize)]
#[component(on_remove = redefine, clone_behavior = Ignore)]
pub struct Tracked;

/// The values of a body's components when the plugin last read or wrote them. Any difference is a change by the game.
///
/// It is also stored in worlds that Bevy saves. That distinguishes a [`Position`] written by the plugin from one
/// written by the game, so a spawned instance is placed by its `Transform` and its new parent.
#[derive(Component, Reflect, Clone, Default, PartialEq, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
#[component(on_remove = redefine)]
#[require(
    Position,
    Rotation,
    LinearVelocity,
    AngularVelocity,
    Transform,
    Tracked
)]
pub struct LastSynced {
    pub position: Vec3,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub local_translation: Vec3,
    pub rotation: Quat,
    pub local_rotation: Quat,
    pub local_scale: Vec3,
    pub asleep: bool,
    /// `local_translation` in full precision, and not relative to the origin. Interpolation leaves it alone.
    #[serde(default)]
    pub exact_translation: DVec3,
    /// The body's last known id, which saves a lookup in writeback. It may be stale.
    pub id: BodyId,
}

impl LastSynced {
    /// A translation in full precision. The coordinates that the game has not written keep all their digits.
    pub fn refine_translation(
        &self,
        shown: Vec3,
        base: DVec3,
        precise: Option<&PreciseTranslation>,
    ) -> DVec3 {
        let is_kept: [bool; 3] = shown.cmpeq(self.local_translation).into();
        let kept = DVec3::select(is_kept.into(), self.exact_translation, DVec3::NAN);
        refine(shown, base, &[Some(kept), precise.map(|it| it.0)])
    }

    /// Replacements for a body's required components, in case the game removes them.
    pub fn stand_ins(&self) -> impl Bundle + use<> {
        let transform = Transform::from_translation(self.local_translation);
        let pose = (Position(self.position), Rotation(self.rotation));
        let rest = (LinearVelocity::ZERO, AngularVelocity::ZERO);
        (
            self.clone(),
            transform.with_rotation(self.local_rotation),
            pose,
            rest,
        )
    }
}
