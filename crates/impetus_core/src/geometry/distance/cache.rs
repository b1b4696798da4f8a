//! What a pair remembers from one query to the next. None of it is trusted without a check.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Proximity;
use super::gjk::Separation;
use super::minkowski::Difference;
use super::simplex::Simplex;
use crate::geometry::pair::{Pair, Which};
use crate::math::{Vec3, fast_max, fast_min, with_sign};

/// How far [`follow_overlap`] lifts the cores clear of each other, as a share of the pair's scale.
pub const CLEARANCE: f32 = 0.01;
/// Deeper overlaps than this share of the scale are left to EPA, which tries every way out.
pub const SHALLOW: f32 = 0.05;

/// What a pair's last query left for the next one to start from. Small: at most 32 bytes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PairCache {
    /// The last normal, in the larger shape's frame, where it changes least. Zero at first.
    axis: Vec3,
    pub(super) separation: f32,
    /// The labels of the last simplex's points, on each shape.
    simplex: [[u16; 2]; 3],
    simplex_len: u8,
    /// The face that gave the last normal, if one did.
    face_owner: Option<Which>,
    face: u16,
}

impl PairCache {
    /// Whether a query can start from it. One that a query has left always is.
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

    /// If the last axis still parts the shapes by more than `margin`: that axis, and the gap.
    #[inline(always)]
    pub(in crate::geometry) fn still_apart(
        &mut self,
        pair: &Pair,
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
    pub(in crate::geometry) fn remember_axis(
        &mut self,
        pair: &Pair,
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
    pub(in crate::geometry) fn remember_face(&mut self, face: Option<(Which, usize)>) {
        self.face_owner = face.map(|(owner, _)| owner);
        self.face = face.map_or(0, |(_, index)| index as u16);
    }

    /// Whether the last features may serve again at this gap. After a deep or sudden plunge, the
    /// shortest way out may lie in quite another direction.
    #[inline]
    pub(in crate::geometry) fn may_follow(&self, pair: &Pair, gap: f32) -> bool {
        let last = fast_min(self.separation + pair.rounding, 0.0);
        gap + pair.rounding > fast_max(last - CLEARANCE * pair.scale, -SHALLOW * pair.scale)
    }

    /// If the edges that met last time still cross: the normal to both, and their gap along it.
    #[inline(always)]
    pub(in crate::geometry) fn across_last_edges(&self, pair: &Pair) -> Option<(Vec3, f32)> {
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
            .then(|| (normal, normal.dot(offset) - pair.rounding))
    }

    #[inline]
    pub(super) fn axis(&self, pair: &Pair) -> Vec3 {
        if pair.a_is_larger {
            self.axis
        } else {
            pair.b_axes * self.axis
        }
    }

    pub(super) fn has_simplex(&self) -> bool {
        self.simplex_len > 0
    }

    /// The last simplex where its points are now, or else one point that faces the other shape.
    #[inline(always)]
    pub(super) fn simplex(&self, pair: &Pair, difference: &Difference) -> Simplex {
        if !self.has_simplex() {
            let toward_b = pair
                .b_position
                .as_dvec3()
                .try_normalize()
                .unwrap_or(DVec3::Y);
            return Simplex::new(difference.support(toward_b));
        }
        let mut simplex = Simplex::new(difference.labelled(self.simplex[0]));
        for &labels in &self.simplex[1..self.simplex_len.into()] {
            simplex.push(difference.labelled(labels));
        }
        simplex
    }

    #[inline(always)]
    pub(super) fn conclude(
        &mut self,
        pair: &Pair,
        simplex: &Simplex,
        found: Separation,
    ) -> Proximity {
        let (normal, separation) = (found.normal.as_vec3(), found.gap as f32 - pair.rounding);
        self.remember_axis(pair, normal, separation);
        for (labels, vertex) in self.simplex.iter_mut().zip(simplex.vertices()) {
            *labels = vertex.labels;
        }
        self.simplex_len = simplex.vertices().len().min(3) as u8;
        Proximity {
            normal,
            separation,
            on_a: simplex.point_on_a() + normal * pair.a.convex_radius(),
        }
    }
}
