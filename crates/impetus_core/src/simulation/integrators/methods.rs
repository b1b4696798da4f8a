//! The four textbook integrators (Hairer, Lubich and Wanner 2006, "Geometric Numerical
//! Integration").
//!
//! ```text
//! explicit Euler        x' = x + h v          v' = v + h a(x)
//! semi-implicit Euler   v' = v + h a(x)       x' = x + h v'
//! velocity Verlet       u = v + h a(x) / 2    x' = x + h u    v' = u + h a(x') / 2
//! Runge-Kutta 4         y' = y + h (k₁ + 2 k₂ + 2 k₃ + k₄) / 6
//! ```

use super::system::{Phase, Rate, System};
use crate::simulation::Integrator;

/// The bodies' states `h` seconds after `time`.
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
            // Drag depends on the final velocity. Estimating that keeps the method second order.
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

/// Advances the poses by `drift` seconds of their rates, and the velocities by `kick` seconds of
/// theirs.
fn advance(phases: &[Phase], rates: &[Rate], drift: f32, kick: f32) -> Vec<Phase> {
    let advanced = |(phase, rate): (&Phase, &Rate)| Phase {
        shift: phase.shift + rate.velocity * drift,
        rotation: phase.rotation + rate.turning * drift,
        velocity: phase.velocity + rate.acceleration * kick,
        momentum: phase.momentum + rate.torque * kick,
    };
    phases.iter().zip(rates).map(advanced).collect()
}
