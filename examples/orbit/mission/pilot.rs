//! The character, who rides the craft down on foot.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;

use super::{Craft, up_at};

/// Where the pilot stands on the deck: in line with the engine, so that the craft is in balance.
pub const STATION: Vec3 = vec3(0.0, 0.905, 0.0);
/// Further than this from the craft, the pilot has left it, in metres.
const CRAFT_REACH: f64 = 5.0;

#[derive(Component)]
pub struct Pilot;

pub fn body(velocity: Vec3) -> impl Bundle {
    let mut state = CharacterState::default();
    state.velocity = velocity;
    let look = (Name::new("pilot"), BodyColor([0xf4, 0xb6, 0x3f]));
    (Pilot, CharacterController::default(), state, look)
}

/// A character's up is its own Y. Aboard that is the craft's, and outside it points away from the planet's centre.
pub fn stand_upright(
    craft: Single<(&ExactPosition, &Rotation), (With<Craft>, Without<Pilot>)>,
    pilot: Single<(&mut ExactPosition, &mut Rotation, &CharacterController), With<Pilot>>,
) {
    let ((deck, attitude), (mut place, mut rotation, size)) = (*craft, pilot.into_inner());
    let up = match place.0.distance(deck.0) < CRAFT_REACH {
        true => attitude.0 * Vec3::Y,
        false => up_at(place.0),
    };
    // `Quat::from_rotation_arc` would ignore a turn this small.
    let turn = (rotation.0 * Vec3::Y).cross(up);
    if turn.length() > 1e-5 {
        // It turns about its feet, or they would shuffle along the deck.
        let to_feet = 0.5 * size.height - size.radius;
        place.0 += ((up - rotation.0 * Vec3::Y) * to_feet).as_dvec3();
        rotation.0 = (Quat::from_scaled_axis(turn) * rotation.0).normalize();
    }
}
