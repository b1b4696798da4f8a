//! The limits, motor and spring that may act on one axis of a joint.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::checks::{are_non_negative, is_positive};

/// What acts on a coordinate that is not locked, in metres or radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointAxis {
    pub limits: Option<(f32, f32)>,
    pub motor: Option<MotorDef>,
    pub spring: Option<SpringDef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MotorDef {
    /// With a target, its size is the greatest speed on the way there.
    pub velocity: f32,
    /// The coordinate to go to and hold.
    pub target: Option<f32>,
    /// In newtons or newton metres; finite.
    pub max_force: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpringDef {
    pub target: f32,
    pub rate: SpringRate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SpringRate {
    /// Undamped, in hertz, for the mass that the spring moves; positive.
    Frequency { frequency: f32, damping_ratio: f32 },
    /// In N/m and N s/m, or N m/rad and N m s/rad. Either may be zero.
    Stiffness { stiffness: f32, damping: f32 },
}

impl SpringRate {
    /// The stiffness and the damping of a spring that moves this mass.
    pub fn coefficients(self, mass: f32) -> (f32, f32) {
        match self {
            Self::Frequency {
                frequency,
                damping_ratio,
            } => {
                let rate = TAU * frequency;
                (mass * rate * rate, 2.0 * damping_ratio * mass * rate)
            }
            Self::Stiffness { stiffness, damping } => (stiffness, damping),
        }
    }
}

impl MotorDef {
    /// Whether it runs at a set speed, rather than to a target.
    #[inline(always)]
    pub(super) fn is_driven(&self) -> bool {
        self.target.is_none() && self.velocity != 0.0 && self.max_force > 0.0
    }

    /// The target velocity at the coordinate `value`, given the effective mass. On the way to a
    /// target position it plans to brake with half of its force, and leaves the rest for the load.
    pub fn wanted_speed(&self, value: f32, mass: f32, substep: f32) -> f32 {
        let Some(target) = self.target else {
            return self.velocity;
        };
        let left = target - value;
        let most = (self.velocity.abs()).min((self.max_force / mass * left.abs()).sqrt());
        (0.5 * left / substep).min(most).max(-most)
    }
}

impl JointAxis {
    /// Limits that hold the coordinate at zero.
    pub const LOCKED: Self = Self {
        limits: Some((0.0, 0.0)),
        motor: None,
        spring: None,
    };

    #[inline(always)]
    pub fn is_locked(&self) -> bool {
        self.limits == Self::LOCKED.limits
    }

    /// How far a value lies outside the limits.
    pub(super) fn excess(&self, value: f32) -> f32 {
        self.limits.map_or(0.0, |(lower, upper)| {
            (lower - value).max(value - upper).max(0.0)
        })
    }

    pub(super) fn is_valid(&self) -> bool {
        self.limits
            .is_none_or(|(lower, upper)| are_non_negative(&[upper - lower]))
            && (self.motor).is_none_or(|it| {
                it.velocity.is_finite()
                    && it.target.is_none_or(f32::is_finite)
                    && are_non_negative(&[it.max_force])
            })
            && self.spring.is_none_or(SpringDef::is_valid)
    }
}

impl SpringDef {
    pub(super) fn is_valid(self) -> bool {
        let rate_is_valid = match self.rate {
            SpringRate::Frequency {
                frequency,
                damping_ratio,
            } => is_positive(frequency) && are_non_negative(&[damping_ratio]),
            SpringRate::Stiffness { stiffness, damping } => are_non_negative(&[stiffness, damping]),
        };
        self.target.is_finite() && rate_is_valid
    }
}
