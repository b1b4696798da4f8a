//! Which impacts bounce.
//!
//! What is pressed against a surface would bounce ever lower and ever more often, and never rest. So an
//! impact bounces only if it is too fast for that pressure to have caused it. Billiard balls, which
//! nothing presses together, bounce however slowly they meet.

use super::state::State;
use super::tuning::{LEAST_BOUNCE_PER_MARGIN, LEAST_BOUNCE_TIME};
use super::{BodyId, Settings};
use crate::math::Vec3;

/// The approach speed under which two bodies do not bounce. The normal is from the first to the second,
/// and `load` is the force that has been between them.
pub fn least_bounce_speed(
    state: &State,
    ids: [BodyId; 2],
    normal: Vec3,
    margin: f32,
    load: f32,
) -> f32 {
    let (mut pull, mut inverse_mass) = (0.0, 0.0);
    for (id, direction) in ids.into_iter().zip([normal, -normal]) {
        let body = &state.bodies[id];
        let toward = direction.dot(body.acceleration(state.settings.gravity));
        // It has a colour for each contact. What has another beside this one does not fall away.
        let is_supported = body.colours.count_ones() > 1 || state.has_joints(id);
        pull += if is_supported {
            toward.max(0.0)
        } else {
            toward
        };
        inverse_mass += body.inverse_mass;
    }
    (LEAST_BOUNCE_TIME * pull.max(load * inverse_mass)).max(noise_speed(margin, &state.settings))
}

/// Nothing slower bounces, pressed or not.
#[inline]
pub fn noise_speed(margin: f32, settings: &Settings) -> f32 {
    LEAST_BOUNCE_PER_MARGIN * margin / settings.time_step
}
