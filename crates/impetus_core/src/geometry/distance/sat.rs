//! The separating-axis test for two cuboids. If they overlap, the shortest way out is along one of
//! their six face normals or at right angles to an edge of each.

use glam::Vec4;

use crate::geometry::pair::{Pair, Which};
use crate::math::{Vec3, fast_max, with_sign};

/// Edges nearer to parallel than this squared sine give no direction that a face does not.
const PARALLEL: f32 = 1e-6;

pub struct Cuboids<'a> {
    pair: &'a Pair<'a>,
    half_a: Vec3,
    half_b: Vec3,
    /// For each cuboid, along its own axes: the gaps, and the way to the other.
    gaps: [Vec3; 2],
    offsets: [Vec3; 2],
}

/// An axis of each cuboid, and the gap at right angles to both.
#[derive(Clone, Copy)]
pub struct Edges {
    axes: (usize, usize),
    pub gap: f32,
}

impl<'a> Cuboids<'a> {
    #[inline(always)]
    pub fn new(pair: &'a Pair, half_a: Vec3, half_b: Vec3) -> Self {
        let spread = pair.b_axes.abs();
        let offsets = [pair.b_position, pair.direction_in_b(-pair.b_position)];
        let gaps = [
            offsets[0].abs() - half_a - spread * half_b,
            offsets[1].abs() - half_b - spread.mul_transpose_vec3(half_a),
        ];
        Self {
            pair,
            half_a,
            half_b,
            gaps,
            offsets,
        }
    }

    /// The widest gap along any face's normal.
    #[inline]
    pub fn face_gap(&self) -> f32 {
        fast_max(self.gaps[0].max_element(), self.gaps[1].max_element())
    }

    /// The larger cuboid's best face if its gap is `enough`, and else the smaller's.
    #[inline]
    pub fn face_with_gap(&self, enough: f32) -> (Which, usize) {
        let [larger, smaller] = self.pair.by_size();
        let owner = if self.gaps[larger as usize].max_element() >= enough {
            larger
        } else {
            smaller
        };
        let axis = self.gaps[owner as usize].max_position();
        (
            owner,
            2 * axis
                + (self.offsets[owner as usize].cmpge(Vec3::ZERO).bitmask() as usize >> axis & 1),
        )
    }

    #[inline(always)]
    pub fn widest_edges(&self) -> Edges {
        // Lane `i` is for axis `i` of the first cuboid. Only lane-wise arithmetic is used.
        let next = |v: Vec3| Vec4::new(v.y, v.z, v.x, 0.0);
        let last = |v: Vec3| Vec4::new(v.z, v.x, v.y, 0.0);
        let Self {
            pair,
            half_a,
            half_b,
            ..
        } = *self;
        let spread = pair.b_axes.abs();
        let mut widest = Edges {
            axes: (0, 0),
            gap: f32::NEG_INFINITY,
        };
        for j in 0..3 {
            let (axis, k, l) = (pair.b_axes.col(j), (j + 1) % 3, (j + 2) % 3);
            let offset = last(pair.b_position) * next(axis) - next(pair.b_position) * last(axis);
            let reach_a = next(half_a) * last(axis).abs() + last(half_a) * next(axis).abs();
            let reach_b =
                spread.col(l).extend(0.0) * half_b[k] + spread.col(k).extend(0.0) * half_b[l];
            let sines_squared = next(axis) * next(axis) + last(axis) * last(axis);
            let gaps = (offset.abs() - reach_a - reach_b) / sines_squared.map(f32::sqrt);
            let crossing = sines_squared.cmpgt(Vec4::splat(PARALLEL));
            let gaps = Vec4::select(crossing, gaps, Vec4::NEG_INFINITY).truncate();
            if gaps.max_element() > widest.gap {
                widest = Edges {
                    axes: (gaps.max_position(), j),
                    gap: gaps.max_element(),
                };
            }
        }
        widest
    }

    #[inline]
    pub fn normal_across(&self, Edges { axes: (i, j), .. }: Edges) -> Vec3 {
        let normal = Vec3::AXES[i].cross(self.pair.b_axes.col(j)).normalize();
        normal * with_sign(1.0, normal.dot(self.pair.b_position) >= 0.0)
    }
}
