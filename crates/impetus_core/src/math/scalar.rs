//! Small operations for inner loops.

use glam::Vec3;

/// One instruction, where `f32::min` spends three more on NaN.
#[inline]
pub fn fast_min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub fn fast_max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `value` if `positive`, and else `-value`. It flips the sign bit, since a branch here would be
/// mispredicted half the time.
#[inline]
pub fn with_sign(value: f32, positive: bool) -> f32 {
    f32::from_bits(value.to_bits() ^ (u32::from(!positive) << 31))
}

/// The unit vector along `vector`, and its length. `None` if it is too short to have a direction.
#[inline]
pub fn direction_and_length(vector: Vec3) -> Option<(Vec3, f32)> {
    let length_squared = vector.length_squared();
    let length = length_squared.sqrt();
    (length_squared > f32::MIN_POSITIVE).then(|| (vector / length, length))
}

/// Clamps to `-limit..=limit`.
#[inline]
pub fn clamp_abs(value: f32, limit: f32) -> f32 {
    fast_max(fast_min(value, limit), -limit)
}
