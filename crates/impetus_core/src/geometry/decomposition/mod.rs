//! Approximate convex decomposition, driven by a collision-aware concavity (Wei, Liu, Ling and Su
//! 2022, "Approximate Convex Decomposition for 3D Meshes with Collision-Aware Concavity and Tree
//! Search", known as CoACD). It looks for few pieces, each with
//!
//! ```text
//! concavity(piece) ≤ tolerance
//! ```
//!
//! In reading order:
//!
//! - [`surface`] and [`shells`] tidy the mesh, and tell its solids from its sheets.
//! - [`field`] says how far a point is from the mesh, and whether it is inside.
//! - [`concavity`] measures how far a hull reaches into the air, with help from [`probes`].
//! - [`cut`] splits the most concave [`region`], over and over, by a plane that parts many
//!   [`conflicts`].
//! - [`merge`] joins pieces again, and [`simplify`] leaves each with few vertices.
//!
//! Lengths are fractions of the mesh's size, and are `f64`.

mod concavity;
mod conflicts;
mod cut;
mod field;
mod merge;
mod plane;
mod polytope;
mod probes;
mod region;
mod sampling;
mod shells;
mod simplify;
mod surface;
#[cfg(test)]
mod tests;
mod work;

use super::ShapeError;
use super::error::check_size;
use crate::math::Vec3;
use concavity::Gauge;
use field::Field;
use surface::Surface;
use work::Work;

/// The most pieces that [`decompose`] gives, whatever it is asked for.
pub const MAX_PIECES: u32 = 512;

/// How closely convex pieces follow a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecompositionOptions {
    /// How far a piece may stand out from the mesh, as a fraction of the distance between the
    /// mesh's farthest points. The default is 0.004.
    pub concavity: f32,
    /// The most pieces, from 1 to [`MAX_PIECES`]. If they are too few for the concavity, they are
    /// spent where it is greatest. The default is 64.
    pub max_pieces: u32,
}

impl Default for DecompositionOptions {
    fn default() -> Self {
        Self {
            concavity: 0.004,
            max_pieces: 64,
        }
    }
}

/// Splits a triangle mesh into convex pieces, and returns the vertices of each. Each is a valid
/// [`ColliderShape::ConvexHull`](super::ColliderShape::ConvexHull), in the mesh's coordinates.
///
/// The mesh may be open, cross itself, and be wound either way. The result has the same bits on
/// every platform.
pub fn decompose(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    options: DecompositionOptions,
) -> Result<Vec<Vec<Vec3>>, ShapeError> {
    check_size("decomposition's concavity", options.concavity)?;
    check_size("decomposition's piece count", options.max_pieces as f32)?;
    let max_pieces = options.max_pieces.min(MAX_PIECES) as usize;
    let work = Work::new(triangles.len(), max_pieces);

    work.begin(work::TIDYING);
    let surface = Surface::new(vertices, triangles, max_pieces, &work)?;
    let field = Field::new(&surface, &work);
    // No concavity can be told from the rounding of the vertices.
    let tolerance = f64::from(options.concavity).max(4.0 * surface.precision);

    work.begin(work::PROBING);
    let gauge = Gauge::new(&field, tolerance);

    work.begin(work::CUTTING);
    let pieces = cut::into_pieces(&gauge, max_pieces);

    work.begin(work::MERGING);
    let pieces = merge::merge(&gauge, pieces, max_pieces);
    simplify::finish(&surface, &pieces, tolerance)
}
