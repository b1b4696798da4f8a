//! The separating-axis test for two cuboids. If they overlap, the shortest way out is along one of
//! their six face normals or at right angles to an edge of each.

use glam::Vec4;

use super::Proximity;
use super::round::nearest_on_segments;
use crate::geometry::convex::signed;
use crate::geometry::pair::{Pair, greatest};
use crate::math::Vec3;

/// Edges nearer to parallel than this squared sine give no direction that a face does not.
const PARALLEL: f32 = 1e-6;

pub enum CuboidAxis {
    /// The cuboids are more than the margin apart along this normal.
    Apart { normal: Vec3, gap: f32 },
    /// A face's normal is as good as any. `widest` is the widest gap along any axis.
    Face {
        of_a: bool,
        normal: Vec3,
        gap: f32,
        widest: f32,
    },
    /// Two edges cross.
    Edges(Proximity),
    /// The nearest features are corners, whose axis is not among the fifteen.
    Unknown,
}

#[inline]
pub fn cuboid_axis(pair: &Pair, half_a: Vec3, half_b: Vec3, margin: f32) -> CuboidAxis {
    let spread = pair.b_axes.abs();
    let offset_in_b = pair.direction_in_b(pair.b_position);
    let gaps_a = pair.b_position.abs() - half_a - spread * half_b;
    let gaps_b = offset_in_b.abs() - half_b - spread.mul_transpose_vec3(half_a);
    let (gap_a, gap_b) = (gaps_a.max_element(), gaps_b.max_element());
    let face_normal = |of_a: bool| {
        let (gaps, offset) = if of_a {
            (gaps_a, pair.b_position)
        } else {
            (gaps_b, offset_in_b)
        };
        let axis = gaps.max_position();
        let normal = if of_a {
            Vec3::AXES[axis]
        } else {
            pair.b_axes.col(axis)
        };
        normal * signed(1.0, offset[axis] >= 0.0)
    };
    let face_gap = greatest(gap_a, gap_b);
    if face_gap > margin {
        return CuboidAxis::Apart {
            normal: face_normal(gap_a >= gap_b),
            gap: face_gap,
        };
    }
    let (edges, edge_gap) = widest_between_edges(pair, half_a, half_b);
    if edge_gap > margin {
        return CuboidAxis::Apart {
            normal: edge_normal(pair, edges),
            gap: edge_gap,
        };
    }
    let widest = greatest(face_gap, edge_gap);
    let good_enough = widest - pair.tolerance();
    if face_gap < good_enough {
        return crossing_edges(pair, half_a, half_b, edges, edge_gap);
    }
    let of_a = if pair.a_is_larger {
        gap_a >= good_enough
    } else {
        gap_b < good_enough
    };
    CuboidAxis::Face {
        of_a,
        normal: face_normal(of_a),
        gap: if of_a { gap_a } else { gap_b },
        widest,
    }
}

/// Which axis of each cuboid, and the gap at right angles to both.
#[inline]
fn widest_between_edges(pair: &Pair, half_a: Vec3, half_b: Vec3) -> ((usize, usize), f32) {
    // Lane `i` is for axis `i` of the first cuboid. Only lane-wise arithmetic is used.
    let next = |v: Vec3| Vec4::new(v.y, v.z, v.x, 0.0);
    let last = |v: Vec3| Vec4::new(v.z, v.x, v.y, 0.0);
    let spread = pair.b_axes.abs();
    let (mut edges, mut widest) = ((0, 0), f32::NEG_INFINITY);
    for j in 0..3 {
        let (axis, k, l) = (pair.b_axes.col(j), (j + 1) % 3, (j + 2) % 3);
        let offset = last(pair.b_position) * next(axis) - next(pair.b_position) * last(axis);
        let reach_a = next(half_a) * last(axis).abs() + last(half_a) * next(axis).abs();
        let reach_b = spread.col(l).extend(0.0) * half_b[k] + spread.col(k).extend(0.0) * half_b[l];
        let sines_squared = next(axis) * next(axis) + last(axis) * last(axis);
        let gaps = (offset.abs() - reach_a - reach_b) / sines_squared.map(f32::sqrt);
        let crossing = sines_squared.cmpgt(Vec4::splat(PARALLEL));
        let gaps = Vec4::select(crossing, gaps, Vec4::NEG_INFINITY).truncate();
        if gaps.max_element() > widest {
            (edges, widest) = ((gaps.max_position(), j), gaps.max_element());
        }
    }
    (edges, widest)
}

#[inline]
fn edge_normal(pair: &Pair, (i, j): (usize, usize)) -> Vec3 {
    let normal = Vec3::AXES[i].cross(pair.b_axes.col(j)).normalize();
    normal * signed(1.0, normal.dot(pair.b_position) >= 0.0)
}

fn crossing_edges(
    pair: &Pair,
    half_a: Vec3,
    half_b: Vec3,
    (i, j): (usize, usize),
    separation: f32,
) -> CuboidAxis {
    let normal = edge_normal(pair, (i, j));
    let (mut middle_a, mut middle_b) = (
        half_a.copysign(normal),
        half_b.copysign(pair.direction_in_b(-normal)),
    );
    (middle_a[i], middle_b[j]) = (0.0, 0.0);
    let (on_a, on_b) = nearest_on_segments(
        (Vec3::AXES[i], half_a[i]),
        (pair.b_axes.col(j), half_b[j]),
        pair.point_of_b(middle_b) - middle_a,
    );
    if (on_a + normal * separation).distance_squared(on_b) > pair.tolerance() * pair.tolerance() {
        return CuboidAxis::Unknown;
    }
    CuboidAxis::Edges(Proximity {
        normal,
        separation,
        on_a: middle_a + on_a,
    })
}
