//! Two convex shapes in the frame of the first, with the tolerances that their sizes call for.

use serde::{Deserialize, Serialize};

use super::Convex;
use crate::math::{Mat3, Pose, Vec3, fast_max, fast_min};

/// One of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Which {
    A,
    B,
}

impl Which {
    #[inline]
    pub fn other(self) -> Self {
        match self {
            Self::A => Self::B,
            Self::B => Self::A,
        }
    }
}

/// Everything is in the frame of `a`.
pub struct PosedShapes<'a> {
    pub a: &'a Convex,
    pub b: &'a Convex,
    pub b_axes: Mat3,
    pub b_position: Vec3,
    /// The sum of the two convex radii.
    pub convex_radii: f32,
    /// Tolerances are fractions of this length: the smaller shape's extent, or less if either is
    /// thin.
    pub scale: f32,
    /// Ties between axes go to the larger shape, whose faces give the steadier normal. If the
    /// shapes are of one size, they go to `a`.
    pub a_is_larger: bool,
    tolerance: f32,
}

impl<'a> PosedShapes<'a> {
    #[inline(always)]
    pub fn new(a: &'a Convex, b: &'a Convex, b_in_a: Pose) -> Self {
        let (extent_a, extent_b) = (a.extent(), b.extent());
        let thickness = fast_min(a.half_thickness(), b.half_thickness());
        let scale = fast_min(fast_min(extent_a, extent_b), 4.0 * thickness);
        // The tolerance must cover the rounding of the largest coordinates: a wide floor's can
        // exceed the thickness of a card that lies on it.
        let far = match b {
            Convex::Triangle(_) => extent_b,
            _ => b_in_a.position.abs().max_element(),
        };
        Self {
            tolerance: fast_max(
                1e-3 * scale,
                fast_min(4.0 * f32::EPSILON * far, 0.25 * scale),
            ),
            a,
            b,
            b_axes: b_in_a.rotation.to_mat3(),
            b_position: b_in_a.position,
            convex_radii: a.convex_radius() + b.convex_radius(),
            scale,
            a_is_larger: extent_a >= extent_b,
        }
    }

    /// A manifold treats lengths that differ by less as equal: 0.5 mm between metre cubes.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        self.tolerance
    }

    /// Points whose depths differ by less count as equally deep.
    #[inline]
    pub fn depth_tolerance(&self) -> f32 {
        0.1 * self.tolerance()
    }

    #[inline]
    pub fn shape(&self, side: Which) -> &'a Convex {
        match side {
            Which::A => self.a,
            Which::B => self.b,
        }
    }

    /// The larger first.
    #[inline]
    pub fn by_size(&self) -> [Which; 2] {
        if self.a_is_larger {
            [Which::A, Which::B]
        } else {
            [Which::B, Which::A]
        }
    }

    /// A direction, in the frame of `b`.
    #[inline]
    pub fn direction_in_b(&self, direction: Vec3) -> Vec3 {
        self.b_axes.mul_transpose_vec3(direction)
    }

    #[inline]
    pub fn point_of_b(&self, local: Vec3) -> Vec3 {
        self.b_axes * local + self.b_position
    }

    /// The separation along a unit axis from `a` to `b`: the gap between their projections on it.
    #[inline(always)]
    pub fn gap_along(&self, axis: Vec3) -> f32 {
        let start_of_b =
            self.b_position.dot(axis) - self.b.core_support_distance(self.direction_in_b(-axis));
        start_of_b - self.a.core_support_distance(axis) - self.convex_radii
    }
}
