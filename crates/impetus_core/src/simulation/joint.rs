//! Joints as a game describes them, and what it can read of them.
//!
//! Each [`JointKind`] is a preset of [`SixAxis`], the one joint that the solver knows. To add a
//! kind, add a variant here. The compiler then asks for three matches, all in this file: its axes,
//! the check of its numbers, and its reading. Everything else follows from its axes.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::checks::{are_non_negative, is_rigid};
use super::six_axis::{CONE, COORDINATES, RIM, SLIDE, SixAxis, TWIST};
use super::{BodyId, JointAxis, JointId, SpringDef};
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

/// The named joints.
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

impl JointKind {
    /// Its locked and free axes. The solver needs the three slides to be all locked, all but the
    /// first, or none; and the same of the three turns.
    #[inline(always)]
    pub fn six_axis(&self) -> SixAxis {
        let mut joint = SixAxis::default();
        match *self {
            Self::Distance(length) => (joint.axes[SLIDE], joint.is_radial) = (length, true),
            Self::Spherical {
                swing_limit,
                cone_friction,
                turns,
            } => {
                joint.locked[..TWIST].fill(true);
                joint.axes[TWIST..CONE].copy_from_slice(&turns);
                if let Some(limit) = swing_limit {
                    joint.axes[CONE].limits = Some((f32::NEG_INFINITY, limit));
                    joint.cone_friction = cone_friction;
                }
            }
            Self::Revolute(hinge) => joint.free_only(TWIST, hinge),
            Self::Prismatic(slide) => joint.free_only(SLIDE, slide),
            Self::Fixed(None) => joint.locked = [true; 6],
            Self::Fixed(Some(spring)) => {
                for axis in &mut joint.axes[..CONE] {
                    axis.spring = Some(SpringDef {
                        target: 0.0,
                        ..spring
                    });
                }
            }
        }
        joint
    }

    /// Whether its numbers can be simulated, those that [`Self::six_axis`] ignores included.
    fn is_valid(&self) -> bool {
        match *self {
            Self::Distance(axis) | Self::Revolute(axis) | Self::Prismatic(axis) => axis.is_valid(),
            Self::Spherical {
                swing_limit,
                cone_friction,
                turns,
            } => {
                are_non_negative(&[swing_limit.unwrap_or(0.0), cone_friction])
                    && turns.iter().all(JointAxis::is_valid)
            }
            Self::Fixed(spring) => spring.is_none_or(SpringDef::is_valid),
        }
    }

    /// The coordinate, linear error and angular error, given the second frame's pose in the first.
    /// Of the twist angles that differ by whole turns, it takes the one nearest to `last_twist`.
    fn coordinate_and_errors(
        &self,
        Pose { position, rotation }: Pose,
        last_twist: f32,
    ) -> (f32, f32, f32) {
        let (Vec3 { x, y, z }, w) = (rotation.xyz, rotation.w);
        let twist = 2.0 * libm::atan2f(x, w);
        let twist = twist + TAU * ((last_twist - twist) / TAU).round();
        let swing = 2.0 * libm::atan2f(libm::hypotf(y, z), libm::hypotf(x, w));
        let turn = 2.0 * libm::atan2f(rotation.xyz.length(), w.abs());
        let distance = position.length();
        match *self {
            Self::Distance(length) => (distance, length.excess(distance), 0.0),
            Self::Spherical {
                swing_limit, turns, ..
            } => {
                let beyond_cone = swing_limit.map_or(0.0, |limit| swing - limit);
                (twist, distance, turns[0].excess(twist).max(beyond_cone))
            }
            Self::Revolute(hinge) => (twist, distance, hinge.excess(twist).max(swing)),
            Self::Prismatic(slide) => (
                position.x,
                position.with_x(slide.excess(position.x)).length(),
                turn,
            ),
            Self::Fixed(_) => (0.0, distance, turn),
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

/// What a joint did in the last step, for reading and for warm starting.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct JointForces {
    /// The last substep's force on each coordinate: from its lock or spring, its motor, and its limits.
    pub warm_start: [Vec3; COORDINATES],
    /// The twist angle, including whole turns.
    pub twist: f32,
    /// The step's mean, on the second body at its anchor.
    pub force: Vec3,
    pub torque: Vec3,
    /// For a joint in the iterative solver: its error at the settings' substeps, divided by what is
    /// tolerated.
    pub strain: f32,
    /// For one in the direct solver: how fast each coordinate's rate changed by rotation alone, `J̇
    /// v`.
    pub curvatures: [f32; RIM],
    /// The mass that geometric stiffness added across a distance joint.
    pub added_mass: f32,
    /// Whether a motor is on the way to its target, with force to spare.
    pub is_travelling: bool,
}

impl JointForces {
    pub fn new(kind: &JointKind) -> Self {
        Self {
            twist: kind.six_axis().expected_twist(),
            ..Self::default()
        }
    }
}

/// A joint's position, error and load.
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

    /// `relative` is the second frame's pose in the first.
    pub(super) fn reading(&self, relative: Pose, forces: &JointForces) -> JointReading {
        let (coordinate, linear_error, angular_error) =
            self.kind.coordinate_and_errors(relative, forces.twist);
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
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.kind.six_axis().axes.iter().any(JointAxis::is_driven)
    }

    pub(super) fn is_valid(&self) -> bool {
        let Self {
            bodies,
            frames,
            kind,
            collide: _,
            break_force: _,
            break_torque: _,
        } = *self;
        kind.is_valid() && bodies[0] != bodies[1] && frames.into_iter().all(is_rigid)
    }
}
