//! What a substep does with eight contacts: warm start, solve and relax. The [parent module](super) has the
//! equations.

use super::batch::ContactBatch;
use crate::math::lanes::{Lanes, Mask, Wide};
use crate::math::wide::WideVec3;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::softness::Softness;
use crate::simulation::tuning::{
    HARD_LANDING_SPEED, MAX_LANDING_ROUNDS, MAX_PUSH_OUT_SPEED, SETTLED_LANDING_SPEED,
};

impl<L: Lanes> ContactBatch<L> {
    /// Applies the last substep's impulses again.
    #[inline(always)]
    pub fn warm_start(&mut self, context: &Context) {
        let mut normal_part = WideVec3::zero();
        for point in &self.points[..self.point_count] {
            normal_part += point.jacobian() * point.impulse;
        }
        if self.has_rolling {
            normal_part += self.rolling.normal_part();
        }
        self.apply(
            self.velocities(context),
            normal_part,
            Some(self.friction.impulse),
            context,
        );
    }

    /// Before the bodies move: solves the normal impulses, with the bias that pushes overlaps out.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context) {
        let velocities = self.velocities(context);
        let (mut normal_part, _) = self.relative(&velocities);
        let impulse = self.solve_normal(&mut normal_part, self.softness, context);
        self.apply(velocities, impulse, None, context);
    }

    /// After the bodies have moved: updates the gaps, solves the normal impulses with no bias, and applies
    /// friction. That takes back the speed which pushing out gave the bodies.
    #[inline(always)]
    pub fn relax(&mut self, context: &Context) {
        // `gap = initial_gap + J Δx`, with the step's fixed Jacobian. A rolling ball's gap so ignores its
        // spin.
        let (gap_change, _) = self.relative(&self.gather(&context.displacements));
        for point in &mut self.points[..self.point_count] {
            point.gap = point.initial_gap + point.project(gap_change);
        }
        self.relax_at_gaps(context);
    }

    /// Relaxes with the gaps as they are.
    #[inline(always)]
    pub(super) fn relax_at_gaps(&mut self, context: &Context) {
        let velocities = self.velocities(context);
        let (mut normal_part, slip) = self.relative(&velocities);
        let mut impulse = self.solve_normal(&mut normal_part, Softness::RIGID.splat(), context);
        let (load, leverage) = self.load();
        let mut max_twist = leverage * self.friction.coefficient;
        if self.has_rolling {
            let slip = slip + self.friction.normal_coupling.mul(impulse);
            impulse += self.rolling.solve(normal_part, slip, load, &self.friction);
            max_twist += load * self.rolling.arm;
        }
        // The bodies have not been given the normal impulse yet, so add its effect on the slip.
        let slip = slip + self.friction.normal_coupling.mul(impulse);
        let friction_part = self.friction.solve(slip, load, max_twist);
        self.apply(velocities, impulse, Some(friction_part), context);
        self.total_friction += self.friction.impulse;
        for point in &mut self.points[..self.point_count] {
            point.total += point.impulse;
        }
    }

    /// Solves the points, and returns the change of impulse at the centre.
    ///
    /// One pass is enough under a steady load. In a hard landing it would put most of the impulse on the
    /// first point and tip the body over, so such a lane repeats until it has converged.
    #[inline(always)]
    fn solve_normal(
        &mut self,
        velocity: &mut WideVec3<L>,
        softness: Softness<Wide<L>>,
        context: &Context,
    ) -> WideVec3<L> {
        let mut impulse_change = WideVec3::zero();
        let all_lanes = Wide::splat(1.0).gt(0.0);
        let (mut is_unconverged, mut tolerance) = (all_lanes, HARD_LANDING_SPEED);
        for _ in 0..MAX_LANDING_ROUNDS {
            let speed_change = self.solve_normal_once(
                velocity,
                &mut impulse_change,
                softness,
                is_unconverged,
                context,
            );
            if self.point_count == 1 {
                break;
            }
            let has_several_points = self.points[1].mass.gt(0.0);
            is_unconverged = speed_change.gt(tolerance) & has_several_points;
            tolerance = SETTLED_LANDING_SPEED;
            if !is_unconverged.any() {
                break;
            }
        }
        impulse_change
    }

    /// One Gauss-Seidel pass over the points, in the given lanes. Returns how much it changed their speeds.
    #[inline(always)]
    fn solve_normal_once(
        &mut self,
        velocity: &mut WideVec3<L>,
        impulse_change: &mut WideVec3<L>,
        softness: Softness<Wide<L>>,
        lanes: Mask<L>,
        context: &Context,
    ) -> Wide<L> {
        let mut speed_change = Wide::zero();
        for point in &mut self.points[..self.point_count] {
            // A speculative point, which does not touch yet, is rigid: it may close its gap and no more.
            let is_speculative = point.gap.gt(0.0);
            let push_out =
                (softness.bias_rate * point.gap).max(softness.mass_scale * -MAX_PUSH_OUT_SPEED);
            let bias = is_speculative.select(point.gap * context.substep_rate, push_out);
            let biased_impulse = point.impulse
                - is_speculative.select(0.0, softness.impulse_scale * point.impulse)
                - point.mass * bias;
            let mass = is_speculative.select(point.mass, point.mass * softness.mass_scale);
            let impulse = lanes.select(
                (biased_impulse - mass * point.project(*velocity)).max(0.0),
                point.impulse,
            );
            let change = impulse - point.impulse;
            point.impulse = impulse;
            *velocity += point.response * change;
            *impulse_change += point.jacobian() * change;
            speed_change += (point.response.x * change).abs();
        }
        speed_change
    }
}
