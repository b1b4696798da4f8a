//! Ackermann steering: all axles point at one centre, so that no tyre scrubs in a slow turn.
//!
//! The centre lies on the line of the wheels that do not steer. For the steering angle `δ` and the wheelbase `L`, a
//! wheel that is `d` ahead of that line and `x` to the right has the angle
//!
//! ```text
//! tan(angle) = k d / (1 + k x),   with the curvature k = tan(δ) / L
//! ```

use super::checks::MAX_STEER_ANGLE;
use super::components::{VehicleInput, Wheel};
use super::setup::{Setup, WheelSetup};
use super::state::{VehicleState, WheelState};

/// How fast the steering follows a key, in full locks per second.
const STEERING_RATE: f32 = 4.0;
/// What is added to the angle of the tightest turn that the tyres can hold, as a share of the slip angle at which a
/// front tyre slides. Front tyres slip more than rear ones, and this makes up for most of that.
const SLIP_ALLOWANCE: f32 = 0.3;

/// Updates the steering angle.
pub fn steer(setup: &Setup, input: &VehicleInput, state: &mut VehicleState, time_step: f32) {
    let most = STEERING_RATE * time_step;
    state.steer = input.steer.clamp(state.steer - most, state.steer + most);
    let lock = setup.vehicle.max_steer;
    let assisted = || {
        (state.steer * useful_angle(setup, state) + counter_steer(setup, state)).clamp(-lock, lock)
    };
    state.steer_angle = input.steer_angle.unwrap_or_else(assisted);
}

/// The slip angle at which the whole contact patch slides.
fn sliding_angle(wheel: &WheelSetup, friction: f32) -> f32 {
    3.0 * friction / wheel.slip_stiffness
}

/// Each wheel as the game gave it, with its defaults filled in, and as the last step left it.
fn wheels<'a>(
    setup: &'a Setup,
    state: &'a VehicleState,
) -> impl Iterator<Item = (&'a Wheel, &'a WheelSetup, &'a WheelState)> {
    let both = setup.vehicle.wheels.iter().zip(&setup.wheels);
    (both.zip(&state.wheels)).map(|((given, wheel), last)| (given, wheel, last))
}

/// The angle of the tightest turn at this speed, from `v² / R = μ g`.
fn useful_angle(setup: &Setup, state: &VehicleState) -> f32 {
    let (mut sum, mut count) = (0.0, 0.0);
    for (given, wheel, last) in wheels(setup, state) {
        if given.steers {
            let friction = last.ground.map_or(1.0, |it| it.friction) * given.grip.y;
            let turn = libm::atan2f(
                setup.wheelbase * friction * setup.gravity,
                state.speed * state.speed,
            );
            sum += turn + SLIP_ALLOWANCE * sliding_angle(wheel, friction);
            count += 1.0;
        }
    }
    // With nothing to go by, the quotient is not a number, and the lock is taken.
    setup.vehicle.max_steer.min(sum / count)
}

/// The angle by which the tail has slid out, beyond what its tyres can hold. The caster of a real car's front wheels
/// turns them that way too.
fn counter_steer(setup: &Setup, state: &VehicleState) -> f32 {
    let (mut sum, mut count) = (0.0, 0.0_f32);
    for (given, wheel, last) in wheels(setup, state) {
        if let Some(ground) = last.ground.filter(|_| wheel.is_rear && !given.steers) {
            let angle = libm::atan2f(-last.slip.y, state.speed.max(setup.walking_pace));
            let held = 0.5 * sliding_angle(wheel, ground.friction * given.grip.y);
            sum += angle - angle.min(held).max(-held);
            count += 1.0;
        }
    }
    (state.speed / setup.walking_pace).clamp(0.0, 1.0) * sum / count.max(1.0)
}

/// The angle of one wheel that steers.
pub fn ackermann_angle(setup: &Setup, wheel: &WheelSetup, steer_angle: f32) -> f32 {
    if steer_angle == 0.0 || setup.wheelbase < 0.1 * wheel.radius {
        return steer_angle;
    }
    let curvature = libm::tanf(steer_angle) / setup.wheelbase;
    let ahead = setup.pivot - wheel.position.z;
    libm::atan2f(curvature * ahead, 1.0 + curvature * wheel.position.x)
        .clamp(-MAX_STEER_ANGLE, MAX_STEER_ANGLE)
}
