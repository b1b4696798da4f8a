//! Culls the triangles that are too far from a shape, by the separating axis test (Akenine-Möller 2001, "Fast 3D
//! triangle-box overlap testing").
//!
//! The shape is taken to be inside both a box and a ball. The axes are the box's three, the triangle's normal, and
//! the three outward normals of its sides. Each group is tested at once, with no branch.

use glam::{Mat3, Vec3A, Vec4};

use crate::math::{Aabb, Vec3, with_sign};

/// All that is inside both a box and a ball, in the box's frame.
pub struct Vicinity {
    pub bounds: Aabb,
    pub middle: Vec3,
    pub radius: f32,
}

/// Four axes of any length, one in each lane.
struct Axes([Vec4; 3]);

impl Axes {
    #[inline(always)]
    fn project(&self, point: Vec3) -> Vec4 {
        self.0[0] * point.x + self.0[1] * point.y + self.0[2] * point.z
    }
}

impl Vicinity {
    /// False only if the triangle is outside.
    #[inline(always)]
    pub fn may_meet(&self, [a, b, c]: [Vec3; 3]) -> bool {
        let [p, q, r] = [Vec3A::from(a), b.into(), c.into()];
        let (low, high) = (p.min(q).min(r), p.max(q).max(r));
        let is_beside = low.cmpgt(self.bounds.max.into()) | high.cmplt(self.bounds.min.into());
        let nearest = Vec3::from(Vec3A::from(self.middle).max(low).min(high));
        let radius_squared = self.radius * self.radius;
        let is_far = nearest.distance_squared(self.middle) > radius_squared;

        let sides = Mat3::from_cols(b - a, c - b, a - c);
        // Scaled so that squares of the axes stay well within range, whatever the triangle's size.
        let up = sides.x_axis.cross(sides.y_axis);
        let up = up / up.abs().max_element();
        let normal = up * with_sign(1.0, up.dot(self.middle - a) >= 0.0);
        let [x, y, z] = [sides.row(0), sides.row(1), sides.row(2)];
        let axes = Axes([
            (y * up.z - z * up.y).extend(normal.x),
            (z * up.x - x * up.z).extend(normal.y),
            (x * up.y - y * up.x).extend(normal.z),
        ]);
        // All three corners are projected, so an axis that rounding has turned is still a fair test.
        let (middle, [x, y, z]) = (self.middle, axes.0);
        let gaps = (axes.project(middle - a))
            .min(axes.project(middle - b))
            .min(axes.project(middle - c));
        let box_reach = Axes([x.abs(), y.abs(), z.abs()]).project(0.5 * self.bounds.size())
            + axes.project(middle - self.bounds.center());
        // The ball cuts a circle out of the triangle's plane, and only that must reach past each side.
        let apart = gaps.max(Vec4::ZERO);
        let squares = apart * apart / (x * x + y * y + z * z);
        let misses_ball = (squares.with_w(0.0) + squares.w).cmpgt(Vec4::splat(radius_squared));
        !(is_far | is_beside.any() | (gaps.cmpgt(box_reach) | misses_ball).any())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::Dice;

    #[test]
    fn it_keeps_every_triangle_with_a_point_inside_and_culls_most_others() {
        let (mut dice, mut outside, mut culled) = (Dice(3), 0, 0);
        for case in 0..3000 {
            let scale = [1e-3, 1.0, 100.0][case % 3];
            let mut point =
                |size: f32| Vec3::from([(); 3].map(|()| dice.between(-size, size))) * scale;
            let bounds = Aabb::from_center(point(0.2), point(1.0).abs());
            let (middle, radius) = (point(0.2), point(1.0).length());
            let near = point(1.0);
            let [a, b, c] = [near + point(1.0), near + point(1.0), near + point(1.0)];
            let shares = (0..=30).flat_map(|i| (0..=30 - i).map(move |j| [i as f32, j as f32]));
            let has_point_inside = shares
                .map(|[i, j]| a + ((b - a) * i + (c - a) * j) / 30.0)
                .any(|it| bounds.distance_squared(it) == 0.0 && it.distance(middle) <= radius);
            let vicinity = Vicinity {
                bounds,
                middle,
                radius,
            };
            assert!(vicinity.may_meet([a, b, c]) || !has_point_inside, "{case}");
            outside += usize::from(!has_point_inside);
            culled += usize::from(!vicinity.may_meet([a, b, c]));
        }
        assert!(
            outside > 1000 && 4 * culled > 3 * outside,
            "{culled} of {outside}"
        );
    }
}
