//! [`Collider`], which gives a body its shape.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::last_synced::Tracked;
use crate::geometry::{ColliderShape, ShapeError, Solid};

/// A solid shape. It belongs to the nearest [`RigidBody`](super::RigidBody) at or above its entity,
/// and is static if there is none. Insert it again to change it.
///
/// Clones share their geometry. No constructor fails: a shape that cannot be used is reported as a
/// [`PhysicsError`](crate::PhysicsError) once it is on an entity, and by [`error`](Self::error).
#[derive(Component, Reflect, Clone, Debug, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[require(Transform, Tracked)]
#[reflect(
    opaque,
    Component,
    Clone,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize
)]
#[type_path = "bevy_impetus"]
#[serde(from = "ColliderShape", into = "ColliderShape")]
pub struct Collider(Result<Arc<Solid>, Arc<(ColliderShape, ShapeError)>>);

impl Collider {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        ColliderShape::Sphere { radius }.into()
    }

    /// A box of these full lengths.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        let size = Vec3::new(x_length, y_length, z_length);
        ColliderShape::Cuboid { size }.into()
    }

    /// A capsule along Y. The length leaves out the caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        ColliderShape::Capsule { radius, length }.into()
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        ColliderShape::Cylinder { radius, height }.into()
    }

    /// The smallest convex solid around some points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points = points.into_iter().collect();
        ColliderShape::ConvexHull { points }.into()
    }

    /// A hull of at most `max_vertices` of the points, but at least four. It lies within the whole
    /// hull, and collides faster.
    pub fn simplified_convex_hull(
        points: impl IntoIterator<Item = Vec3>,
        max_vertices: usize,
    ) -> Self {
        Self::convex_hull(crate::geometry::Hull::outermost(
            points.into_iter().collect(),
            max_vertices,
        ))
    }

    /// A surface of triangles, each three indices into `vertices`. Both of its sides are solid.
    pub fn trimesh(vertices: Vec<Vec3>, indices: Vec<[u32; 3]>) -> Self {
        ColliderShape::TriangleMesh {
            vertices,
            triangles: indices,
        }
        .into()
    }

    /// A terrain through `heights[x][z]`, centred on the origin. `scale` is its whole size along X
    /// and Z, and the factor on its heights.
    pub fn heightfield(heights: Vec<Vec<f32>>, scale: Vec3) -> Self {
        ColliderShape::HeightField { heights, scale }.into()
    }

    /// All that lies behind a plane through the origin: with `Vec3::Y`, a ground without end.
    pub fn half_space(outward_normal: Vec3) -> Self {
        ColliderShape::HalfSpace { outward_normal }.into()
    }

    /// Several shapes as one, each with its position and rotation.
    pub fn compound(parts: impl IntoIterator<Item = (Vec3, Quat, impl Into<Self>)>) -> Self {
        let parts = parts.into_iter();
        let parts =
            parts.map(|(position, rotation, part)| (position, rotation, part.into().into()));
        ColliderShape::Compound {
            parts: parts.collect(),
        }
        .into()
    }

    /// The shape that this was made from.
    pub fn shape(&self) -> &ColliderShape {
        match &self.0 {
            Ok(solid) => &solid.shape,
            Err(refused) => &refused.0,
        }
    }

    /// Why the shape cannot be used, if it cannot.
    pub fn error(&self) -> Option<&ShapeError> {
        self.solid().err()
    }

    /// Stands for a shape that could not be made, so that the error is reported as any other shape's is.
    pub fn from_error(error: ShapeError) -> Self {
        let empty = Self::trimesh(Vec::new(), Vec::new());
        Self(Err(Arc::new((empty.into(), error))))
    }

    pub(crate) fn of_solid(solid: Arc<Solid>) -> Self {
        Self(Ok(solid))
    }

    pub(crate) fn solid(&self) -> Result<&Arc<Solid>, &ShapeError> {
        self.0.as_ref().map_err(|refused| &refused.1)
    }
}

impl Default for Collider {
    /// A cube of one metre.
    fn default() -> Self {
        Self::cuboid(1.0, 1.0, 1.0)
    }
}

impl PartialEq for Collider {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.shape(), other.shape()) || self.shape() == other.shape()
    }
}

impl From<ColliderShape> for Collider {
    fn from(shape: ColliderShape) -> Self {
        Self(
            Solid::new(&shape)
                .map(Arc::new)
                .map_err(|error| Arc::new((shape, error))),
        )
    }
}

impl From<Collider> for ColliderShape {
    fn from(collider: Collider) -> Self {
        collider.shape().clone()
    }
}

impl From<Sphere> for Collider {
    fn from(sphere: Sphere) -> Self {
        Self::sphere(sphere.radius)
    }
}

impl From<Cuboid> for Collider {
    fn from(cuboid: Cuboid) -> Self {
        ColliderShape::Cuboid {
            size: cuboid.size(),
        }
        .into()
    }
}

impl From<Capsule3d> for Collider {
    fn from(capsule: Capsule3d) -> Self {
        Self::capsule(capsule.radius, 2.0 * capsule.half_length)
    }
}

impl From<Cylinder> for Collider {
    fn from(cylinder: Cylinder) -> Self {
        Self::cylinder(cylinder.radius, 2.0 * cylinder.half_height)
    }
}

impl From<Tetrahedron> for Collider {
    fn from(tetrahedron: Tetrahedron) -> Self {
        Self::convex_hull(tetrahedron.vertices)
    }
}

/// Says that this entity's [`Collider`] is still being made. Until it is removed, every dynamic body
/// at or above the entity waits in place, as a static one would, and keeps its velocity for later.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[require(Tracked)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ColliderLoading;
