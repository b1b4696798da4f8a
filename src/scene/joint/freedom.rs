//! Checks the limits, motor and spring of a joint's free axis, and converts degrees to radians.

use super::{motor, spring};
use crate::JointFreedom;
use crate::scene::fault::{Checked, Fault, inside, not_negative, optional, ordered, within};
use crate::scene::format::{AngularMotor, AngularSpring, LinearMotor, LinearSpring, Slide, Turn};

/// A coordinate that is a length, and so cannot be negative. `length` is its value in the file's pose.
pub fn length(
    length: f32,
    limits: Option<(f32, f32)>,
    motor: Option<LinearMotor>,
    spring: Option<LinearSpring>,
) -> Checked<JointFreedom> {
    optional("limits", limits.map(|(least, _)| least), not_negative)?;
    inside("spring", spring, |spring| {
        optional("target", spring.target, not_negative)
    })?;
    inside("motor", motor, |motor| {
        optional("target", motor.target, not_negative)
    })?;
    linear(length, limits, motor, spring)
}

/// A distance with nothing on it is a rod.
pub fn distance(length: f32, freedom: JointFreedom) -> Checked<JointFreedom> {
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
        motor: inside("motor", motor, motor::linear)?,
        spring: inside("spring", spring, |it| spring::linear(it, rest))?,
    })
}

pub fn angular(
    limits: Option<(f32, f32)>,
    motor: Option<AngularMotor>,
    spring: Option<AngularSpring>,
) -> Checked<JointFreedom> {
    Ok(JointFreedom {
        limits: optional("limits_degrees", limits, angles)?,
        motor: inside("motor", motor, motor::angular)?,
        spring: inside("spring", spring, spring::angular)?,
    })
}

pub fn turn(field: &'static str, turn: Option<Turn>) -> Checked<JointFreedom> {
    let freedom = |it: Turn| angular(it.limits_degrees, it.motor, it.spring);
    Ok(inside(field, turn, freedom)?.unwrap_or_default())
}

pub fn slide(slide: Slide) -> Checked<JointFreedom> {
    linear(0.0, slide.limits, slide.motor, slide.spring)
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
