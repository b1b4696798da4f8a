//! [`Collider`], which gives a body its shape.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::collider_readings::ColliderAabb;
use super::last_synced::Tracked;
use crate::geometry::decomposition::DecompositionOptions;
use crate::geometry::{ColliderShape, ShapeError, Solid, SurfaceMaterial, Voxels};
use crate::math::Pose;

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
pub struct Collider {
    solid: Result<Arc<Solid>, Arc<(ColliderShape, ShapeError)>>,
    /// After `set_scale`, the collider before it and the scale.
    unscaled: Option<Arc<(Collider, Vec3)>>,
}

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
    ///
    /// On a dynamic body it is [decomposed](Self::decomposed) when it is first simulated.
    pub fn trimesh(vertices: Vec<Vec3>, indices: Vec<[u32; 3]>) -> Self {
        ColliderShape::TriangleMesh {
            vertices,
            triangles: indices,
        }
        .into()
    }

    /// A triangle mesh that is [decomposed](Self::decomposed) now, on the calling thread.
    pub fn convex_decomposition(vertices: Vec<Vec3>, indices: Vec<[u32; 3]>) -> Self {
        Self::trimesh(vertices, indices).decomposed()
    }

    /// The same, with more or fewer pieces than usual.
    pub fn convex_decomposition_with_config(
        vertices: Vec<Vec3>,
        indices: Vec<[u32; 3]>,
        options: DecompositionOptions,
    ) -> Self {
        Self::trimesh(vertices, indices).rebuilt(|it| it.decomposed_with(options).map(Arc::new))
    }

    /// The same collider, with each mesh in it split into the convex pieces by which it collides with other meshes
    /// while it is dynamic. It keeps its mass and its triangles. Serialise the result to save the pieces.
    ///
    /// This can take a second for a detailed mesh, but only once for a collider and all its clones. Call it from a task
    /// while your game loads, and no step will have to wait for it.
    pub fn decomposed(&self) -> Self {
        self.rebuilt(Solid::decomposed)
    }

    /// Whether [`decomposed`](Self::decomposed) still has work to do.
    pub fn awaits_decomposition(&self) -> bool {
        self.solid().is_ok_and(|it| it.awaits_decomposition())
    }

    fn rebuilt(&self, build: impl FnOnce(&Arc<Solid>) -> Result<Arc<Solid>, ShapeError>) -> Self {
        match self.solid().map(build) {
            Ok(Ok(solid)) => Self::of_solid(solid),
            Ok(Err(error)) => Self::from_error(error),
            Err(_) => self.clone(),
        }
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

    /// Scales the shape, in place of any scale that this set before. An entity's `Transform` scales it further. The
    /// second argument is ignored: a round shape that does not stay round always gets 32 sides.
    pub fn set_scale(&mut self, scale: Vec3, _subdivisions: u32) {
        let original = self.unscaled.as_ref().map_or(&*self, |it| &it.0).clone();
        *self = if scale == Vec3::ONE {
            original
        } else {
            Self {
                unscaled: Some(Arc::new((original.clone(), scale))),
                ..original.scaled(scale)
            }
        };
    }

    fn scaled(&self, scale: Vec3) -> Self {
        let is_bad = |factor: &f32| !factor.is_normal();
        match scale.to_array().into_iter().find(is_bad) {
            Some(value) => Self::from_error(ShapeError::BadSize {
                dimension: "scale's size",
                value,
            }),
            None => self.rebuilt(|it| {
                Solid::new(&it.shape.mapped(Mat3::from_diagonal(scale))).map(Arc::new)
            }),
        }
    }

    /// What [`set_scale`](Self::set_scale) was last given. It leaves out the `Transform`. A serialised collider keeps
    /// its size, and counts that as a scale of one.
    pub fn scale(&self) -> Vec3 {
        self.unscaled.as_ref().map_or(Vec3::ONE, |it| it.1)
    }

    /// A box around the shape at a pose. It is tight, except around a mesh or a grid that is turned. An empty or
    /// invalid shape gives [`ColliderAabb::INVALID`].
    pub fn aabb(&self, position: Vec3, rotation: impl Into<Quat>) -> ColliderAabb {
        let pose = Pose::new(position, rotation.into().into());
        ColliderAabb::of(self.solid().ok().and_then(|it| it.aabb(pose)))
    }

    /// The shape that this was made from.
    pub fn shape(&self) -> &ColliderShape {
        match &self.solid {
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
        Self::refused(empty.into(), error)
    }

    fn refused(shape: ColliderShape, error: ShapeError) -> Self {
        Self {
            solid: Err(Arc::new((shape, error))),
            unscaled: None,
        }
    }

    pub(crate) fn of_solid(solid: Arc<Solid>) -> Self {
        Self {
            solid: Ok(solid),
            unscaled: None,
        }
    }

    pub(crate) fn solid(&self) -> Result<&Arc<Solid>, &ShapeError> {
        self.solid.as_ref().map_err(|refused| &refused.1)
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
        match Solid::new(&shape) {
            Ok(solid) => Self::of_solid(Arc::new(solid)),
            Err(error) => Self::refused(shape, error),
        }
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

/// Hides the [`Collider`] on this entity from contacts, sensors and spatial queries. Its body keeps its mass, and its
/// other colliders.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ColliderDisabled;

/// A skin around a collider, in metres. Two colliders rest, bounce and report contact at the sum of their margins apart.
/// On a body, it applies to each collider that has none. To change it, insert it again.
///
/// It adds no mass and is not scaled. Spatial queries, and so characters, see the bare shape.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, Deref, PartialEq, Serialize, Deserialize,
)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct CollisionMargin(pub f32);
