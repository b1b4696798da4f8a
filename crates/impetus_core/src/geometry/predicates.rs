//! An exact orientation predicate, on points that are snapped to a fine integer grid.
//!
//! ```text
//! height(p) = ((b - a) × (c - a)) · (p - a)
//! ```
//!
//! Quickhull and EPA both grow a convex surface by removing the faces that a new point is above. In
//! floating point, two such tests can contradict each other and tear the surface. In integers they
//! cannot.

use glam::DVec3;

/// Grid steps from the origin to the edge. A volume then needs 3 * 41 + 3 bits, which `i128` has.
pub const STEPS: f64 = (1u64 << 40) as f64;

#[derive(Clone, Copy)]
pub struct GridPoint([i64; 3]);

impl GridPoint {
    /// From coordinates between -1 and 1.
    #[inline]
    pub fn new(point: DVec3) -> Self {
        Self(
            (point.clamp(DVec3::NEG_ONE, DVec3::ONE) * STEPS)
                .as_i64vec3()
                .to_array(),
        )
    }

    /// In grid steps.
    #[inline]
    pub fn as_dvec3(self) -> DVec3 {
        DVec3::new(self.0[0] as f64, self.0[1] as f64, self.0[2] as f64)
    }

    #[inline]
    fn offset_from(self, origin: Self) -> [i128; 3] {
        let along = |axis: usize| i128::from(self.0[axis] - origin.0[axis]);
        [along(0), along(1), along(2)]
    }
}

#[derive(Clone, Copy)]
pub struct GridPlane {
    origin: GridPoint,
    normal: [i128; 3],
}

impl GridPlane {
    /// It faces the side from which the corners run counter-clockwise.
    #[inline]
    pub fn through([a, b, c]: [GridPoint; 3]) -> Self {
        let (u, v) = (b.offset_from(a), c.offset_from(a));
        let area = |i: usize, j: usize| u[i] * v[j] - u[j] * v[i];
        Self {
            origin: a,
            normal: [area(1, 2), area(2, 0), area(0, 1)],
        }
    }

    /// Positive in front of the plane, and in proportion to the distance.
    #[inline]
    pub fn height(&self, point: GridPoint) -> i128 {
        let offset = point.offset_from(self.origin);
        self.normal[0] * offset[0] + self.normal[1] * offset[1] + self.normal[2] * offset[2]
    }

    /// Accurate even for a sliver. `None` if the points are collinear.
    #[inline]
    pub fn unit_normal(&self) -> Option<DVec3> {
        // Two halves convert in two instructions; a whole `i128` takes a call.
        let float = |n: i128| (n >> 32) as i64 as f64 * (1u64 << 32) as f64 + f64::from(n as u32);
        DVec3::new(
            float(self.normal[0]),
            float(self.normal[1]),
            float(self.normal[2]),
        )
        .try_normalize()
    }
}
