//! Tnua's queries about a single collider.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::spatial_ext::{TnuaPointProjectionResult, TnuaSpatialExt};

use crate::{Collider, SpatialQuery, SpatialQueryFilter, Viewpoint};

/// The system parameter that `TnuaRadarLens` needs, to examine what an obstacle radar has found. Its points
/// are relative to the origin of the collider's world.
#[derive(SystemParam)]
pub struct TnuaSpatialExtImpetus<'w, 's> {
    pub(super) space: SpatialQuery<'w, 's>,
    shapes: Query<'w, 's, &'static Collider>,
    children: Query<'w, 's, &'static Children>,
}

impl TnuaSpatialExtImpetus<'_, '_> {
    /// All the colliders of a body, or a collider by itself.
    pub(super) fn colliders_of(&self, entity: Entity) -> Vec<(Entity, &Collider)> {
        let space = self.space.in_world_of(entity);
        let bodies = space.bodies();
        let mut entities = vec![entity];
        if bodies.get(entity).is_some() {
            let descendants = self.children.iter_descendants(entity);
            // If the hierarchy is a cycle, it comes back to the body.
            let descendants = descendants.take_while(|&it| it != entity);
            entities.extend(descendants.filter(|&it| bodies.owner_of(it) == Some(entity)));
        }
        let with_shape = |it| Some((it, self.shapes.get(it).ok()?));
        entities.into_iter().filter_map(with_shape).collect()
    }
}

impl TnuaSpatialExt for TnuaSpatialExtImpetus<'_, '_> {
    /// The collider's entity.
    type ColliderData<'a>
        = Entity
    where
        Self: 'a;

    fn fetch_collider_data(&self, entity: Entity) -> Option<Entity> {
        let is_simulated = self
            .space
            .in_world_of(entity)
            .bodies()
            .owner_of(entity)
            .is_some();
        (is_simulated && self.shapes.contains(entity)).then_some(entity)
    }

    fn project_point(
        &self,
        point: Vec3,
        solid: bool,
        collider: &Entity,
    ) -> TnuaPointProjectionResult {
        let (space, all) = (
            self.space.in_world_of(*collider),
            SpatialQueryFilter::DEFAULT,
        );
        match space.project_point_predicate(point, solid, &all, &|it| it == *collider) {
            Some(nearest) if nearest.is_inside => TnuaPointProjectionResult::Inside(nearest.point),
            nearest => TnuaPointProjectionResult::Outside(nearest.map_or(point, |it| it.point)),
        }
    }

    fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_time_of_impact: f32,
        collider: &Entity,
    ) -> Option<(f32, Vec3)> {
        let (along, speed) = Dir3::new_and_length(direction).ok()?;
        let (reach, all) = (max_time_of_impact * speed, SpatialQueryFilter::DEFAULT);
        let is_meant = |it| it == *collider;
        let space = self.space.in_world_of(*collider);
        let hit = space.cast_ray_predicate(origin, along, reach, true, &all, &is_meant)?;
        Some((hit.distance / speed, hit.normal))
    }

    fn can_interact(&self, entity1: Entity, entity2: Entity) -> bool {
        let others = self.colliders_of(entity2);
        let meets_any = |own| others.iter().any(|it| self.space.can_collide(own, it.0));
        self.colliders_of(entity1).iter().any(|it| meets_any(it.0))
    }
}
