//! Temporal coherence: the separating axis, simplex and face of a pair's last query. Each is
//! checked before it is used.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Proximity;
use super::gjk::SeparatingAxis;
use super::minkowski::MinkowskiDifference;
use super::simplex::Simplex;
use crate::geometry::posed_shapes::{PosedShapes, Which};
use crate::math::{Vec3, fast_max, fast_min, with_sign};

/// How far [`track_penetration`](super::track_penetration) moves the cores apart, as a fraction of
/// the pair's scale.
pub const CLEARANCE: f32 = 0.01;
/// Penetrations deeper than this fraction of the scale go to EPA, which finds the global minimum.
pub const SHALLOW: f32 = 0.05;

/// Where a pair's next query starts from. It is at most 32 bytes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PairCache {
    /// The last normal, in the larger shape's frame, where it changes least. Zero at first.
    axis: Vec3,
    pub(super) separation: f32,
    /// The ids of the last simplex's support points, on each shape.
    simplex: [[u16; 2]; 3],
    simplex_len: u8,
    /// The face that gave the last normal, if one did.
    face_owner: Option<Which>,
    face: u16,
}

impl PairCache {
    /// Whether it is valid. Only one that was read from a damaged file is not.
    pub fn is_well_formed(&self) -> bool {
        usize::from(self.simplex_len) <= self.simplex.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.axis == Vec3::ZERO
    }

    #[inline]
    pub fn overlapped(&self) -> bool {
        self.separation < 0.0
    }

    /// The cached axis and the separation along it, if that is still more than `margin`.
    #[inline(always)]
    pub(in crate::geometry) fn cached_separating_axis(
        &mut self,
        pair: &PosedShapes,
        margin: f32,
    ) -> Option<(Vec3, f32)> {
        if self.separation <= margin || self.is_empty() {
            return None;
        }
        let axis = self.axis(pair);
        self.separation = pair.gap_along(axis);
        (self.separation > margin).then_some((axis, self.separation))
    }

    #[inline]
    pub(in crate::geometry) fn store_axis(
        &mut self,
        pair: &PosedShapes,
        normal: Vec3,
        separation: f32,
    ) {
        self.axis = if pair.a_is_larger {
            normal
        } else {
            pair.direction_in_b(normal)
        };
        self.separation = separation;
    }

    #[inline]
    pub(in crate::geometry) fn face(&self) -> Option<(Which, usize)> {
        Some((self.face_owner?, self.face.into()))
    }

    #[inline]
    pub(in crate::geometry) fn store_face(&mut self, face: Option<(Which, usize)>) {
        self.face_owner = face.map(|(owner, _)| owner);
        self.face = face.map_or(0, |(_, index)| index as u16);
    }

    /// Whether the cached features may be used at this separation. After a deep or sudden
    /// penetration, the axis of least penetration may be quite another.
    #[inline]
    pub(in crate::geometry) fn may_track(&self, pair: &PosedShapes, gap: f32) -> bool {
        let last = fast_min(self.separation + pair.convex_radii, 0.0);
        gap + pair.convex_radii > fast_max(last - CLEARANCE * pair.scale, -SHALLOW * pair.scale)
    }

    /// If the two edges of the cached simplex still cross: their common normal, and the separation
    /// along it.
    #[inline(always)]
    pub(in crate::geometry) fn cached_edge_axis(&self, pair: &PosedShapes) -> Option<(Vec3, f32)> {
        if self.simplex_len != 3 {
            return None;
        }
        let ends = |shape: usize| {
            let (p, q, r) = (
                self.simplex[0][shape],
                self.simplex[1][shape],
                self.simplex[2][shape],
            );
            let other = if p == q { r } else { q };
            (other != p && (r == p || r == other)).then_some((p, other))
        };
        let (ends_a, ends_b) = (ends(0)?, ends(1)?);
        let (start_a, start_b) = (
            pair.a.support_by_id(ends_a.0),
            pair.b.support_by_id(ends_b.0),
        );
        let along_b = pair.b_axes * (pair.b.support_by_id(ends_b.1) - start_b);
        let along_a = pair.a.support_by_id(ends_a.1) - start_a;
        let (across, offset) = (along_a.cross(along_b), pair.point_of_b(start_b) - start_a);
        let is_crossed =
            |other: Vec3| (0.0..across.length_squared()).contains(&offset.cross(other).dot(across));
        let normal =
            (across * with_sign(1.0, across.dot(self.axis(pair)) > 0.0)).try_normalize()?;
        (is_crossed(along_a) && is_crossed(along_b))
            .then(|| (normal, normal.dot(offset) - pair.convex_radii))
    }

    #[inline]
    pub(super) fn axis(&self, pair: &PosedShapes) -> Vec3 {
        if pair.a_is_larger {
            self.axis
        } else {
            pair.b_axes * self.axis
        }
    }

    pub(super) fn has_simplex(&self) -> bool {
        self.simplex_len > 0
    }

    /// The cached simplex at the current poses, or else one support point toward the other shape.
    #[inline(always)]
    pub(super) fn simplex(&self, pair: &PosedShapes, difference: &MinkowskiDifference) -> Simplex {
        if !self.has_simplex() {
            let toward_b = pair
                .b_position
                .as_dvec3()
                .try_normalize()
                .unwrap_or(DVec3::Y);
            return Simplex::new(difference.support(toward_b));
        }
        let mut simplex = Simplex::new(difference.support_by_ids(self.simplex[0]));
        for &ids in &self.simplex[1..self.simplex_len.into()] {
            simplex.push(difference.support_by_ids(ids));
        }
        simplex
    }

    #[inline(always)]
    pub(super) fn finish(
        &mut self,
        pair: &PosedShapes,
        simplex: &Simplex,
        found: SeparatingAxis,
    ) -> Proximity {
        let (normal, separation) = (found.normal.as_vec3(), found.gap as f32 - pair.convex_radii);
        self.store_axis(pair, normal, separation);
        for (ids, vertex) in self.simplex.iter_mut().zip(simplex.vertices()) {
            *ids = vertex.ids;
        }
        self.simplex_len = simplex.vertices().len().min(3) as u8;
        Proximity {
            normal,
            separation,
            on_a: simplex.point_on_a() + normal * pair.a.convex_radius(),
        }
    }
}
