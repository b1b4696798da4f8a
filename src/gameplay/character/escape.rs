//! Depenetration: finds a free place for a character that was put inside something.

use bevy::prelude::*;

use super::context::CharacterContext;
use crate::ShapeContact;
use crate::slide::nearest;

/// Each push can uncover another surface.
const MOST_PUSHES: usize = 4;
/// How many distances are searched, up to twice the character's height.
const RINGS: u32 = 24;

impl CharacterContext<'_, '_, '_> {
    /// `position` if it is free, or else a free place near it. `None` if there is none.
    pub fn escape(&self, position: Vec3) -> Option<Vec3> {
        if self.overlaps(position).is_empty() {
            return Some(position);
        }
        let holders = self.space.point_intersections(position, &self.filter);
        let is_free = |&place: &Vec3| {
            self.overlaps(place).is_empty() && self.is_in_sight(position, place, &holders)
        };
        let found = self.places_around(position).find(is_free);
        let found = found.map(|place| self.draw_back(place, position));
        let places = found
            .into_iter()
            .chain(self.push_out(position).filter(is_free));
        places.min_by(|a, b| a.distance(position).total_cmp(&b.distance(position)))
    }

    fn draw_back(&self, from: Vec3, to: Vec3) -> Vec3 {
        let hit = self.sweep(from, to - from, &self.filter);
        hit.map_or(from, |(distance, _)| {
            from.move_towards(to, distance - self.slack)
        })
    }

    /// Dynamic bodies are left out, since the solver moves them.
    fn overlaps(&self, position: Vec3) -> Vec<ShapeContact> {
        let mut contacts = self.near(position, 0.0, &self.filter);
        contacts.retain(|contact| contact.distance < -self.skin && !self.is_dynamic(contact.body));
        contacts
    }

    /// Pushes out along the minimum translation of each overlap. Among a mesh's triangles, this may not end up free.
    fn push_out(&self, mut position: Vec3) -> Option<Vec3> {
        for _ in 0..MOST_PUSHES {
            let overlaps = self.overlaps(position);
            let planes: Vec<_> = overlaps
                .iter()
                .map(|it| self.plane(it, Vec3::ZERO))
                .collect();
            position += nearest(Vec3::ZERO, &planes, self.tolerance());
        }
        position.is_finite().then_some(position)
    }

    /// Candidate positions, nearest first. At each distance, up is tried before sideways and down.
    fn places_around(&self, position: Vec3) -> impl Iterator<Item = Vec3> {
        let (side, front) = self.up.any_orthonormal_pair();
        let directions = [self.up, side, -side, front, -front, -self.up];
        let spacing = 2.0 * self.controller.height / RINGS as f32;
        (1..=RINGS)
            .flat_map(move |ring| directions.map(|way| position + way * spacing * ring as f32))
    }

    /// The escape path may only pass through the solids that contain the capsule's centre.
    fn is_in_sight(&self, from: Vec3, to: Vec3, holders: &[Entity]) -> bool {
        // A centre that lies in a mesh floor counts as above it.
        let from = from + self.up * self.slack;
        Dir3::new_and_length(to - from).is_ok_and(|(direction, length)| {
            let blocks = |collider| !holders.contains(&collider);
            let hit =
                self.space
                    .cast_ray_predicate(from, direction, length, true, &self.filter, &blocks);
            hit.is_none()
        })
    }
}
