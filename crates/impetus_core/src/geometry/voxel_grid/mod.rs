//! Grids of voxels, as a game edits them.
//!
//! The cells are kept in [`chunk`]s, each of which merges them into a few boxes. A [`tree`] of the
//! chunks is shared between a [`grid`] and its edited copies.

mod chunk;
mod grid;
pub(super) mod region;
pub(super) mod tree;

pub use grid::Voxels;
