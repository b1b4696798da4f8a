//! Slows the push-out of overlaps that are in series, as in a column or a row.
//!
//! A soft contact pushes an overlap out by a speed, and the relax pass takes that speed back. In a column it
//! cannot: the speeds add up, and one sweep takes back only part of them. Contacts cannot pull, so only gravity or
//! friction can stop the top when the overlaps end. With `n` overlaps, each may therefore slow down by no more than
//! an `n`th of that deceleration `a`:
//!
//! ```text
//! excess = -gap - impulse_scale · λ / (m · bias_rate)       the depth that the load does not explain
//! speed  ≤ √(2 a · excess / n)
//! ```
//!
//! The spring is kept to that speed by hiding some of the depth from it. A manifold hides the same from all its
//! touching points, so it stays as stiff against tilting. The method is this project's own.

use super::batch::ContactBatch;
use super::inputs::ContactInputs;
use crate::math::lanes::{Lanes, Wide};
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::tuning::{MAX_OVERLAPS_IN_SERIES, PUSH_OUT_DECELERATION};

impl<L: Lanes> ContactBatch<L> {
    /// A column has at most two contacts with what is fixed, so those keep their speed.
    #[inline(always)]
    pub(super) fn slow_push_out(
        &mut self,
        inputs: &ContactInputs<L>,
        constraints: &[Constraint],
        context: &Context,
    ) {
        // The least over the touching points of `bias_rate · excess`.
        let (soft, mut speed) = (self.softness, Wide::splat(f32::MAX));
        for point in &self.points[..self.point_count] {
            let bearing = soft.impulse_scale * point.impulse * point.mass.recip_or_zero();
            let touches = point.mass.gt(0.0) & point.gap.le(0.0);
            speed = touches.select(speed.min(-(soft.bias_rate * point.gap + bearing)), speed);
        }
        let [a, b] = &inputs.mass_frames;
        let least_limit = 2.0 * PUSH_OUT_DECELERATION / MAX_OVERLAPS_IN_SERIES as f32;
        let may_be_too_fast = a.inverse_mass.min(b.inverse_mass).gt(0.0)
            & Wide::splat(f32::MAX).gt(speed)
            & (speed * soft.bias_rate).gt(least_limit);
        if !may_be_too_fast.any() {
            return;
        }
        let mut in_series = Wide::splat(1.0);
        for (lane, constraint) in constraints.iter().enumerate() {
            if constraint.id().is_some() && context.state.bodies[constraint.bodies[0]].is_dynamic()
            {
                let island = context.islands.of(constraint.bodies[0]);
                let overlaps = island.overlaps.min(island.body_count.saturating_sub(1));
                in_series.set(lane, overlaps.clamp(1, MAX_OVERLAPS_IN_SERIES) as f32);
            }
        }
        let excess = may_be_too_fast.select(speed / soft.bias_rate, 0.0);
        let deceleration = PUSH_OUT_DECELERATION.max(0.5 * context.state.settings.gravity.length());
        let limit = (excess * (2.0 * deceleration) / in_series).sqrt();
        let hidden = may_be_too_fast.select((excess - limit / soft.bias_rate).max(0.0), 0.0);
        for point in &mut self.points[..self.point_count] {
            point.gap = point.gap.le(0.0).select(point.gap + hidden, point.gap);
            point.initial_gap = point.gap;
        }
    }
}
