//! A body's pose and velocities, and the markers that say how its `Transform` is treated.

use std::ops::Mul;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use crate::math::Rot;

/// Where a body is after the last step, relative to the [`PhysicsOrigin`](crate::PhysicsOrigin). Writing it teleports a
/// body of any type, and overrides a write to `Transform::translation`. For `f64`, see
/// [`ExactPosition`](crate::ExactPosition).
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

impl Position {
    /// At this point.
    pub const fn new(position: Vec3) -> Self {
        Self(position)
    }

    /// At these coordinates.
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self(Vec3::new(x, y, z))
    }
}

impl From<Vec3> for Position {
    fn from(position: Vec3) -> Self {
        Self(position)
    }
}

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

impl Rotation {
    /// Not rotated.
    pub const IDENTITY: Self = Self(Quat::IDENTITY);

    /// The rotation that undoes this one.
    #[must_use]
    pub fn inverse(&self) -> Self {
        Self(self.0.conjugate())
    }
}

impl From<Quat> for Rotation {
    fn from(rotation: Quat) -> Self {
        Self(rotation)
    }
}

impl From<Rotation> for Quat {
    fn from(rotation: Rotation) -> Self {
        rotation.0
    }
}

impl Mul<Vec3> for Rotation {
    type Output = Vec3;

    fn mul(self, vector: Vec3) -> Vec3 {
        Rot::from(self.0) * vector
    }
}

impl Mul<Vec3> for &Rotation {
    type Output = Vec3;

    fn mul(self, vector: Vec3) -> Vec3 {
        *self * vector
    }
}

impl Mul for Rotation {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self((Rot::from(self.0) * Rot::from(first.0)).into())
    }
}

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

/// This is the default, so it changes nothing: every moving body's `Transform` is interpolated.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct TransformInterpolation;

/// This is the default, so it changes nothing: every fast body is swept, with its rotation, against all others.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct SweptCcd {}

impl SweptCcd {
    /// The same as the default, which sweeps rotation too.
    pub const LINEAR: Self = Self {};
    /// The default.
    pub const NON_LINEAR: Self = Self {};

    /// The default.
    pub const fn new() -> Self {
        Self {}
    }
}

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
