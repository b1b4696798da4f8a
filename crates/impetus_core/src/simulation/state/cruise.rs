//! What a fast body needs beyond `f32`.
//!
//! At 8 km/s an `f32` resolves half a millimetre a second, which is more than a stack may tremble
//! and still sleep. So a fast island is solved relative to a [reference
//! velocity](crate::simulation::islands::References), which is added again afterwards. What that
//! sum loses in rounding is kept for the next step, as in compensated summation (Kahan 1965,
//! "Further remarks on reducing truncation errors").

use serde::{Deserialize, Serialize};

use super::{Body, SleepTimer};
use crate::math::{DVec3, Vec3};
use crate::simulation::tuning::CRUISE_SPEED;

/// What a body has while it *cruises*: it is solved relative to a reference velocity.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cruise {
    /// That of its island.
    pub reference: DVec3,
    /// What rounding took from the velocity, and from the sum of the displacements.
    velocity_error: Vec3,
    shift_error: Vec3,
    /// The linear and angular acceleration by forces, when it was last solved.
    pub(super) load: [Vec3; 2],
}

impl Cruise {
    pub(super) fn is_finite(&self) -> bool {
        self.reference.is_finite() && (self.velocity_error + self.shift_error).is_finite()
    }
}

impl Body {
    #[inline]
    pub fn is_fast(&self) -> bool {
        self.linear_velocity.length_squared() > CRUISE_SPEED * CRUISE_SPEED
    }

    /// The velocity that it is solved relative to.
    #[inline]
    pub fn reference(&self) -> DVec3 {
        self.cruise.as_ref().map_or(DVec3::ZERO, |it| it.reference)
    }

    /// Its linear velocity, before that was rounded.
    #[inline]
    pub fn exact_velocity(&self) -> DVec3 {
        let error = self
            .cruise
            .as_ref()
            .map_or(Vec3::ZERO, |it| it.velocity_error);
        self.linear_velocity.as_dvec3() + error.as_dvec3()
    }

    #[inline]
    pub fn velocity_relative_to(&self, reference: DVec3) -> Vec3 {
        (self.exact_velocity() - reference).as_vec3()
    }

    #[inline]
    pub(super) fn set_exact_velocity(&mut self, velocity: DVec3) {
        self.linear_velocity = velocity.as_vec3();
        if let Some(cruise) = &mut self.cruise {
            cruise.velocity_error = (velocity - self.linear_velocity.as_dvec3()).as_vec3();
        }
    }

    /// For a velocity that was set anew.
    #[inline]
    pub(super) fn forget_rounding(&mut self) {
        if let Some(cruise) = &mut self.cruise {
            cruise.velocity_error = Vec3::ZERO;
        }
    }

    /// However small the change is, it is not lost on a body that cruises.
    #[inline]
    pub(in crate::simulation) fn add_velocity(&mut self, change: Vec3) {
        if self.cruise.is_some() {
            self.set_exact_velocity(self.exact_velocity() + change.as_dvec3());
        } else {
            self.linear_velocity += change;
        }
    }

    /// If it cruises, adds the reference velocity to a step that was taken relative to it.
    #[inline]
    pub(in crate::simulation) fn add_reference(&mut self, timer: &mut SleepTimer, time_step: f32) {
        if let Some(cruise) = &mut self.cruise {
            cruise.load = [self.linear_acceleration, self.angular_acceleration];
            self.set_exact_velocity(self.reference() + self.linear_velocity.as_dvec3());
            self.carry(self.displacement.shift, timer, time_step);
        }
    }

    /// Moves it on at the reference velocity, in a step in which it has already moved by `shift`.
    #[inline]
    pub(super) fn carry(&mut self, shift: Vec3, timer: &mut SleepTimer, time_step: f32) {
        let Some(cruise) = &mut self.cruise else {
            return;
        };
        let carried = cruise.reference * f64::from(time_step);
        self.frame.position += carried;
        timer.carry(carried);
        // The narrow phase adds up displacements, and would else miss a slow approach.
        let whole = carried + (shift + cruise.shift_error).as_dvec3();
        self.displacement.shift = whole.as_vec3();
        cruise.shift_error = (whole - self.displacement.shift.as_dvec3()).as_vec3();
    }
}

/// The velocity that two bodies' meeting is judged against: the second's if both are fast, and else zero.
#[inline]
pub fn common_velocity(a: &Body, b: &Body) -> Vec3 {
    if a.is_fast() && b.is_fast() {
        b.linear_velocity
    } else {
        Vec3::ZERO
    }
}
