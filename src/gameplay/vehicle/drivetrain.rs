//! The engine, the gearbox and the differential, which turn the throttle into a torque on each driven wheel.
//!
//! The engine has no inertia of its own. It turns at the driven wheels' mean speed times the gear's ratio, and its
//! clutch slips below idle.

use super::components::{Differential, VehicleInput};
use super::setup::{RADIANS_PER_SECOND_PER_RPM, Setup};
use super::state::VehicleState;
use crate::wheels::WheelConstraint;

/// The share of the engine's limit at which an automatic changes up, with the throttle closed and wide open.
const UPSHIFT: [f32; 2] = [0.45, 0.95];
/// It changes down only if the lower gear would run under this share of that, so that it does not hunt.
const DOWNSHIFT: f32 = 0.8;
/// Reverse or first engages when the vehicle is slower than this share of its walking pace.
const STOPPED: f32 = 0.3;
/// The share of the engine's limit over which its torque fades out.
const LIMITER_BAND: f32 = 0.03;
/// The share of its friction with which a wheel cannot go on spinning.
const SURE_GRIP: f32 = 0.8;
/// The torque with which the engine holds back at its limit, as a share of its greatest.
const ENGINE_BRAKING: f32 = 0.12;

/// The throttle and the brake, once the gearbox has told what a negative throttle means.
#[derive(Clone, Copy)]
pub struct Pedals {
    pub throttle: f32,
    pub brake: f32,
}

/// One driven wheel, as the last step left it.
struct Driven {
    inertia: f32,
    /// These two are positive in the direction of the gear.
    spin: f32,
    tyre_torque: f32,
    /// What its brake takes, and what its tyre could.
    brake_torque: f32,
    grip_torque: f32,
}

impl Setup {
    fn rpm_range(&self) -> [f32; 2] {
        [
            self.torque_curve[0].0,
            self.torque_curve[self.torque_curve.len() - 1].0,
        ]
    }

    fn torque_at(&self, rpm: f32) -> f32 {
        let above = self.torque_curve.partition_point(|it| it.0 < rpm);
        let above = above.clamp(1, self.torque_curve.len() - 1);
        let [(from, low), (to, high)] = [above - 1, above].map(|it| self.torque_curve[it]);
        low + (high - low) * ((rpm - from) / (to - from)).clamp(0.0, 1.0)
    }

    fn ratio(&self, gear: i32) -> f32 {
        self.gear_ratios[(gear.max(1) as usize).min(self.gear_ratios.len()) - 1]
    }

    /// The engine's speed if no wheel slips.
    fn rpm_at(&self, speed: f32, gear: i32) -> f32 {
        speed * self.ratio(gear) / (self.driven_radius * RADIANS_PER_SECOND_PER_RPM)
    }

    fn driven_wheels(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.wheels.len()).filter(|&it| self.vehicle.wheels[it].driven)
    }
}

/// Chooses the gear.
pub fn shift(
    setup: &Setup,
    input: &VehicleInput,
    state: &mut VehicleState,
    time_step: f32,
) -> Pedals {
    let old = state.gear;
    let is_against = match input.gear {
        Some(_) => input.throttle < 0.0,
        None => state.speed * input.throttle.signum() < -STOPPED * setup.walking_pace,
    };
    let pressed = input.throttle.abs();
    let pedals = Pedals {
        throttle: if is_against { 0.0 } else { pressed },
        brake: input.brake.max(if is_against { pressed } else { 0.0 }),
    };
    let reverses = if pedals.throttle > 0.0 {
        input.throttle < 0.0
    } else {
        old < 0
    };
    state.gear = match input.gear {
        Some(gear) => gear,
        None if reverses => -1,
        None => automatic_gear(setup, pedals.throttle, state),
    };
    // A change that was made while coasting has already been waited for.
    let interrupts = state.gear != old && old > 0 && state.gear > 0 && state.input.throttle != 0.0;
    state.shift_left = if interrupts {
        setup.vehicle.shift_time
    } else {
        (state.shift_left - time_step).max(0.0)
    };
    pedals
}

/// It goes by the speed over the ground, so that a spinning wheel does not make it change up.
fn automatic_gear(setup: &Setup, throttle: f32, state: &VehicleState) -> i32 {
    let top = setup.gear_ratios.len() as i32;
    let mut gear = state.gear.clamp(1, top);
    if state.shift_left > 0.0 {
        return gear;
    }
    let upshift = setup.rpm_range()[1] * (UPSHIFT[0] + throttle * (UPSHIFT[1] - UPSHIFT[0]));
    while gear < top && setup.rpm_at(state.speed, gear) > upshift {
        gear += 1;
    }
    while gear > 1 && setup.rpm_at(state.speed, gear - 1) < DOWNSHIFT * upshift {
        gear -= 1;
    }
    gear
}

/// Sets the drive of each driven wheel, and adds the engine's braking to its brake.
pub fn drive<G>(
    setup: &Setup,
    throttle: f32,
    state: &mut VehicleState,
    wheels: &mut [(G, WheelConstraint)],
    time_step: f32,
) {
    let (way, ratio, [idle, limit]) = (
        state.gear.signum() as f32,
        setup.ratio(state.gear),
        setup.rpm_range(),
    );
    let driven = Vec::from_iter(setup.driven_wheels().map(|index| {
        let (wheel, WheelConstraint { motion, tyre, .. }) =
            (&setup.wheels[index], &wheels[index].1);
        Driven {
            inertia: wheel.inertia,
            spin: way * motion.rim_speed / wheel.radius,
            tyre_torque: way * motion.force.x * wheel.radius,
            brake_torque: tyre.brake * wheel.radius,
            grip_torque: tyre.friction.x * motion.load * wheel.radius,
        }
    }));
    let count = driven.len() as f32;
    if driven.is_empty() || state.gear == 0 {
        let free = idle + throttle * (limit - idle);
        (state.rpm, state.torque) = (if driven.is_empty() { 0.0 } else { free }, 0.0);
        return;
    }
    let mean = |of: &dyn Fn(&Driven) -> f32| driven.iter().map(of).sum::<f32>() / count;
    let (spin, tyre_torque) = (mean(&|it| it.spin), mean(&|it| it.tyre_torque));
    state.rpm = (spin * ratio / RADIANS_PER_SECOND_PER_RPM).max(idle);

    // The rev limiter eases off as the vehicle nears the gear's top speed. To wheels that spin, it gives no more than
    // brings the engine to its limit by the end of the step.
    let fade = ((1.0 - setup.rpm_at(way * state.speed, state.gear) / limit) / LIMITER_BAND)
        .clamp(0.0, 1.0);
    let headroom = (limit * RADIANS_PER_SECOND_PER_RPM / ratio - spin) / time_step;
    let resistance = mean(&|it| (it.tyre_torque + it.brake_torque) / it.inertia);
    let least_grip = driven
        .iter()
        .map(|it| it.grip_torque)
        .fold(f32::MAX, f32::min);
    let most =
        ((headroom + resistance) / mean(&|it| it.inertia.recip())).max(SURE_GRIP * least_grip);
    let is_engaged = f32::from(state.shift_left <= 0.0);
    let share = (is_engaged * throttle.min(fade) * setup.torque_at(state.rpm) * ratio / count)
        .min(most)
        .max(0.0);
    let peak = setup.torque_curve.iter().map(|it| it.1).fold(0.0, f32::max);
    let drag = ENGINE_BRAKING
        * peak
        * is_engaged
        * (1.0 - throttle)
        * ((state.rpm - idle) / (limit - idle)).min(1.0);
    state.torque = share * count / ratio - drag;

    // The clutches of a limited-slip differential give each wheel what its tyre takes, and halve its lead in a step.
    let wanted = |it: &Driven| {
        it.tyre_torque - tyre_torque + 0.5 * it.inertia * (spin - it.spin) / time_step
    };
    let excess = mean(&wanted);
    let greatest = driven
        .iter()
        .map(|it| (wanted(it) - excess).abs())
        .fold(f32::MIN_POSITIVE, f32::max);
    let granted = match setup.vehicle.differential {
        Differential::Open => 0.0,
        Differential::LimitedSlip(lock) => (lock * share / greatest).min(1.0),
    };
    for (index, driven) in setup.driven_wheels().zip(&driven) {
        let (tyre, radius) = (&mut wheels[index].1.tyre, setup.wheels[index].radius);
        tyre.drive = way * (share + granted * (wanted(driven) - excess)) / radius;
        tyre.brake += drag * ratio / (count * radius);
    }
}
