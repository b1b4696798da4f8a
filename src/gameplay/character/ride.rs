//! Moving platforms: a character is carried by its ground, and pushed aside by kinematic bodies.

use std::cell::Cell;

use bevy::prelude::*;

use super::CharacterGround;
use super::context::CharacterContext;
use crate::slide::{Plane, Slide, nearest};
use crate::{RigidBody, ShapeContact};

impl CharacterContext<'_, '_, '_> {
    /// How far the ground takes a capsule in this step. Following the centre of the lower cap keeps
    /// the gap the same on ground that tilts.
    pub fn ground_shift(&self, position: Vec3, ground: CharacterGround) -> Vec3 {
        let to_cap = 0.5 * self.controller.height - self.controller.radius;
        if self.rolls_away(ground.body) {
            return Vec3::ZERO;
        }
        let (_, belt) = self.grip_of(position, ground);
        self.shift_of(ground.body, position - self.up * to_cap) + belt * self.body_state.time_step
    }

    /// Whether the body is dynamic, lighter than the character, and rolling or tipping out from under it. It then
    /// cannot carry the character.
    fn rolls_away(&self, body: Entity) -> bool {
        self.moving_body(body).is_some_and(|it| {
            it.kind == RigidBody::Dynamic
                && it.mass < self.mass
                && !self.space.bodies().has_joints(&it)
                && 2.0 * self.horizontal(it.angular_velocity).length() * it.bounding_radius
                    > it.linear_velocity.length()
        })
    }

    /// The horizontal velocity of the nearest body, if the character is flying along with it, as after a jump on a
    /// train. Sweeps see bodies where they are at the start of the step. So the character is swept relative to that
    /// body, and the body's motion is added afterwards.
    pub fn frame_of_flight(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        let velocity = self.horizontal(velocity);
        if velocity == Vec3::ZERO {
            return velocity;
        }
        let reach = self.controller.radius + velocity.length() * self.body_state.time_step;
        let near = self.near(position, reach, &self.filter);
        let frame = near
            .first()
            .map(|it| self.horizontal(self.velocity_of(it.body, it.point)));
        frame
            .filter(|frame| frame.distance(velocity) < 0.5 * velocity.length())
            .unwrap_or_default()
    }

    /// The displacement nearest to `ground_shift` that is clear of everything else at the end of the step. Static
    /// surfaces take priority, so a crushed character stays on its side of them. `impacts` are the planes of the
    /// dynamic bodies that are pushing it.
    pub fn ride(
        &self,
        position: Vec3,
        ground_shift: Vec3,
        ground: Option<Entity>,
        impacts: impl Iterator<Item = Plane>,
    ) -> Slide {
        let fixed = self.filter.clone().with_body_kind(RigidBody::Static);
        let touches = self.near(position, self.skin + self.slack, &fixed);
        let planes: Vec<_> = touches
            .iter()
            .map(|it| self.plane(it, Vec3::ZERO))
            .collect();
        let near = self.movers(position, ground_shift, ground);
        // Another character can be shoved in turn, so it has lower priority than what is pushing this one.
        let of_peers = |wanted: bool| {
            near.iter()
                .filter(move |it| self.peers.by_body.contains_key(&it.1.body) == wanted)
                .map(|it| it.0)
        };
        let movers = Vec::from_iter(of_peers(false).chain(impacts).chain(of_peers(true)));
        // Static surfaces are swept with the frame's motion added, since they do not share it.
        let (cruise, goal) = (self.frame_shift(), Cell::new(Vec3::ZERO));
        let aim = |fixed: &[Plane]| {
            let fixed = fixed.iter().map(|it| Plane {
                min_motion: it.shortfall(cruise),
                ..*it
            });
            let planes = Vec::from_iter(fixed.chain(movers.iter().copied()));
            goal.set(nearest(ground_shift, &planes, self.tolerance()));
            cruise + goal.get()
        };
        let mut ride = self.advance(position, planes, &fixed, aim);
        // Taking that off again would round the result.
        ride.shift = match ride.shift == cruise + goal.get() {
            true => goal.get(),
            false => ride.shift - cruise,
        };
        let pressing = near
            .iter()
            .filter(|(plane, _)| plane.shortfall(ride.shift) > -self.slack);
        ride.hits.extend(pressing.map(|it| it.1));
        ride
    }

    /// A plane for where each nearby kinematic body will be after the step.
    fn movers(
        &self,
        position: Vec3,
        ground_shift: Vec3,
        ground: Option<Entity>,
    ) -> Vec<(Plane, ShapeContact)> {
        let kinematic = self.filter.clone().with_body_kind(RigidBody::Kinematic);
        let reach = self.controller.radius + ground_shift.length();
        let mut near = self.near(position, reach, &kinematic);
        near.extend(self.oncoming(position, RigidBody::Kinematic));
        let planes = near.iter().map(|contact| {
            let shift = match ground {
                Some(body) if body == contact.body => ground_shift,
                _ => self.shift_of(contact.body, contact.point),
            };
            (self.plane(contact, shift), *contact)
        });
        planes.collect()
    }
}
