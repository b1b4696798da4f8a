//! Point queries: the nearest point, and the colliders that contain a point.

use bevy::prelude::*;

use super::filter::SpatialQueryFilter;
use super::hits::PointProjection;
use super::spatial_query::{Found, SpatialQuery, one_for_each_collider};
use crate::simulation::query::Nearest;

impl SpatialQuery<'_, '_> {
    /// The nearest point of any collider.
    ///
    /// A point inside a collider projects to itself if `solid` is true, and to the collider's surface otherwise.
    pub fn project_point(
        &self,
        point: Vec3,
        solid: bool,
        filter: &SpatialQueryFilter,
    ) -> Option<PointProjection> {
        self.project_point_predicate(point, solid, filter, &|_| true)
    }

    /// Like [`project_point`](Self::project_point), but only for colliders for which `predicate` returns true.
    pub fn project_point_predicate(
        &self,
        point: Vec3,
        solid: bool,
        filter: &SpatialQueryFilter,
        predicate: &dyn Fn(Entity) -> bool,
    ) -> Option<PointProjection> {
        let probe = Nearest {
            point: Vec3::ZERO,
            solid,
        };
        let Found {
            entity,
            body,
            sub_shape,
            hit,
        } = self.first((point, &probe), f32::INFINITY, filter, predicate)?;
        let is_inside = hit.gap < 0.0;
        Some(PointProjection {
            entity,
            body,
            sub_shape,
            point: if is_inside && solid { point } else { hit.point },
            is_inside,
        })
    }

    /// The colliders that contain a point.
    pub fn point_intersections(&self, point: Vec3, filter: &SpatialQueryFilter) -> Vec<Entity> {
        let probe = Nearest {
            point: Vec3::ZERO,
            solid: true,
        };
        let hits = one_for_each_collider(self.all((point, &probe), 0.0, filter));
        hits.map(|found| found.entity).collect()
    }
}
