//! Grids of voxels.
//!
//! The cells are kept in [`chunk`]s, each of which merges them into a few boxes. A [`tree`] of the
//! chunks is shared between a [`grid`] and its edited copies. [`mesh`] gives those boxes to collide
//! with, and [`probe`] answers for rays and points.

mod chunk;
mod grid;
mod mesh;
mod probe;
mod region;
mod tree;

pub use grid::Voxels;
pub use mesh::{VoxelChanges, VoxelMesh};
