//! Ground detection: what a character can stand on.

use bevy::prelude::*;

use super::CharacterGround;
use super::context::CharacterContext;
use crate::slide::{Plane, WALL_SINE, nearest};
use crate::{RayHitData, ShapeContact};

/// How far behind an edge to probe for the tread (the top of the step), in radii. The farther probes get past a bevel.
const TREAD_PROBES: [f32; 3] = [0.02, 0.25, 0.6];

/// Where a character stands, and on what.
#[derive(Clone, Copy)]
pub struct Stance {
    pub position: Vec3,
    pub ground: CharacterGround,
}

/// Where a character is coming from, and where it is heading.
#[derive(Clone, Copy)]
pub struct Approach {
    /// A point of the floor that it comes from, from which a step's height is measured.
    pub floor: Vec3,
    pub heading: Vec3,
}

impl CharacterContext<'_, '_, '_> {
    /// Lowers the capsule by up to `reach`, if that puts it on the ground.
    pub fn descend(&self, from: Vec3, reach: f32, approach: Approach) -> Option<Stance> {
        let reach = reach + 2.0 * self.slack;
        let (distance, contact) = self.sweep(from, -self.up * reach, &self.filter)?;
        // A dynamic body that creeps under the capsule's round bottom must not lift it up.
        let lifts = Some(contact.body) == self.stood_on || !self.is_dynamic(contact.body);
        let lack = (self.skin - contact.distance).min(if lifts { self.slack } else { 0.0 });
        let drop = distance - lack / contact.normal.dot(self.up).max(WALL_SINE);
        let is_there = drop < 0.25 * self.slack;
        let position = if is_there {
            from
        } else {
            from - self.up * drop
        };
        let ground = self.find_ground(position, approach)?;
        Some(Stance { position, ground })
    }

    /// The ground that supports the capsule at this position.
    pub fn find_ground(&self, position: Vec3, approach: Approach) -> Option<CharacterGround> {
        let mut touches = self.touches(position);
        touches.retain(|touch| touch.normal.dot(self.up) > -WALL_SINE);
        touches.sort_by(|a, b| b.normal.dot(self.up).total_cmp(&a.normal.dot(self.up)));
        let mut below = touches
            .iter()
            .filter(|touch| touch.normal.dot(self.up) > WALL_SINE);
        below
            .find_map(|touch| self.ground_at(touch, approach))
            .or_else(|| self.ground_in_crease(&touches))
    }

    /// Whether a point is no more than a step above the floor.
    pub fn is_within_a_step(&self, point: Vec3, floor: Vec3) -> bool {
        (point - floor).dot(self.up) <= self.controller.step_height + self.slack
    }

    /// The normal at an edge only says how far the capsule has rolled over it. So an edge is judged by the tread
    /// behind it, which lets the character climb stairs however far it moves per step.
    fn ground_at(&self, touch: &ShapeContact, approach: Approach) -> Option<CharacterGround> {
        let ground = |point, normal| self.ground_of(touch, point, normal);
        let Some(outward) = self.horizontal(touch.normal).try_normalize() else {
            return Some(ground(touch.point, touch.normal));
        };
        let radius = self.controller.radius;
        if self.is_walkable(touch.normal) {
            let inset = TREAD_PROBES[0] * radius;
            let tread = self.tread(touch.point - outward * inset, inset, inset);
            return Some(ground(
                touch.point,
                tread.map_or(touch.normal, |it| it.normal),
            ));
        }
        let headroom = self.controller.step_height - (touch.point - approach.floor).dot(self.up);
        let tread = TREAD_PROBES.iter().find_map(|share| {
            let behind = touch.point - outward * (share * radius);
            self.tread(behind, headroom + 2.0 * self.slack, self.skin)
        })?;
        // Rolling down a cliff's edge would be faster than falling.
        let is_leaving = approach.heading.dot(outward) > self.tolerance();
        let stair = || {
            let beyond = touch.point + outward * (0.5 * radius);
            self.tread(beyond, 0.0, self.controller.snap_distance + self.skin)
        };
        let rise = (tread.point - touch.point).dot(self.up);
        (!is_leaving || stair().is_some())
            .then(|| ground(touch.point + self.up * rise, tread.normal))
    }

    /// Walkable ground that is no more than `above` over a point, or `below` under it.
    fn tread(&self, point: Vec3, above: f32, below: f32) -> Option<RayHitData> {
        let (top, down) = (point + self.up * above, Dir3::new(-self.up).ok()?);
        let hit = self.ray(
            point + (point - self.soles(point)),
            top,
            down,
            above + below,
        )?;
        (hit.distance > 0.0 && self.is_walkable(hit.normal)).then_some(hit)
    }

    /// Two steep slopes can support the character together, if they meet in a crease that is not steep itself.
    fn ground_in_crease(&self, touches: &[ShapeContact]) -> Option<CharacterGround> {
        let [first, _, ..] = touches else {
            return None;
        };
        let plane = |touch: &ShapeContact| Plane {
            normal: touch.normal,
            min_motion: 0.0,
        };
        let planes: Vec<_> = touches.iter().map(plane).collect();
        let normal = (self.up + nearest(-self.up, &planes, 1e-5)).try_normalize()?;
        self.is_walkable(normal)
            .then(|| self.ground_of(first, first.point, normal))
    }
}
