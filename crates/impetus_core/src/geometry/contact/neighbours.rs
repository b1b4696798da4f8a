//! The vertices of a hull that lie beside the face in contact, and nearly touch too.
//!
//! A patch is clipped from one face of each shape. That is enough for a box, whose next face is a
//! quarter turn away. A hull's may be a degree away, and it would rock from one to the other for ever.

use arrayvec::ArrayVec;

use super::feature::Feature;
use super::patch::{EDGE_ON, Patch, Points};
use super::{Manifold, ManifoldPoint};
use crate::geometry::Convex;
use crate::geometry::hull::NEARLY_FACING;
use crate::geometry::pair::{Pair, Which};
use crate::geometry::shapes::FacePlane;
use crate::math::{Vec3, fast_max, fast_min};

/// Those that stand clear of the contact plane.
pub struct Neighbours {
    /// The lowest that are over the other shape's face, in order, each with its height over that plane.
    lowest: ArrayVec<(f32, ManifoldPoint), 3>,
    /// The least height of the rest.
    headroom: f32,
}

impl Neighbours {
    /// Adds to `points` those that lie in the contact plane, and so bear as the face's own do.
    #[inline]
    pub fn gather(patch: &Patch, margin: f32, points: &mut Points) -> Self {
        let mut neighbours = Self {
            lowest: ArrayVec::new(),
            headroom: f32::INFINITY,
        };
        for side in [Which::A, Which::B] {
            if matches!(patch.pair.shape(side), Convex::Hull(hull) if hull.has_shallow_edges) {
                neighbours.gather_from(side, patch, margin, points);
            }
        }
        neighbours
    }

    fn gather_from(&mut self, side: Which, patch: &Patch, margin: f32, points: &mut Points) {
        let pair = patch.pair;
        let (Convex::Hull(hull), Some(face)) = (pair.shape(side), patch.flat(side)) else {
            return;
        };
        // What stands wholly on this face cannot reach the next.
        let on_face = Feature::face(face.index);
        if (points.iter()).all(|point| Feature::of(side, point.feature) == on_face) {
            return;
        }
        let direction = match side {
            Which::A => patch.normal,
            Which::B => pair.direction_in_b(-patch.normal),
        };
        let (top, level) = (patch.heights[side as usize], pair.level_tolerance());
        hull.each_vertex_above(direction, top - margin, |vertex, height| {
            let mut faces = hull.faces_at(vertex);
            if faces.clone().any(|(index, _)| index == face.index)
                || !faces.any(|(_, normal)| normal.dot(direction) > NEARLY_FACING)
            {
                return;
            }
            let rise = top - height;
            let point = (patch.flat(side.other()))
                .and_then(|flat| over_face(patch, side, hull.vertex(vertex), vertex, flat))
                .filter(|point| point.separation <= margin);
            match point {
                Some(point) if rise <= level => _ = points.try_push(point),
                Some(point) => self.insert(rise, point),
                None => self.leave_out(fast_max(rise, level)),
            }
        });
    }

    fn insert(&mut self, rise: f32, point: ManifoldPoint) {
        let place = self.lowest.partition_point(|&(lower, _)| lower <= rise);
        if place == self.lowest.capacity() {
            return self.leave_out(rise);
        }
        if let Some((highest, _)) = self.lowest.pop_at(self.lowest.capacity() - 1) {
            self.leave_out(highest);
        }
        self.lowest.insert(place, (rise, point));
    }

    fn leave_out(&mut self, rise: f32) {
        self.headroom = fast_min(self.headroom, rise);
    }

    /// Gives a manifold's spare points to the lowest, and tells it of the first that is left out.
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

/// The contact point of a vertex of `side`, if the normal leads from it to `flat` of the other shape.
fn over_face(
    patch: &Patch,
    side: Which,
    at: Vec3,
    vertex: usize,
    flat: FacePlane,
) -> Option<ManifoldPoint> {
    let Pair { a, b, .. } = patch.pair;
    let (pair, normal) = (patch.pair, patch.normal);
    let (other, from, outward) = match side {
        Which::A => (
            b,
            pair.direction_in_b(at - pair.b_position),
            pair.direction_in_b(-normal),
        ),
        Which::B => (a, pair.point_of_b(at), normal),
    };
    let facing = flat.normal.dot(outward);
    let gap = (flat.normal.dot(from) - flat.offset) / facing;
    let foot = from - outward * gap;
    let (vertex, face) = (Feature::vertex(vertex as u32), Feature::face(flat.index));
    let (on_a, feature) = match side {
        Which::A => (at, vertex.meeting(face)),
        Which::B => (foot, face.meeting(vertex)),
    };
    (facing > EDGE_ON && other.face_contains(flat, foot, 0.0)).then_some(ManifoldPoint {
        on_a,
        separation: fast_max(gap, patch.gap),
        feature,
    })
}
