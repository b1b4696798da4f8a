//! The curvature of a batch of joints: the term `J̇ v` of `C̈ = J v̇ + J̇ v`.
//!
//! A solve makes `J v` zero, so the bodies move along the constraint's tangent. A rotating body then leaves
//! the constraint by `h² J̇ v / 2`, as a pendulum's bob leaves its circle. This file finds `J̇ v` by finite
//! differences: it compares each coordinate after a substep with its linear prediction. The next substep
//! aims that far the other way.

use super::coupled::CoupledJoint;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::{WideRot, WideVec3};
use crate::simulation::six_axis::{RIM, SLIDE, SixAxis, TWIST};
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::joint_geometry::JointGeometry;
use crate::simulation::solver::solver_bodies::Spatial;
use crate::simulation::tuning::CURVATURE_LEAD;
use crate::simulation::{JointDef, JointForces};

/// The geometry and the curvature of a batch of joints. The arrays have an entry for each coordinate before
/// [`RIM`], which has no value. The linear coordinates are those before [`TWIST`].
#[derive(Clone, Default)]
pub struct JointLanes<L: Lanes> {
    pub geometry: JointGeometry<L>,
    /// For those of the joints that have coupled rows.
    pub coupled: Vec<CoupledJoint>,
    /// The `J̇ v` that is expected in the next substep, with its trend extrapolated, and then without.
    pub curvatures: [Wide<L>; RIM],
    unextrapolated: [Wide<L>; RIM],
    /// The linear prediction of the values, and of the arms, at the end of this substep.
    predicted_values: [Wide<L>; RIM],
    predicted_arms: [WideVec3<L>; 2],
    old_arms: [WideVec3<L>; 2],
}

impl<L: Lanes> JointLanes<L> {
    /// The batch and the lane of a joint.
    #[inline(always)]
    pub fn at(all: &[Self], place: usize) -> (&Self, usize) {
        (&all[place / L::COUNT], place % L::COUNT)
    }

    pub fn set(
        all: &mut [Self],
        place: usize,
        constraint: &Constraint,
        joint: (&JointDef, &SixAxis),
        forces: &JointForces,
        context: &Context,
    ) {
        let (batch, lane) = (&mut all[place / L::COUNT], place % L::COUNT);
        batch
            .geometry
            .set(lane, constraint, joint, forces.twist, context);
        for (curvature, last) in batch.curvatures.iter_mut().zip(forces.curvatures) {
            curvature.set(lane, last);
        }
    }

    /// Makes the linear prediction. Call it after the solve, and before the bodies move.
    #[inline(always)]
    pub fn predict_linearly(&mut self, context: &Context) {
        let geometry = &self.geometry;
        let mut displacements = geometry.velocities(context);
        for (side, way) in displacements.iter_mut().enumerate() {
            let correction = Spatial::gather(&context.corrections, &geometry.indices[side]);
            way.linear = way.linear * context.substep + correction.linear;
            way.angular = way.angular * context.substep + correction.angular;
            self.predicted_arms[side] =
                geometry.arms[side] + way.angular.cross(geometry.arms[side]);
        }
        (self.predicted_values, self.old_arms) = (geometry.rates(displacements), geometry.arms);
        for (predicted_values, value) in self.predicted_values.iter_mut().zip(geometry.values) {
            *predicted_values += value;
        }
    }

    /// Compares it with what happened. Call it once the bodies have moved and the geometry is updated.
    #[inline(always)]
    pub fn find_curvatures(&mut self, is_first: bool, context: &Context) {
        let scale = 2.0 * context.substep_rate * context.substep_rate;
        // A point constraint's axes are the world's, but its curvature rotates with the arms.
        let is_point = self.geometry.locked[SLIDE].gt(0.0);
        let WideVec3 { x, y, z } = (self.turn_of_curve(1) - self.turn_of_curve(0)) * scale;
        for (i, curvature) in self.curvatures.iter_mut().enumerate() {
            let now = (self.geometry.values[i] - self.predicted_values[i]) * scale;
            let next = if i < TWIST {
                now + is_point.select([x, y, z][i], 0.0)
            } else {
                now
            };
            let missed = now - std::mem::replace(&mut self.unextrapolated[i], next);
            *curvature = if is_first {
                next
            } else {
                next + missed * CURVATURE_LEAD
            };
        }
    }

    /// How an arm's deviation from its tangent changes if the arm rotates once more as it just did.
    #[inline(always)]
    fn turn_of_curve(&self, side: usize) -> WideVec3<L> {
        let (old, new) = (self.old_arms[side], self.geometry.arms[side]);
        let arc = WideRot {
            xyz: old.cross(new),
            w: old.dot(old + new),
        };
        let curve = new - self.predicted_arms[side];
        arc.normalize().rotate(curve) - curve
    }
}
