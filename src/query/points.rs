//! Nearest points, and the colliders that hold a point.

use bevy::prelude::*;

use super::filter::SpatialQueryFilter;
use super::hits::PointProjection;
use super::spatial_query::{Found, SpatialQuery, check_point, one_for_each_collider};
use crate::simulation::query::Nearest;

impl SpatialQuery<'_, '_> {
    /// The nearest point of any collider.
    ///
    /// For a point inside a collider that is the point itself if it is `solid`, and otherwise one of
    /// the surface.
    pub fn project_point(
        &self,
        point: Vec3,
        solid: bool,
        filter: &SpatialQueryFilter,
    ) -> Option<PointProjection> {
        self.project_point_predicate(point, solid, filter, &|_| true)
    }

    /// As [`project_point`](Self::project_point), among the colliders for which `predicate` holds.
    pub fn project_point_predicate(
        &self,
        point: Vec3,
        solid: bool,
        filter: &SpatialQueryFilter,
        predicate: &dyn Fn(Entity) -> bool,
    ) -> Option<PointProjection> {
        let point = check_point(point)?;
        let Found { entity, body, hit } =
            self.first(&Nearest { point, solid }, f32::INFINITY, filter, predicate)?;
        let is_inside = hit.gap < 0.0;
        Some(PointProjection {
            entity,
            body,
            point: if is_inside && solid { point } else { hit.point },
            is_inside,
        })
    }

    /// The colliders that hold a point.
    pub fn point_intersections(&self, point: Vec3, filter: &SpatialQueryFilter) -> Vec<Entity> {
        let probe = check_point(point).map(|point| Nearest { point, solid: true });
        let hits = probe.map(|probe| self.all(&probe, 0.0, filter));
        let hits = one_for_each_collider(hits.unwrap_or_default());
        hits.map(|found| found.entity).collect()
    }
}
