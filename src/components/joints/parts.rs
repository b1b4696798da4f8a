//! What all kinds of joint are made of.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The position and orientation of a joint on one of its bodies.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointFrame {
    /// The attachment point.
    pub anchor: JointAnchor,
    /// The axes that the joint's own axis is given in.
    pub basis: JointBasis,
}

/// The point at which a joint is attached to a body.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum JointAnchor {
    /// Relative to the body's origin, in its axes.
    Local(Vec3),
    /// In world space. It is converted to local space as soon as both bodies exist.
    FromGlobal(Vec3),
}

impl Default for JointAnchor {
    fn default() -> Self {
        Self::Local(Vec3::ZERO)
    }
}

/// The orientation of a joint's frame on a body.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum JointBasis {
    /// Relative to the body.
    Local(Quat),
    /// In world space. It is converted to local space as soon as both bodies exist.
    FromGlobal(Quat),
}

impl Default for JointBasis {
    fn default() -> Self {
        Self::Local(Quat::IDENTITY)
    }
}

/// The limits, motor and spring on one free axis of a joint. The axis's coordinate is in metres or radians.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointFreedom {
    /// The minimum and maximum of the coordinate. Either may be infinite.
    pub limits: Option<(f32, f32)>,
    /// Drives the coordinate at a speed, or to a position.
    pub motor: Option<JointMotor>,
    /// Pulls the coordinate to a target.
    pub spring: Option<JointSpring>,
}

impl JointFreedom {
    /// No limits, motor or spring.
    pub const FREE: Self = Self {
        limits: None,
        motor: None,
        spring: None,
    };

    /// Holds the coordinate at zero.
    pub const LOCKED: Self = Self::limited(0.0, 0.0);

    /// Keeps the coordinate within a range.
    pub const fn limited(min: f32, max: f32) -> Self {
        Self {
            limits: Some((min, max)),
            ..Self::FREE
        }
    }

    /// Adds a motor.
    pub const fn with_motor(mut self, motor: JointMotor) -> Self {
        self.motor = Some(motor);
        self
    }

    /// Adds a spring.
    pub const fn with_spring(mut self, spring: JointSpring) -> Self {
        self.spring = Some(spring);
        self
    }
}

/// How far a joint yields to a load: the inverse of stiffness, in m/N or rad/(N m). Zero is rigid.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointCompliance {
    /// Of the directions in which it cannot move.
    pub point: f32,
    /// Of the axes about which it cannot turn.
    pub angle: f32,
    /// Of the limits on its travel, angle, twist or length. It also covers a gear, a rack and a custom joint's rows.
    pub limit: f32,
    /// Of the limits on its swing.
    pub swing: f32,
}

impl JointCompliance {
    /// It does not yield.
    pub const RIGID: Self = Self::all(0.0);

    /// The same for every lock and limit.
    pub const fn all(compliance: f32) -> Self {
        Self {
            point: compliance,
            angle: compliance,
            limit: compliance,
            swing: compliance,
        }
    }
}

/// Drives a joint at a speed, or to a position. With a target speed of zero, it acts as joint friction.
///
/// It never takes the joint past a limit, however strong it is.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointMotor {
    /// In metres or radians per second. It must be zero if there is a target position.
    pub target_velocity: f32,
    /// In newtons or newton metres. It may be infinite.
    pub max_force: f32,
    /// The coordinate to go to and hold, in metres or radians.
    #[serde(default)]
    #[reflect(default)]
    pub target_position: Option<f32>,
    /// The maximum speed on the way to the target position, in metres or radians per second.
    #[serde(default)]
    #[reflect(default)]
    pub max_speed: Option<f32>,
}

impl JointMotor {
    /// A motor that drives towards this speed with at most this force or torque.
    pub const fn new(target_velocity: f32, max_force: f32) -> Self {
        Self {
            target_velocity,
            max_force,
            target_position: None,
            max_speed: None,
        }
    }

    /// A servo, which goes to this coordinate and holds it with at most this force or torque.
    pub const fn to_position(target_position: f32, max_force: f32) -> Self {
        Self {
            target_position: Some(target_position),
            ..Self::new(0.0, max_force)
        }
    }

    /// Limits the speed at which the motor moves to its target position.
    pub const fn with_max_speed(mut self, max_speed: f32) -> Self {
        self.max_speed = Some(max_speed);
        self
    }
}

/// Pulls a joint to a coordinate. Give it a frequency, so that it feels the same at any mass, or
/// the stiffness of a real spring.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointSpring {
    /// The coordinate at rest, in metres or radians.
    pub target: f32,
    /// The undamped frequency, in hertz, taking into account all the mass that is rigidly attached behind the spring.
    /// It must be zero if there is a stiffness.
    pub frequency: f32,
    /// 0 oscillates for ever, and 1 is critical damping. Used with `frequency`.
    pub damping_ratio: f32,
    /// In N/m, or in N m/rad for a rotation.
    #[serde(default)]
    #[reflect(default)]
    pub stiffness: Option<f32>,
    /// In N s/m, or in N m s/rad for a rotation. Used with `stiffness`.
    #[serde(default)]
    #[reflect(default)]
    pub damping: f32,
}

impl JointSpring {
    /// A spring of this frequency, in hertz, that rests at the coordinate zero.
    pub const fn new(frequency: f32, damping_ratio: f32) -> Self {
        Self {
            target: 0.0,
            frequency,
            damping_ratio,
            stiffness: None,
            damping: 0.0,
        }
    }

    /// A spring in N/m and N s/m that rests at the coordinate zero. For a rotation, the units are N m/rad and N m
    /// s/rad. A stiffness of zero makes a pure damper.
    pub const fn from_stiffness(stiffness: f32, damping: f32) -> Self {
        Self {
            stiffness: Some(stiffness),
            damping,
            ..Self::new(0.0, 0.0)
        }
    }

    /// Sets the coordinate at which the spring rests.
    pub const fn with_target(mut self, target: f32) -> Self {
        self.target = target;
        self
    }
}

/// The current state of a joint, from [`PhysicsWorld::joint`](crate::PhysicsWorld::joint).
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointReading {
    /// The hinge or twist angle (including full turns), the slider's travel, the distance, a pulley's length, or
    /// the value of a custom joint's first row.
    pub coordinate: f32,
    /// The position error of the constraint, in metres.
    pub linear_error: f32,
    /// The rotation error of the constraint, in radians.
    pub angular_error: f32,
    /// The force on the second body, in world axes. It is the last step's total impulse divided by the time step.
    pub force: Vec3,
    /// The torque on the second body, likewise.
    pub torque: Vec3,
}
