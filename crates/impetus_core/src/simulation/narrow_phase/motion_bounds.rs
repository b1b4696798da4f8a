//! Bounds on how far a pair's parts can approach in a step, and the decisions that rest on them.
//!
//! The bound is that of conservative advancement (Mirtich 1996, "Impulse-based Dynamic Simulation
//! of Rigid Body Systems"). With the separating axis n, and each body's translation Δx, angle of
//! rotation θ and rotation radius r:
//!
//! ```text
//! approach ≤ n · (Δx_a - Δx_b) + r_a θ_a + r_b θ_b
//! ```
//!
//! It says how long a pair that is apart can be skipped, how far ahead speculative contact points
//! must be made, and whether the pair needs CCD.

use crate::geometry::Margins;
use crate::simulation::bounce::noise_speed;
use crate::simulation::state::{
    Body, Contact, Displacement, Pair, Part, allowed_penetration, reuse_per_margin,
};
use crate::simulation::tuning::MAX_CURVE_PER_DEPTH;
use crate::simulation::{BodyKind, Settings};

/// Whether approaching by `closing` metres in one step, from this gap, would make the parts
/// penetrate too deeply or bounce.
#[inline]
pub fn needs_ccd(parts: [&Part; 2], closing: f32, gap: f32, settings: &Settings) -> bool {
    let depth = closing - gap.max(0.0);
    depth > allowed_penetration(parts[0], parts[1])
        || (depth > 0.0 && may_bounce(parts, closing, settings))
}

/// An approach per step that gravity alone explains, in metres. Touching parts that are slower than
/// this are only coming to rest, however thin they are.
#[inline]
pub fn resting_approach(pair: &Pair, [a, b]: [&Body; 2], settings: &Settings) -> f32 {
    let pull = (a.acceleration(settings.gravity)).distance(b.acceleration(settings.gravity));
    let fall = pull * (settings.time_step * settings.time_step);
    fall + fall.max(pair.margin)
}

/// Whether the materials have restitution, and the approach is more than the solver's noise.
#[inline]
pub fn may_bounce([a, b]: [&Part; 2], closing: f32, settings: &Settings) -> bool {
    a.material.restitution_with(&b.material) > 0.0
        && closing > noise_speed(a.margin().min(b.margin()), settings) * settings.time_step
}

/// Whether the bodies rotate so far that the solver must find the contact anew in each substep. A
/// point at radius r leaves its tangent by r θ² / 2, which a contact with a fixed normal ignores.
///
/// Pairs with a static body are left to CCD instead, since one piece's plane may stand in for its
/// neighbours'.
#[inline(always)]
pub fn is_turning(pair: &Pair, [a, b]: [&Part; 2], displacements: [&Displacement; 2]) -> bool {
    let curve = |side: usize| {
        let Displacement { angle, turn, .. } = *displacements[side];
        let tilt_squared = turn.cross(pair.axis).length_squared().min(angle * angle);
        0.5 * pair.rotation_radii[side] * tilt_squared
    };
    // Most bodies turn too little about any axis.
    let bound = |side: usize| {
        0.5 * pair.rotation_radii[side] * (displacements[side].angle * displacements[side].angle)
    };
    let most = MAX_CURVE_PER_DEPTH * allowed_penetration(a, b);
    bound(0) + bound(1) > most
        && !pair.kinds.contains(&BodyKind::Static)
        && curve(0) + curve(1) > most
}

/// Whether a hull may rock onto vertices that its manifold left out. `headroom` is the height of
/// the lowest of those.
#[inline(always)]
pub fn is_rocking(pair: &Pair, headroom: f32, displacements: [&Displacement; 2]) -> bool {
    let dip = |side: usize| {
        pair.rotation_radii[side] * displacements[side].turn.cross(pair.axis).length()
    };
    headroom.is_finite() && pair.kinds != [BodyKind::Dynamic; 2] && dip(0) + dip(1) > headroom
}

/// The most that the separation along the pair's axis can shrink, given its bodies' displacements.
#[inline]
pub fn max_approach(pair: &Pair, a: &Displacement, b: &Displacement) -> f32 {
    pair.axis.dot(a.shift - b.shift) + rotational_motion(pair, a, b)
}

/// The same along any axis.
#[inline]
pub fn max_relative_motion(pair: &Pair, a: &Displacement, b: &Displacement) -> f32 {
    a.shift.distance(b.shift) + rotational_motion(pair, a, b)
}

/// The most that rotation alone moves the two surfaces, in metres.
#[inline]
pub fn rotational_motion(pair: &Pair, a: &Displacement, b: &Displacement) -> f32 {
    pair.rotation_radii[0] * a.angle + pair.rotation_radii[1] * b.angle
}

/// How much farther a manifold's bodies may move relative to each other. `None` if it is too old to reuse: they
/// have moved too far, or are about to, or a hook must see it.
#[inline(always)]
pub fn measure_reuse(pair: &Pair, contact: &Contact, [a, b]: [&Body; 2]) -> Option<f32> {
    if contact.reuse_within == 0.0 || pair.is_hooked || is_about_to_move(pair, [a, b]) {
        return None;
    }
    let now = contact.second_frame(b).to_local(a.frame);
    let left =
        contact.reuse_within - now.shift_of_points(contact.found_at, contact.bounding_radius);
    if left >= 0.0 { Some(left) } else { None }
}

#[inline(always)]
pub fn is_about_to_move(pair: &Pair, [a, b]: [&Body; 2]) -> bool {
    max_relative_motion(pair, &a.predicted, &b.predicted) > pair.margin
}

/// The distances within which the pair counts as touching, and within which it then gets
/// speculative contact points.
///
/// A plank that touches at one end needs a point where its other end is about to land. Stopping the
/// first end speeds the other up, by less than twice the approach.
#[inline(always)]
pub fn speculative_margins(pair: &Pair, a: &Displacement, b: &Displacement) -> Margins {
    let approach = pair.axis.dot(a.shift - b.shift).max(0.0);
    Margins {
        touch: pair.margin,
        points: pair.margin + rotational_motion(pair, a, b) + 2.0 * approach,
    }
}

/// How far two parts may move relative to each other before their manifold is stale.
#[inline(always)]
pub fn reuse_within(margin: f32, headroom: f32, [a, b]: [&Part; 2]) -> f32 {
    margin.min(headroom) * reuse_per_margin(a).min(reuse_per_margin(b))
}
