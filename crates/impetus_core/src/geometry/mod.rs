//! Shapes, and the queries on them. Nothing here knows of bodies.
//!
//! A query on two shapes works in the frame of the first, and is given the second's pose in it. In
//! reading order:
//!
//! - [`shapes`]: the convex shapes, each behind one trait. [`hull`], [`mesh`] and [`voxels`] build
//!   the larger ones, and [`solid`] checks what a game describes and turns it into pieces.
//! - [`distance`]: the separating axis of two shapes, or their axis of least penetration.
//! - [`contact`]: the manifold, which is clipped from their faces along that axis.
//! - [`mod@time_of_impact`]: when two moving shapes first touch.
//! - [`query`]: ray casts, shape casts and overlaps.
//! - [`stand_in`]: how shapes of a planet's size keep their precision.
//! - [`boundary`]: the part of a solid that is under water.

mod boundary;
mod bvh;
mod collider_shape;
mod composite;
mod contact;
mod decomposed;
pub mod decomposition;
mod distance;
mod element_id;
mod error;
mod hull;
mod mass;
mod material;
mod mesh;
mod posed_shapes;
mod predicates;
mod query;
mod ray;
mod scale;
mod shapes;
mod solid;
mod stand_in;
mod sub_shape;
mod sweep;
#[cfg(test)]
mod tests;
mod time_of_impact;
mod voxel_grid;
mod voxels;

pub use boundary::{Boundary, ClipPlane, Clipped, Patch};
pub use collider_shape::ColliderShape;
pub use composite::{ElementMesh, Site};
pub use contact::{
    ContactFeatures, Manifold, ManifoldPoint, Margins, NarrowPhaseMethod, collide, contact_face,
};
pub use distance::{PairCache, Proximity};
pub use element_id::ElementId;
pub use error::{MAX_NESTING, ShapeError};
pub use hull::Hull;
pub use mass::MassProperties;
pub use material::{CombineRule, SurfaceMaterial};
pub use mesh::{TriangleMesh, Vicinity};
pub use query::{Cast, CastHit, NearMesh, Obstacle, Overlap};
pub use ray::RayHit;
pub use shapes::{Convex, Roundness};
pub use solid::{Piece, Solid};
pub use stand_in::{Fit, Focus, VAST};
pub use sub_shape::SubShape;
pub use sweep::Sweep;
pub use time_of_impact::time_of_impact;
pub use voxel_grid::Voxels;
pub use voxels::{VoxelChanges, VoxelMesh};
