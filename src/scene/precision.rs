//! How a scene keeps far points precise.

use crate::math::DVec3;

/// Within this many metres, an `f32` is right to a micrometre.
const PRECISE_REACH: f64 = 32.0;

/// A point to measure the parts of a rope or a figure from, so that `f32` is enough for them.
pub fn base_near(point: DVec3) -> DVec3 {
    match point.abs().max_element() < PRECISE_REACH {
        true => DVec3::ZERO,
        false => point.round(),
    }
}
