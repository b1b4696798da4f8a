//! One convex piece of a collider, beside the shape that a query is about.

use crate::geometry::distance::signed_distance;
use crate::geometry::{Convex, PairCache, Proximity};
use crate::math::{Pose, Rot, Vec3};

/// A piece lies in a plane if it leaves it by less than this slope, which covers its corners' rounding.
const FLUSH_SLOPE: f32 = 2e-4;

/// A convex part or a triangle, with the shape's pose in its frame.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub piece: &'a Convex,
    pub shape: &'a Convex,
    pub pose: Pose,
}

/// All ways out are in the shape's frame.
impl Placed<'_> {
    pub fn tolerance(self) -> f32 {
        tolerance(self.shape, self.pose)
    }

    /// Whether all of the piece lies in or behind the plane that a way out starts from.
    pub fn is_under(self, way: &Proximity) -> bool {
        let plane = way.moved_by(self.pose);
        let top = self.piece.support(plane.normal).0 - plane.on_a;
        let height = top.dot(plane.normal) + self.piece.convex_radius();
        height <= self.tolerance() + FLUSH_SLOPE * top.length()
    }

    /// Whether the shape is clear of the piece once it has taken this way.
    pub fn is_freed_by(self, way: &Proximity) -> bool {
        self.is_under(way)
            || way.separation < -4.0 * self.tolerance() && {
                let moved = self.pose * Pose::new(way.normal * -way.separation, Rot::IDENTITY);
                let after =
                    signed_distance(self.piece, self.shape, moved, &mut PairCache::default());
                after.separation >= -self.tolerance()
            }
    }

    /// The way out through the plane of each flat face, and the middle of that face.
    pub fn each_face(self, mut visit: impl FnMut(Proximity, Vec3)) {
        let through = |outward: Vec3, middle: Vec3| {
            let normal = self.pose.rotation.inverse() * outward;
            let middle = self.pose.to_local_point(middle);
            let lowest = self.shape.support(-normal).0 - normal * self.shape.convex_radius();
            let separation = normal.dot(lowest - middle);
            let on_a = lowest - normal * separation;
            visit(
                Proximity {
                    normal,
                    separation,
                    on_a,
                },
                middle,
            );
        };
        self.piece.each_face(through);
    }
}

/// What rounding does to a distance from a shape at `pose`.
pub fn tolerance(shape: &Convex, pose: Pose) -> f32 {
    1e-4 * shape.extent() + 4.0 * f32::EPSILON * pose.position.abs().max_element()
}
