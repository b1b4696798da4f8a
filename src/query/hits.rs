//! What queries find. Points and normals are in the world, and normals are of unit length.

use bevy::prelude::*;

/// Where a ray hit a collider.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct RayHitData {
    /// The collider's entity.
    pub entity: Entity,
    /// The entity of its body; its own if it has no `RigidBody` at or above it.
    pub body: Entity,
    /// How far the ray went.
    pub distance: f32,
    /// Where it ended.
    pub point: Vec3,
    /// The surface's normal, on the side that the ray came from. For a ray that ends where it starts,
    /// inside a solid, it points back along the ray.
    pub normal: Vec3,
}

/// Where a moving shape first touched a collider.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct ShapeHitData {
    /// The collider's entity.
    pub entity: Entity,
    /// The entity of its body; its own if it has no `RigidBody` at or above it.
    pub body: Entity,
    /// How far the shape went.
    pub distance: f32,
    /// The point of the collider that is nearest to the shape, or deepest in it.
    pub point1: Vec3,
    /// The matching point of the shape, once that has moved.
    pub point2: Vec3,
    /// Out of the collider.
    pub normal1: Vec3,
    /// Out of the shape.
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
    /// The entity of its body; its own if it has no `RigidBody` at or above it.
    pub body: Entity,
    /// The gap between the two; negative where they overlap.
    pub distance: f32,
    /// On the collider.
    pub point: Vec3,
    /// Out of the collider: the way to move the shape to part them.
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
    /// The entity of its body; its own if it has no `RigidBody` at or above it.
    pub body: Entity,
    /// Where it is.
    pub point: Vec3,
    /// Whether the point that was asked about lies inside the collider. Meshes have no inside.
    pub is_inside: bool,
}

impl ShapeContact {
    /// A contact with the collider `entity` of `body`, that a controller has worked out itself.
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
            distance,
            point,
            normal,
        }
    }
}
