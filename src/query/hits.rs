//! The results of spatial queries. Points are relative to the query's base, and normals have unit length.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::geometry::SubShape;

/// Where a ray hit a collider.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct RayHitData {
    /// The collider's entity.
    pub entity: Entity,
    /// The entity of the collider's body, or the collider's own entity if it belongs to no `RigidBody`.
    pub body: Entity,
    /// The triangle, cell, voxel or part of the collider, and its material.
    pub sub_shape: SubShape,
    /// How far the ray went.
    pub distance: f32,
    /// The hit point.
    pub point: Vec3,
    /// The surface normal, on the side that the ray came from. If the ray starts inside a solid and hits at distance
    /// zero, the normal points back along the ray.
    pub normal: Vec3,
}

/// Where a moving shape first touched a collider.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct ShapeHitData {
    /// The collider's entity.
    pub entity: Entity,
    /// The entity of the collider's body, or the collider's own entity if it belongs to no `RigidBody`.
    pub body: Entity,
    /// The triangle, cell, voxel or part of the collider, and its material.
    pub sub_shape: SubShape,
    /// How far the shape went.
    pub distance: f32,
    /// The point of the collider that is nearest to the shape, or deepest in it.
    pub point1: Vec3,
    /// The matching point on the shape, at its position when it hits.
    pub point2: Vec3,
    /// The normal pointing out of the collider.
    pub normal1: Vec3,
    /// The normal pointing out of the shape.
    pub normal2: Vec3,
}

/// Where a shape is near a convex piece or a triangle of a collider, or overlaps it.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct ShapeContact {
    /// The collider's entity.
    pub entity: Entity,
    /// The entity of the collider's body, or the collider's own entity if it belongs to no `RigidBody`.
    pub body: Entity,
    /// The triangle, cell, voxel or part of the collider, and its material.
    pub sub_shape: SubShape,
    /// The gap between the two; negative where they overlap.
    pub distance: f32,
    /// The contact point on the collider.
    pub point: Vec3,
    /// The normal pointing out of the collider. Move the shape in this direction to separate them.
    pub normal: Vec3,
}

/// The nearest point of any collider.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct PointProjection {
    /// The collider's entity.
    pub entity: Entity,
    /// The entity of the collider's body, or the collider's own entity if it belongs to no `RigidBody`.
    pub body: Entity,
    /// The triangle, cell, voxel or part of the collider, and its material.
    pub sub_shape: SubShape,
    /// The projected point.
    pub point: Vec3,
    /// Whether the query point is inside the collider. Meshes have no inside.
    pub is_inside: bool,
}

impl ShapeContact {
    /// Creates a contact with the collider `entity` of `body`, for a controller that computes its own contacts.
    pub const fn new(
        entity: Entity,
        body: Entity,
        distance: f32,
        point: Vec3,
        normal: Vec3,
    ) -> Self {
        Self {
            entity,
            body,
            sub_shape: SubShape::WHOLE,
            distance,
            point,
            normal,
        }
    }
}
