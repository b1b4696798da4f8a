//! Tells a body that is at rest from one that is only slow.
//!
//! The usual speed threshold cannot: a pendulum stops at the end of each swing, and a crate in a
//! pile trembles. But a body at rest stays within the range that it has already covered, while one
//! that drifts, swings or topples keeps leaving it. So a body is watched for several times as long
//! as its range kept growing. This test is the project's own.

use serde::{Deserialize, Serialize};

use crate::math::{DVec3, Vec3, WorldPose};
use crate::simulation::Settings;
use crate::simulation::tuning::{MAX_TREMOR_RATE, RANGE_GROWTH, SETTLING_TIME, WATCH_PER_GROWTH};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SleepTimer {
    /// How long the body has stayed within its sleep radius.
    time: f32,
    /// Where it was when that began, and then where it was after [`SETTLING_TIME`].
    anchor: WorldPose,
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

    /// Moves the place that it is to stay at.
    #[inline]
    pub(super) fn carry(&mut self, shift: DVec3) {
        self.anchor.position += shift;
    }

    /// Whether the body has been slow for long enough that it may sleep.
    #[inline]
    pub fn has_run_out(&self, settings: &Settings) -> bool {
        self.time > 0.0 && self.time >= settings.time_to_sleep
    }

    /// Notes a step of a body that is judged by its speed alone, and so has no drift.
    pub(super) fn advance_by_speed(&mut self, is_slow: bool, time_step: f32) {
        *self = Self {
            time: if is_slow { self.time + time_step } else { 0.0 },
            ..Self::default()
        };
    }

    /// Notes a step from `previous` to `frame`. `arms` are the squared distances from the body's axes to
    /// its outside, which turn an angle into a length.
    #[inline]
    pub(super) fn advance(
        &mut self,
        [previous, frame]: [WorldPose; 2],
        speed: f32,
        arms: Vec3,
        radius: f32,
        settings: &Settings,
    ) {
        if speed >= MAX_TREMOR_RATE * radius {
            return self.reset();
        }
        let (before, now) = (self.time, self.time + settings.time_step);
        let settling = settling_time(settings);
        if before == 0.0 || (before..now).contains(&settling) {
            *self = Self {
                anchor: previous,
                ..Self::default()
            };
        }
        self.fastest = self.fastest.max(speed);
        let turn = 2.0 * (self.anchor.rotation.inverse() * frame.rotation).xyz;
        let distance =
            (self.anchor.offset_to(frame.position).length_squared() + arms.dot(turn * turn)).sqrt();
        if distance > RANGE_GROWTH * self.range {
            (self.range, self.grew_for) = (distance, now - settling);
        }
        self.time = if distance <= radius { now } else { 0.0 };
    }

    /// The mean speed at which its range has grown, or zero if that has ended.
    pub fn drift(&self, settings: &Settings) -> f32 {
        let watched = self.time - settling_time(settings);
        if watched >= WATCH_PER_GROWTH * self.grew_for {
            0.0
        } else {
            // Motion without velocity is position correction, and does not count as drift.
            self.fastest.min(self.range / watched)
        }
    }
}

/// A short time to sleep still leaves half of itself for watching the body.
#[inline]
fn settling_time(settings: &Settings) -> f32 {
    SETTLING_TIME.min(0.5 * settings.time_to_sleep)
}
