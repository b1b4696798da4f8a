//! The greatest speeds of a batch of bodies.
//!
//! ```text
//! v ← v · min(1, limit / |v|)
//! ```
//!
//! It is applied before the constraints, which may overrule it. After them, it would hold a body back from
//! a joint or press it into whatever pushes it.

use super::solver_bodies::Spatial;
use crate::math::Vec3;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::WideVec3;
use crate::simulation::state::Body;

#[derive(Clone, Copy, Default)]
pub struct SpeedLimits<L: Lanes> {
    /// Whether any lane has a limit. If none has, `speeds` is stale.
    pub any: bool,
    /// Linear and angular.
    speeds: [Wide<L>; 2],
    /// What the linear velocities are relative to.
    references: WideVec3<L>,
}

impl<L: Lanes> SpeedLimits<L> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, body: &Body) {
        if body.has_speed_limit() {
            if !std::mem::replace(&mut self.any, true) {
                self.speeds = [Wide::splat(f32::INFINITY); 2];
                self.references = WideVec3::zero();
            }
            self.speeds[0].set(lane, body.def.max_speeds[0]);
            self.speeds[1].set(lane, body.def.max_speeds[1]);
        }
    }

    #[inline(always)]
    pub fn set_reference(&mut self, lane: usize, reference: Vec3) {
        self.references.set(lane, reference);
    }

    /// A lane that is within its limits keeps its bits.
    #[inline(always)]
    pub fn apply(&self, velocity: Spatial<L>) -> Spatial<L> {
        Spatial {
            linear: velocity.linear
                - excess_over(velocity.linear + self.references, self.speeds[0]),
            angular: velocity.angular - excess_over(velocity.angular, self.speeds[1]),
        }
    }
}

#[inline(always)]
fn excess_over<L: Lanes>(velocity: WideVec3<L>, limit: Wide<L>) -> WideVec3<L> {
    let speed = velocity.length();
    let share = (speed - limit).max(0.0) * speed.recip_or_zero();
    WideVec3::select(speed.gt(limit), velocity * share, WideVec3::zero())
}
