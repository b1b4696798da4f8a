//! A glTF joint, which is a list of limits and drives, as joint components.
//!
//! The drives, and the hard limits on single axes, make one [`SixAxisJoint`]. A limit that is soft or round is a further
//! joint between the same two frames.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::round_limit::{Metric, RoundLimit};
use super::schema::{self, Drive, Freedom, Parsed};
use crate::math::{Pose, Rot};
use crate::validation::{Checked, MAX_DISTANCE, Quantity, SPRING_DAMPING, SPRING_STIFFNESS};
use crate::{CustomJoint, DistanceJoint, JointFreedom, JointSpring, SixAxisJoint};

/// More than a joint has use for: it has six motions.
const MAX_LIMITS: usize = 32;
/// The inverse of the greatest valid compliance.
const MIN_STIFFNESS: f32 = 2e-12;

/// Three linear freedoms, and three angular ones.
type Freedoms = [[JointFreedom; 3]; 2];
const FREE: Freedoms = [[JointFreedom::FREE; 3]; 2];

#[derive(Clone)]
struct Limit {
    kind: Freedom,
    axes: Vec<usize>,
    range: (f32, f32),
    /// The stiffness and the damping, if it is soft.
    spring: Option<(f32, f32)>,
}

/// A checked joint.
#[derive(Clone)]
pub struct Joint {
    limits: Vec<Limit>,
    drives: Vec<Drive>,
}

/// Where a joint is in one instance of a scene.
pub struct Mounting {
    pub bodies: [Entity; 2],
    pub frames: [Pose; 2],
    pub collide: bool,
    /// What the instance's scale does to each linear and each angular coordinate.
    pub factors: [Vec3; 2],
}

pub enum Part {
    SixAxis(Box<SixAxisJoint>),
    Distance(Box<DistanceJoint>),
    Round(Box<CustomJoint>),
}

impl Limit {
    fn new(given: schema::Limit) -> Parsed<Self> {
        let (kind, mut axes) = match (given.linear_axes, given.angular_axes) {
            (Some(axes), None) => (Freedom::Linear, axes),
            (None, Some(axes)) => (Freedom::Angular, axes),
            _ => return Err("it needs exactly one of `linearAxes` and `angularAxes`".into()),
        };
        axes.sort_unstable();
        if !axes.is_sorted_by(|a, b| a < b) || axes.last().is_none_or(|&last| last > 2) {
            return Err("its axes must be one or more of 0, 1 and 2".into());
        }
        // Over several axes, the limit is on a distance or an angle that has no sign.
        let least = if axes.len() == 1 {
            f32::NEG_INFINITY
        } else {
            0.0
        };
        let check = || -> Checked<_> {
            let min = Quantity::new("`min`", f32::NEG_INFINITY, MAX_DISTANCE);
            let min = min.check(given.min.unwrap_or(least))?.max(least);
            let max = Quantity::new("`max`", min, f32::INFINITY);
            let damping = SPRING_DAMPING.check(given.damping)?;
            let spring = given.stiffness.map(|it| SPRING_STIFFNESS.check(it));
            let spring = spring.transpose()?.map(|stiffness| (stiffness, damping));
            Ok((
                (min, max.check(given.max.unwrap_or(f32::INFINITY))?),
                spring,
            ))
        };
        let (range, spring) = check().map_err(|problem| problem.to_string())?;
        Ok(Self {
            kind,
            axes,
            range,
            spring,
        })
    }

    /// Whether it limits each of its axes on its own.
    fn is_square(&self) -> bool {
        self.axes.len() == 1 || self.range.1 == 0.0
    }

    /// Whether it leaves no room, so that a soft one is a plain spring.
    fn is_tight(&self) -> bool {
        self.range.0 == self.range.1
            && (self.is_square() || (self.kind, self.axes.len()) == (Freedom::Linear, 3))
    }

    /// The axis that sets it apart: its only one, or the one that it leaves out.
    fn lead(&self) -> usize {
        match self.axes[..] {
            [axis] => axis,
            [first, second] => 3 - first - second,
            _ => 0,
        }
    }

    fn range_in(&self, mounting: &Mounting) -> (f32, f32) {
        let factor = mounting.factors[self.kind as usize][self.lead()];
        let factor = if self.axes.len() == 1 {
            factor
        } else {
            factor.abs()
        };
        let (a, b) = (factor * self.range.0, factor * self.range.1);
        (a.min(b), a.max(b))
    }

    /// The joint that has this limit alone.
    fn part(&self, mounting: &Mounting) -> Part {
        let (range, lead) = (self.range_in(mounting), self.lead());
        let (freedom, compliance) = match self.spring {
            Some((stiffness, damping)) if self.is_tight() => {
                let spring = JointSpring::from_stiffness(stiffness, damping).with_target(range.0);
                (JointFreedom::FREE.with_spring(spring), 0.0)
            }
            spring => {
                let compliance = spring.map_or(0.0, |it| it.0.max(MIN_STIFFNESS).recip());
                (JointFreedom::limited(range.0, range.1), compliance)
            }
        };
        let [first, second] = mounting.bodies;
        let metric = match (self.kind, self.axes.len()) {
            _ if self.is_square() => {
                let mut freedoms = FREE;
                for &axis in &self.axes {
                    freedoms[self.kind as usize][axis] = freedom;
                }
                let joint = six_axis(freedoms, lead, mounting);
                return Part::SixAxis(joint.with_compliance(compliance).into());
            }
            (Freedom::Linear, 3) => {
                let mut joint = mount!(DistanceJoint::new(first, second), mounting, lead);
                joint.distance = freedom;
                return Part::Distance(joint.with_compliance(compliance).into());
            }
            (Freedom::Angular, 2) if range.0 == 0.0 => {
                let joint = six_axis(FREE, lead, mounting).with_swing_limit(range.1.min(PI));
                return Part::SixAxis(joint.with_compliance(compliance).into());
            }
            (Freedom::Linear, _) => Metric::FromLine,
            (Freedom::Angular, 2) => Metric::Swing,
            (Freedom::Angular, _) => Metric::Turn,
        };
        let joint = CustomJoint::new(first, second, RoundLimit { metric, range });
        Part::Round(
            mount!(joint, mounting, lead)
                .with_compliance(compliance)
                .into(),
        )
    }
}

impl Joint {
    pub fn new(given: schema::Joint, notes: &mut Vec<String>) -> Parsed<Self> {
        if given.limits.len() > MAX_LIMITS {
            return Err(format!("it has over {MAX_LIMITS} limits"));
        }
        let mut limits = Vec::new();
        for (index, limit) in given.limits.into_iter().enumerate() {
            let limit = Limit::new(limit).map_err(|cause| format!("limit {index}: {cause}"))?;
            if limit.spring.is_some_and(|(_, damping)| damping > 0.0) && !limit.is_tight() {
                notes.push(format!(
                    "the damping of limit {index} is ignored, since its `min` and `max` differ"
                ));
            }
            limits.push(limit);
        }
        let mut is_driven = [[false; 3]; 2];
        for (index, drive) in given.drives.iter().enumerate() {
            let refuse = |cause: &str| format!("drive {index}: {cause}");
            drive
                .check()
                .map_err(|problem| refuse(&problem.to_string()))?;
            let slot = is_driven[drive.r#type as usize].get_mut(drive.axis);
            if std::mem::replace(
                slot.ok_or_else(|| refuse("its axis must be 0, 1 or 2"))?,
                true,
            ) {
                return Err(refuse("a second drive on one axis is not supported"));
            }
            if drive.bound().is_some() {
                notes.push(format!(
                    "drive {index} has a `maxForce`, so it is a motor that uses all of that force, \
                     whatever its stiffness and damping"
                ));
            }
        }
        Ok(Self {
            limits,
            drives: given.drives,
        })
    }

    pub fn parts(&self, mounting: &Mounting) -> Vec<Part> {
        let (mut freedoms, mut cone, mut parts) = (FREE, None, Vec::new());
        for limit in &self.limits {
            let (min, max) = limit.range_in(mounting);
            let (is_hard, axes) = (limit.spring.is_none(), &mut freedoms[limit.kind as usize]);
            let is_cone = (limit.kind, limit.axes.len(), min) == (Freedom::Angular, 2, 0.0);
            if is_hard
                && limit.is_square()
                && limit.axes.iter().all(|&it| axes[it].limits.is_none())
            {
                for &axis in &limit.axes {
                    axes[axis].limits = Some((min, max));
                }
            } else if is_hard && is_cone && cone.is_none() {
                cone = Some((limit.lead(), max.min(PI)));
            } else {
                parts.push(limit.part(mounting));
            }
        }
        for drive in &self.drives {
            let (kind, axis) = (drive.r#type as usize, drive.axis);
            if freedoms[kind][axis] != JointFreedom::LOCKED {
                freedoms[kind][axis] =
                    drive.apply(freedoms[kind][axis], mounting.factors[kind][axis]);
            }
        }
        // Even a joint with no limits keeps its bodies from colliding.
        if freedoms != FREE || cone.is_some() || parts.is_empty() {
            let lead = cone.map_or_else(|| twist_axis(freedoms[1]), |(lead, _)| lead);
            let mut joint = six_axis(freedoms, lead, mounting);
            joint.swing_limit = cone.map(|(_, angle)| angle);
            parts.insert(0, Part::SixAxis(joint.into()));
        }
        parts
    }
}

/// The axis to measure as the twist. Only the twist can make whole turns, and only it is measured exactly as glTF
/// measures an angle. So it is the only axis that anything acts on, or else the one with the most room.
fn twist_axis(angular: [JointFreedom; 3]) -> usize {
    let busy = Vec::from_iter((0..3).filter(|&axis| angular[axis] != JointFreedom::FREE));
    let claim = |&axis: &usize| {
        let JointFreedom {
            limits,
            motor,
            spring,
        } = angular[axis];
        (
            limits.map_or(f32::INFINITY, |(min, max)| max - min),
            motor.is_some() || spring.is_some(),
        )
    };
    match busy[..] {
        [axis] => axis,
        _ => (0..3).fold(0, |best, axis| {
            if claim(&axis) > claim(&best) {
                axis
            } else {
                best
            }
        }),
    }
}

fn six_axis(mut freedoms: Freedoms, lead: usize, mounting: &Mounting) -> SixAxisJoint {
    freedoms.iter_mut().for_each(|axes| axes.rotate_left(lead));
    let ([linear, angular], [first, second]) = (freedoms, mounting.bodies);
    let joint = mount!(SixAxisJoint::new(first, second), mounting, lead);
    joint.with_linear(linear).with_angular(angular)
}

/// The rotation that cycles the axes, so that X lands on `lead`.
fn cycle(lead: usize) -> Rot {
    let once = Rot::from(Quat::from_array([0.5; 4]));
    [Rot::IDENTITY, once, once.inverse()][lead]
}

/// Gives a joint of any kind its frames, with their X along the axis `lead`.
macro_rules! mount {
    ($joint:expr, $mounting:expr, $lead:expr) => {{
        let [first, second] = $mounting.frames;
        $joint
            .with_local_anchor1(first.position)
            .with_local_anchor2(second.position)
            .with_local_basis1((first.rotation * cycle($lead)).into())
            .with_local_basis2((second.rotation * cycle($lead)).into())
            .with_collision($mounting.collide)
    }};
}
use mount;
