//! The sweeps of one move. Each surface in the way adds a plane that the rest of it must keep to.

use bevy::prelude::*;

use super::mover::Mover;
use super::planes::{Plane, nearest};
use crate::components::RigidBody;
use crate::query::filter::SpatialQueryFilter;
use crate::query::hits::ShapeContact;

/// Three surfaces stop any motion, but a curved one is met several times.
const MOST_SWEEPS: usize = 8;

/// What came of a move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slide {
    /// How far it went.
    pub shift: Vec3,
    /// What it rested against at the start, and what it ran into.
    pub met: Vec<ShapeContact>,
}

impl Mover<'_, '_, '_> {
    /// Moves under its own power: up slopes at its full level speed, and not up steep ones at all.
    pub fn slide(&self, from: Vec3, wish: Vec3) -> Slide {
        let touches = self.touches(from);
        let planes = touches.iter().map(|touch| self.plane(touch, Vec3::ZERO));
        let aim = |planes: &[Plane]| self.aim(wish, planes);
        let mut slide = self.advance(
            from,
            planes.chain(self.wider_skins(from, wish)).collect(),
            &self.filter,
            aim,
        );
        slide.met.extend(touches);
        slide
    }

    /// A larger peer would back away from what is in its skin, so the shape keeps out of that too.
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
                    least: skin - contact.distance,
                })
            });
        planes.collect()
    }

    /// Sweeps toward where `aim` says, and asks again with a plane for each surface in the way.
    pub fn advance(
        &self,
        from: Vec3,
        mut planes: Vec<Plane>,
        filter: &SpatialQueryFilter,
        aim: impl Fn(&[Plane]) -> Vec3,
    ) -> Slide {
        let (mut shift, mut met) = (Vec3::ZERO, Vec::new());
        for _ in 0..MOST_SWEEPS {
            let goal = aim(&planes);
            let Some((distance, contact)) = self.sweep(from + shift, goal - shift, filter) else {
                shift = goal;
                break;
            };
            shift += (goal - shift).normalize_or_zero() * distance;
            planes.push(self.plane(&contact, shift));
            met.push(contact);
        }
        Slide { shift, met }
    }

    /// Keeps the skin clear of a surface that was found after moving by `shift`.
    pub fn plane(&self, contact: &ShapeContact, shift: Vec3) -> Plane {
        let mut lack = self.skin - contact.distance;
        // The solver moves a loose body out. Backing away from one that leans on us would never end.
        if lack > 0.0 && self.is_dynamic(contact.body) && !self.is_walkable(contact.normal) {
            lack = 0.0;
        }
        Plane {
            normal: contact.normal,
            least: contact.normal.dot(shift) + lack,
        }
    }

    /// The motion nearest to `wish` that the planes allow. One that walks keeps its level speed up a
    /// slope, and takes a steep one for a wall.
    pub fn aim(&self, wish: Vec3, planes: &[Plane]) -> Vec3 {
        let steep = planes.iter().filter(|plane| self.is_steep(plane.normal));
        let walls: Vec<_> = steep
            .filter_map(|plane| self.stand_upright(plane))
            .collect();
        let across = nearest(self.level(wish), &walls, self.tolerance());
        let floors = planes.iter().filter(|plane| self.is_walkable(plane.normal));
        let rise = floors
            .map(|floor| floor.shortfall(across) / floor.normal.dot(self.up))
            .fold(wish.dot(self.up), f32::max);
        nearest(across + self.up * rise, planes, self.tolerance())
    }

    /// The wall that stands where a slope is. It only stops: pushing out is left to the slope.
    fn stand_upright(&self, slope: &Plane) -> Option<Plane> {
        let (normal, length) = Dir3::new_and_length(self.level(slope.normal)).ok()?;
        Some(Plane {
            normal: *normal,
            least: slope.least.min(0.0) / length,
        })
    }
}
