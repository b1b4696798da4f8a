//! Shape casts, overlaps and contacts.

use std::borrow::Cow;

use bevy::prelude::*;

use super::filter::SpatialQueryFilter;
use super::hits::{ShapeContact, ShapeHitData};
use super::spatial_query::{Found, SpatialQuery, one_for_each_collider};
use crate::components::Collider;
use crate::geometry::{Cast, Convex};
use crate::math::{Pose, Rot};
use crate::simulation::query::Touch;
use crate::validation;

/// How a shape is cast.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct ShapeCastConfig {
    /// The maximum distance that the shape travels. The default is infinite.
    pub max_distance: f32,
    /// The shape hits a collider when it comes this close. The default is zero.
    pub target_distance: f32,
    /// Lets the shape move out of, or along, a collider that it touches at the start. By default, such a collider is a
    /// hit at distance zero.
    pub ignore_origin_penetration: bool,
}

impl Default for ShapeCastConfig {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl ShapeCastConfig {
    /// Casts with no distance limit.
    pub const DEFAULT: Self = Self::from_max_distance(f32::INFINITY);

    /// Goes no farther than this.
    pub const fn from_max_distance(max_distance: f32) -> Self {
        Self {
            max_distance,
            target_distance: 0.0,
            ignore_origin_penetration: false,
        }
    }

    /// Sets the maximum distance.
    pub const fn with_max_distance(mut self, max_distance: f32) -> Self {
        self.max_distance = max_distance;
        self
    }

    /// Stops this far short of a collider.
    pub const fn with_target_distance(mut self, target_distance: f32) -> Self {
        self.target_distance = target_distance;
        self
    }

    /// Sets [`ignore_origin_penetration`](Self::ignore_origin_penetration).
    pub const fn ignoring_origin_penetration(mut self) -> Self {
        self.ignore_origin_penetration = true;
        self
    }
}

impl SpatialQuery<'_, '_> {
    /// The first collider that a shape touches as it moves in a straight line, without turning.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        origin: Vec3,
        shape_rotation: Quat,
        direction: Dir3,
        config: &ShapeCastConfig,
        filter: &SpatialQueryFilter,
    ) -> Option<ShapeHitData> {
        self.cast_shape_predicate(
            shape,
            origin,
            shape_rotation,
            direction,
            config,
            filter,
            &|_| true,
        )
    }

    /// Like [`cast_shape`](Self::cast_shape), but only for colliders for which `predicate` returns true.
    #[expect(clippy::too_many_arguments, reason = "users know this signature")]
    pub fn cast_shape_predicate(
        &self,
        shape: &Collider,
        origin: Vec3,
        shape_rotation: Quat,
        direction: Dir3,
        config: &ShapeCastConfig,
        filter: &SpatialQueryFilter,
        predicate: &dyn Fn(Entity) -> bool,
    ) -> Option<ShapeHitData> {
        let first = |piece: &Convex, start| {
            self.first(
                (origin, &cast(piece, start, direction, config)?),
                config.max_distance,
                filter,
                predicate,
            )
        };
        // Most shapes are one piece, and are quicker without the iterators.
        if let [only] = &shape.solid().ok()?.parts[..]
            && only.mesh.is_none()
        {
            return first(&only.shape, checked_pose(shape_rotation)? * only.pose).map(answer);
        }
        let hits = pieces(shape, shape_rotation).filter_map(|(piece, start)| first(&piece, start));
        hits.min_by(|a, b| a.hit.order(&b.hit)).map(answer)
    }

    /// Where a moving shape first touches each of the nearest `max_hits` colliders, nearest first.
    #[expect(clippy::too_many_arguments, reason = "users know this signature")]
    pub fn shape_hits(
        &self,
        shape: &Collider,
        origin: Vec3,
        shape_rotation: Quat,
        direction: Dir3,
        max_hits: u32,
        config: &ShapeCastConfig,
        filter: &SpatialQueryFilter,
    ) -> Vec<ShapeHitData> {
        let hits = pieces(shape, shape_rotation).filter_map(|(piece, start)| {
            let cast = cast(&piece, start, direction, config)?;
            Some(self.all((origin, &cast), config.max_distance, filter))
        });
        let hits = one_for_each_collider(hits.flatten().collect());
        hits.take(max_hits as usize).map(answer).collect()
    }

    /// The colliders that a shape overlaps, deepest first.
    pub fn shape_intersections(
        &self,
        shape: &Collider,
        shape_position: Vec3,
        shape_rotation: Quat,
        filter: &SpatialQueryFilter,
    ) -> Vec<Entity> {
        let hits = self.touches(shape, shape_position, shape_rotation, None, filter);
        one_for_each_collider(hits)
            .map(|found| found.entity)
            .collect()
    }

    /// A contact for each convex piece and triangle within `max_gap` of a shape, deepest first. Use them to move the
    /// shape out of an overlap. Overlapped pieces that form one surface all report that surface's depth and normal.
    pub fn shape_contacts(
        &self,
        shape: &Collider,
        shape_position: Vec3,
        shape_rotation: Quat,
        max_gap: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<ShapeContact> {
        let hits = self.touches(shape, shape_position, shape_rotation, Some(max_gap), filter);
        let contact = |Found {
                           entity,
                           body,
                           sub_shape,
                           hit,
                       }| ShapeContact {
            entity,
            body,
            sub_shape,
            distance: hit.distance,
            point: hit.point,
            normal: hit.normal,
        };
        hits.into_iter().map(contact).collect()
    }

    /// With no `max_gap`, it only tests for overlap, which is faster.
    fn touches(
        &self,
        shape: &Collider,
        position: Vec3,
        rotation: Quat,
        max_gap: Option<f32>,
        filter: &SpatialQueryFilter,
    ) -> Vec<Found> {
        let hits = pieces(shape, rotation).flat_map(|(piece, pose)| {
            let touch = Touch {
                shape: &piece,
                pose,
                finds_penetrations: max_gap.is_some(),
            };
            self.all((position, &touch), max_gap.unwrap_or(0.0), filter)
        });
        let mut hits: Vec<_> = hits.collect();
        hits.sort_by(|a, b| a.hit.distance.total_cmp(&b.hit.distance));
        hits
    }
}

/// A shape's convex pieces, triangles and boxes of voxels, each with its pose. Empty if the shape or the rotation is invalid.
fn pieces(shape: &Collider, rotation: Quat) -> impl Iterator<Item = (Cow<'_, Convex>, Pose)> {
    let placed = shape.solid().ok().zip(checked_pose(rotation)).into_iter();
    placed.flat_map(|(solid, pose)| {
        solid.parts.iter().flat_map(move |piece| {
            let pose = pose * piece.pose;
            let whole = piece
                .mesh
                .is_none()
                .then_some((Cow::Borrowed(&piece.shape), pose));
            let elements = piece
                .mesh
                .iter()
                .flat_map(|mesh| mesh.elements().into_iter().map(|id| mesh.element(id)));
            let elements =
                elements.map(move |(shape, site)| (Cow::Owned(shape), site.within(pose)));
            whole.into_iter().chain(elements)
        })
    })
}

fn checked_pose(rotation: Quat) -> Option<Pose> {
    Rot::from(rotation).try_normalize().map(Pose::turned)
}

fn cast<'a>(
    shape: &'a Convex,
    start: Pose,
    direction: Dir3,
    config: &ShapeCastConfig,
) -> Option<Cast<'a>> {
    let clearance = config.target_distance;
    (0.0..=validation::MAX_DISTANCE)
        .contains(&clearance)
        .then_some(Cast {
            shape,
            start,
            direction: direction.try_normalize()?,
            clearance,
            may_leave: config.ignore_origin_penetration,
        })
}

fn answer(
    Found {
        entity,
        body,
        sub_shape,
        hit,
    }: Found,
) -> ShapeHitData {
    ShapeHitData {
        entity,
        body,
        sub_shape,
        distance: hit.distance,
        point1: hit.point,
        point2: hit.point + hit.normal * hit.gap,
        normal1: hit.normal,
        normal2: -hit.normal,
    }
}
