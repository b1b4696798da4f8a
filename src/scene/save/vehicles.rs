//! Writes a body's `vehicle`.

use bevy::prelude::*;

use super::text::{Fields, Ron, Spell, lines, rounded};
use crate::{Differential, Vehicle, VehicleInput, Wheel};

/// `None` for a vehicle that is invalid, and so is not simulated.
pub fn vehicle(vehicle: &Vehicle, input: VehicleInput, scale: Vec3) -> Option<Ron> {
    let wheels = Vec::from_iter(vehicle.wheels.iter().map(|it| it.scaled(scale)));
    let is_valid = vehicle.check().is_ok() && wheels.iter().all(|it| it.check().is_ok());
    let input = input.checked(vehicle.gear_count()).unwrap_or_default();
    let (usual, degrees) = (Vehicle::default(), |angle: f32| rounded(angle.to_degrees()));
    let differential = match vehicle.differential {
        _ if vehicle.differential == usual.differential => None,
        Differential::Open => Some("Open".into()),
        Differential::LimitedSlip(lock) => Some(format!("LimitedSlip({})", lock.spell())),
    };
    let curve = Vec::from_iter(vehicle.torque_curve.iter().map(|&it| <[f32; 2]>::from(it)));
    let mut fields = Fields::default();
    fields
        .add("wheels", lines(wheels.iter().map(wheel), 2))
        .unless("torque_curve", curve, Vec::new())
        .unless("gear_ratios", &vehicle.gear_ratios, &Vec::new())
        .unless("shift_time", vehicle.shift_time, usual.shift_time)
        .optional("differential", differential.map(Ron))
        .unless(
            "max_steer_degrees",
            degrees(vehicle.max_steer),
            degrees(usual.max_steer),
        )
        .unless("anti_lock", vehicle.anti_lock, usual.anti_lock)
        .unless(
            "traction_control",
            vehicle.traction_control,
            usual.traction_control,
        )
        .unless("throttle", input.throttle, 0.0)
        .unless("brake", input.brake, 0.0)
        .unless("handbrake", input.handbrake, 0.0)
        .optional("gear", input.gear.map(|it| Ron(it.to_string())));
    match input.steer_angle {
        Some(angle) => fields.add("steer_degrees", degrees(angle)),
        None => fields.unless("steer", input.steer, 0.0),
    };
    is_valid.then(|| fields.end())
}

fn wheel(wheel: &Wheel) -> Ron {
    let Wheel {
        position,
        radius,
        width,
        steers,
        driven,
        handbrake,
        travel,
        stiffness,
        damping,
        anti_roll,
        brake_torque,
        inertia,
        grip,
        slip_stiffness,
        rolling_resistance,
    } = *wheel;
    let usual = Wheel::new(position, radius);
    Fields::default()
        .add("position", position)
        .add("radius", radius)
        .optional("width", width)
        .unless("steers", steers, false)
        .unless("driven", driven, false)
        .optional("handbrake", handbrake)
        .optional("travel", travel)
        .optional("stiffness", stiffness)
        .optional("damping", damping)
        .optional("anti_roll", anti_roll)
        .optional("brake_torque", brake_torque)
        .optional("inertia", inertia)
        .unless("grip", grip.to_array(), usual.grip.to_array())
        .optional("slip_stiffness", slip_stiffness)
        .unless(
            "rolling_resistance",
            rolling_resistance,
            usual.rolling_resistance,
        )
        .end()
}
