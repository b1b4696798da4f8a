//! The four methods, each as the textbooks have it.

use super::system::{Phase, Rate, System};
use crate::simulation::Integrator;

/// The phases `h` seconds after `time`.
pub fn step(method: Integrator, system: &System, time: f32, h: f32, now: &[Phase]) -> Vec<Phase> {
    let rates = system.rates(time, now);
    match method {
        Integrator::ExplicitEuler => advance(now, &rates, h, h),
        Integrator::SemiImplicitEuler => {
            let faster = advance(now, &rates, 0.0, h);
            advance(&faster, &system.drifts(&faster), h, 0.0)
        }
        Integrator::VelocityVerlet => {
            let kicked = advance(now, &rates, 0.0, 0.5 * h);
            let midway = advance(&kicked, &system.drifts(&kicked), 0.5 * h, 0.0);
            let moved = advance(&kicked, &system.drifts(&midway), h, 0.0);
            // Drag must be taken at the last velocity, for which a guess keeps the second order.
            let guess = advance(&moved, &rates, 0.0, 0.5 * h);
            advance(&moved, &system.rates(time + h, &guess), 0.0, 0.5 * h)
        }
        Integrator::RungeKutta4 => {
            let rates_after =
                |rates: &[Rate], h| system.rates(time + h, &advance(now, rates, h, h));
            let second = rates_after(&rates, 0.5 * h);
            let third = rates_after(&second, 0.5 * h);
            let fourth = rates_after(&third, h);
            let sum = |i: usize| {
                rates[i]
                    .plus(second[i], 2.0)
                    .plus(third[i], 2.0)
                    .plus(fourth[i], 1.0)
            };
            advance(
                now,
                &Vec::from_iter((0..now.len()).map(sum)),
                h / 6.0,
                h / 6.0,
            )
        }
    }
}

/// Follows the rates of the poses for `drift` seconds, and those of the velocities for `kick`.
fn advance(phases: &[Phase], rates: &[Rate], drift: f32, kick: f32) -> Vec<Phase> {
    let advanced = |(phase, rate): (&Phase, &Rate)| Phase {
        shift: phase.shift + rate.velocity * drift,
        rotation: phase.rotation + rate.turning * drift,
        velocity: phase.velocity + rate.acceleration * kick,
        momentum: phase.momentum + rate.torque * kick,
    };
    phases.iter().zip(rates).map(advanced).collect()
}
