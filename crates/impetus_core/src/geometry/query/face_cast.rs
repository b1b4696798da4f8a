//! A closed form for a curved shape that is cast onto a flat face, as a wheel is onto a road.
//!
//! GJK converges slowly on a curve, and never finds its normal exactly. But the shape cannot touch a convex
//! piece before its support point reaches the plane of any face:
//!
//! ```text
//! distance = (n · (support(-n) - p) - clearance) / -(n · direction)
//! ```
//!
//! If that point lands within the face, this is the hit. If not, it is still a lower bound.

use super::placed::tolerance;
use super::{Cast, CastHit};
use crate::geometry::{Convex, Proximity};

/// The least cosine between the cast and the face. At a more grazing angle, rounding would decide.
const LEAST_CLOSING: f32 = 0.1;

pub(super) enum FaceCast {
    Hit(CastHit),
    /// It hits nothing of the piece within this distance.
    NotBefore(f32),
}

impl Cast<'_> {
    /// Whether a plane keeps the shape from a piece for this distance. It tries the one that would for a sphere.
    #[inline]
    pub(super) fn stays_clear_of(&self, piece: &Convex, distance: f32) -> bool {
        let end = self.start.position + self.direction * distance;
        let nearest = (piece.is_bounded() && end.is_finite()).then(|| piece.point_distance(end));
        nearest.flatten().is_some_and(|(normal, gap)| {
            let reach = self
                .shape
                .support_distance(self.start.rotation.inverse() * -normal);
            normal.dot(self.direction) <= 0.0
                && gap - reach > self.clearance + tolerance(self.shape, self.start)
        })
    }

    /// Tries the face of a piece that is turned most towards the cast. It is for a shape with a curved core.
    #[inline]
    pub(super) fn against_face(&self, piece: &Convex, limit: f32) -> FaceCast {
        let Some(face) = piece.support_face(-self.direction).0 else {
            return FaceCast::NotBefore(0.0);
        };
        let (normal, rotation) = (face.normal, self.start.rotation);
        let down = rotation.inverse() * -normal;
        let radii = self.shape.convex_radius() + piece.convex_radius();
        let height = normal.dot(self.start.position)
            - face.offset
            - radii
            - self.shape.core_support_distance(down);
        let closing = -normal.dot(self.direction);
        let tolerance = tolerance(self.shape, self.start);
        if closing < LEAST_CLOSING || height - self.clearance <= 2.0 * tolerance {
            return FaceCast::NotBefore(0.0);
        }
        let distance = (height - self.clearance) / closing;
        if distance - tolerance > limit {
            return FaceCast::NotBefore(distance - tolerance);
        }
        let lowest = self.start * self.shape.support(down).0;
        let on_core = lowest + self.direction * distance - normal * (radii + self.clearance);
        if !piece.face_contains(face, on_core, 0.0) {
            // The bound must hold for GJK's answer too, which is only as good as the tolerance.
            return FaceCast::NotBefore(distance - tolerance);
        }
        let nearest = Proximity {
            normal,
            separation: self.clearance,
            on_a: on_core + normal * piece.convex_radius(),
        };
        FaceCast::Hit(CastHit {
            distance,
            nearest,
            element: None,
        })
    }
}
