//! The separating axis test (SAT) for two boxes (Gottschalk, Lin and Manocha 1996, "OBBTree";
//! Gregorius 2013, "The Separating Axis Test between Convex Polyhedra").
//!
//! There are fifteen candidate axes: three face normals of each box, and nine cross products of an
//! edge of each. For a unit axis n, with t between the centres, and
//! each box's axes uᵢ and half sizes hᵢ:
//!
//! ```text
//! projected radius  r(n) = Σ hᵢ |uᵢ · n|
//! separation(n)          = |t · n| - r_a(n) - r_b(n)
//! ```
//!
//! If the boxes overlap, the axis with the greatest separation is that of least penetration.

use glam::Vec4;

use crate::geometry::posed_shapes::{PosedShapes, Which};
use crate::math::{Vec3, fast_max, with_sign};

/// Edges are parallel if the squared sine of their angle is less. The face axes cover that case.
const PARALLEL: f32 = 1e-6;

pub struct CuboidSat<'a> {
    pair: &'a PosedShapes<'a>,
    half_a: Vec3,
    half_b: Vec3,
    /// For each box, along its own axes: the separations, and the offset to the other's centre.
    gaps: [Vec3; 2],
    offsets: [Vec3; 2],
}

/// An edge direction of each box, and the separation along their cross product.
#[derive(Clone, Copy)]
pub struct EdgeAxis {
    axes: (usize, usize),
    pub gap: f32,
}

impl<'a> CuboidSat<'a> {
    #[inline(always)]
    pub fn new(pair: &'a PosedShapes, half_a: Vec3, half_b: Vec3) -> Self {
        let abs_axes = pair.b_axes.abs();
        let offsets = [pair.b_position, pair.direction_in_b(-pair.b_position)];
        let gaps = [
            offsets[0].abs() - half_a - abs_axes * half_b,
            offsets[1].abs() - half_b - abs_axes.mul_transpose_vec3(half_a),
        ];
        Self {
            pair,
            half_a,
            half_b,
            gaps,
            offsets,
        }
    }

    /// The greatest separation along a face normal.
    #[inline]
    pub fn face_gap(&self) -> f32 {
        fast_max(self.gaps[0].max_element(), self.gaps[1].max_element())
    }

    /// The reference face: the larger box's best if its separation is at least `min_gap`, and else
    /// the smaller's.
    #[inline]
    pub fn face_with_gap(&self, min_gap: f32) -> (Which, usize) {
        let [larger, smaller] = self.pair.by_size();
        let owner = if self.gaps[larger as usize].max_element() >= min_gap {
            larger
        } else {
            smaller
        };
        // Face `2 axis` is the negative side, and `2 axis + 1` the positive.
        let axis = self.gaps[owner as usize].max_position();
        (
            owner,
            2 * axis
                + (self.offsets[owner as usize].cmpge(Vec3::ZERO).bitmask() as usize >> axis & 1),
        )
    }

    #[inline(always)]
    pub fn best_edge_axis(&self) -> EdgeAxis {
        // Lane `i` is for axis `i` of the first cuboid. Only lane-wise arithmetic is used.
        let yzx = |v: Vec3| Vec4::new(v.y, v.z, v.x, 0.0);
        let zxy = |v: Vec3| Vec4::new(v.z, v.x, v.y, 0.0);
        let Self {
            pair,
            half_a,
            half_b,
            ..
        } = *self;
        let abs_axes = pair.b_axes.abs();
        let mut best = EdgeAxis {
            axes: (0, 0),
            gap: f32::NEG_INFINITY,
        };
        for j in 0..3 {
            let (axis, k, l) = (pair.b_axes.col(j), (j + 1) % 3, (j + 2) % 3);
            let offset = zxy(pair.b_position) * yzx(axis) - yzx(pair.b_position) * zxy(axis);
            let radius_a = yzx(half_a) * zxy(axis).abs() + zxy(half_a) * yzx(axis).abs();
            let radius_b =
                abs_axes.col(l).extend(0.0) * half_b[k] + abs_axes.col(k).extend(0.0) * half_b[l];
            let sines_squared = yzx(axis) * yzx(axis) + zxy(axis) * zxy(axis);
            let gaps = (offset.abs() - radius_a - radius_b) / sines_squared.map(f32::sqrt);
            let crossing = sines_squared.cmpgt(Vec4::splat(PARALLEL));
            let gaps = Vec4::select(crossing, gaps, Vec4::NEG_INFINITY).truncate();
            if gaps.max_element() > best.gap {
                best = EdgeAxis {
                    axes: (gaps.max_position(), j),
                    gap: gaps.max_element(),
                };
            }
        }
        best
    }

    #[inline]
    pub fn normal_across(&self, EdgeAxis { axes: (i, j), .. }: EdgeAxis) -> Vec3 {
        let normal = Vec3::AXES[i].cross(self.pair.b_axes.col(j)).normalize();
        normal * with_sign(1.0, normal.dot(self.pair.b_position) >= 0.0)
    }
}
