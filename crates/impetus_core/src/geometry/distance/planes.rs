//! Closed forms for a shape over a plane: a half-space, or the interior of a triangle.
//!
//! For the plane through p with the normal n, one support point of the shape's core is enough:
//!
//! ```text
//! separation = n · (support(-n) - p) - convex radius
//! ```

use super::Proximity;
use crate::geometry::Convex;
use crate::geometry::posed_shapes::{PosedShapes, Which};
use crate::geometry::shapes::triangle;
use crate::math::{Vec3, fast_max, with_sign};

/// `None` unless one shape is a half-space. Two half-spaces never collide.
#[inline]
pub fn with_half_space(pair: &PosedShapes) -> Option<Proximity> {
    let owner = match (pair.a, pair.b) {
        (Convex::HalfSpace, Convex::HalfSpace) => {
            return Some(Proximity {
                normal: Vec3::Y,
                separation: f32::MAX,
                on_a: Vec3::ZERO,
            });
        }
        (Convex::HalfSpace, _) => Which::A,
        (_, Convex::HalfSpace) => Which::B,
        _ => return None,
    };
    let core = OverPlane { pair, owner };
    let lowest = core.lowest(Vec3::Y);
    Some(core.proximity(Vec3::Y, lowest, lowest.y))
}

/// `Some` if a triangle's normal is certain to be the best axis, or separates the shapes by more
/// than `margin`.
#[inline(always)]
pub fn over_triangle(pair: &PosedShapes, margin: f32) -> Option<Proximity> {
    let (owner, corners, other) = match (pair.a, pair.b) {
        (Convex::Triangle(corners), other) => (Which::A, corners, other),
        (other, Convex::Triangle(corners)) => (Which::B, corners, other),
        _ => return None,
    };
    let core = OverPlane { pair, owner };
    let (middle, front) = (core.place(other.inner_ball().0), triangle::normal(corners));
    let up = front * with_sign(1.0, front.dot(middle - corners[0]) >= 0.0);
    let lowest = core.lowest(up);
    let height = up.dot(lowest - corners[0]);
    // If the segment from the lowest point to the centre is this far inside the edges, no shorter
    // translation can clear it.
    let is_best = || {
        let (depth, rise) = (fast_max(-height, 0.0), up.dot(middle - lowest));
        let above = || lowest + (middle - lowest) * (2.0 * depth / rise);
        triangle::contains(corners, lowest, depth)
            && (depth == 0.0 || rise >= 2.0 * depth && triangle::contains(corners, above(), depth))
    };
    (height - pair.convex_radii > margin || is_best()).then(|| core.proximity(up, lowest, height))
}

/// One shape's core, in the frame of the other, which owns the plane.
struct OverPlane<'a> {
    pair: &'a PosedShapes<'a>,
    owner: Which,
}

impl OverPlane<'_> {
    #[inline]
    fn place(&self, own_point: Vec3) -> Vec3 {
        match self.owner {
            Which::A => self.pair.point_of_b(own_point),
            Which::B => self.pair.direction_in_b(own_point - self.pair.b_position),
        }
    }

    #[inline(always)]
    fn lowest(&self, up: Vec3) -> Vec3 {
        let (point, _) = match self.owner {
            Which::A => self.pair.b.support(self.pair.direction_in_b(-up)),
            Which::B => self.pair.a.support(self.pair.b_axes * -up),
        };
        self.place(point)
    }

    #[inline]
    fn proximity(&self, up: Vec3, lowest: Vec3, height: f32) -> Proximity {
        let pair = self.pair;
        let (normal, on_a) = match self.owner {
            Which::A => (up, lowest - up * height),
            Which::B => (
                pair.b_axes * -up,
                pair.point_of_b(lowest - up * pair.convex_radii),
            ),
        };
        Proximity {
            normal,
            separation: height - pair.convex_radii,
            on_a,
        }
    }
}
