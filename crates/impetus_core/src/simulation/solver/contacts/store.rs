//! Writes a batch's results to the state.

use super::batch::ContactBatch;
use crate::math::lanes::{FIELDS, Lanes, Rows, Wide};
use crate::math::wide::WideVec3;
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::state::{ContactForces, ContactImpulses};

impl<L: Lanes> ContactBatch<L> {
    /// Stores the last substep's forces, to warm-start the next step, and the whole step's impulses, for
    /// the game.
    #[inline(always)]
    pub fn store(&mut self, constraints: &[Constraint], context: &Context) {
        let (forces, impulses) = (self.forces(context), self.impulses());
        for (lane, constraint) in constraints.iter().enumerate() {
            if let Some(index) = constraint.id() {
                (context.contact_forces).set(index, ContactForces(forces[lane]));
                (context.contact_impulses).set(index, ContactImpulses(impulses[lane]));
            }
        }
    }

    /// Each lane's [`ContactForces`].
    #[inline(always)]
    pub(super) fn forces(&self, context: &Context) -> Rows {
        let mut fields = self.fields(self.friction.impulse * context.substep_rate);
        for (field, point) in fields.iter_mut().zip(&self.points[..self.point_count]) {
            *field = point.impulse * context.substep_rate;
        }
        Wide::to_rows(fields)
    }

    /// Each lane's [`ContactImpulses`].
    #[inline(always)]
    pub(super) fn impulses(&self) -> Rows {
        let mut fields = self.fields(self.total_friction);
        for (field, point) in fields.iter_mut().zip(&self.points[..self.point_count]) {
            *field = point.total;
        }
        Wide::to_rows(fields)
    }

    /// The eight numbers of a stored row: four points, left at zero here, then the friction in world axes,
    /// then the twist.
    #[inline(always)]
    fn fields(&self, friction: WideVec3<L>) -> [Wide<L>; FIELDS] {
        let (along, zero) = (
            self.tangents[0] * friction.x + self.tangents[1] * friction.y,
            Wide::zero(),
        );
        [
            zero, zero, zero, zero, along.x, along.y, along.z, friction.z,
        ]
    }
}
