//! x

use super::solver_bodies::Attitude;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::{WideRot, WideVec3, half_tangent_ratio};
use crate::simulation::tuning::{MAX_TUMBLE_PIECES, TUMBLE_PIECE};

/// The gyroscopic term: turns bodies whose moments of inertia differ, and gives their new rotation and angular velocity.
///
/// Free rotation splits into a turn about the angular momentum and turns about the body's own axes
/// (McLachlan, 1993). Each keeps the momentum exactly, at any speed. If two moments are equal the
/// split is exact too, and otherwise the energy wavers but does not drift.
#[inline(always)]
pub fn gyroscopic_step<L: Lanes>(
    attitude: &Attitude<L>,
    angular: WideVec3<L>,
    substep: f32,
) -> (WideRot<L>, WideVec3<L>) {
    let WideVec3 { x, y, z } = attitude.inverse_inertia;
    let median = x.min(y).max(x.max(y).min(z));
    let own = attitude.rotation.inverse().rotate(angular);
    let mut momentum = [
        own.x * x.recip_or_zero(),
        own.y * y.recip_or_zero(),
        own.z * z.recip_or_zero(),
    ];
    let rates = WideVec3::new(x - median, y - median, z - median) * substep;
    let angle = rates
        .scale(WideVec3::new(momentum[0], momentum[1], momentum[2]))
        .length();
    let pieces = (angle * TUMBLE_PIECE.recip() + 0.5).round().max(1.0);
    let mut rotation = attitude.rotation;
    for piece in 0..MAX_TUMBLE_PIECES {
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
    let about_momentum = WideRot::unnormalised(momentum * (median * substep));
    let rotation = (rotation * about_momentum).normalize();
    (
        rotation,
        rotation.rotate(momentum.scale(attitude.inverse_inertia)),
    )
}

/// Turns a body about its own axis `I`, and its momentum, which is in its own frame, the other way.
/// The rotation is left unnormalised.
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
