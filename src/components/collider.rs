//! [`Collider`], which gives a body its shape.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::last_synced::Tracked;
use crate::geometry::{ColliderShape, ShapeError, Solid, SurfaceMaterial, Voxels};

/// A collision shape. It belongs to the nearest [`RigidBody`](super::RigidBody) on its own entity or an ancestor. If
/// there is none, the collider is static. To change it, insert it again.
///
/// Clones share their geometry. The constructors never fail. Instead, an invalid shape is reported as a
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

    /// A box. The lengths are full sizes, not half extents.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        let size = Vec3::new(x_length, y_length, z_length);
        ColliderShape::Cuboid { size }.into()
    }

    /// A capsule along Y. `length` does not include the two caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        ColliderShape::Capsule { radius, length }.into()
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        ColliderShape::Cylinder { radius, height }.into()
    }

    /// A cone along Y, centred on the middle of its height, with its apex at the top.
    pub fn cone(radius: f32, height: f32) -> Self {
        ColliderShape::Cone { radius, height }.into()
    }

    /// A box with rounded edges. The border is added all around the given lengths.
    pub fn round_cuboid(x_length: f32, y_length: f32, z_length: f32, border_radius: f32) -> Self {
        let size = Vec3::new(x_length, y_length, z_length);
        ColliderShape::RoundCuboid {
            size,
            border_radius,
        }
        .into()
    }

    /// A cylinder along Y with rounded rims. The border is added all around the given sizes.
    pub fn round_cylinder(radius: f32, height: f32, border_radius: f32) -> Self {
        ColliderShape::RoundCylinder {
            radius,
            height,
            border_radius,
        }
        .into()
    }

    /// A capsule whose caps are centred on `a` and `b`.
    pub fn capsule_endpoints(radius: f32, a: Vec3, b: Vec3) -> Self {
        ColliderShape::CapsuleEndpoints { radius, a, b }.into()
    }

    /// A straight line from `a` to `b`. It collides as [a very thin bar](ColliderShape::Segment).
    pub fn segment(a: Vec3, b: Vec3) -> Self {
        ColliderShape::Segment { a, b }.into()
    }

    /// One triangle, which collides on both sides. It weighs as much as a sheet 1 cm thick.
    pub fn triangle(a: Vec3, b: Vec3, c: Vec3) -> Self {
        ColliderShape::Triangle { a, b, c }.into()
    }

    /// The smallest convex solid around some points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points = points.into_iter().collect();
        ColliderShape::ConvexHull { points }.into()
    }

    /// A convex hull that uses at most `max_vertices` of the points, but at least four. It fits inside the full hull,
    /// and its collisions are cheaper to compute.
    pub fn simplified_convex_hull(
        points: impl IntoIterator<Item = Vec3>,
        max_vertices: usize,
    ) -> Self {
        Self::convex_hull(crate::geometry::Hull::outermost(
            points.into_iter().collect(),
            max_vertices,
        ))
    }

    /// A triangle mesh. Each triangle is three indices into `vertices`. Triangles collide on both sides.
    pub fn trimesh(vertices: Vec<Vec3>, indices: Vec<[u32; 3]>) -> Self {
        ColliderShape::TriangleMesh {
            vertices,
            triangles: indices,
        }
        .into()
    }

    /// A height field from `heights[x][z]`, centred on the origin. `scale.x` and `scale.z` are its full size, and
    /// `scale.y` multiplies the heights.
    pub fn heightfield(heights: Vec<Vec<f32>>, scale: Vec3) -> Self {
        ColliderShape::HeightField { heights, scale }.into()
    }

    /// A grid of voxels with these cells filled. The cell `(0, 0, 0)` reaches from the origin to `voxel_size`. To dig
    /// in it, use [`EditVoxels`](crate::EditVoxels).
    pub fn voxels(voxel_size: Vec3, grid_coordinates: &[IVec3]) -> Self {
        Voxels::from_cells(voxel_size, grid_coordinates.iter().copied()).into()
    }

    /// A grid of voxels in which each cell that holds one of the points is filled.
    pub fn voxels_from_points(voxel_size: Vec3, points: &[Vec3]) -> Self {
        Voxels::from_points(voxel_size, points).into()
    }

    /// Everything behind a plane through the origin. `Vec3::Y` gives an infinite ground.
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

    /// Gives each triangle of a mesh, or each cell of a height field, one of several materials. `indices` has an index
    /// into `materials` for each, and hits and contacts [report it](crate::SubShape::material). A height field's cells
    /// are in the order of its heights: all those of the first X, and so on.
    pub fn with_materials(
        self,
        materials: impl IntoIterator<Item = SurfaceMaterial>,
        indices: impl IntoIterator<Item = u32>,
    ) -> Self {
        let (materials, indices) = (Vec::from_iter(materials), Vec::from_iter(indices));
        self.detailed(|shape| shape.with_materials(materials, indices))
    }

    /// Leaves some cells out of a height field. The cell `(x, z)` lies between `heights[x][z]` and
    /// `heights[x + 1][z + 1]`.
    pub fn with_holes(self, cells: impl IntoIterator<Item = UVec2>) -> Self {
        self.detailed(|shape| shape.with_holes(Vec::from_iter(cells)))
    }

    /// An invalid collider keeps its first error.
    fn detailed(self, add: impl FnOnce(ColliderShape) -> ColliderShape) -> Self {
        match self.shape() {
            _ if self.error().is_some() => self,
            // Snapshots could not store the deepest compounds inside another shape.
            ColliderShape::Compound { .. } => Self::from_error(ShapeError::NoSurface),
            shape => add(shape.clone()).into(),
        }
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

    /// A placeholder for a shape that could not be built. The error is reported like that of any invalid shape.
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

impl From<Voxels> for Collider {
    fn from(grid: Voxels) -> Self {
        ColliderShape::Voxels(grid).into()
    }
}

impl From<Collider> for ColliderShape {
    fn from(collider: Collider) -> Self {
        collider.shape().clone()
    }
}

/// Marks an entity whose [`Collider`] is still being built. Until this is removed, any dynamic body on the entity or
/// an ancestor stays in place as if it were static, and keeps its velocity for later.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[require(Tracked)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ColliderLoading;
