//! Exact positions, and the origin that `f32` points are relative to.

mod exact;
mod origin;

use bevy::math::DVec3;

/// A place where `f32` is 64 m coarse.
const REMOTE: DVec3 = DVec3::new(1e9 + 0.125, -7e8 + 0.3, 3e8 - 0.7);

#[track_caller]
fn assert_at(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
