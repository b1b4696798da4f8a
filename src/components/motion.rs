//! A body's pose and velocities, and the markers that say how its `Transform` is treated.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;

/// Exactly where a body's origin is in the world. Writing it teleports a body of any kind, and wins
/// over a write to `Transform::translation`.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Position(pub Vec3);

/// Exactly how a body is turned in the world. Writing it turns a body of any kind at once, and wins
/// over a write to `Transform::rotation`.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Rotation(pub Quat);

/// Insert this along with a write to a `Transform`, and the kinematic bodies at or below the entity
/// jump to their new poses instead of moving there. It is removed once the write is synced in.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(storage = "SparseSet", on_add = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Teleport;

/// Has the kinematic bodies at or below this entity move to wherever their `Transform`s are put,
/// however far that is. Without it, a write that would speed one up by 30 m/s at once is a teleport.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct NoAutoTeleport;

/// Keeps a body's `Transform` at its exact pose, rather than between the last two steps.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct NoTransformEasing;

/// The velocity of a body's centre of mass, in world axes and metres per second.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct LinearVelocity(pub Vec3);

impl LinearVelocity {
    /// At rest.
    pub const ZERO: Self = Self(Vec3::ZERO);
}

/// A body's spin, in world axes and radians per second.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct AngularVelocity(pub Vec3);

impl AngularVelocity {
    /// Not turning.
    pub const ZERO: Self = Self(Vec3::ZERO);
}
