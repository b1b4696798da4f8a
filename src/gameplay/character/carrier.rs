//! Galilean relativity: on a fast ship, a character's step is planned in the frame that moves with the ship.
//!
//! The ship and its cargo are then at rest, and sweeps are as short as they are on the ground. What moves fast in that
//! frame is the rest of the world, which one long sweep along the frame's motion finds.

use bevy::prelude::*;

use super::CharacterState;
use super::components::Carrier;
use super::context::{CharacterBody, CharacterContext};
use crate::slide::Peers;
use crate::{BodyState, RigidBody, ShapeContact};

/// A body is fast if it moves farther than this in a step, in radii of the character.
pub const FAST: f32 = 0.5;
/// A dynamic body can be a carrier if it has this many times the character's mass.
const HEAVY: f32 = 10.0;

impl CharacterBody<'_, '_> {
    /// The fast body that it stands on or flies along with. Loose cargo does not count.
    pub fn find_carrier(&self, state: &CharacterState, peers: &Peers) -> Option<Carrier> {
        let bodies = self.space.bodies();
        let ground = state.ground.and_then(|it| bodies.get_movable(it.body));
        let own = match state.ground {
            Some(_) => velocity_of(&ground?),
            None => state.velocity,
        };
        (own.is_finite() && self.is_fast(own)).then_some(())?;
        let is_firm = |body: &BodyState| self.is_firm(body, peers);
        let is_alike = |body: &BodyState| velocity_of(body).distance(own) < 0.5 * own.length();
        let old = state.carrier.and_then(|it| bodies.get(it.body));
        let context = || CharacterContext::new(self, peers);
        let firm_body = |contact: &ShapeContact| bodies.get(contact.body).filter(is_firm);
        let found = match (ground, old.filter(is_alike)) {
            (Some(ground), _) if is_firm(&ground) => Some(ground),
            (Some(_), Some(old)) => Some(old),
            (None, Some(old)) => {
                let stops_it = |touch: &ShapeContact| {
                    let stranger = firm_body(touch).filter(|it| !is_alike(it));
                    let closing =
                        stranger.map_or(0.0, |it| (velocity_of(&it) - own).dot(touch.normal));
                    closing * self.body_state.time_step > 0.1 * self.skin()
                };
                let touches = context().touches(Vec3::ZERO);
                (!touches.iter().any(stops_it)).then_some(old)
            }
            (_, None) => {
                let reach = self.controller.radius + own.length() * self.body_state.time_step;
                let context = context();
                let near = context.near(Vec3::ZERO, reach, &context.filter);
                near.iter().find_map(firm_body).filter(is_alike)
            }
        };
        found.map(|body| {
            let velocity = velocity_of(&body);
            let before = state.carrier.filter(|it| it.body == body.entity);
            let gain = before.map_or(Vec3::ZERO, |it| velocity - it.velocity);
            let center = body.exact_center_of_mass;
            let overshoot = before.map_or(Vec3::ZERO, |it| (center - it.expected).as_vec3());
            Carrier {
                body: body.entity,
                velocity,
                acceleration: gain / body.time_step,
                expected: center + body.linear_velocity.as_dvec3() * f64::from(body.time_step),
                // Any more would be a teleport.
                overshoot: overshoot.clamp_length_max(gain.length() * body.time_step),
            }
        })
    }

    /// The velocity of a new character: the one that it was given, or else that of a fast body just below it.
    pub fn first_velocity(&self, peers: &Peers) -> Vec3 {
        if self.body_state.linear_velocity != Vec3::ZERO {
            return self.body_state.linear_velocity;
        }
        let context = CharacterContext::new(self, peers);
        let down = -context.up * self.controller.height;
        let below = context.sweep(Vec3::ZERO, down, &context.filter);
        let body = below.and_then(|(_, it)| self.space.bodies().get(it.body));
        let velocity = body.as_ref().map(velocity_of);
        velocity.filter(|&it| self.is_fast(it)).unwrap_or_default()
    }

    fn is_fast(&self, velocity: Vec3) -> bool {
        velocity.length() * self.body_state.time_step > FAST * self.controller.radius
    }

    fn is_firm(&self, body: &BodyState, peers: &Peers) -> bool {
        match body.kind {
            RigidBody::Dynamic => {
                (self.space.bodies()).outweighs(body, HEAVY * self.body_state.mass)
            }
            _ => !peers.by_body.contains_key(&body.entity),
        }
    }
}

/// At the character's place.
fn velocity_of(body: &BodyState) -> Vec3 {
    body.mean_velocity_at(Vec3::ZERO)
}

impl CharacterContext<'_, '_, '_> {
    /// The acceleration that it feels while it stands aboard. A carrier's thrust presses it to the deck, and a pull that
    /// the carrier falls with does not drag it along the deck. As on any ground, the carrier never shakes it off.
    pub fn felt_aboard(&self, acceleration: Vec3, state: &CharacterState) -> Vec3 {
        let Some(carrier) = state.carrier else {
            return acceleration;
        };
        let both = [acceleration, acceleration - carrier.acceleration];
        let [own, felt] = both.map(|it| self.horizontal(it));
        let across = if felt.length() < own.length() {
            felt
        } else {
            own
        };
        across + self.up * both[0].dot(self.up).min(both[1].dot(self.up))
    }

    /// The first body of this kind that does not travel with the carrier, and lies in the character's way. The contact
    /// has the gap at the start of the step.
    pub fn oncoming(&self, position: Vec3, kind: RigidBody) -> Option<ShapeContact> {
        let (way, length) = Dir3::new_and_length(self.frame_shift()).ok()?;
        let falls_behind = |collider| {
            let body = self.space.bodies().owner_of(collider);
            body.is_some_and(|it| {
                self.shift_of(it, position).dot(*way) < -FAST * self.controller.radius
            })
        };
        let filter = self.filter.clone().with_body_kind(kind);
        let (distance, mut contact) =
            self.sweep_among(position, way * length, &filter, falls_behind)?;
        contact.distance -= distance * way.dot(contact.normal);
        Some(contact)
    }
}

impl CharacterState {
    /// The velocity of the frame that it was last planned in.
    pub(super) fn frame(&self) -> Vec3 {
        self.carrier.map_or(Vec3::ZERO, |it| it.velocity)
    }

    /// On the ground its velocity is relative to that ground, and so is the same in every frame.
    pub(super) fn add_in_the_air(&mut self, velocity: Vec3) {
        if self.ground.is_none() {
            self.velocity += velocity;
        }
    }
}
