//! Eight joints' geometry, and how it curves.
//!
//! A solve keeps a coordinate's rate at zero, but a turning body then leaves that tangent by
//! `h² J̇ v / 2`. This measures by how much it did so in the last substep, as a forecast for the next.

use crate::math::lanes::{LANES, Lanes, Wide};
use crate::math::wide::{WideRot, WideVec3};
use crate::simulation::six_axis::{RIM, SLIDE, SixAxis, TWIST};
use crate::simulation::solver::colouring::Link;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::joint_geometry::JointGeometry;
use crate::simulation::solver::solver_bodies::Spatial;
use crate::simulation::tuning::CURVATURE_LEAD;
use crate::simulation::{JointDef, JointForces};

#[derive(Clone, Default)]
pub struct Measures<L: Lanes> {
    pub geometry: JointGeometry<L>,
    /// The `J̇ v` that is expected in the next substep, with its trend and without.
    pub curvatures: [Wide<L>; RIM],
    plain_curvatures: [Wide<L>; RIM],
    /// Where the values and the arms would go in this substep if they kept their rates.
    straight: [Wide<L>; RIM],
    straight_arms: [WideVec3<L>; 2],
    old_arms: [WideVec3<L>; 2],
}

impl<L: Lanes> Measures<L> {
    /// The batch and the lane of a joint's place.
    #[inline(always)]
    pub fn at(all: &[Self], place: usize) -> (&Self, usize) {
        (&all[place / LANES], place % LANES)
    }

    pub fn set(
        all: &mut [Self],
        place: usize,
        link: &Link,
        joint: (&JointDef, &SixAxis),
        forces: &JointForces,
        context: &Context,
    ) {
        let (batch, lane) = (&mut all[place / LANES], place % LANES);
        batch.geometry.set(lane, link, joint, forces.twist, context);
        for (curvature, last) in batch.curvatures.iter_mut().zip(forces.curvatures) {
            curvature.set(lane, last);
        }
    }

    /// After the solve, and before the bodies move.
    #[inline(always)]
    pub fn look_ahead(&mut self, context: &Context) {
        let geometry = &self.geometry;
        let mut ways = geometry.velocities(context);
        for (side, way) in ways.iter_mut().enumerate() {
            let correction = Spatial::gather(&context.corrections, &geometry.indices[side]);
            way.linear = way.linear * context.substep + correction.linear;
            way.angular = way.angular * context.substep + correction.angular;
            self.straight_arms[side] = geometry.arms[side] + way.angular.cross(geometry.arms[side]);
        }
        (self.straight, self.old_arms) = (geometry.rates(ways), geometry.arms);
        for (straight, value) in self.straight.iter_mut().zip(geometry.values) {
            *straight += value;
        }
    }

    /// After they have moved, and the geometry has been updated.
    #[inline(always)]
    pub fn find_curvatures(&mut self, is_first: bool, context: &Context) {
        let scale = 2.0 * context.substep_rate * context.substep_rate;
        // A locked point's axes are the world's, while its curve goes round with the arms.
        let is_point = self.geometry.locked[SLIDE].gt(0.0);
        let WideVec3 { x, y, z } = (self.turn_of_curve(1) - self.turn_of_curve(0)) * scale;
        for (i, curvature) in self.curvatures.iter_mut().enumerate() {
            let now = (self.geometry.values[i] - self.straight[i]) * scale;
            let next = if i < TWIST {
                now + is_point.select([x, y, z][i], 0.0)
            } else {
                now
            };
            let missed = now - std::mem::replace(&mut self.plain_curvatures[i], next);
            *curvature = if is_first {
                next
            } else {
                next + missed * CURVATURE_LEAD
            };
        }
    }

    /// How one arm's way off its tangent changes if the arm turns once more as it just did.
    #[inline(always)]
    fn turn_of_curve(&self, side: usize) -> WideVec3<L> {
        let (old, new) = (self.old_arms[side], self.geometry.arms[side]);
        let arc = WideRot {
            xyz: old.cross(new),
            w: old.dot(old + new),
        };
        let curve = new - self.straight_arms[side];
        arc.normalize().rotate(curve) - curve
    }
}
