//! A glTF drive as a spring or a motor.
//!
//! A drive's force is `k (x* - x) + c (v* - v)`. That is a spring of the same `k` and `c` whose rest position is
//! `x* + c v* / k`. A drive with no stiffness is the limit of an ever weaker spring that rests ever further away.

use std::f32::consts::TAU;

use super::schema::{Drive, Mode};
use crate::validation::{
    Checked, MAX_DISTANCE, MAX_FORCE, MAX_SPEED, Quantity, SPRING_DAMPING, SPRING_STIFFNESS,
};
use crate::{JointFreedom, JointMotor, JointSpring};

/// The furthest rest position. A wheel that has made 80,000 turns towards it is 0.1% slower.
const FAR: f32 = 0.5 * MAX_DISTANCE;
/// The lowest angular frequency and the highest damping ratio to give a spring, well within the valid ranges.
const MIN_RATE: f32 = 1e-5;
const MAX_RATIO: f32 = 5e5;

impl Drive {
    pub fn check(&self) -> Checked<()> {
        SPRING_STIFFNESS.check(self.stiffness)?;
        SPRING_DAMPING.check(self.damping)?;
        Quantity::signed("the position target", 0.5 * FAR).check(self.position_target)?;
        Quantity::signed("the velocity target", MAX_SPEED).check(self.velocity_target)?;
        Quantity::new("the greatest force", 0.0, f32::INFINITY)
            .check(self.max_force.unwrap_or(0.0))?;
        Ok(())
    }

    /// The bound on its force, unless that can never be reached.
    pub fn bound(&self) -> Option<f32> {
        self.max_force.filter(|&force| force < MAX_FORCE)
    }

    /// `factor` scales or mirrors the coordinate.
    pub fn apply(&self, freedom: JointFreedom, factor: f32) -> JointFreedom {
        let (position, velocity) = (factor * self.position_target, factor * self.velocity_target);
        let (given, damping) = (self.stiffness, self.damping);
        if given == 0.0 && damping == 0.0 {
            return freedom;
        }
        let least_rate = match self.mode {
            Mode::Force => 0.0,
            Mode::Acceleration => MIN_RATE.max(0.5 * damping / MAX_RATIO),
        };
        let stiffness = given
            .max((damping * velocity).abs() / FAR)
            .max(least_rate * least_rate);
        let pull = given * position + damping * velocity;
        let target = if stiffness > 0.0 {
            pull / stiffness
        } else {
            0.0
        };
        let spring = match (self.bound(), self.mode) {
            // A spring's force has no bound.
            (Some(force), _) if given == 0.0 => {
                return freedom.with_motor(JointMotor::new(velocity, force));
            }
            (Some(force), _) => return freedom.with_motor(JointMotor::to_position(target, force)),
            (None, Mode::Force) => JointSpring::from_stiffness(stiffness, damping),
            (None, Mode::Acceleration) => {
                let rate = stiffness.sqrt();
                JointSpring::new(rate / TAU, 0.5 * damping / rate)
            }
        };
        freedom.with_spring(spring.with_target(target))
    }
}
