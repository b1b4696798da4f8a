//! The ranges of a vehicle's numbers.

use super::components::{Differential, Vehicle, VehicleInput, Wheel};
use crate::PhysicsProblem;
use crate::validation::{Checked, Quantity};

/// A wheel that turned farther would push against the way that the vehicle rolls. It is 80 degrees.
pub const MAX_STEER_ANGLE: f32 = 1.396_263_5;
/// The greatest stiffness, damping, torque or inertia.
const STRONGEST: f32 = 1e12;
/// The most gears, or points of a torque curve.
const LONGEST_LIST: f32 = 256.0;

impl Wheel {
    /// Finds the first bad value, with the name of its field.
    pub fn check(&self) -> Result<(), (&'static str, PhysicsProblem)> {
        let position = Quantity::signed("a coordinate of a wheel's position", 1e4);
        position
            .check_each(self.position)
            .map_err(|it| ("position", it))?;
        let numbers = [
            ("radius", "a wheel's radius", Some(self.radius), 1e-3, 1e3),
            ("width", "a wheel's width", self.width, 1e-4, 1e3),
            ("travel", "a wheel's travel", self.travel, 0.0, 1e3),
            (
                "stiffness",
                "a wheel's stiffness",
                self.stiffness,
                0.0,
                STRONGEST,
            ),
            ("damping", "a wheel's damping", self.damping, 0.0, STRONGEST),
            (
                "anti_roll",
                "an anti-roll bar's stiffness",
                self.anti_roll,
                0.0,
                STRONGEST,
            ),
            (
                "brake_torque",
                "a wheel's brake torque",
                self.brake_torque,
                0.0,
                STRONGEST,
            ),
            (
                "inertia",
                "a wheel's inertia",
                self.inertia,
                STRONGEST.recip(),
                STRONGEST,
            ),
            ("grip", "a wheel's grip", Some(self.grip.x), 0.0, 1e3),
            ("grip", "a wheel's grip", Some(self.grip.y), 0.0, 1e3),
            (
                "slip_stiffness",
                "a tyre's slip stiffness",
                self.slip_stiffness,
                0.1,
                1e4,
            ),
            (
                "rolling_resistance",
                "a tyre's rolling resistance",
                Some(self.rolling_resistance),
                0.0,
                1e3,
            ),
        ];
        check_each(numbers)
    }
}

impl Vehicle {
    /// Finds the first bad value apart from those in its wheels, with the name of its field.
    pub fn check(&self) -> Result<(), (&'static str, PhysicsProblem)> {
        let count = |length: usize| Some(length as f32);
        let lock = match self.differential {
            Differential::Open => None,
            Differential::LimitedSlip(lock) => Some(lock),
        };
        check_each([
            (
                "wheels",
                "the number of wheels",
                count(self.wheels.len()),
                1.0,
                128.0,
            ),
            (
                "gear_ratios",
                "the number of gears",
                count(self.gear_ratios.len()),
                0.0,
                LONGEST_LIST,
            ),
            (
                "torque_curve",
                "the length of the torque curve",
                count(self.torque_curve.len()),
                0.0,
                LONGEST_LIST,
            ),
            (
                "shift_time",
                "the shift time",
                Some(self.shift_time),
                0.0,
                60.0,
            ),
            (
                "differential",
                "the differential's limit on slip",
                lock,
                0.0,
                1.0,
            ),
            (
                "max_steer",
                "the greatest steering angle, in radians,",
                Some(self.max_steer),
                0.0,
                MAX_STEER_ANGLE,
            ),
        ])?;
        let ratios = self.gear_ratios.iter();
        check_each(ratios.map(|&it| ("gear_ratios", "a gear ratio", Some(it), 1e-3, 1e4)))?;
        check_each(self.torque_curve.iter().flat_map(|&(rpm, torque)| {
            [
                ("torque_curve", "an engine speed", Some(rpm), 0.0, 1e6),
                (
                    "torque_curve",
                    "an engine's torque",
                    Some(torque),
                    0.0,
                    STRONGEST,
                ),
            ]
        }))?;
        let conflict = |field, cause| Err((field, PhysicsProblem::ConflictingFields(cause)));
        if self.torque_curve.len() == 1 || !self.torque_curve.is_sorted_by(|a, b| a.0 < b.0) {
            return conflict(
                "torque_curve",
                "a torque curve needs two or more points, at rising speeds",
            );
        }
        if !self.gear_ratios.is_sorted_by(|a, b| a > b) {
            return conflict(
                "gear_ratios",
                "each gear's ratio must be less than that of the gear below",
            );
        }
        Ok(())
    }
}

/// Each is a field, its name in words, its value if it has one, and its range.
fn check_each(
    numbers: impl IntoIterator<Item = (&'static str, &'static str, Option<f32>, f32, f32)>,
) -> Result<(), (&'static str, PhysicsProblem)> {
    for (field, name, value, min, max) in numbers {
        let checked = value.map(|it| Quantity::new(name, min, max).check(it));
        checked.transpose().map_err(|problem| (field, problem))?;
    }
    Ok(())
}

impl VehicleInput {
    /// With each control within its range.
    pub(crate) fn checked(self, gear_count: usize) -> Checked<Self> {
        let clamped = |name, value: f32, min: f32, max| {
            let finite = if value.is_finite() {
                value.clamp(min, max)
            } else {
                value
            };
            Quantity::new(name, min, max).check(finite)
        };
        Quantity::new("the gear", -1.0, gear_count as f32).check(self.gear.unwrap_or(0) as f32)?;
        let angle = |it| clamped("the steering angle", it, -MAX_STEER_ANGLE, MAX_STEER_ANGLE);
        Ok(Self {
            throttle: clamped("the throttle", self.throttle, -1.0, 1.0)?,
            brake: clamped("the brake", self.brake, 0.0, 1.0)?,
            handbrake: clamped("the handbrake", self.handbrake, 0.0, 1.0)?,
            steer: clamped("the steering", self.steer, -1.0, 1.0)?,
            steer_angle: self.steer_angle.map(angle).transpose()?,
            gear: self.gear,
        })
    }
}
