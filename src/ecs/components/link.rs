//! What the plugin keeps on entities for itself.

use bevy::prelude::*;

use super::{AngularVelocity, LinearVelocity, Position, Rotation};

/// Marks bodies, colliders and their ancestors: the entities whose `Transform` matters.
#[derive(Component, Default)]
pub struct Tracked;

/// Marks the dynamic and kinematic bodies, which puts them in tables apart from the static ones.
#[derive(Component)]
pub struct Movable;

/// What a body's components held when the plugin last read or wrote them. Whatever differs from
/// this, the game has changed.
#[derive(Component, Clone, Default)]
#[require(
    Position,
    Rotation,
    LinearVelocity,
    AngularVelocity,
    Transform,
    Tracked
)]
pub struct Seen {
    pub position: Vec3,
    pub rotation: Quat,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub local_translation: Vec3,
    pub local_rotation: Quat,
    pub asleep: bool,
}
