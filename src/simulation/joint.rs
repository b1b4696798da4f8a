//! Every joint is the same thing: two frames, some of whose six relative motions are locked,
//! while the others may be limited, driven or sprung.

use serde::{Deserialize, Serialize};

use super::BodyId;
use crate::math::Pose;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointDef {
    /// Two different bodies.
    pub bodies: [BodyId; 2],
    /// The joint's frame on each body, relative to its origin. X is the axis that a joint
    /// hinges, twists or slides on, and every coordinate is zero where the frames coincide.
    pub frames: [Pose; 2],
    pub kind: JointKind,
    /// Whether the two bodies collide with each other.
    pub collide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointKind {
    /// The coordinate is the distance between the frames; equal limits make it rigid.
    Distance(Freedom),
    Spherical {
        /// The cone's half angle.
        swing_limit: Option<f32>,
        /// The twist about X, then the swing about the first frame's Y and Z.
        turns: [Freedom; 3],
    },
    Revolute(Freedom),
    Prismatic(Freedom),
    /// A spring makes the weld yield; its target is unused.
    Fixed(Option<SpringDef>),
}

/// What acts on a coordinate that is not locked, in metres or radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Freedom {
    pub limits: Option<(f32, f32)>,
    pub motor: Option<MotorDef>,
    pub spring: Option<SpringDef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MotorDef {
    pub velocity: f32,
    /// In newtons or newton metres; finite.
    pub max_force: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpringDef {
    pub target: f32,
    /// Undamped, in hertz; positive.
    pub frequency: f32,
    pub damping_ratio: f32,
}
