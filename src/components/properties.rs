//! How gravity, damping, speed limits and contacts act on one body.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;

/// Multiplies [`Gravity`](crate::Gravity) for one body.
#[derive(
    Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Serialize, Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct GravityScale(pub f32);

impl Default for GravityScale {
    fn default() -> Self {
        Self(1.0)
    }
}

/// The rate, per second, at which a dynamic body's [`LinearVelocity`](crate::LinearVelocity) decays.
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
pub struct LinearDamping(pub f32);

/// The rate, per second, at which a dynamic body's [`AngularVelocity`](crate::AngularVelocity) decays.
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
pub struct AngularDamping(pub f32);

/// The greatest speed of a dynamic body's centre of mass, in metres per second.
///
/// Forces cannot take the body past it. A contact or a joint can, for as long as it pushes.
#[derive(
    Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Serialize, Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct MaxLinearSpeed(pub f32);

impl Default for MaxLinearSpeed {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

/// The greatest spin of a dynamic body, in radians per second.
///
/// Torques cannot take the body past it. A contact or a joint can, for as long as it pushes.
#[derive(
    Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Serialize, Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct MaxAngularSpeed(pub f32);

impl Default for MaxAngularSpeed {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

/// When two dynamic bodies touch, the one with the higher dominance acts as if it were infinitely heavy. The default
/// is 0. It has no effect between two bodies that both have joints, and every dynamic body yields to static and kinematic ones.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Dominance(pub i8);
