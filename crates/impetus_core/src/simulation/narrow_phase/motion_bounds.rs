//! How far a pair's parts can close in within a step, and when that is too far for their points alone.

use crate::geometry::Margins;
use crate::simulation::bounce::noise_speed;
use crate::simulation::state::{
    Body, Contact, Displacement, Pair, Part, allowed_penetration, reuse_per_margin,
};
use crate::simulation::tuning::MAX_CURVE_PER_DEPTH;
use crate::simulation::{BodyKind, Settings};

/// Whether closing in by so much in one step, from this gap, would sink the parts too deep or bounce them.
#[inline]
pub fn needs_ccd(parts: [&Part; 2], closing: f32, gap: f32, settings: &Settings) -> bool {
    let depth = closing - gap.max(0.0);
    depth > allowed_penetration(parts[0], parts[1])
        || (depth > 0.0 && may_bounce(parts, closing, settings))
}

/// What touches and closes in by less than this in a step is only coming to rest, however thin it is.
#[inline]
pub fn resting_approach(pair: &Pair, [a, b]: [&Body; 2], settings: &Settings) -> f32 {
    let pull = (a.acceleration(settings.gravity)).distance(b.acceleration(settings.gravity));
    let fall = pull * (settings.time_step * settings.time_step);
    fall + fall.max(pair.margin)
}

#[inline]
pub fn may_bounce([a, b]: [&Part; 2], closing: f32, settings: &Settings) -> bool {
    a.material.restitution_with(&b.material) > 0.0
        && closing > noise_speed(a.margin().min(b.margin()), settings) * settings.time_step
}

/// Whether the parts' surfaces curve too far from the straight lines that a contact takes them to follow.
///
/// What tumbles on a static floor is left to the sweeps. Its piece's plane stands in for the next piece too.
#[inline(always)]
pub fn is_turning(pair: &Pair, [a, b]: [&Part; 2], displacements: [&Displacement; 2]) -> bool {
    let curve = |side: usize| {
        let Displacement { angle, turn, .. } = *displacements[side];
        let tilt_squared = turn.cross(pair.axis).length_squared().min(angle * angle);
        0.5 * pair.rotation_radii[side] * tilt_squared
    };
    curve(0) + curve(1) > MAX_CURVE_PER_DEPTH * allowed_penetration(a, b)
        && !pair.kinds.contains(&BodyKind::Static)
}

/// Whether a hull rocks onto vertices that its contact has no points for. `headroom` is their least height.
#[inline(always)]
pub fn is_rocking(pair: &Pair, headroom: f32, displacements: [&Displacement; 2]) -> bool {
    let dip = |side: usize| {
        pair.rotation_radii[side] * displacements[side].turn.cross(pair.axis).length()
    };
    headroom.is_finite() && pair.kinds != [BodyKind::Dynamic; 2] && dip(0) + dip(1) > headroom
}

/// The most that the gap along a pair's axis can shrink as its bodies move.
#[inline]
pub fn max_approach(pair: &Pair, a: &Displacement, b: &Displacement) -> f32 {
    pair.axis.dot(a.shift - b.shift) + rotational_motion(pair, a, b)
}

/// The most that the gap between a pair's parts can shrink as its bodies move.
#[inline]
pub fn max_relative_motion(pair: &Pair, a: &Displacement, b: &Displacement) -> f32 {
    a.shift.distance(b.shift) + rotational_motion(pair, a, b)
}

#[inline]
pub fn rotational_motion(pair: &Pair, a: &Displacement, b: &Displacement) -> f32 {
    pair.rotation_radii[0] * a.angle + pair.rotation_radii[1] * b.angle
}

/// Whether a contact's points may no longer be where its parts touch.
#[inline(always)]
pub fn has_stale_points(pair: &Pair, contact: &Contact, [a, b]: [&Body; 2]) -> bool {
    contact.reuse_within == 0.0
        || pair.is_hooked
        || max_relative_motion(pair, &a.predicted, &b.predicted) > pair.margin
        || !(b.frame.to_local(a.frame)).is_near(
            contact.found_at,
            contact.bounding_radius,
            contact.reuse_within,
        )
}

/// A plank that touches at one end needs a point where its other end is about to land. Stopping the one
/// end speeds the other up, by less than twice the approach.
#[inline(always)]
pub fn speculative_margins(pair: &Pair, a: &Displacement, b: &Displacement) -> Margins {
    let approach = pair.axis.dot(a.shift - b.shift).max(0.0);
    Margins {
        touch: pair.margin,
        points: pair.margin + rotational_motion(pair, a, b) + 2.0 * approach,
    }
}

/// How far two parts may move against each other before their points are stale.
#[inline(always)]
pub fn reuse_within(margin: f32, headroom: f32, [a, b]: [&Part; 2]) -> f32 {
    margin.min(headroom) * reuse_per_margin(a).min(reuse_per_margin(b))
}
