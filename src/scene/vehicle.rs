//! Checks a body's `vehicle`.

use super::fault::{Checked, Fault, each, optional, within};
use super::format::{Kind, vehicle as format};
use crate::{Vehicle, VehicleInput, Wheel};

const MAX_STEER_DEGREES: f32 = 80.0;

pub fn check(entry: &format::Vehicle, kind: Kind) -> Checked<(Vehicle, VehicleInput)> {
    if kind != Kind::Dynamic {
        return Err(Fault::new("only a dynamic body can be a `vehicle`"));
    }
    if entry.steer.is_some() && entry.steer_degrees.is_some() {
        return Err(Fault::of(
            "steer",
            "give `steer` or `steer_degrees`, not both",
        ));
    }
    let from = |min: f32, max: f32| move |field, value| within(field, value, min..=max);
    let mut vehicle = Vehicle::new(each("wheels", &entry.wheels, wheel)?);
    let lock = optional(
        "max_steer_degrees",
        entry.max_steer_degrees,
        from(0.0, MAX_STEER_DEGREES),
    )?;
    vehicle = Vehicle {
        torque_curve: entry.torque_curve.clone().unwrap_or_default(),
        gear_ratios: entry.gear_ratios.clone().unwrap_or_default(),
        shift_time: entry.shift_time.unwrap_or(vehicle.shift_time),
        differential: entry.differential.unwrap_or_default(),
        max_steer: lock.map_or(vehicle.max_steer, f32::to_radians),
        anti_lock: entry.anti_lock.unwrap_or(vehicle.anti_lock),
        traction_control: entry.traction_control.unwrap_or(vehicle.traction_control),
        wheels: vehicle.wheels,
    };
    vehicle
        .check()
        .map_err(|(field, problem)| Fault::of(field, problem))?;
    optional(
        "gear",
        entry.gear.map(|it| it as f32),
        from(-1.0, vehicle.gear_count() as f32),
    )?;
    let angle = optional(
        "steer_degrees",
        entry.steer_degrees,
        from(-MAX_STEER_DEGREES, MAX_STEER_DEGREES),
    )?;
    let input = VehicleInput {
        throttle: optional("throttle", entry.throttle, from(-1.0, 1.0))?.unwrap_or_default(),
        brake: optional("brake", entry.brake, from(0.0, 1.0))?.unwrap_or_default(),
        handbrake: optional("handbrake", entry.handbrake, from(0.0, 1.0))?.unwrap_or_default(),
        steer: optional("steer", entry.steer, from(-1.0, 1.0))?.unwrap_or_default(),
        steer_angle: angle.map(f32::to_radians),
        gear: entry.gear,
    };
    Ok((vehicle, input))
}

fn wheel(entry: &format::Wheel) -> Checked<Wheel> {
    let usual = Wheel::new(entry.position, entry.radius);
    let wheel = Wheel {
        position: entry.position,
        radius: entry.radius,
        width: entry.width,
        steers: entry.steers.unwrap_or_default(),
        driven: entry.driven.unwrap_or_default(),
        handbrake: entry.handbrake,
        travel: entry.travel,
        stiffness: entry.stiffness,
        damping: entry.damping,
        anti_roll: entry.anti_roll,
        brake_torque: entry.brake_torque,
        inertia: entry.inertia,
        grip: entry.grip.unwrap_or(usual.grip),
        slip_stiffness: entry.slip_stiffness,
        rolling_resistance: entry.rolling_resistance.unwrap_or(usual.rolling_resistance),
    };
    wheel
        .check()
        .map_err(|(field, problem)| Fault::of(field, problem))?;
    Ok(wheel)
}
