//! The plugin's own components, by which it tells the game's writes from its own.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::motion::{AngularVelocity, LinearVelocity, Position, Rotation};
use crate::simulation::BodyId;

/// Marks bodies, colliders and their ancestors: the entities whose `Transform` matters.
#[derive(Component, Default, Clone, PartialEq, Serialize, Deserialize)]
#[component(on_remove = redefine, clone_behavior = Ignore)]
pub struct Tracked;

/// What a body's components held when the plugin last read or wrote them. Whatever differs from
/// this, the game has changed.
///
/// Bevy's saved worlds hold it too. That tells a [`Position`] that was only shown from one that was
/// written, so an instance goes by its `Transform` and its new parent.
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
    /// It has been warned of being far from the origin.
    pub is_far: bool,
    /// The id that it was last given, which spares writeback a search. It may be stale.
    pub id: BodyId,
}

impl LastSynced {
    /// Stand-ins for the components that a body cannot do without, should the game remove them.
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
