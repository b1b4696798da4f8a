//! Checks limits, motors and springs, and turns degrees into radians.

use crate::scene::fault::{
    Checked, Fault, inside, not_negative, optional, ordered, positive, signed, strength, within,
};
use crate::scene::format::{AngularMotor, AngularSpring, LinearMotor, LinearSpring, Spring, Turn};
use crate::{JointFreedom, JointMotor, JointSpring};

pub const DEFAULT_DAMPING_RATIO: f32 = 0.5;

pub fn distance(
    length: f32,
    limits: Option<(f32, f32)>,
    motor: Option<LinearMotor>,
    spring: Option<LinearSpring>,
) -> Checked<JointFreedom> {
    optional("limits", limits.map(|(least, _)| least), not_negative)?;
    inside("spring", spring, |spring| {
        optional("target", spring.target, not_negative)
    })?;
    let freedom = linear(length, limits, motor, spring)?;
    if freedom != JointFreedom::FREE {
        return Ok(freedom);
    }
    if length == 0.0 {
        let cause = "the anchors are at one point; part them, or use a `Spherical` joint";
        return Err(Fault::of("anchor_b", cause));
    }
    Ok(JointFreedom {
        limits: Some((length, length)),
        ..freedom
    })
}

/// `rest` is the coordinate in the file's pose.
pub fn linear(
    rest: f32,
    limits: Option<(f32, f32)>,
    motor: Option<LinearMotor>,
    spring: Option<LinearSpring>,
) -> Checked<JointFreedom> {
    Ok(JointFreedom {
        limits: optional("limits", limits, ordered)?,
        motor: inside("motor", motor, |LinearMotor { speed, max_force }| {
            let speed = signed("speed", speed.unwrap_or(0.0))?;
            Ok(JointMotor::new(speed, strength("max_force", max_force)?))
        })?,
        spring: inside("spring", spring, |it| {
            let target = signed("target", it.target.unwrap_or(rest))?;
            Ok(tuned(it.frequency, it.damping_ratio)?.with_target(target))
        })?,
    })
}

pub fn angular(
    limits: Option<(f32, f32)>,
    motor: Option<AngularMotor>,
    spring: Option<AngularSpring>,
) -> Checked<JointFreedom> {
    Ok(JointFreedom {
        limits: optional("limits_degrees", limits, angles)?,
        motor: inside("motor", motor, |it| {
            let speed = signed("degrees_per_second", it.degrees_per_second.unwrap_or(0.0))?;
            let max_torque = strength("max_torque", it.max_torque)?;
            Ok(JointMotor::new(speed.to_radians(), max_torque))
        })?,
        spring: inside("spring", spring, |it| {
            let target = signed("target_degrees", it.target_degrees.unwrap_or(0.0))?;
            Ok(tuned(it.frequency, it.damping_ratio)?.with_target(target.to_radians()))
        })?,
    })
}

pub fn turn(field: &'static str, turn: Option<Turn>) -> Checked<JointFreedom> {
    let freedom = |it: Turn| angular(it.limits_degrees, it.motor, it.spring);
    Ok(inside(field, turn, freedom)?.unwrap_or_default())
}

pub fn plain_spring(spring: Spring) -> Checked<JointSpring> {
    tuned(spring.frequency, spring.damping_ratio)
}

fn tuned(frequency: f32, damping_ratio: Option<f32>) -> Checked<JointSpring> {
    let damping_ratio = damping_ratio.unwrap_or(DEFAULT_DAMPING_RATIO);
    Ok(JointSpring::new(
        positive("frequency", frequency)?,
        not_negative("damping_ratio", damping_ratio)?,
    ))
}

fn angles(field: &'static str, degrees: (f32, f32)) -> Checked<(f32, f32)> {
    ordered(field, degrees).map(|(low, high)| (low.to_radians(), high.to_radians()))
}

pub fn twist(field: &'static str, (low, high): (f32, f32)) -> Checked<(f32, f32)> {
    angles(
        field,
        (
            within(field, low, -180.0..=180.0)?,
            within(field, high, -180.0..=180.0)?,
        ),
    )
}
