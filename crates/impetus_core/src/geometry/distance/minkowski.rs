//! The Minkowski difference of two cores, which GJK and EPA know only by its support points.
//!
//! ```text
//! A ⊖ B = { a - b : a in A, b in B }        support(d) = support_A(d) - support_B(-d)
//! ```
//!
//! It contains the origin if the cores overlap. Otherwise its distance from the origin is the
//! distance between them.
//!
//! It is in `f64`, which costs scalar code nothing. A millimetre gap over a kilometre of ground is
//! a small difference of large numbers, and `f32` would lose its direction.

use glam::{DMat3, DVec3};

use crate::geometry::Convex;
use crate::geometry::posed_shapes::PosedShapes;
use crate::math::Vec3;

#[derive(Clone, Copy)]
pub struct SupportPoint {
    pub point: DVec3,
    /// The point of the first core that it came from.
    pub on_a: Vec3,
    pub ids: [u16; 2],
}

pub struct MinkowskiDifference<'a> {
    a: &'a Convex,
    b: &'a Convex,
    b_axes: DMat3,
    b_position: DVec3,
    /// GJK and EPA stop when they know the distance to within this.
    pub precision: f64,
}

impl<'a> MinkowskiDifference<'a> {
    #[inline]
    pub fn new(pair: &PosedShapes<'a>) -> Self {
        Self {
            a: pair.a,
            b: pair.b,
            b_axes: pair.b_axes.as_dmat3(),
            b_position: pair.b_position.as_dvec3(),
            precision: 1e-6 * f64::from(pair.scale),
        }
    }

    #[inline]
    pub fn with_b_moved(self, shift: DVec3) -> Self {
        Self {
            b_position: self.b_position + shift,
            ..self
        }
    }

    /// An upper bound on the distance between two of its points.
    pub fn diameter(&self) -> f64 {
        4.0 * f64::from(self.a.extent() + self.b.extent())
    }

    pub fn is_curved(&self) -> bool {
        self.a.has_curved_core() || self.b.has_curved_core()
    }

    /// The support point along a unit direction.
    #[inline]
    pub fn support(&self, direction: DVec3) -> SupportPoint {
        let (on_a, id_a) = self.a.support(direction.as_vec3());
        let (on_b, id_b) = self
            .b
            .support(self.b_axes.mul_transpose_vec3(-direction).as_vec3());
        self.vertex(on_a, on_b, [id_a, id_b])
    }

    #[inline]
    pub fn support_by_ids(&self, ids: [u16; 2]) -> SupportPoint {
        self.vertex(
            self.a.support_by_id(ids[0]),
            self.b.support_by_id(ids[1]),
            ids,
        )
    }

    #[inline]
    fn vertex(&self, on_a: Vec3, on_b: Vec3, ids: [u16; 2]) -> SupportPoint {
        let point = on_a.as_dvec3() - self.b_position - self.b_axes * on_b.as_dvec3();
        SupportPoint { point, on_a, ids }
    }
}
