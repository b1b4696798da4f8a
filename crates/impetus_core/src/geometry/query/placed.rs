//! One convex piece of a collider, beside the shape that a query is about.

use crate::geometry::distance::signed_distance;
use crate::geometry::shapes::triangle;
use crate::geometry::{Convex, PairCache, Proximity};
use crate::math::{Pose, Rot, Vec3};

/// A piece is coplanar if it rises from a plane by less than this slope, which covers rounding.
const COPLANAR_SLOPE: f32 = 2e-4;

/// A convex part or a triangle, with the shape's pose in its frame.
#[derive(Clone, Copy)]
pub(super) struct PlacedPiece<'a> {
    pub piece: &'a Convex,
    pub shape: &'a Convex,
    pub pose: Pose,
}

/// Every penetration is in the shape's frame.
impl PlacedPiece<'_> {
    #[inline]
    pub fn tolerance(self) -> f32 {
        tolerance(self.shape, self.pose)
    }

    /// The gap between the shape and a triangle's plane, which is a lower bound on their distance. It is
    /// zero for other pieces.
    #[inline]
    pub fn height_over_triangle(self) -> f32 {
        let Convex::Triangle(corners) = self.piece else {
            return 0.0;
        };
        let normal = triangle::normal(corners);
        let height = normal.dot(self.pose.position - corners[0]);
        let down = self.pose.rotation.inverse() * (normal * -height.signum());
        height.abs() - self.shape.support_distance(down)
    }

    /// Whether the whole piece lies in or behind a penetration's contact plane.
    pub fn is_behind(self, penetration: &Proximity) -> bool {
        let plane = penetration.moved_by(self.pose);
        let top = self.piece.support(plane.normal).0 - plane.on_a;
        let height = top.dot(plane.normal) + self.piece.convex_radius();
        height <= self.tolerance() + COPLANAR_SLOPE * top.length()
    }

    /// Whether the shape is clear of the piece after this translation.
    pub fn is_resolved_by(self, penetration: &Proximity) -> bool {
        self.is_behind(penetration)
            || penetration.separation < -4.0 * self.tolerance() && {
                let moved = self.pose
                    * Pose::new(penetration.normal * -penetration.separation, Rot::IDENTITY);
                let after =
                    signed_distance(self.piece, self.shape, moved, &mut PairCache::default());
                after.separation >= -self.tolerance()
            }
    }

    /// Visits the penetration along each flat face's normal, with the centre of that face.
    pub fn each_face(self, mut visit: impl FnMut(Proximity, Vec3)) {
        let through = |outward: Vec3, center: Vec3| {
            let normal = self.pose.rotation.inverse() * outward;
            let center = self.pose.to_local_point(center);
            let lowest = self.shape.support(-normal).0 - normal * self.shape.convex_radius();
            let separation = normal.dot(lowest - center);
            let on_a = lowest - normal * separation;
            visit(
                Proximity {
                    normal,
                    separation,
                    on_a,
                },
                center,
            );
        };
        self.piece.each_face(through);
    }
}

/// The rounding error in a distance from a shape at `pose`.
pub fn tolerance(shape: &Convex, pose: Pose) -> f32 {
    1e-4 * shape.extent() + 4.0 * f32::EPSILON * pose.position.abs().max_element()
}
