//! What all kinds of joint are made of.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Where a joint holds a body, and how it is turned there.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointFrame {
    /// The point that is held.
    pub anchor: JointAnchor,
    /// The axes that the joint's own axis is given in.
    pub basis: JointBasis,
}

/// The point at which a joint holds a body.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum JointAnchor {
    /// Relative to the body's origin, in its axes.
    Local(Vec3),
    /// In the world. It is made local when the joint first finds both its bodies.
    FromGlobal(Vec3),
}

impl Default for JointAnchor {
    fn default() -> Self {
        Self::Local(Vec3::ZERO)
    }
}

/// How a joint's frame is turned on a body.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum JointBasis {
    /// Relative to the body.
    Local(Quat),
    /// In the world. It is made local when the joint first finds both its bodies.
    FromGlobal(Quat),
}

impl Default for JointBasis {
    fn default() -> Self {
        Self::Local(Quat::IDENTITY)
    }
}

/// What acts on a motion that a joint leaves free. Its coordinate is in metres or radians.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointFreedom {
    /// The least and the greatest coordinate. Either may be infinite.
    pub limits: Option<(f32, f32)>,
    /// Drives the coordinate at a speed.
    pub motor: Option<JointMotor>,
    /// Pulls the coordinate to a target.
    pub spring: Option<JointSpring>,
}

impl JointFreedom {
    /// Nothing acts on the motion.
    pub const FREE: Self = Self {
        limits: None,
        motor: None,
        spring: None,
    };
}

/// Drives a joint at a speed. With a speed of zero it is the joint's friction.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointMotor {
    /// In metres or radians per second.
    pub target_velocity: f32,
    /// In newtons or newton metres. It may be infinite.
    pub max_force: f32,
}

impl JointMotor {
    /// A motor that reaches for this speed with at most this force or torque.
    pub const fn new(target_velocity: f32, max_force: f32) -> Self {
        Self {
            target_velocity,
            max_force,
        }
    }
}

/// Pulls a joint to a coordinate. It is tuned by frequency, so it feels the same at any mass.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointSpring {
    /// The coordinate at rest, in metres or radians.
    pub target: f32,
    /// How often it would swing without damping, in hertz.
    pub frequency: f32,
    /// At 0 it swings for ever, and at 1 it just fails to overshoot.
    pub damping_ratio: f32,
}

impl JointSpring {
    /// A spring that rests at the coordinate zero.
    pub const fn new(frequency: f32, damping_ratio: f32) -> Self {
        Self {
            target: 0.0,
            frequency,
            damping_ratio,
        }
    }

    /// Rests at this coordinate instead.
    pub const fn with_target(mut self, target: f32) -> Self {
        self.target = target;
        self
    }
}

/// How a joint stands, from [`PhysicsWorld::joint`](crate::PhysicsWorld::joint).
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointReading {
    /// The hinge's or the twist's angle, whole turns included, the slide's travel, or the distance.
    pub coordinate: f32,
    /// How far the joint is from holding, in metres.
    pub linear_error: f32,
    /// How far the joint is from holding, in radians.
    pub angular_error: f32,
    /// The force on the second body, in world axes.
    pub force: Vec3,
    /// The torque on the second body, in world axes.
    pub torque: Vec3,
}
