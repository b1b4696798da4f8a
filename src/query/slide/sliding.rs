//! The sweeps of one move. Each surface that is hit adds a plane that constrains the rest of the move.

use bevy::prelude::*;

use super::mover::Mover;
use super::planes::{Plane, nearest};
use crate::components::RigidBody;
use crate::query::filter::SpatialQueryFilter;
use crate::query::hits::ShapeContact;

/// Three planes stop any motion, but a curved surface can be hit several times.
const MOST_SWEEPS: usize = 8;

/// The result of a move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slide {
    /// The displacement.
    pub shift: Vec3,
    /// What it rested against at the start, and what it ran into.
    pub hits: Vec<ShapeContact>,
}

impl Mover<'_, '_, '_> {
    /// Moves the shape under its own power. It climbs walkable slopes at full horizontal speed, and steep ones not at
    /// all.
    pub fn slide(&self, from: Vec3, wish: Vec3) -> Slide {
        let touches = self.touches(from);
        let planes = touches.iter().map(|touch| self.plane(touch, Vec3::ZERO));
        let aim = |planes: &[Plane]| self.constrain(wish, planes);
        let mut slide = self.advance(
            from,
            planes.chain(self.wider_skins(from, wish)).collect(),
            &self.filter,
            aim,
        );
        slide.hits.extend(touches);
        slide
    }

    /// A peer with a wider skin would back away from anything inside that skin, so the shape stays out of it too.
    fn wider_skins(&self, from: Vec3, wish: Vec3) -> Vec<Plane> {
        if self.peers.widest_skin <= self.skin {
            return Vec::new();
        }
        let kinematic = self.filter.clone().with_body_kind(RigidBody::Kinematic);
        let near = self.near(from, self.peers.widest_skin + wish.length(), &kinematic);
        let planes = near
            .iter()
            .filter(|it| !self.is_walkable(it.normal))
            .filter_map(|contact| {
                let skin = self.peers.by_body.get(&contact.body)?.skin;
                (skin > self.skin).then_some(Plane {
                    normal: contact.normal,
                    min_motion: skin - contact.distance,
                })
            });
        planes.collect()
    }

    /// Sweeps towards the displacement that `aim` returns. After each hit, adds a plane and calls `aim` again.
    pub fn advance(
        &self,
        from: Vec3,
        mut planes: Vec<Plane>,
        filter: &SpatialQueryFilter,
        aim: impl Fn(&[Plane]) -> Vec3,
    ) -> Slide {
        let (mut shift, mut hits) = (Vec3::ZERO, Vec::new());
        for _ in 0..MOST_SWEEPS {
            let goal = aim(&planes);
            let Some((distance, contact)) = self.sweep(from + shift, goal - shift, filter) else {
                shift = goal;
                break;
            };
            shift += (goal - shift).normalize_or_zero() * distance;
            planes.push(self.plane(&contact, shift));
            hits.push(contact);
        }
        Slide { shift, hits }
    }

    /// The plane that keeps the skin clear of a surface that was found after moving by `shift`.
    pub fn plane(&self, contact: &ShapeContact, shift: Vec3) -> Plane {
        let mut lack = self.skin - contact.distance;
        // The solver pushes a dynamic body out. Backing away from one that leans on us would never end.
        if lack > 0.0 && self.is_dynamic(contact.body) && !self.is_walkable(contact.normal) {
            lack = 0.0;
        }
        Plane {
            normal: contact.normal,
            min_motion: contact.normal.dot(shift) + lack,
        }
    }

    /// The motion nearest to `wish` that the planes allow. A walking shape keeps its horizontal speed up a slope, and
    /// treats a steep slope as a wall.
    pub fn constrain(&self, wish: Vec3, planes: &[Plane]) -> Vec3 {
        let steep = planes.iter().filter(|plane| self.is_steep(plane.normal));
        let walls: Vec<_> = steep
            .filter_map(|plane| self.stand_upright(plane))
            .collect();
        let across = nearest(self.horizontal(wish), &walls, self.tolerance());
        let floors = planes.iter().filter(|plane| self.is_walkable(plane.normal));
        let rise = floors
            .map(|floor| floor.shortfall(across) / floor.normal.dot(self.up))
            .fold(wish.dot(self.up), f32::max);
        nearest(across + self.up * rise, planes, self.tolerance())
    }

    /// Turns a slope into a vertical wall. The wall only blocks motion: the slope's own plane resolves overlap.
    fn stand_upright(&self, slope: &Plane) -> Option<Plane> {
        let (normal, length) = Dir3::new_and_length(self.horizontal(slope.normal)).ok()?;
        Some(Plane {
            normal: *normal,
            min_motion: slope.min_motion.min(0.0) / length,
        })
    }
}
