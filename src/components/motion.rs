//! A body's pose and velocities, and the markers that say how its `Transform` is treated.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;

/// The exact world position of a body's origin. Writing it teleports a body of any type, and overrides a write to
/// `Transform::translation`.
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

/// The exact world rotation of a body. Writing it rotates a body of any type instantly, and overrides a write to
/// `Transform::rotation`.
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

/// Insert this when you write a `Transform` to make the kinematic bodies on the entity and its descendants jump to
/// their new poses instead of moving there. It is removed once the write has been synced.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(storage = "SparseSet", on_add = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Teleport;

/// Makes the kinematic bodies on this entity and its descendants always move to their `Transform`s, however far that
/// is. Without it, a write that would suddenly speed a body up by 30 m/s counts as a teleport.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct NoAutoTeleport;

/// Turns off interpolation for a body. Its `Transform` holds its exact pose, not one between the last two steps.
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
