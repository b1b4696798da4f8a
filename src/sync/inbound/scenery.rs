//! Records where each body and collider was spawned, which is how a saved game recognises it.

use std::sync::Arc;

use bevy::prelude::*;

use crate::components::Collider;
use crate::world::{PhysicsWorld, SpawnPoint};

impl PhysicsWorld {
    pub(crate) fn note_spawn_point(&mut self, entity: Entity, collider: Option<&Collider>) {
        let (registry, handles) = (&self.registry, self.registry.handles(entity));
        let (None, Some(id)) = (handles.spawn_point, registry.body_of_part(entity)) else {
            return;
        };
        let body = self.live_body(id);
        let offset = handles
            .collider
            .map_or(Vec3::ZERO, |id| registry.colliders[id].data.pose.position);

        let spawn_point = SpawnPoint::new(body.pose() * offset, collider);
        let is_scenery = !body.is_dynamic();
        let handles = self.registry.handles_mut(entity);
        (handles.spawn_point, handles.is_scenery) = (Some(spawn_point), is_scenery);
        let removed = &mut self.registry.scenery.removed;
        if removed.contains(&spawn_point) {
            Arc::make_mut(removed).remove(&spawn_point);
        }
    }
}
