//! The gyroscopic term: torque-free rotation by symplectic splitting (McLachlan 1993, "Explicit
//! Lie-Poisson integration and the Euler equations").
//!
//! ```text
//! Euler's equation    I ω̇ = -ω × I ω
//! energy              E = |L|² / 2 Iₘ + Σ Lₖ² (1 / Iₖ - 1 / Iₘ) / 2
//! ```
//!
//! `L` is the angular momentum in the body's frame, and `Iₘ` the middle moment of inertia. Alone, the first
//! term is a rotation about `L`, and each of the others is one about a principal axis. Doing these in turn
//! keeps the angular momentum exactly, at any speed. With two equal moments the result is exact. Otherwise
//! the energy wavers but does not drift.

use super::solver_bodies::MassFrame;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::{WideRot, WideVec3, half_tangent_ratio};
use crate::simulation::tuning::{GYROSCOPIC_PIECE_ANGLE, MAX_GYROSCOPIC_PIECES};

/// Returns the rotation and the angular velocity after one substep.
#[inline(always)]
pub fn gyroscopic_step<L: Lanes>(
    mass_frame: &MassFrame<L>,
    angular: WideVec3<L>,
    substep: f32,
) -> (WideRot<L>, WideVec3<L>) {
    let WideVec3 { x, y, z } = mass_frame.inverse_inertia;
    let median = x.min(y).max(x.max(y).min(z));
    let own = mass_frame.rotation.inverse().rotate(angular);
    let mut momentum = [
        own.x * x.recip_or_zero(),
        own.y * y.recip_or_zero(),
        own.z * z.recip_or_zero(),
    ];
    let rates = WideVec3::new(x - median, y - median, z - median) * substep;
    let angle = rates
        .scale(WideVec3::new(momentum[0], momentum[1], momentum[2]))
        .length();
    // A fast spin is cut into pieces. Each is a symmetric (Strang) sequence of rotations.
    let pieces = (angle * GYROSCOPIC_PIECE_ANGLE.recip() + 0.5)
        .round()
        .max(1.0);
    let mut rotation = mass_frame.rotation;
    for piece in 0..MAX_GYROSCOPIC_PIECES {
        let goes_on = pieces.gt(piece as f32);
        if !goes_on.any() {
            break;
        }
        let rates = rates * goes_on.select(Wide::splat(1.0) / pieces, 0.0);
        turn_about::<L, 0>(rates.x * 0.5, &mut momentum, &mut rotation);
        turn_about::<L, 1>(rates.y * 0.5, &mut momentum, &mut rotation);
        turn_about::<L, 2>(rates.z, &mut momentum, &mut rotation);
        turn_about::<L, 1>(rates.y * 0.5, &mut momentum, &mut rotation);
        turn_about::<L, 0>(rates.x * 0.5, &mut momentum, &mut rotation);
    }
    let momentum = WideVec3::new(momentum[0], momentum[1], momentum[2]);
    let about_momentum = WideRot::exp_unnormalised(momentum * (median * substep));
    let rotation = (rotation * about_momentum).normalize();
    (
        rotation,
        rotation.rotate(momentum.scale(mass_frame.inverse_inertia)),
    )
}

/// Rotates a body about its principal axis `I`. Its momentum is in its own frame, and so turns the other
/// way. The rotation is left unnormalised.
#[inline(always)]
fn turn_about<L: Lanes, const I: usize>(
    rate: Wide<L>,
    momentum: &mut [Wide<L>; 3],
    rotation: &mut WideRot<L>,
) {
    // Most shapes have two equal moments.
    if !rate.abs().gt(0.0).any() {
        return;
    }
    let (j, k) = ((I + 1) % 3, (I + 2) % 3);
    let angle = rate * momentum[I];
    let tangent = (angle * half_tangent_ratio(angle * angle))
        .min(0.5)
        .max(-0.5);
    let sine = tangent * 2.0 / (tangent * tangent + 1.0);
    let (versine, along_j, along_k) = (sine * tangent, momentum[j], momentum[k]);
    momentum[j] += along_k * sine - along_j * versine;
    momentum[k] -= along_j * sine + along_k * versine;

    let (WideVec3 { x, y, z }, w) = (rotation.xyz, rotation.w);
    let (old, mut new) = ([x, y, z], [x, y, z]);
    new[I] += w * tangent;
    new[j] += old[k] * tangent;
    new[k] -= old[j] * tangent;
    *rotation = WideRot {
        xyz: WideVec3::new(new[0], new[1], new[2]),
        w: w - old[I] * tangent,
    };
}
