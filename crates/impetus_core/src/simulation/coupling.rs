//! The rows of the joints that couple one motion to another: gears, racks and pulleys.
//!
//! ```text
//! gear      θ₂ - ratio θ₁ = 0
//! rack      x₂ - radius θ₁ = 0
//! pulley    l₁ + ratio l₂ ≤ length
//! ```
//!
//! Each is one row, between two bodies that other joints hold. The rows of a gear and of a rack
//! apply no net force or torque, so they also hold on a carrier that moves and turns.

use super::{ConstraintRow, ConstraintRows, JointDef, JointKind};
use crate::math::{DVec3, Mat3, Pose, Vec3, WorldPose};

/// Two gears count as coaxial below this determinant, which is about a degree out of line.
const COAXIAL_DETERMINANT: f32 = 2e-3;
/// Anchors that are nearer than this, in metres, count as one point.
const SAME_POINT: f32 = 1e-5;

/// How near an anchor may come to its pulley, as a fraction of the cable's length.
const PULLEY_RADIUS_PER_LENGTH: f32 = 0.005;

impl JointKind {
    /// Whether its rows come from [`JointDef::coupled_rows`], and not from its six axes.
    #[inline]
    pub fn is_coupled(&self) -> bool {
        match self {
            Self::Gear { .. } | Self::RackAndPinion { .. } | Self::Pulley { .. } | Self::Custom => {
                true
            }
            Self::Distance(_)
            | Self::Spherical { .. }
            | Self::Revolute(_)
            | Self::Prismatic(_)
            | Self::Fixed(_)
            | Self::General(_) => false,
        }
    }

    /// Whether its row's value is a phase. The poses do not give that, since wheels may have made
    /// any number of turns, so the solver adds it up from their motion.
    #[inline]
    pub(super) fn has_phase(&self) -> bool {
        matches!(self, Self::Gear { .. } | Self::RackAndPinion { .. })
    }
}

impl JointDef {
    /// The rows of a coupled joint. `frames` have world axes, and are relative to `origin`, which
    /// keeps their digits far out in the world.
    pub fn coupled_rows(&self, origin: DVec3, frames: [Pose; 2], phase: f32) -> ConstraintRows {
        let axes = frames.map(|frame| frame.rotation * Vec3::X);
        let between = frames[1].position - frames[0].position;
        let mut rows = ConstraintRows::default();
        match self.kind {
            JointKind::Gear { ratio } => rows.add(gear(phase, ratio, axes, between)),
            JointKind::RackAndPinion { radius } => rows.add(rack(phase, radius, axes, between)),
            JointKind::Pulley {
                pulleys,
                ratio,
                length,
            } => {
                let [first, second] =
                    [0, 1].map(|it| frames[it].position - (pulleys[it] - origin).as_vec3());
                let value = first.length() + ratio * second.length();
                let span = value / ratio.max(1.0);
                let linear = [
                    first.normalize_or_zero(),
                    second.normalize_or_zero() * ratio,
                ];
                rows.add(ConstraintRow {
                    axis: length,
                    ..ConstraintRow::new(value, linear, [Vec3::ZERO; 2])
                });
                // Each anchor stops just short of its pulley, where its strand would have no direction.
                for (side, strand) in [first, second].into_iter().enumerate() {
                    let gap = strand.length() - PULLEY_RADIUS_PER_LENGTH * span;
                    let mut linear = [Vec3::ZERO; 2];
                    linear[side] = strand.normalize_or_zero();
                    let stop = ConstraintRow::new(gap, linear, [Vec3::ZERO; 2]);
                    rows.add(stop.with_limits(0.0, f32::INFINITY));
                }
            }
            _ => {
                let frames = frames.map(|it| WorldPose::at(origin, it));
                if let Some(constraint) = &self.constraint {
                    constraint.0.rows(frames, &mut rows);
                }
            }
        }
        rows
    }
}

/// The two driving torques do not add up to zero. In real gears the rest comes from the tooth force
/// and the bearings: a couple between the axles, and a torque across each. These are the smallest
/// such, by least squares. None of them does work while the gears' carrier stands still.
///
/// Coaxial gears have no lever for that, and brace themselves against the world.
fn gear(phase: f32, ratio: f32, axes: [Vec3; 2], between: Vec3) -> ConstraintRow {
    let across =
        |axis: Vec3| Mat3::IDENTITY - Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
    let distance = between.length();
    let couples = if distance > SAME_POINT {
        across(between / distance)
    } else {
        Mat3::ZERO
    };
    let (bearings, driving) = (axes.map(across), [axes[0] * -ratio, axes[1]]);
    let all = couples + bearings[0] + bearings[1];
    let multiplier = if all.determinant() > COAXIAL_DETERMINANT {
        all.inverse() * -(driving[0] + driving[1])
    } else {
        Vec3::ZERO
    };
    let force =
        (couples * multiplier).cross(between) / (distance * distance).max(f32::MIN_POSITIVE);
    let angular = [0, 1].map(|side| driving[side] + bearings[side] * multiplier);
    ConstraintRow::new(phase, [-force, force], angular)
}

/// The pinion's travel and turn are both measured from the rack, which does not turn on its carrier.
fn rack(phase: f32, radius: f32, [axle, rail]: [Vec3; 2], between: Vec3) -> ConstraintRow {
    let angular = [axle * -radius, axle * radius + rail.cross(between)];
    ConstraintRow::new(phase, [-rail, rail], angular)
}
