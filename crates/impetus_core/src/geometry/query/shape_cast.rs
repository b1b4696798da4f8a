//! A linear shape cast, by conservative advancement with no rotation (van den Bergen 2004, "Ray
//! Casting against General Convex Objects with Application to Continuous Collision Detection").
//!
//! The distance d between two convex shapes is a convex function of how far one has moved. So
//! Newton's method never steps past the first contact, and a shape that is not approaching never
//! will. With the normal n from the obstacle to the shape:
//!
//! ```text
//! advance = (d - clearance) / -(n · direction)
//! ```

use super::placed::PlacedPiece;
use crate::geometry::distance::signed_distance;
use crate::geometry::shapes::triangle;
use crate::geometry::{Convex, ElementId, PairCache, Proximity};
use crate::math::{Aabb, Pose, Vec3};

/// Flat faces need one or two. At a grazing hit on a curve, each halves the remaining distance.
const MAX_STEPS: usize = 48;
/// A shape that starts in contact, and approaches by less than this per metre, is sliding.
const SLIDING: f32 = 1e-3;
/// One that approaches by less than this is parallel to within rounding.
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
    /// Of a mesh.
    pub element: Option<ElementId>,
}

impl Cast<'_> {
    /// The same cast, in the coordinates of `frame`.
    pub fn in_frame(self, frame: Pose) -> Self {
        Self {
            start: frame.to_local(self.start),
            direction: frame.rotation.inverse() * self.direction,
            ..self
        }
    }

    /// A box around all that it touches at the start.
    pub fn bounds(&self) -> Aabb {
        self.shape.aabb(self.start).grown(self.clearance)
    }

    /// The deepest surface that stops it before it has moved. `penetrations` are in the shape's
    /// frame.
    pub(super) fn hit_at_start(&self, penetrations: &[Proximity]) -> Option<CastHit> {
        let stops = |penetration: &&Proximity| {
            penetration.separation <= self.clearance && !self.leaves(penetration)
        };
        Some(CastHit {
            distance: 0.0,
            nearest: penetrations.iter().find(stops)?.moved_by(self.start),
            element: None,
        })
    }

    /// Whether it moves away from or along a surface that it touches at the start, and may do so.
    fn leaves(&self, penetration: &Proximity) -> bool {
        let closing = -(self.start.rotation * penetration.normal).dot(self.direction);
        if self.may_leave {
            closing <= SLIDING
        } else {
            penetration.separation > self.clearance && closing <= PARALLEL
        }
    }

    /// Casts against one piece of a collider. Pieces of a surface that it slides along are ignored.
    pub(super) fn against_piece(
        &self,
        piece: &Convex,
        penetrations: &[Proximity],
        max_distance: f32,
    ) -> Option<CastHit> {
        let (shape, pose) = (self.shape, self.start);
        let mut ignored = penetrations
            .iter()
            .filter(|penetration| self.leaves(penetration));
        if ignored
            .clone()
            .any(|penetration| PlacedPiece { piece, shape, pose }.is_behind(penetration))
        {
            return None;
        }
        let mut hit = self.against(piece, max_distance)?;
        self.prefer_face(piece, &mut hit);
        // A shape that penetrates a floor hits the foot of a ramp. That is an internal edge, so the
        // ramp's face gives the normal.
        let foot = Convex::Triangle([hit.nearest.on_a; 3]);
        if let Convex::Triangle(corners) = piece
            && let Some(floor) = ignored.find(|penetration| {
                PlacedPiece {
                    piece: &foot,
                    shape,
                    pose,
                }
                .is_behind(penetration)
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

    /// A vertex that lands on an edge between pieces has many valid normals. The face's is the one
    /// that the surface as a whole has.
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
            let gap = nearest.separation - self.clearance;
            let closing = -nearest.normal.dot(self.direction);
            let tolerance = self.tolerance(obstacle, pose.position);
            if step == 0 && gap <= tolerance && self.may_leave && closing <= SLIDING {
                return None;
            }
            if gap <= 0.0 {
                return Some(CastHit {
                    distance,
                    nearest,
                    element: None,
                });
            }
            if closing <= 0.0 || nearest.separation == f32::MAX {
                return None;
            }
            // Stop just short: shapes that are apart give a more accurate normal than those that
            // touch.
            let is_last = gap <= tolerance || step == MAX_STEPS;
            let advance = (gap - if is_last { 0.0 } else { 0.5 * tolerance }) / closing;
            distance += advance;
            if distance > max_distance.min(f32::MAX) {
                return None;
            }
            if is_last && (advance <= 100.0 * tolerance || step == MAX_STEPS) {
                let nearest = Proximity {
                    separation: self.clearance,
                    ..nearest
                };
                return Some(CastHit {
                    distance,
                    nearest,
                    element: None,
                });
            }
            pose.position += self.direction * advance;
        }
        None
    }
}
