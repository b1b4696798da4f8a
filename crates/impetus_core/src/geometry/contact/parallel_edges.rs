//! Two contact points for nearly parallel segments: the sides of capsules and cylinders, and the
//! edges of triangles. Each segment is clipped to the other's length.
//!
//! Round sides that are offset sideways by s curve away from each other, which adds
//!
//! ```text
//! s² / (2 (radius_a + radius_b))
//! ```
//!
//! to their separation.

use super::support_feature::{ClipVertex, SupportFeature};
use crate::math::{Vec3, fast_max, fast_min};

/// The cosine of 10 degrees: round sides at a wider angle cross at a point.
pub const NEARLY_PARALLEL: f32 = 0.985;

/// Reports both ends of the interval that two segments share: the position on `a`, the separation,
/// and the feature id. Ends within `slop` of each other count as equal.
#[inline]
pub fn clip_parallel_edges(
    a: &SupportFeature,
    b: &SupportFeature,
    normal: Vec3,
    slop: f32,
    mut report: impl FnMut(Vec3, f32, u32),
) {
    let ([low_a, high_a], [first, second]) = (a.vertices, b.vertices) else {
        return;
    };
    let axis = (high_a.point() - low_a.point()).normalize();
    let height = |corner: &ClipVertex| axis.dot(corner.point());
    let (low_b, high_b) = if height(first) < height(second) {
        (first, second)
    } else {
        (second, first)
    };
    let along_b = high_b.point() - low_b.point();
    let shared = fast_min(height(high_a), height(high_b)) - fast_max(height(low_a), height(low_b));
    let rise = axis.dot(along_b);
    if rise < NEARLY_PARALLEL * along_b.length() || shared <= slop {
        return;
    }
    for (end_a, end_b, outward) in [(low_a, low_b, -1.0), (high_a, high_b, 1.0)] {
        let (y, feature) = if (height(end_b) - height(end_a)) * outward > -slop {
            (height(end_a), end_a.vertex.paired_with(end_b.edge))
        } else {
            (height(end_b), end_a.edge.paired_with(end_b.vertex))
        };
        let on_a = end_a.point() + axis * (y - height(end_a));
        let offset = low_b.point() + along_b * ((y - height(low_b)) / rise) - on_a;
        // Round sides that are offset sideways curve away from each other.
        let (gap, radii) = (offset.dot(normal), a.radius + b.radius);
        let sideways_squared = offset.length_squared() - gap * gap;
        if sideways_squared < 0.01 * radii * radii {
            report(on_a, gap + sideways_squared / (2.0 * radii), feature);
        }
    }
}
