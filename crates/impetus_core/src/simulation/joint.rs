//! Joints as a game describes them.
//!
//! A [`JointKind`] is a preset of [`SixAxis`], the one joint that the solver knows, or else a few
//! [coupled rows](super::coupling). To add a kind, add a variant here. The compiler then asks for its
//! axes, the check of its numbers, and its reading.

use serde::{Deserialize, Serialize};

use super::batch_class::BatchClass;
use super::checks::{are_non_negative, is_positive, is_rigid};
use super::six_axis::{CONE, COORDINATES, RIM, SLIDE, SixAxis, TWIST};
use super::{
    BodyId, ConstraintFn, ConstraintRows, GeneralJoint, JointAxis, JointId, MotorDef, SpringDef,
};
use crate::math::{DVec3, Pose, Vec3, is_in_world};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    pub compliance: Compliance,
    /// The rates, per second, at which the bodies' relative linear and angular velocity decay.
    pub damping: [f32; 2],
    /// The rows of a [`JointKind::Custom`].
    pub constraint: Option<ConstraintFn>,
}

/// How far a joint yields to a load: the inverse of stiffness, in m/N or rad/(N m). Zero is rigid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compliance {
    /// Of its locked slides.
    pub point: f32,
    /// Of its locked turns.
    pub angle: f32,
    /// Of the limits on its slides, its twist or its distance, and of coupled rows.
    pub limit: f32,
    /// Of the limits on its swing.
    pub swing: f32,
}

impl Compliance {
    #[inline(always)]
    pub fn is_rigid(&self) -> bool {
        *self == Self::default()
    }
}

/// The named joints.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(
    clippy::large_enum_variant,
    reason = "a joint is copied in every snapshot, with no allocation"
)]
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
    /// The joint's frames are the game's, turned by [`GeneralJoint::basis`].
    General(GeneralJoint),
    /// The second body turns `ratio` times as far as the first, each about its frame's X.
    Gear {
        ratio: f32,
    },
    /// The second body slides along its X by `radius` for each radian of the first about its own.
    RackAndPinion {
        radius: f32,
    },
    /// The coordinate is the first frame's distance from its pulley, plus `ratio` times the second's.
    Pulley {
        /// Fixed points in the world.
        pulleys: [DVec3; 2],
        ratio: f32,
        length: JointAxis,
    },
    /// Its rows come from [`JointDef::constraint`].
    Custom,
}

impl JointKind {
    pub fn six_axis(&self) -> SixAxis {
        let mut joint = SixAxis::default();
        self.set_axes(&mut joint);
        joint
    }

    /// Writes its locked and free axes to a joint that has none. The solver needs the three slides to
    /// be all locked, all but the first, or none; and the same of the three turns.
    #[inline(always)]
    fn set_axes(&self, joint: &mut SixAxis) {
        match *self {
            Self::Distance(mut length) => {
                // As a limit, zero would stop a tethered body that falls past its anchor.
                if let Some((lower @ 0.0, upper)) = &mut length.limits
                    && *upper > 0.0
                {
                    *lower = f32::NEG_INFINITY;
                }
                (joint.axes[SLIDE], joint.is_radial) = (length, true);
            }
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
            Self::General(ref general) => *joint = general.six_axis(),
            Self::Gear { .. } | Self::RackAndPinion { .. } | Self::Pulley { .. } | Self::Custom => {
            }
        }
    }

    /// Whether any of its motors passes the test.
    #[inline(always)]
    pub fn has_motor(&self, test: impl Fn(&MotorDef) -> bool) -> bool {
        let passes = |axis: &JointAxis| axis.motor.as_ref().is_some_and(&test);
        match self {
            Self::Distance(axis) | Self::Revolute(axis) | Self::Prismatic(axis) => passes(axis),
            Self::Pulley { length, .. } => passes(length),
            Self::Spherical { turns, .. } => turns.iter().any(passes),
            Self::General(joint) => joint.linear.iter().chain(&joint.angular).any(passes),
            Self::Fixed(_) | Self::Gear { .. } | Self::RackAndPinion { .. } | Self::Custom => false,
        }
    }

    /// Which joints it shares a SIMD batch with. A poor choice only costs time.
    #[inline(always)]
    pub(super) fn batch_class(&self) -> BatchClass {
        match self {
            Self::Distance(_) => BatchClass::A,
            Self::Spherical { .. } => BatchClass::B,
            Self::Revolute(_) => BatchClass::C,
            _ => BatchClass::D,
        }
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
            Self::General(general) => general.is_valid(),
            Self::Gear { ratio: it } | Self::RackAndPinion { radius: it } => is_positive(it.abs()),
            Self::Pulley {
                pulleys,
                ratio,
                length,
            } => pulleys.into_iter().all(is_in_world) && is_positive(ratio) && length.is_valid(),
            Self::Custom => true,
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
    /// A lock has no motor or limits, and keeps its play in their places.
    pub warm_start: [Vec3; COORDINATES],
    /// The twist angle, including whole turns. For a gear or a rack, its phase.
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

/// A joint that gave way in the last step, and the load that broke it.
#[derive(Clone, Copy, Debug)]
pub struct BrokenJoint {
    pub id: JointId,
    pub force: f32,
    pub torque: f32,
}

impl JointDef {
    /// A rigid joint that does not break, between bodies that do not collide.
    pub fn new(bodies: [BodyId; 2], frames: [Pose; 2], kind: JointKind) -> Self {
        Self {
            bodies,
            frames,
            kind,
            collide: false,
            break_force: None,
            break_torque: None,
            compliance: Compliance::default(),
            damping: [0.0; 2],
            constraint: None,
        }
    }

    /// Writes its kind's axes, with its compliance, to a joint that has none. Returning one would copy it.
    #[inline(always)]
    pub(super) fn set_axes(&self, joint: &mut SixAxis) {
        self.kind.set_axes(joint);
        if !self.compliance.is_rigid() {
            soften(joint, self.compliance);
        }
    }

    /// Its axes, with its coupled rows as the first coordinates.
    pub(super) fn axes_with(&self, rows: &ConstraintRows) -> SixAxis {
        let mut joint = SixAxis::default();
        self.set_axes(&mut joint);
        for (coordinate, row) in rows.as_slice().iter().enumerate() {
            joint.axes[coordinate] = row.axis;
            joint.compliances[coordinate] = self.compliance.limit;
        }
        joint
    }

    /// Whether it leaves every motion free, and so only keeps its bodies from colliding. The solver never sees it.
    #[inline]
    pub fn only_filters(&self) -> bool {
        matches!(&self.kind, JointKind::General(joint) if joint.is_free())
            && self.damping == [0.0; 2]
    }

    pub fn can_break(&self) -> bool {
        self.break_force.is_some() || self.break_torque.is_some()
    }

    pub fn breaks_under(&self, [force, torque]: [f32; 2]) -> bool {
        self.break_force.is_some_and(|most| force > most)
            || self.break_torque.is_some_and(|most| torque > most)
    }

    /// A motor that wants to move keeps its island awake, however slow it is. One with a target does
    /// so only [on its way](JointForces::is_travelling).
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.kind.has_motor(MotorDef::is_driven)
    }

    pub(super) fn is_valid(&self) -> bool {
        let Self {
            bodies,
            frames,
            kind,
            collide: _,
            break_force: _,
            break_torque: _,
            compliance:
                Compliance {
                    point,
                    angle,
                    limit,
                    swing,
                },
            damping: [linear, angular],
            ref constraint,
        } = *self;
        kind.is_valid()
            && bodies[0] != bodies[1]
            && frames.into_iter().all(is_rigid)
            && are_non_negative(&[point, angle, limit, swing, linear, angular])
            && constraint.is_some() == (kind == JointKind::Custom)
    }
}

/// Only limits can yield, so a compliant lock becomes two limits with no room between them.
#[cold]
fn soften(joint: &mut SixAxis, compliance: Compliance) {
    joint.is_compliant_hinge = joint.counts_turns();
    for coordinate in 0..RIM {
        let is_held =
            joint.is_locked(coordinate) || (joint.axes[coordinate].is_locked() && !joint.is_radial);
        joint.compliances[coordinate] = match (is_held, coordinate) {
            (true, ..TWIST) => compliance.point,
            (true, _) => compliance.angle,
            (false, ..=TWIST) => compliance.limit,
            (false, _) => compliance.swing,
        };
        if joint.is_locked(coordinate) && joint.compliances[coordinate] > 0.0 {
            (joint.locked[coordinate], joint.axes[coordinate]) = (false, JointAxis::LOCKED);
        }
    }
}
