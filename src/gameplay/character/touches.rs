//! What a character has touched in a step, for its own state and for collision events.

use bevy::prelude::*;

use super::context::CharacterContext;
use super::impacts::Impact;
use super::{CharacterGround, CharacterHit};
use crate::slide::WALL_SINE;
use crate::{ControllerContact, ShapeContact};

/// Two contacts with the same collider are merged if the dot product of their normals exceeds this.
const SAME_SURFACE: f32 = 0.95;

impl CharacterContext<'_, '_, '_> {
    /// The contacts that it rests against. A body that it is pushing can run ahead by up to `distance`, and still
    /// counts as touched.
    pub fn lasting_touches(&self, position: Vec3, distance: f32) -> Vec<ShapeContact> {
        let physics = self.space.bodies();
        let may_run = |&collider: &Entity| {
            physics
                .owner_of(collider)
                .is_some_and(|it| self.is_dynamic(it))
        };
        let (reach, lead) = (
            self.skin + self.slack,
            if self.touched.iter().any(may_run) {
                2.0 * distance
            } else {
                0.0
            },
        );
        let mut near = self.near(position, reach + lead, &self.filter);
        near.retain(|it| {
            it.distance <= reach || self.touched.contains(&it.entity) && may_run(&it.entity)
        });
        near
    }

    /// One contact for each surface, with the ground first.
    pub fn list_touches(
        &self,
        ground: Option<(CharacterGround, f32)>,
        contacts: impl Iterator<Item = ShapeContact>,
        impacts: &[Impact],
    ) -> Vec<ControllerContact> {
        let time = self.body_state.time_step;
        let fall = self.body_state.gravity * time;
        let touch = |contact: ShapeContact| {
            let relative = self.velocity_of(contact.body, contact.point) - (self.velocity - fall);
            let approach_speed = relative.dot(contact.normal).max(0.0);
            let stops_it =
                !self.touched.contains(&contact.entity) && !self.is_dynamic(contact.body);
            let impacts = impacts
                .iter()
                .filter(|it| it.contact.entity == contact.entity);
            let struck: f32 = impacts.map(|it| it.impulse.length()).sum();
            ControllerContact {
                contact,
                approach_speed,
                impulse: if stops_it {
                    self.mass * approach_speed
                } else {
                    struck
                },
                load: None,
            }
        };
        let mut touches = Vec::from_iter(ground.map(|(ground, force)| {
            let touch = touch(self.contact_with(ground));
            let load = self.is_dynamic(ground.body).then_some(-self.up * force);
            ControllerContact {
                impulse: touch.impulse + force * time,
                load,
                ..touch
            }
        }));
        // The edge that it stands on has a steep normal, but is no wall.
        let is_ground = |contact: &ShapeContact| {
            ground.is_some_and(|(it, _)| {
                it.entity == contact.entity
                    && self.horizontal(it.point - contact.point).length() < self.skin
            })
        };
        for contact in contacts.filter(|it| !is_ground(it)) {
            let is_same = |it: &ControllerContact| {
                it.contact.entity == contact.entity
                    && it.contact.normal.dot(contact.normal) > SAME_SURFACE
            };
            if !touches.iter().any(is_same) {
                touches.push(touch(contact));
            }
        }
        touches
    }

    /// The walls and ceilings among them.
    pub fn hits(&self, touches: &[ControllerContact]) -> impl Iterator<Item = CharacterHit> {
        let contacts = touches.iter().map(|touch| touch.contact);
        contacts
            .filter(|it| !self.is_walkable(it.normal))
            .map(|contact| CharacterHit {
                entity: contact.entity,
                body: contact.body,
                point: contact.point,
                exact_point: self.exact(contact.point),
                normal: contact.normal,
                is_ceiling: contact.normal.dot(self.up) <= -WALL_SINE,
            })
    }
}
