//! How far a pair's parts can close in within a step, and when that is too far for their points alone.

use crate::simulation::Settings;
use crate::simulation::state::{Pair, Part, Travel, tolerated_depth};
use crate::simulation::tuning::MIN_BOUNCE_SPEED;

/// Whether closing in by so much in one step, from this gap, would sink the parts too deep or bounce them.
#[inline]
pub fn is_hard_hit(parts: [&Part; 2], closing: f32, gap: f32, settings: &Settings) -> bool {
    let depth = closing - gap.max(0.0);
    depth > tolerated_depth(parts[0], parts[1])
        || (depth > 0.0 && bounces(parts, closing, settings))
}

#[inline]
pub fn bounces([a, b]: [&Part; 2], closing: f32, settings: &Settings) -> bool {
    a.material.restitution_with(&b.material) > 0.0
        && closing > MIN_BOUNCE_SPEED * settings.time_step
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
