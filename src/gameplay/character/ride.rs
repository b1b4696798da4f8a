//! Being moved by others: carried by the ground, and shoved by kinematic bodies.

use bevy::prelude::*;

use super::planes::{Plane, nearest};
use super::surroundings::Surroundings;
use crate::RigidBody;

impl Surroundings<'_, '_, '_> {
    /// How far the ground takes a capsule in this step. Following the centre of the lower cap keeps
    /// the gap the same on ground that tilts.
    pub fn carriage(&self, position: Vec3, ground: Entity) -> Vec3 {
        let to_cap = 0.5 * self.controller.height - self.controller.radius;
        self.shift_of(ground, position - self.up * to_cap)
    }

    /// The shift nearest to `carriage` that is clear of all else at the end of the step. Static
    /// surfaces come first, so a character that is crushed stays on its side of them.
    pub fn ride(&self, position: Vec3, carriage: Vec3, ground: Option<Entity>) -> Vec3 {
        let fixed = self.filter.clone().of_kind(RigidBody::Static);
        let touches = self.near(position, self.skin + self.slack, &fixed);
        let planes: Vec<_> = touches
            .iter()
            .map(|it| self.plane(it, Vec3::ZERO))
            .collect();
        let movers = self.movers(position, carriage, ground);
        let aim = |fixed: &[Plane]| nearest(carriage, &[fixed, &movers].concat(), self.tolerance());
        self.advance(position, planes, &fixed, aim).shift
    }

    /// Where the kinematic bodies nearby will be.
    fn movers(&self, position: Vec3, carriage: Vec3, ground: Option<Entity>) -> Vec<Plane> {
        let kinematic = self.filter.clone().of_kind(RigidBody::Kinematic);
        let reach = self.controller.radius + carriage.length();
        let near = self.near(position, reach, &kinematic);
        let planes = near.iter().map(|contact| {
            let shift = match ground {
                Some(body) if body == contact.body => carriage,
                _ => self.shift_of(contact.body, contact.point),
            };
            self.plane(contact, shift)
        });
        planes.collect()
    }
}
