//! Checks a spring, which has either a frequency or a stiffness.

use crate::JointSpring;
use crate::scene::fault::{Checked, Fault, not_negative, number, positive, signed};
use crate::scene::format::{AngularSpring, LinearSpring, Spring};
use crate::validation::{SPRING_DAMPING, SPRING_STIFFNESS};

pub const DEFAULT_DAMPING_RATIO: f32 = 0.5;

/// `rest` is the coordinate in the file's pose.
pub fn linear(spring: LinearSpring, rest: f32) -> Checked<JointSpring> {
    let LinearSpring {
        frequency,
        damping_ratio,
        stiffness,
        damping,
        target,
    } = spring;
    let target = signed("target", target.unwrap_or(rest))?;
    Ok(plain(Spring {
        frequency,
        damping_ratio,
        stiffness,
        damping,
    })?
    .with_target(target))
}

pub fn angular(spring: AngularSpring) -> Checked<JointSpring> {
    let AngularSpring {
        frequency,
        damping_ratio,
        stiffness,
        damping,
        target_degrees,
    } = spring;
    let target = signed("target_degrees", target_degrees.unwrap_or(0.0))?.to_radians();
    Ok(plain(Spring {
        frequency,
        damping_ratio,
        stiffness,
        damping,
    })?
    .with_target(target))
}

pub fn plain(spring: Spring) -> Checked<JointSpring> {
    let Spring {
        damping_ratio,
        damping,
        ..
    } = spring;
    match (spring.frequency, spring.stiffness) {
        (Some(_), Some(_)) => Err(Fault::of(
            "stiffness",
            "give `frequency` or `stiffness`, not both",
        )),
        (None, None) if damping.is_some() => Err(Fault::new(
            "`stiffness` is missing; a damper alone has `stiffness: 0`",
        )),
        (None, None) => Err(Fault::new("`frequency` or `stiffness` is missing")),
        (Some(_), None) if damping.is_some() => Err(Fault::of(
            "damping",
            "`damping` goes with `stiffness`; with `frequency`, give `damping_ratio`",
        )),
        (None, Some(_)) if damping_ratio.is_some() => Err(Fault::of(
            "damping_ratio",
            "`damping_ratio` goes with `frequency`; with `stiffness`, give `damping`",
        )),
        (Some(frequency), None) => Ok(JointSpring::new(
            positive("frequency", frequency)?,
            not_negative(
                "damping_ratio",
                damping_ratio.unwrap_or(DEFAULT_DAMPING_RATIO),
            )?,
        )),
        (None, Some(stiffness)) => Ok(JointSpring::from_stiffness(
            number(SPRING_STIFFNESS)("stiffness", stiffness)?,
            number(SPRING_DAMPING)("damping", damping.unwrap_or(0.0))?,
        )),
    }
}
