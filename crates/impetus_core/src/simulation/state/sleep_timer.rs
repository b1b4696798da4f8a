//! Tells a body that is at rest from one that is only slow.
//!
//! The usual speed threshold cannot: a pendulum stops at the end of each swing, and a crate in a
//! pile trembles. But a body at rest stays within the range that it has already covered, while one
//! that drifts, swings or topples keeps leaving it. So a body is watched for several times as long
//! as its range kept growing. This test is the project's own.

use serde::{Deserialize, Serialize};

use crate::math::{Pose, Vec3};
use crate::simulation::tuning::{
    MAX_TREMOR_RATE, RANGE_GROWTH, SETTLING_TIME, TIME_TO_SLEEP, WATCH_PER_GROWTH,
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SleepTimer {
    /// How long the body has stayed within its sleep radius.
    time: f32,
    /// Where it was when that began, and then where it was after [`SETTLING_TIME`].
    anchor: Pose,
    /// How far from there it has been, and how long after settling that last grew.
    range: f32,
    grew_for: f32,
    /// Its greatest speed since then.
    fastest: f32,
}

impl SleepTimer {
    #[inline]
    pub fn reset(&mut self) {
        self.time = 0.0;
    }

    /// Whether the body has been slow for long enough that it may sleep.
    #[inline]
    pub fn has_run_out(&self) -> bool {
        self.time >= TIME_TO_SLEEP
    }

    /// Notes a step from `previous` to `frame`. `arms` are the squared distances from the body's axes to
    /// its outside, which turn an angle into a length.
    #[inline]
    pub(super) fn advance(
        &mut self,
        [previous, frame]: [Pose; 2],
        speed: f32,
        arms: Vec3,
        radius: f32,
        time_step: f32,
    ) {
        if speed >= MAX_TREMOR_RATE * radius {
            return self.reset();
        }
        let (before, now) = (self.time, self.time + time_step);
        if before == 0.0 || (before..now).contains(&SETTLING_TIME) {
            *self = Self {
                anchor: previous,
                ..Self::default()
            };
        }
        self.fastest = self.fastest.max(speed);
        let turn = 2.0 * (self.anchor.rotation.inverse() * frame.rotation).xyz;
        let distance =
            (frame.position.distance_squared(self.anchor.position) + arms.dot(turn * turn)).sqrt();
        if distance > RANGE_GROWTH * self.range {
            (self.range, self.grew_for) = (distance, now - SETTLING_TIME);
        }
        self.time = if distance <= radius { now } else { 0.0 };
    }

    /// The mean speed at which its range has grown, or zero if that has ended.
    pub fn drift(&self) -> f32 {
        let watched = self.time - SETTLING_TIME;
        if watched >= WATCH_PER_GROWTH * self.grew_for {
            0.0
        } else {
            // Motion without velocity is position correction, and does not count as drift.
            self.fastest.min(self.range / watched)
        }
    }
}
