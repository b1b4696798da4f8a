//! Vertices packed four to a register, for support queries that try them all.

use glam::Vec4;

use crate::math::Vec3;

/// Unused lanes repeat an earlier vertex, so they never win a comparison.
pub fn into_lanes(samples: &[Vec3]) -> Vec<[Vec4; 3]> {
    let pack = |four: &[Vec3], axis: usize| {
        Vec4::from([0, 1, 2, 3].map(|lane| four.get(lane).unwrap_or(&samples[lane])[axis]))
    };
    samples
        .chunks(4)
        .map(|four| [0, 1, 2].map(|axis| pack(four, axis)))
        .collect()
}

/// The dot product of each vertex with `axis`.
#[inline]
pub fn heights_along(lanes: &[[Vec4; 3]], axis: Vec3) -> impl Iterator<Item = Vec4> {
    (lanes.iter()).map(move |[x, y, z]| *x * axis.x + *y * axis.y + *z * axis.z)
}
