//! A [grid of voxels](super::voxel_grid) as a shape. [`mesh`] gives its boxes to collide with, and
//! [`probe`] answers for rays and points.

mod mesh;
mod probe;

pub use mesh::{VoxelChanges, VoxelMesh};
