//! Extra contact points for the vertices of a hull that are next to the contact face, and nearly
//! touch.
//!
//! A manifold is clipped from one face of each shape. That is enough for a box, whose next face is
//! 90 degrees away. A hull's next face may be one degree away, and without these points it would
//! rock from one face to the other for ever.

use arrayvec::ArrayVec;

use super::feature_id::FeatureId;
use super::patch::{EDGE_ON, Patch, Points};
use super::{Manifold, ManifoldPoint};
use crate::geometry::Convex;
use crate::geometry::posed_shapes::{PosedShapes, Which};
use crate::geometry::shapes::FacePlane;
use crate::math::{Vec3, fast_max, fast_min};

/// The neighbouring vertices that are above the contact plane.
pub struct Neighbours {
    /// The lowest that project onto the other shape's face, sorted by their height over that plane.
    lowest: ArrayVec<(f32, ManifoldPoint), 3>,
    /// The least height of the rest.
    headroom: f32,
}

impl Neighbours {
    pub const NONE: Self = Self {
        lowest: ArrayVec::new_const(),
        headroom: f32::INFINITY,
    };

    /// Those that lie in the contact plane are added to `points`, like the face's own vertices.
    #[inline(always)]
    pub fn gather(&mut self, patch: &Patch, margin: f32, points: &mut Points) {
        for side in [Which::A, Which::B] {
            if matches!(patch.pair.shape(side), Convex::Hull(hull) if hull.has_shallow_edges) {
                self.gather_from(side, patch, margin, points);
            }
        }
    }

    fn gather_from(&mut self, side: Which, patch: &Patch, margin: f32, points: &mut Points) {
        let pair = patch.pair;
        let (Convex::Hull(hull), Some(face)) = (pair.shape(side), patch.plane(side)) else {
            return;
        };
        // A shape that touches only the interior of this face cannot touch the next.
        let on_face = FeatureId::face(face.index);
        if (points.iter()).all(|point| FeatureId::of(side, point.feature) == on_face) {
            return;
        }
        let direction = match side {
            Which::A => patch.normal,
            Which::B => pair.direction_in_b(-patch.normal),
        };
        let (top, level) = (
            patch.support_distances[side as usize],
            pair.depth_tolerance(),
        );
        hull.each_vertex_above(
            direction,
            (top - margin, face.index as usize),
            |vertex, height| {
                if !hull.nearly_faces_at(vertex, direction) {
                    return;
                }
                let rise = top - height;
                let point = (patch.plane(side.other()))
                    .and_then(|plane| over_face(patch, side, hull.vertex(vertex), vertex, plane))
                    .filter(|point| point.separation <= margin);
                match point {
                    Some(point) if rise <= level => _ = points.try_push(point),
                    Some(point) => self.insert(rise, point),
                    None => self.leave_out(fast_max(rise, level)),
                }
            },
        );
    }

    fn insert(&mut self, rise: f32, point: ManifoldPoint) {
        let index = self.lowest.partition_point(|&(lower, _)| lower <= rise);
        if index == self.lowest.capacity() {
            return self.leave_out(rise);
        }
        if let Some((highest, _)) = self.lowest.pop_at(self.lowest.capacity() - 1) {
            self.leave_out(highest);
        }
        self.lowest.insert(index, (rise, point));
    }

    fn leave_out(&mut self, rise: f32) {
        self.headroom = fast_min(self.headroom, rise);
    }

    /// Fills a manifold's unused points with the lowest vertices, and sets its headroom to the
    /// height of the lowest that is left out.
    #[inline]
    pub fn complete(&self, manifold: &mut Manifold) {
        manifold.headroom = self.headroom;
        for &(rise, point) in &self.lowest {
            if manifold.count < manifold.points.len() {
                manifold.add(point);
            } else {
                manifold.headroom = fast_min(manifold.headroom, rise);
            }
        }
    }
}

/// The contact point for a vertex of `side`, if it projects along the normal onto `plane`, a face
/// of the other shape.
fn over_face(
    patch: &Patch,
    side: Which,
    at: Vec3,
    vertex: usize,
    plane: FacePlane,
) -> Option<ManifoldPoint> {
    let PosedShapes { a, b, .. } = patch.pair;
    let (pair, normal) = (patch.pair, patch.normal);
    let (other, from, outward) = match side {
        Which::A => (
            b,
            pair.direction_in_b(at - pair.b_position),
            pair.direction_in_b(-normal),
        ),
        Which::B => (a, pair.point_of_b(at), normal),
    };
    let facing = plane.normal.dot(outward);
    let gap = (plane.normal.dot(from) - plane.offset) / facing;
    let foot = from - outward * gap;
    let (vertex, face) = (
        FeatureId::vertex(vertex as u32),
        FeatureId::face(plane.index),
    );
    let (on_a, feature) = match side {
        Which::A => (at, vertex.paired_with(face)),
        Which::B => (foot, face.paired_with(vertex)),
    };
    (facing > EDGE_ON && other.face_contains(plane, foot, 0.0)).then_some(ManifoldPoint {
        on_a,
        separation: fast_max(gap, patch.gap),
        feature,
    })
}
