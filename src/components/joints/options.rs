//! The components that go beside a joint, on its entity.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::change_queue::redefine;

/// Disables the joint on this entity. It is inserted when a joint breaks. Remove it to repair the joint.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointDisabled;

/// Keeps a joint's two bodies from colliding, whatever its `collide` says. They do not collide by default either.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointCollisionDisabled;

/// Slows the motion of a joint's two bodies relative to each other.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointDamping {
    /// The rate, per second, at which the difference of their linear velocities decays.
    pub linear: f32,
    /// The same for their angular velocities.
    pub angular: f32,
}

/// Add it to a joint to read the joint's load after each step. It is zero while the joint does not act.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointForces {
    pub(crate) force: Vec3,
    pub(crate) torque: Vec3,
    pub(crate) motor_force: f32,
}

impl JointForces {
    /// No load yet.
    pub const fn new() -> Self {
        Self {
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            motor_force: 0.0,
        }
    }

    /// The step's mean force with which the second body loads the joint, in world axes. A hanging weight gives a
    /// downward one.
    pub const fn force(&self) -> Vec3 {
        self.force
    }

    /// The same for the torque, about the second body's anchor.
    pub const fn torque(&self) -> Vec3 {
        self.torque
    }

    /// The force or torque with which the joint's first motor drives its coordinate.
    pub const fn motor_force(&self) -> f32 {
        self.motor_force
    }
}
