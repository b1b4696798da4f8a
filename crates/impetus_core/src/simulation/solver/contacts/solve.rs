//! What a substep does with eight contacts: warm start, solve and relax. The [parent module](super) has the
//! equations.
//!
//! One batch is a long chain of operations that each wait for the last. So a sweep takes a few batches
//! through one phase after another, and the processor overlaps their chains.

use arrayvec::ArrayVec;

use super::batch::ContactBatch;
use crate::math::lanes::Lanes;
use crate::math::wide::WideVec3;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::Spatial;

/// More would not fit in the first cache.
const BATCHES_PER_PHASE: usize = 4;

/// What one batch hands from phase to phase.
struct Sweep<L: Lanes> {
    velocities: [Spatial<L>; 2],
    /// The two parts of the relative velocity. Friction replaces the second with its change of impulse.
    normal_part: WideVec3<L>,
    friction_part: WideVec3<L>,
    normal_impulse: WideVec3<L>,
}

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

    /// Before the bodies move: solves the normal impulses, with the bias that pushes overlaps out. The
    /// batches must be of one colour.
    #[inline(always)]
    pub fn solve(batches: &mut [Self], context: &Context) {
        for batches in batches.chunks_mut(BATCHES_PER_PHASE) {
            let mut sweeps = ArrayVec::<_, BATCHES_PER_PHASE>::new();
            for batch in &*batches {
                sweeps.push(batch.begin_sweep(context));
            }
            for (batch, sweep) in batches.iter_mut().zip(&mut sweeps) {
                sweep.normal_impulse =
                    batch.solve_points(sweep.normal_part, Some(batch.softness), context);
            }
            for (batch, sweep) in batches.iter().zip(&sweeps) {
                batch.apply(&sweep.velocities, sweep.normal_impulse, None, context);
            }
        }
    }

    /// After the bodies have moved: updates the gaps, unless they are fresh, solves the normal impulses
    /// with no bias, and applies friction. That takes back the speed which pushing out gave the bodies.
    #[inline(always)]
    pub fn relax(batches: &mut [Self], are_gaps_fresh: bool, context: &Context) {
        for batches in batches.chunks_mut(BATCHES_PER_PHASE) {
            let mut sweeps = ArrayVec::<_, BATCHES_PER_PHASE>::new();
            for batch in batches.iter_mut().filter(|_| !are_gaps_fresh) {
                batch.update_gaps(context);
            }
            for batch in &*batches {
                sweeps.push(batch.begin_sweep(context));
            }
            for (batch, sweep) in batches.iter_mut().zip(&mut sweeps) {
                sweep.normal_impulse = batch.solve_points(sweep.normal_part, None, context);
            }
            for (batch, sweep) in batches.iter_mut().zip(&mut sweeps) {
                batch.solve_friction(sweep);
            }
            for (batch, sweep) in batches.iter().zip(&sweeps) {
                batch.apply(
                    &sweep.velocities,
                    sweep.normal_impulse,
                    Some(sweep.friction_part),
                    context,
                );
            }
        }
    }

    #[inline(always)]
    fn begin_sweep(&self, context: &Context) -> Sweep<L> {
        let velocities = self.velocities(context);
        let (normal_part, friction_part) = self.relative(&velocities);
        Sweep {
            velocities,
            normal_part,
            friction_part,
            normal_impulse: WideVec3::zero(),
        }
    }

    /// `gap = initial_gap + J Δx`, with the step's fixed Jacobian. A rolling ball's gap so ignores its spin.
    #[inline(always)]
    fn update_gaps(&mut self, context: &Context) {
        let (gap_change, _) = self.relative(&self.gather(&context.displacements));
        for point in &mut self.points[..self.point_count] {
            point.gap = point.initial_gap + point.project(gap_change);
        }
    }

    /// Friction and rolling resistance. The substep's impulses are then final, and are added to the totals.
    #[inline(always)]
    fn solve_friction(&mut self, sweep: &mut Sweep<L>) {
        let (load, leverage) = self.load();
        let mut max_twist = leverage * self.friction.coefficient;
        // The bodies have not been given the normal impulse yet, so add its effect on the slip.
        let coupling = &self.friction.normal_coupling;
        let mut slip = sweep.friction_part + coupling.mul(sweep.normal_impulse);
        if self.has_rolling {
            let tilt = sweep.normal_part + self.normal_response.mul(sweep.normal_impulse);
            let torque = self.rolling.solve(tilt, slip, load, &self.friction);
            sweep.normal_impulse += torque;
            slip += coupling.mul(torque);
            max_twist += load * self.rolling.arm;
        }
        sweep.friction_part = self.friction.solve(slip, load, max_twist);
        self.total_friction += self.friction.impulse;
        for point in &mut self.points[..self.point_count] {
            point.total += point.impulse;
        }
    }
}
