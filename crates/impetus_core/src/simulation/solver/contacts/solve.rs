//! x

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
            normal_part += point.lever() * point.impulse;
        }
        if self.rolls {
            normal_part += self.rolling.normal_part();
        }
        self.apply(
            self.velocities(context),
            normal_part,
            Some(self.friction.impulse),
            context,
        );
    }

    /// Keeps gaps from closing too far, and pushes overlaps out softly.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context) {
        let velocities = self.velocities(context);
        let (mut normal_part, _) = self.relative(&velocities);
        let impulse = self.solve_normal(&mut normal_part, self.softness, context);
        self.apply(velocities, impulse, None, context);
    }

    /// After the bodies have moved: takes back the speed that pushing out gave them, and applies friction.
    #[inline(always)]
    pub fn relax(&mut self, context: &Context) {
        // This follows the same fixed levers as the impulses do, so a ball's gap ignores its spin.
        let (opened, _) = self.relative(&self.gather(&context.displacements));
        for point in &mut self.points[..self.point_count] {
            point.gap = point.first_gap + point.part_of(opened);
        }
        self.relax_at_gaps(context);
    }

    #[inline(always)]
    pub(super) fn relax_at_gaps(&mut self, context: &Context) {
        let velocities = self.velocities(context);
        let (mut normal_part, slip) = self.relative(&velocities);
        let mut impulse = self.solve_normal(&mut normal_part, Softness::RIGID.splat(), context);
        let (load, leverage) = self.load();
        let mut most_twist = leverage * self.friction.coefficient;
        if self.rolls {
            let slip = slip + self.friction.slip_per_normal.mul(impulse);
            impulse += self.rolling.resist(normal_part, slip, load, &self.friction);
            most_twist += load * self.rolling.arm;
        }
        let slip = slip + self.friction.slip_per_normal.mul(impulse);
        let grip = self.friction.resist(slip, load, most_twist);
        self.apply(velocities, impulse, Some(grip), context);
        self.total_friction += self.friction.impulse;
        for point in &mut self.points[..self.point_count] {
            point.total += point.impulse;
        }
    }

    /// Solves the points, and gives their summed change of impulse. Once round is enough under a
    /// steady load, but would put most of a hard landing on the first point and tip the body over.
    #[inline(always)]
    fn solve_normal(
        &mut self,
        velocity: &mut WideVec3<L>,
        softness: Softness<Wide<L>>,
        context: &Context,
    ) -> WideVec3<L> {
        let mut total = WideVec3::zero();
        let (mut is_unsettled, mut tolerance) = (Wide::splat(1.0).gt(0.0), HARD_LANDING_SPEED);
        for _ in 0..MAX_LANDING_ROUNDS {
            let stirred =
                self.solve_normal_once(velocity, &mut total, softness, is_unsettled, context);
            if self.point_count == 1 {
                break;
            }
            is_unsettled = stirred.gt(tolerance) & self.points[1].mass.gt(0.0);
            tolerance = SETTLED_LANDING_SPEED;
            if !is_unsettled.any() {
                break;
            }
        }
        total
    }

    /// Solves the points in turn, in some lanes, and tells by how much that changed their speeds.
    #[inline(always)]
    fn solve_normal_once(
        &mut self,
        velocity: &mut WideVec3<L>,
        total: &mut WideVec3<L>,
        softness: Softness<Wide<L>>,
        lanes: Mask<L>,
        context: &Context,
    ) -> Wide<L> {
        let mut stirred = Wide::zero();
        for point in &mut self.points[..self.point_count] {
            // A point that does not touch yet may close its gap, and no more.
            let apart = point.gap.gt(0.0);
            let push_out =
                (softness.bias_rate * point.gap).max(softness.mass_scale * -MAX_PUSH_OUT_SPEED);
            let bias = apart.select(point.gap * context.substep_rate, push_out);
            let kept = point.impulse
                - apart.select(0.0, softness.impulse_scale * point.impulse)
                - point.mass * bias;
            let mass = apart.select(point.mass, point.mass * softness.mass_scale);
            let impulse = lanes.select(
                (kept - mass * point.part_of(*velocity)).max(0.0),
                point.impulse,
            );
            let change = impulse - point.impulse;
            point.impulse = impulse;
            *velocity += point.response * change;
            *total += point.lever() * change;
            stirred += (point.response.x * change).abs();
        }
        stirred
    }
}
