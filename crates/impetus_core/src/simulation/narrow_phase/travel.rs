//! How far a pair's parts can close in within a step, and when that is too far for their points alone.

use crate::simulation::bounce::noise_speed;
use crate::simulation::state::{Pair, Part, Travel, tolerated_depth};
use crate::simulation::tuning::MAX_CURVE_PER_DEPTH;
use crate::simulation::{BodyKind, Settings};

/// Whether closing in by so much in one step, from this gap, would sink the parts too deep or bounce them.
#[inline]
pub fn is_hard_hit(parts: [&Part; 2], closing: f32, gap: f32, settings: &Settings) -> bool {
    let depth = closing - gap.max(0.0);
    depth > tolerated_depth(parts[0], parts[1])
        || (depth > 0.0 && may_bounce(parts, closing, settings))
}

#[inline]
fn may_bounce([a, b]: [&Part; 2], closing: f32, settings: &Settings) -> bool {
    a.material.restitution_with(&b.material) > 0.0
        && closing > noise_speed(a.margin().min(b.margin()), settings) * settings.time_step
}

/// Whether the parts' surfaces curve too far from the straight lines that a contact takes them to follow.
///
/// What tumbles on a static floor is left to the sweeps. Its piece's plane stands in for the next piece too.
#[inline(always)]
pub fn is_turning(pair: &Pair, [a, b]: [&Part; 2], travels: [&Travel; 2]) -> bool {
    let curve = |side: usize| {
        let Travel { angle, turn, .. } = *travels[side];
        let tilt_squared = turn.cross(pair.axis).length_squared().min(angle * angle);
        0.5 * pair.swings[side] * tilt_squared
    };
    curve(0) + curve(1) > MAX_CURVE_PER_DEPTH * tolerated_depth(a, b)
        && !pair.kinds.contains(&BodyKind::Static)
}

/// The most that the gap along a pair's axis can shrink as its bodies move.
#[inline]
pub fn closing(pair: &Pair, a: &Travel, b: &Travel) -> f32 {
    pair.axis.dot(a.shift - b.shift) + swung(pair, a, b)
}

/// The most that the gap between a pair's parts can shrink as its bodies move.
#[inline]
pub fn relative_travel(pair: &Pair, a: &Travel, b: &Travel) -> f32 {
    a.shift.distance(b.shift) + swung(pair, a, b)
}

#[inline]
pub fn swung(pair: &Pair, a: &Travel, b: &Travel) -> f32 {
    pair.swings[0] * a.angle + pair.swings[1] * b.angle
}
