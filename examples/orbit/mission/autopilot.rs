//! Lands the craft, and walks the pilot down its ramp.
//!
//! It steers for no horizontal speed, and for the rate of descent from which a steady braking `b` stops at the ground:
//!
//! ```text
//! v(h) = √(2 b h + c²) - c + touchdown speed           c eases the last metres
//! ```

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use super::craft::{LEGS, LOADED_MASS, MAX_THRUST};
use super::{Craft, Pilot, gravity_at, height_of, up_at};

/// `b`, in m/s².
const BRAKING: f32 = 25.0;
/// `c`, in m/s.
const EASING: f32 = 40.0;
const TOUCHDOWN_SPEED: f32 = 0.5;
/// The engine never idles lower in flight, so that the cargo stays on the deck, in m/s².
const LEAST_PUSH: f32 = 4.0;
/// How fast errors of the vertical and the horizontal speed are taken out, per second.
const GAINS: [f32; 2] = [1.0, 0.25];
/// How far from the craft the pilot stops, in metres.
const STROLL: f64 = 12.0;

/// Whether it is switched on.
#[derive(Resource)]
pub struct Autopilot(pub bool);

impl Default for Autopilot {
    fn default() -> Self {
        Self(true)
    }
}

pub fn fly(
    autopilot: Res<Autopilot>,
    craft: Single<(&mut Craft, &ExactPosition, &Rotation, &LinearVelocity)>,
) {
    let (mut craft, &ExactPosition(place), rotation, &LinearVelocity(velocity)) =
        craft.into_inner();
    let (up, height) = (up_at(place), height_of(place) as f32 - LEGS);
    if !autopilot.0 {
        return;
    } else if height < 0.02 {
        *craft = default();
        return;
    }
    let (climb, across) = (velocity.dot(up), velocity.reject_from_normalized(up));
    let root = (2.0 * BRAKING * height + EASING * EASING).sqrt();
    let excess = -climb - (root - EASING + TOUCHDOWN_SPEED);
    // Speed across the sky holds the craft up, as it does in orbit.
    let weight = gravity_at(place).length() - across.length_squared() / place.length() as f32;
    let most = MAX_THRUST / LOADED_MASS;
    let lift = (weight - BRAKING * climb / root + GAINS[0] * excess).clamp(LEAST_PUSH, most);
    let brake = (-GAINS[1] * across).clamp_length_max((most * most - lift * lift).sqrt());
    let push = up * lift + brake;
    craft.aim = push.try_normalize();
    craft.throttle = push.dot(rotation.0 * Vec3::Y).max(LEAST_PUSH) / most;
}

pub fn walk_out(
    autopilot: Res<Autopilot>,
    craft: Single<(&Craft, &ExactPosition, &Rotation, &LinearVelocity)>,
    pilot: Single<(&ExactPosition, &mut CharacterInput), With<Pilot>>,
) {
    let ((craft, deck, rotation, velocity), (place, mut input)) = (*craft, pilot.into_inner());
    if autopilot.0 {
        let has_landed = craft.throttle == 0.0 && velocity.length() < 0.1;
        let walks = has_landed && place.0.distance(deck.0) < STROLL;
        input.walk = rotation.0 * Vec3::NEG_Z * if walks { 1.5 } else { 0.0 };
    }
}
