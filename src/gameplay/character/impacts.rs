//! Exchanges momentum with the dynamic bodies that hit a character, and with those that it is launched into.
//!
//! To the solver a kinematic capsule has infinite mass, and would stop a truck dead. So each such collision is
//! resolved here first, as one inelastic speculative contact (Catto 2013, "Continuous Collision"). With `v` the
//! closing speed, `gap` the distance between the two, `h` the time step, `m` the character's mass and `w` the body's
//! inverse effective mass:
//!
//! ```text
//! impulse   λ = max(0, v - gap / h) / (1/m + w)
//! ```
//!
//! On the ground, friction absorbs what it can of that impulse, and the rest makes the character skid.

use bevy::prelude::*;

use super::context::CharacterContext;
use crate::slide::Plane;
use crate::{BodyState, RigidBody, ShapeContact};

/// A body lighter than this fraction of the character's mass is left to the solver, and bounces off as from a wall.
const LIGHT: f32 = 0.1;
/// On the ground, a body presses the character down, not aside, if the sine of its normal's angle from the vertical is
/// below this.
const OVERHEAD: f32 = 0.5;
/// The most that one step may separate the two, as a fraction of the skin. It is small, since the character keeps that
/// speed.
const MOST_RECOVERY: f32 = 0.15;

pub struct Impact {
    pub contact: ShapeContact,
    /// The impulse on the body.
    pub impulse: Vec3,
    /// The speed of the body's contact point along the normal, after the impact.
    pub speed: f32,
    /// A constraint on the character's displacement over the whole step.
    pub plane: Option<Plane>,
}

/// A character's velocities at the start of a step.
pub struct CharacterMotion {
    pub walk: Vec3,
    /// The velocity of its ground.
    pub carried: Vec3,
    /// Its own velocity, on top of `walk` and `carried`.
    pub velocity: Vec3,
    /// The body that it stands on, and how much speed friction can still remove in this step.
    pub support: Option<(Entity, f32)>,
    /// The velocity that light bodies add after this step, once they have hit.
    pub later: Vec3,
}

impl CharacterContext<'_, '_, '_> {
    /// Resolves this step's impacts. `fast` lists the bodies that could hit it from farther away than its radius.
    pub fn impacts(
        &self,
        from: Vec3,
        motion: &mut CharacterMotion,
        fast: &[BodyState],
    ) -> Vec<Impact> {
        let own = (motion.walk + motion.carried + motion.velocity) * self.body_state.time_step;
        let loose = self.filter.clone().with_body_kind(RigidBody::Dynamic);
        let near = self.near(from, self.controller.radius + own.length(), &loose);
        let may_arrive = |body: &&BodyState| {
            let speed = body
                .moving_at(self.body_state.frame_velocity())
                .linear_velocity
                .length();
            let way = speed * body.time_step + own.length();
            let distance = body
                .arm_to(self.body_state.base() + from.as_dvec3())
                .length();
            distance < body.bounding_radius + self.controller.height + way
        };
        let asleep = self.oncoming(from, RigidBody::Dynamic).map(|it| it.body);
        let far = fast.iter().filter(may_arrive).map(|body| body.entity);
        let far = far.chain(asleep).map(|body| (body, None));
        let mut seen = Vec::from_iter(motion.support.map(|(ground, _)| ground));
        let mut impacts = Vec::new();
        for (entity, nearest) in near.into_iter().map(|it| (it.body, Some(it))).chain(far) {
            let Some(body) = self
                .space
                .bodies()
                .get(entity)
                .filter(|_| !seen.contains(&entity))
            else {
                continue;
            };
            seen.push(entity);
            let touch = nearest.filter(|it| it.distance <= self.skin + self.slack);
            let contact = touch.or_else(|| {
                let point = nearest.map_or(body.center_of_mass, |it| it.point);
                let way = own - body.velocity_at(point) * body.time_step;
                let is_of_body = |collider| self.space.bodies().owner_of(collider) == Some(entity);
                let (distance, mut contact) = self.sweep_among(from, way, &loose, is_of_body)?;
                contact.distance -= distance * way.normalize().dot(contact.normal);
                Some(contact)
            });
            impacts.extend(contact.and_then(|contact| self.exchange(contact, &body, motion)));
        }
        impacts
    }

    /// The other character that it is about to skid into, and the horizontal direction towards it.
    pub fn peer_ahead(&self, skid: Vec3) -> Option<(Entity, Vec3)> {
        let way = skid * self.body_state.time_step + skid.normalize_or_zero() * self.skin;
        let is_peer = |collider| self.peers.by_body.contains_key(&collider);
        let (_, contact) =
            self.sweep_among(self.body_state.target_position, way, &self.filter, is_peer)?;
        let way = self.horizontal(-contact.normal);
        (way.length() > OVERHEAD).then(|| (contact.body, way.normalize()))
    }

    fn exchange(
        &self,
        contact: ShapeContact,
        body: &BodyState,
        motion: &mut CharacterMotion,
    ) -> Option<Impact> {
        let (normal, time) = (contact.normal, body.time_step);
        let (way, share) = match motion.support {
            Some(_) => self.horizontal(normal).normalize_and_length(),
            None => (normal, 1.0),
        };
        (share > OVERHEAD && !self.is_walkable(normal)).then_some(())?;
        let speed = body.velocity_at(contact.point).dot(normal);
        let approach = (speed - motion.carried.dot(normal)) / share;
        // Walking into a body counts as pushing, which `push_force` limits separately.
        let retreat = motion.velocity.dot(way) + motion.walk.dot(way).max(0.0);
        let room = (contact.distance - 0.5 * self.skin).max(-self.skin) / time;
        let (own_inverse_mass, inverse_mass) =
            (self.mass.recip(), body.inverse_mass_at(contact.point, way));
        let is_light = body.mass < LIGHT * self.mass;
        let leads = is_light && self.space.bodies().outweighs(body, self.mass);
        if is_light && !leads && approach > (-retreat).max(0.0) {
            if (approach - retreat) * time > contact.distance / share {
                motion.later += way
                    * ((approach - retreat).max(0.0) * own_inverse_mass
                        / (own_inverse_mass + inverse_mass));
            }
            return None;
        }
        (!body.is_asleep || retreat < 0.0).then_some(())?;

        let lack = approach
            - retreat
            - (room.max(-MOST_RECOVERY * self.skin / time) / share).min(approach.max(0.0));
        let grip = motion.support.map_or(0.0, |(_, grip)| grip);
        let held = lack / inverse_mass;
        let impulse = if lack <= 0.0 {
            0.0
        } else if held * own_inverse_mass <= grip {
            held
        } else {
            (lack + grip) / (own_inverse_mass + inverse_mass)
        };
        motion.velocity += way * (impulse * own_inverse_mass - grip).max(0.0);
        if let Some((_, grip)) = &mut motion.support {
            *grip = (*grip - impulse * own_inverse_mass).max(0.0);
        }
        // A light part of a heavy assembly, like a truck's bumper, keeps its speed whatever the impact would do to it
        // alone.
        let after = speed - impulse * inverse_mass * share;
        let min_motion = ((if leads { speed } else { after }) - room) * time;
        (impulse > 0.0 || approach > 0.0).then(|| Impact {
            contact,
            impulse: -way * impulse,
            speed: after,
            plane: (approach > 0.0).then_some(Plane { normal, min_motion }),
        })
    }
}
