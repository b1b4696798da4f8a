//! Restitution, by Newton's law of impact: a point leaves at `e` times the speed at which it came.
//!
//! It is applied once, after the substeps. A speculative contact has by then slowed the bodies, so the
//! approach speed is the one from before the solver ran.

use super::batch::ContactBatch;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::WideVec3;
use crate::simulation::solver::context::Context;

impl<L: Lanes> ContactBatch<L> {
    /// Sends the points that met in this step apart again. It is the last to move the bodies.
    #[inline(always)]
    pub fn apply_restitution(&mut self, context: &Context) {
        const ROUNDS: usize = 8;
        if !self.has_restitution {
            return;
        }
        // Undoing and redoing a swing rounds the spin, so the other lanes' bodies are left alone.
        let mut is_bouncy = self.restitution.gt(0.0);
        for side in &mut self.indices {
            side.keep(is_bouncy);
        }
        let mut later_mass = Wide::<L>::zero();
        for point in self.points[..self.point_count].iter().skip(1) {
            later_mass += point.mass;
        }
        let velocities = self.velocities(context);
        let (mut velocity, _) = self.relative(&velocities);
        let (mut impulses, mut total) = ([Wide::<L>::zero(); 4], WideVec3::zero());
        for _ in 0..ROUNDS {
            for (i, point) in self.points[..self.point_count].iter().enumerate() {
                // A speculative point has met if it pushes, or if next to nothing is left of its gap.
                let met = point
                    .gap
                    .le(self.approach_speed[i] * (0.01 * context.substep))
                    | point.impulse.gt(0.0);
                let bounces =
                    met & self.approach_speed[i].gt(self.restitution_threshold) & is_bouncy;
                let speed_error = self.rebound(i) - point.project(velocity);
                let change = bounces.select((point.mass * speed_error).max(-impulses[i]), 0.0);
                impulses[i] += change;
                let at_center = point.impulse_at_center(change);
                velocity += self.normal_response.mul(at_center);
                total += at_center;
            }
            // One round solves a single point.
            is_bouncy = is_bouncy & later_mass.gt(0.0);
            if !is_bouncy.any() {
                break;
            }
        }
        self.apply(&velocities, total, None, context);
        for (point, impulse) in self.points.iter_mut().zip(impulses) {
            point.total += impulse;
        }
    }

    /// The speed at which a point must leave. Its approach was measured at one gap and it leaves from
    /// another, so both are referred to the surface, by `v² = u² + 2 a s`. A ball then bounces to `e²` of
    /// its height.
    #[inline(always)]
    fn rebound(&self, index: usize) -> Wide<L> {
        let (point, approach_speed, twice_acceleration) = (
            &self.points[index],
            self.approach_speed[index],
            self.closing_acceleration * 2.0,
        );
        let at_surface = approach_speed * approach_speed + twice_acceleration * point.initial_gap;
        let squared =
            self.restitution * self.restitution * at_surface - twice_acceleration * point.gap;
        squared.max(0.0).sqrt()
    }
}
