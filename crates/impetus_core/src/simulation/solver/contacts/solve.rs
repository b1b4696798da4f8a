//! What a substep does with a batch of contacts: warm start, solve and relax. The [parent module](super) has the
//! equations.

use super::batch::ContactBatch;
use crate::math::lanes::Lanes;
use crate::math::wide::WideVec3;
use crate::simulation::solver::context::Context;

impl<L: Lanes> ContactBatch<L> {
    /// Applies the last substep's impulses again.
    #[inline(always)]
    pub fn warm_start(&mut self, context: &Context) {
        let mut normal_part = WideVec3::zero();
        for point in &self.points[..self.point_count] {
            normal_part += point.impulse_at_center(point.impulse);
        }
        if self.has_rolling {
            normal_part += self.rolling.normal_part();
        }
        self.apply(
            &self.velocities(context),
            normal_part,
            Some(self.friction.impulse),
            context,
        );
    }

    /// Before the bodies move: solves the normal impulses, with the bias that pushes overlaps out.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context) {
        self.prefetch_points();
        let velocities = self.velocities(context);
        let (normal_part, _) = self.relative(&velocities);
        self.prefetch_masses();
        let impulse = self.solve_points(normal_part, Some(self.softness), context);
        self.prefetch_next_head();
        self.apply(&velocities, impulse, None, context);
    }

    /// After the bodies have moved: updates the gaps, solves the normal impulses with no bias, and applies
    /// friction. That takes back the speed which pushing out gave the bodies.
    #[inline(always)]
    pub fn relax(&mut self, context: &Context) {
        self.prefetch_points();
        // `gap = initial_gap + J Δx`, with the step's fixed Jacobian. A rolling ball's gap so ignores its
        // spin.
        let (gap_change, _) = self.relative(&self.gather(&context.displacements));
        for point in &mut self.points[..self.point_count] {
            point.gap = point.initial_gap + point.project(gap_change);
        }
        self.relax_at_gaps(context);
    }

    /// Relaxes with the gaps as they are. The substep's impulses are then final, and are added to the totals.
    #[inline(always)]
    pub(super) fn relax_at_gaps(&mut self, context: &Context) {
        let velocities = self.velocities(context);
        let (normal_part, slip) = self.relative(&velocities);
        let mut impulse = self.solve_points(normal_part, None, context);
        let (load, leverage) = self.load();
        let mut max_twist = leverage * self.friction.coefficient;
        // The bodies have not been given the normal impulse yet, so add its effect on the slip.
        let coupling = &self.friction.normal_coupling;
        let mut slip = slip + coupling.mul(impulse);
        if self.has_rolling {
            let tilt = normal_part + self.normal_response.mul(impulse);
            let torque = self.rolling.solve(tilt, slip, load, &self.friction);
            impulse += torque;
            slip += coupling.mul(torque);
            max_twist += load * self.rolling.arm;
        }
        let friction_part = self.friction.solve(slip, load, max_twist);
        self.prefetch_next_head();
        self.apply(&velocities, impulse, Some(friction_part), context);
        self.total_friction += self.friction.impulse;
        for point in &mut self.points[..self.point_count] {
            point.total += point.impulse;
        }
    }
}
