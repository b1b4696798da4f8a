//! What queries ask of a shape that is not convex: its convex pieces in some region.
//!
//! A triangle mesh answers from its bounding volume hierarchy, and a height field is made into a
//! mesh. A compound is flattened into [`Piece`](super::Piece)s, which the broad phase finds.

use super::Convex;
use crate::math::Aabb;

/// A shape that is made of convex pieces, all in its own frame.
pub trait CompositeShape {
    /// Visits the pieces that may reach into a box, always in the same order.
    fn each_piece_in(&self, bounds: Aabb, visit: impl FnMut(&Convex));

    /// Visits the pieces whose bounds are at most `limit` away by some measure of `distance`,
    /// roughly nearest first. Each visit may lower the limit.
    fn each_piece_by_distance(
        &self,
        distance: impl Fn(&Aabb) -> Option<f32>,
        limit: f32,
        visit: impl FnMut(&Convex, &mut f32),
    );
}
