//! A convex shape that moves in a straight line without turning.
//!
//! Its distance from another is then a convex function of the way that it has gone. So Newton's
//! method never steps past the first touch, and a shape that is not closing in never will.

use super::distance::signed_distance;
use super::{Convex, PairCache, Proximity};
use crate::math::{Aabb, Pose, Vec3};

/// Flat faces need one or two. A curve that is barely grazed halves the way left with each.
const MAX_STEPS: usize = 48;
/// A shape that starts in touch and closes in by less than this per metre is sliding along.
const SLIDING: f32 = 1e-3;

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

    /// In the obstacle's frame.
    pub(super) fn against(&self, obstacle: &Convex, max_distance: f32) -> Option<CastHit> {
        let size = self.shape.extent().min(obstacle.extent());
        let (mut pose, mut distance, mut cache) = (self.start, 0.0, PairCache::default());
        for step in 0..=MAX_STEPS {
            let nearest = signed_distance(obstacle, self.shape, pose, &mut cache);
            let room = nearest.separation - self.clearance;
            let closing = -nearest.normal.dot(self.direction);
            let tolerance = 1e-4 * size + 2.0 * f32::EPSILON * pose.position.abs().max_element();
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
