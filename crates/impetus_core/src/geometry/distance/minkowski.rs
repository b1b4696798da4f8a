//! The Minkowski difference of two cores: every point of the first less every point of the second.
//! It holds the origin if they overlap, and its distance from the origin is theirs from each other.
//!
//! It is worked in `f64`, which costs scalar code nothing. A millimetre gap over a kilometre of
//! ground is a small difference of large numbers, and `f32` would leave nothing of its direction.

use glam::{DMat3, DVec3};

use crate::geometry::Convex;
use crate::geometry::pair::Pair;
use crate::math::Vec3;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: DVec3,
    /// The point of the first core that it came from.
    pub on_a: Vec3,
    pub labels: [u16; 2],
}

pub struct Difference<'a> {
    a: &'a Convex,
    b: &'a Convex,
    b_axes: DMat3,
    b_position: DVec3,
    /// A search ends when it knows the distance this well.
    pub precision: f64,
}

impl<'a> Difference<'a> {
    #[inline]
    pub fn new(pair: &Pair<'a>) -> Self {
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

    /// No two of its points are farther apart.
    pub fn diameter(&self) -> f64 {
        4.0 * f64::from(self.a.extent() + self.b.extent())
    }

    pub fn is_curved(&self) -> bool {
        self.a.has_curved_core() || self.b.has_curved_core()
    }

    /// The farthest point along a unit direction.
    #[inline]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let (on_a, label_a) = self.a.support(direction.as_vec3());
        let (on_b, label_b) = self
            .b
            .support(self.b_axes.mul_transpose_vec3(-direction).as_vec3());
        self.vertex(on_a, on_b, [label_a, label_b])
    }

    #[inline]
    pub fn labelled(&self, labels: [u16; 2]) -> Vertex {
        self.vertex(
            self.a.support_by_id(labels[0]),
            self.b.support_by_id(labels[1]),
            labels,
        )
    }

    #[inline]
    fn vertex(&self, on_a: Vec3, on_b: Vec3, labels: [u16; 2]) -> Vertex {
        let point = on_a.as_dvec3() - self.b_position - self.b_axes * on_b.as_dvec3();
        Vertex {
            point,
            on_a,
            labels,
        }
    }
}
