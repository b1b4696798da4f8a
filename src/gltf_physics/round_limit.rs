//! The limits over several axes that no built-in joint has, as constraints of one row.
//!
//! With the frames' offset `d`, their rotations `q₀` and `q₁`, and their X axes `x₀` and `x₁`:
//!
//! ```text
//! from a line:  |d - (d · x₀) x₀|        swing:  acos(x₀ · x₁)        turn:  the angle of q₁ q₀⁻¹
//! ```
//!
//! Source: "Joint Limit Metrics", in the draft of `KHR_physics_rigid_bodies`.

use bevy::prelude::*;

use crate::{Constraint, ConstraintRow, ConstraintRows, WorldPose};

#[derive(Clone, Copy)]
pub enum Metric {
    FromLine,
    Swing,
    Turn,
}

#[derive(Clone, Copy)]
pub struct RoundLimit {
    pub metric: Metric,
    pub range: (f32, f32),
}

impl Constraint for RoundLimit {
    fn rows(&self, [first, second]: [WorldPose; 2], rows: &mut ConstraintRows) {
        let axis = first.rotation * Vec3::X;
        // At zero a metric grows in every direction, so any one will do.
        let direction = |vector: Vec3| vector.normalize_or(first.rotation * Vec3::Y);
        let row = match self.metric {
            Metric::FromLine => {
                let offset = first.offset_to(second.position);
                let along = offset.dot(axis) * axis;
                let outwards = direction(offset - along);
                let levers = [outwards.cross(along), Vec3::ZERO];
                ConstraintRow::new((offset - along).length(), [-outwards, outwards], levers)
            }
            Metric::Swing => {
                let other = second.rotation * Vec3::X;
                let normal = axis.cross(other);
                ConstraintRow::angular(
                    libm::atan2f(normal.length(), axis.dot(other)),
                    direction(normal),
                )
            }
            Metric::Turn => {
                let turn = second.rotation * first.rotation.inverse();
                let angle = 2.0 * libm::atan2f(turn.xyz.length(), turn.w.abs());
                ConstraintRow::angular(angle, direction(turn.xyz * turn.w.signum()))
            }
        };
        // A limit at zero could never be crossed, but would hold the frames when they come near it.
        let (min, max) = self.range;
        rows.add(row.with_limits(if min > 0.0 { min } else { f32::NEG_INFINITY }, max));
    }
}
