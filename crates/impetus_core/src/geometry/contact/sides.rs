//! Capsules, cylinders and the edges of triangles that lie side by side.

use super::face::{Corner, Face};
use crate::math::{Vec3, fast_max, fast_min};

/// The cosine of 10 degrees: round sides at a wider angle cross at a point.
pub const NEARLY_PARALLEL: f32 = 0.985;

/// Reports both ends of the stretch that two sides share: the place on `a`, the gap, and the
/// feature id. Ends within `slack` of each other are level.
#[inline]
pub fn shared_stretch(
    a: &Face,
    b: &Face,
    normal: Vec3,
    slack: f32,
    mut report: impl FnMut(Vec3, f32, u32),
) {
    let ([low_a, high_a], [first, second]) = (a.corners, b.corners) else {
        return;
    };
    let axis = (high_a.point() - low_a.point()).normalize();
    let height = |corner: &Corner| axis.dot(corner.point());
    let (low_b, high_b) = if height(first) < height(second) {
        (first, second)
    } else {
        (second, first)
    };
    let along_b = high_b.point() - low_b.point();
    let shared = fast_min(height(high_a), height(high_b)) - fast_max(height(low_a), height(low_b));
    let rise = axis.dot(along_b);
    if rise < NEARLY_PARALLEL * along_b.length() || shared <= slack {
        return;
    }
    for (end_a, end_b, outward) in [(low_a, low_b, -1.0), (high_a, high_b, 1.0)] {
        let (y, feature) = if (height(end_b) - height(end_a)) * outward > -slack {
            (height(end_a), end_a.vertex.meeting(end_b.edge))
        } else {
            (height(end_b), end_a.edge.meeting(end_b.vertex))
        };
        let on_a = end_a.point() + axis * (y - height(end_a));
        let offset = low_b.point() + along_b * ((y - height(low_b)) / rise) - on_a;
        // Where one side has strayed off the crest of the other, they curve away from each other.
        let (gap, radii) = (offset.dot(normal), a.radius + b.radius);
        let stray_squared = offset.length_squared() - gap * gap;
        if stray_squared < 0.01 * radii * radii {
            report(on_a, gap + stray_squared / (2.0 * radii), feature);
        }
    }
}
