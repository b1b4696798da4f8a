//! The restitution threshold: the approach speed below which an impact does not bounce.
//!
//! A body that is pressed against a surface would bounce ever lower and more often, and never rest.
//! Most engines use a fixed threshold. Here it follows the acceleration a that presses the bodies
//! together, so billiard balls, which nothing presses together, bounce however slowly they meet.
//! The rule is the project's own:
//!
//! ```text
//! threshold = max(MIN_BOUNCE_TIME · a, the solver's noise)
//! ```

use super::state::State;
use super::tuning::{MIN_BOUNCE_PER_MARGIN, MIN_BOUNCE_TIME};
use super::{BodyId, Settings};
use crate::math::Vec3;

/// The restitution threshold for two bodies. The normal is from the first to the second, and `load`
/// is the force that was between them.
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
        // A body has one colour for each contact. One with another contact, or a joint, cannot fall
        // away.
        let is_supported = body.colours.count_ones() > 1 || state.has_joints(id);
        pull += if is_supported {
            toward.max(0.0)
        } else {
            toward
        };
        inverse_mass += body.inverse_mass;
    }
    (MIN_BOUNCE_TIME * pull.max(load * inverse_mass)).max(noise_speed(margin, &state.settings))
}

/// The speed of the solver's noise. Nothing slower bounces.
#[inline]
pub fn noise_speed(margin: f32, settings: &Settings) -> f32 {
    MIN_BOUNCE_PER_MARGIN * margin / settings.time_step
}
