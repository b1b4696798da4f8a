//! How gravity and damping act on one body.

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
