//! Ray casts.

use bevy::prelude::*;

use super::filter::SpatialQueryFilter;
use super::hits::RayHitData;
use super::spatial_query::{Found, SpatialQuery, one_for_each_collider};
use crate::simulation::query::Ray;

impl SpatialQuery<'_, '_> {
    /// The first collider that a ray hits.
    ///
    /// If a ray starts inside a collider, it hits at distance zero when `solid` is true. Otherwise it hits where it
    /// exits. A mesh has no inside, and can be hit from both sides.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        solid: bool,
        filter: &SpatialQueryFilter,
    ) -> Option<RayHitData> {
        self.cast_ray_predicate(origin, direction, max_distance, solid, filter, &|_| true)
    }

    /// Like [`cast_ray`](Self::cast_ray), but only for colliders for which `predicate` returns true.
    pub fn cast_ray_predicate(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        solid: bool,
        filter: &SpatialQueryFilter,
        predicate: &dyn Fn(Entity) -> bool,
    ) -> Option<RayHitData> {
        let ray = ray(direction, solid)?;
        self.first((origin, &ray), max_distance, filter, predicate)
            .map(answer)
    }

    /// Where a ray first hits each of the nearest `max_hits` colliders, nearest first.
    pub fn ray_hits(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        max_hits: u32,
        solid: bool,
        filter: &SpatialQueryFilter,
    ) -> Vec<RayHitData> {
        let hits = ray(direction, solid).map(|ray| self.all((origin, &ray), max_distance, filter));
        let hits = one_for_each_collider(hits.unwrap_or_default());
        hits.take(max_hits as usize).map(answer).collect()
    }
}

fn ray(direction: Dir3, solid: bool) -> Option<Ray> {
    Some(Ray {
        origin: Vec3::ZERO,
        direction: direction.try_normalize()?,
        solid,
    })
}

fn answer(
    Found {
        entity,
        body,
        sub_shape,
        hit,
    }: Found,
) -> RayHitData {
    RayHitData {
        entity,
        body,
        sub_shape,
        distance: hit.distance,
        point: hit.point,
        normal: hit.normal,
    }
}
