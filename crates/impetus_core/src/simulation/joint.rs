//! Joints as a game describes them, and what it can read of them.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::batch_class::BatchClass;
use super::six_axis::{COORDINATES, RIM};
use super::{Body, BodyId, JointId};
use crate::math::{Pose, Vec3};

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
    /// It breaks, and is removed, when a step's mean force or torque is over these.
    pub break_force: Option<f32>,
    pub break_torque: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointKind {
    /// The coordinate is the distance between the frames; equal limits make it rigid.
    Distance(JointAxis),
    Spherical {
        /// The cone's half angle.
        swing_limit: Option<f32>,
        /// The coefficient of friction along the cone's rim.
        cone_friction: f32,
        /// The twist about X, then the swing about the first frame's Y and Z.
        turns: [JointAxis; 3],
    },
    Revolute(JointAxis),
    Prismatic(JointAxis),
    /// A spring makes the weld yield; its target is unused.
    Fixed(Option<SpringDef>),
}

/// What acts on a coordinate that is not locked, in metres or radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointAxis {
    pub limits: Option<(f32, f32)>,
    pub motor: Option<MotorDef>,
    pub spring: Option<SpringDef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MotorDef {
    /// With a target, its size is the greatest speed on the way there.
    pub velocity: f32,
    /// The coordinate to go to and hold.
    pub target: Option<f32>,
    /// In newtons or newton metres; finite.
    pub max_force: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpringDef {
    pub target: f32,
    pub rate: SpringRate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SpringRate {
    /// Undamped, in hertz, for the mass that the spring moves; positive.
    Frequency { frequency: f32, damping_ratio: f32 },
    /// In N/m and N s/m, or N m/rad and N m s/rad. Either may be zero.
    Stiffness { stiffness: f32, damping: f32 },
}

impl SpringRate {
    /// The stiffness and the damping of a spring that moves this mass.
    pub fn coefficients(self, mass: f32) -> (f32, f32) {
        match self {
            Self::Frequency {
                frequency,
                damping_ratio,
            } => {
                let rate = TAU * frequency;
                (mass * rate * rate, 2.0 * damping_ratio * mass * rate)
            }
            Self::Stiffness { stiffness, damping } => (stiffness, damping),
        }
    }
}

impl MotorDef {
    /// The speed to ask for at the coordinate `value`, where it moves this mass. On the way to a target
    /// it plans to brake with half of its force, and leaves the rest for the load.
    pub fn wanted_speed(&self, value: f32, mass: f32, substep: f32) -> f32 {
        let Some(target) = self.target else {
            return self.velocity;
        };
        let left = target - value;
        let most = (self.velocity.abs()).min((self.max_force / mass * left.abs()).sqrt());
        (0.5 * left / substep).min(most).max(-most)
    }
}

impl JointKind {
    pub fn batch_class(&self) -> BatchClass {
        match self {
            Self::Distance(_) => BatchClass::A,
            Self::Spherical { .. } => BatchClass::B,
            Self::Revolute(_) => BatchClass::C,
            Self::Prismatic(_) | Self::Fixed(_) => BatchClass::D,
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// The twist angle nearest to which a first reading is taken: limits may span the half turn.
    pub fn expected_twist(&self) -> f32 {
        let (Self::Revolute(twist)
        | Self::Spherical {
            turns: [twist, ..], ..
        }) = self
        else {
            return 0.0;
        };
        match twist.limits {
            Some((lower, upper)) if upper - lower < TAU => 0.5 * (lower + upper),
            Some((lower, upper)) => 0.0_f32.clamp(lower, upper),
            None => 0.0,
        }
    }
}

/// What a joint did in the last step, and what the next one goes on from.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct JointForces {
    /// The last substep's force on each coordinate: from its lock or spring, its motor, and its limits.
    pub warm_start: [Vec3; COORDINATES],
    /// Whole turns included.
    pub twist: f32,
    /// The step's mean, on the second body at its anchor.
    pub force: Vec3,
    pub torque: Vec3,
    /// In a net: its error at the settings' substeps, over what is tolerated.
    pub strain: f32,
    /// Otherwise: how fast each coordinate's rate changed by the bodies' turning alone, `J̇ v`.
    pub curvatures: [f32; RIM],
    /// The mass that geometric stiffness added across a distance joint.
    pub added_mass: f32,
    /// Whether a motor is on the way to its target, with strength to spare.
    pub is_travelling: bool,
}

impl JointForces {
    pub fn new(kind: &JointKind) -> Self {
        Self {
            twist: kind.expected_twist(),
            ..Self::default()
        }
    }
}

pub struct JointReading {
    /// The hinge's or twist's angle, turns included, or the slide's travel, or the distance.
    pub coordinate: f32,
    /// How far the joint is from holding, in metres and in radians.
    pub linear_error: f32,
    pub angular_error: f32,
    /// On the second body, in world axes.
    pub force: Vec3,
    pub torque: Vec3,
}

/// A joint that gave way in the last step, and the load that broke it.
#[derive(Clone, Copy, Debug)]
pub struct BrokenJoint {
    pub id: JointId,
    pub force: f32,
    pub torque: f32,
}

impl JointDef {
    pub fn can_break(&self) -> bool {
        self.break_force.is_some() || self.break_torque.is_some()
    }

    pub fn breaks_under(&self, [force, torque]: [f32; 2]) -> bool {
        self.break_force.is_some_and(|most| force > most)
            || self.break_torque.is_some_and(|most| torque > most)
    }

    pub fn reading(&self, [a, b]: [&Body; 2], forces: &JointForces) -> JointReading {
        let b_in_a = a.frame.to_local(b.frame) * (b.origin * self.frames[1]);
        let Pose { position, rotation } = (a.origin * self.frames[0]).to_local(b_in_a);
        let (Vec3 { x, y, z }, w) = (rotation.xyz, rotation.w);
        let twist = 2.0 * libm::atan2f(x, w);
        let twist = twist + TAU * ((forces.twist - twist) / TAU).round();
        let swing = 2.0 * libm::atan2f(libm::hypotf(y, z), libm::hypotf(x, w));
        let turn = 2.0 * libm::atan2f(rotation.xyz.length(), w.abs());
        let distance = position.length();
        let (coordinate, linear_error, angular_error) = match self.kind {
            JointKind::Distance(length) => (distance, length.excess(distance), 0.0),
            JointKind::Spherical {
                swing_limit, turns, ..
            } => {
                let beyond_cone = swing_limit.map_or(0.0, |limit| swing - limit);
                (twist, distance, turns[0].excess(twist).max(beyond_cone))
            }
            JointKind::Revolute(hinge) => (twist, distance, hinge.excess(twist).max(swing)),
            JointKind::Prismatic(slide) => (
                position.x,
                position.with_x(slide.excess(position.x)).length(),
                turn,
            ),
            JointKind::Fixed(_) => (0.0, distance, turn),
        };
        JointReading {
            coordinate,
            linear_error,
            angular_error,
            force: forces.force,
            torque: forces.torque,
        }
    }

    /// A motor that wants to move keeps its island awake, however slow it is. One with a target does
    /// so only [on its way](JointForces::is_travelling).
    pub fn is_driven(&self) -> bool {
        let drives = |axis: &JointAxis| {
            axis.motor.is_some_and(|motor| {
                motor.target.is_none() && motor.velocity != 0.0 && motor.max_force > 0.0
            })
        };
        match &self.kind {
            JointKind::Distance(axis) | JointKind::Revolute(axis) | JointKind::Prismatic(axis) => {
                drives(axis)
            }
            JointKind::Spherical { turns, .. } => turns.iter().any(drives),
            JointKind::Fixed(_) => false,
        }
    }
}

impl JointAxis {
    /// How far a value lies outside the limits.
    fn excess(&self, value: f32) -> f32 {
        self.limits.map_or(0.0, |(lower, upper)| {
            (lower - value).max(value - upper).max(0.0)
        })
    }
}
