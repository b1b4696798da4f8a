//! Notes where each body and collider was spawned, by which a saved game knows it again.

use std::sync::Arc;

use bevy::prelude::*;

use crate::components::Collider;
use crate::world::{Birthplace, PhysicsWorld};

impl PhysicsWorld {
    pub(crate) fn note_birthplace(&mut self, entity: Entity, collider: Option<&Collider>) {
        let (registry, roles) = (&self.registry, self.registry.roles(entity));
        let (None, Some(id)) = (roles.birthplace, registry.body_of_part(entity)) else {
            return;
        };
        let body = self.live_body(id);
        let offset = roles
            .collider
            .map_or(Vec3::ZERO, |id| registry.colliders[id].data.pose.position);

        let birthplace = Birthplace::new(body.pose() * offset, collider);
        let is_scenery = !body.is_dynamic();
        let roles = self.registry.meet(entity);
        (roles.birthplace, roles.is_scenery) = (Some(birthplace), is_scenery);
        let removed = &mut self.registry.scenery.removed;
        if removed.contains(&birthplace) {
            Arc::make_mut(removed).remove(&birthplace);
        }
    }
}
