//! Holds dynamic bodies in place while the ground under them is still loading.

use std::collections::BTreeSet;

use bevy::prelude::*;

use crate::math::DVec3;
use crate::simulation::BodyKind;
use crate::simulation::query::{Owner, Ray};
use crate::world::PhysicsWorld;

impl PhysicsWorld {
    /// Whether a body falling from this point might pass through scenery that is still loading.
    pub(crate) fn lacks_ground(&self, faller: Entity, start: DVec3, gravity: Vec3) -> bool {
        let level = &self.registry.loading.level;
        let (true, Some(direction)) = (level.is_loading(), gravity.try_normalize()) else {
            return false;
        };
        let is_ground = |owner: Owner| {
            let entity = self.registry.bodies[owner.body].entity;
            owner.kind != BodyKind::Dynamic
                && !owner.filter.is_sensor
                && !level.waiting.contains(&entity)
                && entity != faller
        };
        let ray = Ray {
            origin: Vec3::ZERO,
            direction,
            solid: true,
        };
        level.is_first
            || self
                .live
                .first_hit(start, &ray, f32::INFINITY, is_ground)
                .is_none()
    }

    /// Holds the newly placed bodies that have no ground below them, and releases the held ones that now do. Returns
    /// all the entities that were held or released.
    pub(crate) fn hold_and_release(&mut self, placed: impl Iterator<Item = Entity>) -> Vec<Entity> {
        let level = &self.registry.loading.level;
        if !level.is_loading() && level.waiting.is_empty() {
            return Vec::new();
        }
        let body_of = |entity| self.registry.body(entity).map(|id| self.live_body(id));
        let gravity = self.live.state.settings().gravity;
        let lacks_ground = |&entity: &Entity| {
            body_of(entity).is_some_and(|body| {
                self.lacks_ground(
                    entity,
                    body.pose().position,
                    gravity * body.def.gravity_scale,
                )
            })
        };
        // In a running game, a body that is already moving, such as a shot over a chasm, is not held.
        let may_wait = |&entity: &Entity| {
            body_of(entity).is_some_and(|body| {
                body.is_dynamic() && (level.is_first || body.linear_velocity == Vec3::ZERO)
            })
        };
        let candidates = placed.filter(may_wait).chain(level.waiting.iter().copied());
        let waiting = BTreeSet::from_iter(candidates.filter(lacks_ground));
        let changed = Vec::from_iter(waiting.symmetric_difference(&level.waiting).copied());
        let loading = &mut self.registry.loading;
        (loading.level.waiting, loading.waiters_changed) = (waiting, !changed.is_empty());
        changed
    }
}
