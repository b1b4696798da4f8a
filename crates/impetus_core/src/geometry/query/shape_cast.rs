//! A convex shape that moves in a straight line without turning.
//!
//! Its distance from another is then a convex function of the way that it has gone. So Newton's
//! method never steps past the first touch, and a shape that is not closing in never will.

use super::placed::Placed;
use crate::geometry::distance::signed_distance;
use crate::geometry::shapes::triangle;
use crate::geometry::{Convex, PairCache, Proximity};
use crate::math::{Aabb, Pose, Vec3};

/// Flat faces need one or two. A curve that is barely grazed halves the way left with each.
const MAX_STEPS: usize = 48;
/// A shape that starts in touch and closes in by less than this per metre is sliding along.
const SLIDING: f32 = 1e-3;
/// One that closes in by less than this is parallel but for rounding.
const PARALLEL: f32 = 1e-6;

#[derive(Clone, Copy)]
pub struct Cast<'a> {
    pub shape: &'a Convex,
    pub start: Pose,
    /// Unit.
    pub direction: Vec3,
    /// It stops this far short of what it hits.
    pub clearance: f32,
    /// Whether it may leave, or slide along, what it touches at the start.
    pub may_leave: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct CastHit {
    pub distance: f32,
    /// From the obstacle to the shape, once that has moved.
    pub nearest: Proximity,
}

impl Cast<'_> {
    /// The same cast, as seen from `frame`.
    pub fn in_frame(self, frame: Pose) -> Self {
        Self {
            start: frame.to_local(self.start),
            direction: frame.rotation.inverse() * self.direction,
            ..self
        }
    }

    /// Covers all that it touches at the start.
    pub fn bounds(&self) -> Aabb {
        self.shape.aabb(self.start).grown(self.clearance)
    }

    /// The deepest surface that stops it before it has moved. Ways out are in the shape's frame.
    pub(super) fn hit_at_start(&self, ways_out: &[Proximity]) -> Option<CastHit> {
        let stops = |way: &&Proximity| way.separation <= self.clearance && !self.leaves(way);
        Some(CastHit {
            distance: 0.0,
            nearest: ways_out.iter().find(stops)?.moved_by(self.start),
        })
    }

    /// Whether it moves off or along a surface that it touches at the start, and is free to.
    fn leaves(&self, way: &Proximity) -> bool {
        let closing = -(self.start.rotation * way.normal).dot(self.direction);
        if self.may_leave {
            closing <= SLIDING
        } else {
            way.separation > self.clearance && closing <= PARALLEL
        }
    }

    /// Against one piece of a collider. The rest of a surface that it slides along is no obstacle.
    pub(super) fn against_piece(
        &self,
        piece: &Convex,
        ways_out: &[Proximity],
        max_distance: f32,
    ) -> Option<CastHit> {
        let (shape, pose) = (self.shape, self.start);
        let mut left = ways_out.iter().filter(|way| self.leaves(way));
        if left
            .clone()
            .any(|way| Placed { piece, shape, pose }.is_under(way))
        {
            return None;
        }
        let mut hit = self.against(piece, max_distance)?;
        self.prefer_face(piece, &mut hit);
        // A shape that is sunk in a floor meets the foot of a ramp, which is an internal edge.
        let foot = Convex::Triangle([hit.nearest.on_a; 3]);
        if let Convex::Triangle(corners) = piece
            && let Some(floor) = left.find(|way| {
                Placed {
                    piece: &foot,
                    shape,
                    pose,
                }
                .is_under(way)
            })
        {
            let face = triangle::normal(corners);
            let face = face * -face.dot(self.direction).signum();
            if face.dot(pose.rotation * floor.normal) > 0.0 && -face.dot(self.direction) > SLIDING {
                hit.nearest.normal = face;
            }
        }
        Some(hit)
    }

    /// A corner that lands on a seam has many normals. The piece's face has the one that the whole surface has.
    fn prefer_face(&self, piece: &Convex, hit: &mut CastHit) {
        let Some((normal, point)) = piece.plane_toward(hit.nearest.normal) else {
            return;
        };
        let place = self.start.position + self.direction * hit.distance;
        let below = self
            .shape
            .support_distance(self.start.rotation.inverse() * -normal);
        let gap = normal.dot(place - point) - below;
        let is_level = (gap - hit.nearest.separation).abs() <= self.tolerance(piece, place);
        if is_level
            && -normal.dot(self.direction) > SLIDING
            && self.clearance == 0.0
            && self.shape.convex_radius() == 0.0
        {
            hit.nearest.normal = normal;
        }
    }

    fn tolerance(&self, obstacle: &Convex, place: Vec3) -> f32 {
        let size = self.shape.extent().min(obstacle.extent());
        1e-4 * size + 2.0 * f32::EPSILON * place.abs().max_element()
    }

    /// In the obstacle's frame.
    fn against(&self, obstacle: &Convex, max_distance: f32) -> Option<CastHit> {
        let (mut pose, mut distance, mut cache) = (self.start, 0.0, PairCache::default());
        for step in 0..=MAX_STEPS {
            let nearest = signed_distance(obstacle, self.shape, pose, &mut cache);
            let room = nearest.separation - self.clearance;
            let closing = -nearest.normal.dot(self.direction);
            let tolerance = self.tolerance(obstacle, pose.position);
            if step == 0 && room <= tolerance && self.may_leave && closing <= SLIDING {
                return None;
            }
            if room <= 0.0 {
                return Some(CastHit { distance, nearest });
            }
            if closing <= 0.0 || nearest.separation == f32::MAX {
                return None;
            }
            // Shapes that are still apart have a better normal than those that touch.
            let is_last = room <= tolerance || step == MAX_STEPS;
            let advance = (room - if is_last { 0.0 } else { 0.5 * tolerance }) / closing;
            distance += advance;
            if distance > max_distance.min(f32::MAX) {
                return None;
            }
            if is_last && (advance <= 100.0 * tolerance || step == MAX_STEPS) {
                let nearest = Proximity {
                    separation: self.clearance,
                    ..nearest
                };
                return Some(CastHit { distance, nearest });
            }
            pose.position += self.direction * advance;
        }
        None
    }
}
