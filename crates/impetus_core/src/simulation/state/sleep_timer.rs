//! Tells a body that rests from one that is only slow.
//!
//! Speed cannot: a pendulum stops at the end of each swing, and a crate in a pile trembles. But what
//! rests stays within the range that it has already covered, while what drifts, swings or topples
//! keeps leaving it. So a body is watched for several times as long as its range kept growing.

use serde::{Deserialize, Serialize};

use super::Body;
use crate::math::Pose;
use crate::simulation::Settings;
use crate::simulation::tuning::{
    MAX_TREMOR_RATE, RANGE_GROWTH, SETTLING_TIME, SLEEP_RADIUS, SLEEP_RADIUS_PER_BOUNDING_RADIUS,
    TIME_TO_SLEEP, WATCH_PER_GROWTH,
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

    /// Whether the body has been slow for long enough to be judged.
    #[inline]
    pub fn has_run_out(&self) -> bool {
        self.time >= TIME_TO_SLEEP
    }

    /// The mean speed at which its range has grown, or zero if that has ended.
    pub fn drift(&self) -> f32 {
        let watched = self.time - SETTLING_TIME;
        if watched >= WATCH_PER_GROWTH * self.grew_for {
            0.0
        } else {
            // What moves it without speed is the correction of an error, and no drift.
            self.fastest.min(self.range / watched)
        }
    }
}

impl Body {
    #[inline]
    pub fn sleep_radius(&self) -> f32 {
        SLEEP_RADIUS.min(SLEEP_RADIUS_PER_BOUNDING_RADIUS * self.extent.bounding_radius)
    }

    /// To be called once the body has taken a step.
    #[inline]
    pub fn advance_sleep_timer(&mut self, settings: &Settings) {
        if !settings.sleeping || !self.def.can_sleep || self.is_driven() {
            return self.sleep_timer.reset();
        }
        // How far its outside is from each of its axes, squared. For the ends of a rod this is exact.
        let (arms, radius) = (3.0 * self.inverse_mass * self.inertia, self.sleep_radius());
        let spin = self.frame.rotation.inverse() * self.angular_velocity;
        let speed = self.linear_velocity.length() + arms.dot(spin * spin).sqrt();
        let timer = &mut self.sleep_timer;
        if speed >= MAX_TREMOR_RATE * radius {
            return timer.reset();
        }
        let (before, now) = (timer.time, timer.time + settings.time_step);
        if before == 0.0 || (before..now).contains(&SETTLING_TIME) {
            *timer = SleepTimer {
                anchor: self.previous,
                ..SleepTimer::default()
            };
        }
        timer.fastest = timer.fastest.max(speed);
        let turn = 2.0 * (timer.anchor.rotation.inverse() * self.frame.rotation).xyz;
        let distance = (self.frame.position.distance_squared(timer.anchor.position)
            + arms.dot(turn * turn))
        .sqrt();
        if distance > RANGE_GROWTH * timer.range {
            (timer.range, timer.grew_for) = (distance, now - SETTLING_TIME);
        }
        timer.time = if distance <= radius { now } else { 0.0 };
    }
}
