//! x

use super::batch::ContactBatch;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::WideVec3;
use crate::simulation::solver::context::Context;

impl<L: Lanes> ContactBatch<L> {
    /// Sends points that met in this step apart again, at their share of the speed at which they came.
    #[inline(always)]
    pub fn bounce(&mut self, context: &Context) {
        const ROUNDS: usize = 8;
        if !self.bounces {
            return;
        }
        let velocities = self.velocities(context);
        let (mut velocity, _) = self.relative(&velocities);
        let (mut impulses, mut total) = ([Wide::<L>::zero(); 4], WideVec3::zero());
        for _ in 0..if self.point_count == 1 { 1 } else { ROUNDS } {
            for (i, point) in self.points[..self.point_count].iter().enumerate() {
                let met = point.gap.le(self.approach[i] * (0.01 * context.substep))
                    | point.impulse.gt(0.0);
                let bounces =
                    met & self.approach[i].gt(self.least_bounce) & self.restitution.gt(0.0);
                let lacking = self.rebound(i) - point.part_of(velocity);
                let change = bounces.select((point.mass * lacking).max(-impulses[i]), 0.0);
                impulses[i] += change;
                velocity += point.response * change;
                total += point.lever() * change;
            }
        }
        self.apply(velocities, total, None, context);
        for (point, impulse) in self.points.iter_mut().zip(impulses) {
            point.total += impulse;
        }
    }

    /// The speed that sends a point as far as a bounce at the very surface would have. Its approach
    /// was measured at another gap than it leaves from.
    #[inline(always)]
    fn rebound(&self, index: usize) -> Wide<L> {
        let (point, approach, twice) = (&self.points[index], self.approach[index], self.pull * 2.0);
        let at_surface = approach * approach + twice * point.first_gap;
        let squared = self.restitution * self.restitution * at_surface - twice * point.gap;
        squared.max(0.0).sqrt()
    }
}
