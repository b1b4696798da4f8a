//! Whether two colliders would stop each other.

use bevy::prelude::*;

use super::spatial_query::SpatialQuery;
use super::view::Viewpoint;

impl SpatialQuery<'_, '_> {
    /// Whether two colliders are solid to each other: they belong to different bodies of one world, neither is a sensor, and their
    /// layers interact. It is false for an entity without a simulated collider. Joints and hooks are not considered.
    pub fn can_collide(&self, collider1: Entity, collider2: Entity) -> bool {
        let view = self.view().in_world_of(collider1);
        let physics = view.physics();
        let solid = |entity| {
            let def = physics
                .shown()
                .state
                .collider(physics.collider_id(entity)?)?;
            (!def.filter.is_sensor && self.present.contains(entity)).then_some(def)
        };
        let pair = solid(collider1).zip(solid(collider2));
        pair.is_some_and(|(a, b)| a.body != b.body && a.filter.meets(&b.filter))
    }
}
