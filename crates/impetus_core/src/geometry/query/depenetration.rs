//! The ways out of a mesh or a compound, for a convex shape that is sunk in it.
//!
//! Each piece has its own shortest way out, but that may lead across an internal edge, into the next
//! piece. Such a way is passed over for the piece's faces. One way out then stands for all the pieces
//! that it frees the shape from, so a floor of many triangles gives one, and a corner of a room three.

use super::Obstacle;
use super::placed::{Placed, tolerance};
use crate::geometry::distance::signed_distance;
use crate::geometry::{CompositeShape, Convex, Hull, PairCache, Proximity};
use crate::math::{Aabb, Pose, Rot, Vec3};

/// A shape that is sunk in more surfaces than this is told of the deepest.
const MOST_WAYS: usize = 8;
/// Building the hull of more pieces than this would cost too much.
const MOST_RIDGE_PIECES: usize = 16;
/// A shape among the parts of one collider.
pub struct Overlap<'a> {
    pub shape: &'a Convex,
    /// A piece that is this near counts as touched.
    pub clearance: f32,
    /// Those near the shape, each with the shape's pose in its frame.
    pub parts: &'a [(Obstacle<'a>, Pose)],
}

impl Overlap<'_> {
    /// One for each surface that the shape touches, deepest first, in the shape's frame.
    pub fn ways_out(&self) -> Vec<Proximity> {
        let touched = self.touched_pieces();
        let mut left: Vec<_> = (touched.iter())
            .map(|(piece, pose, own)| (self.place(piece, *pose), own.separation))
            .collect();
        // Each with the point at which another piece would cover it. Nothing covers a triangle's face.
        let mut ways: Vec<(Proximity, Option<Vec3>)> = Vec::new();
        for (&(placed, _), (.., own)) in left.iter().zip(&touched) {
            let is_solid = placed.piece.has_volume();
            ways.push((*own, Some(own.on_a)));
            placed.each_face(|way, middle| ways.push((way, is_solid.then_some(middle))));
        }
        ways.extend(
            self.way_over_a_ridge(&touched)
                .map(|way| (way, Some(way.on_a))),
        );
        ways.sort_by(|a, b| b.0.separation.total_cmp(&a.0.separation));

        let mut chosen: Vec<(Placed, Proximity)> = Vec::new();
        for _ in 0..MOST_WAYS {
            let Some(&(deepest, gap)) = left.first() else {
                break;
            };
            let shortest = ways.iter().find(|(way, point)| {
                way.separation <= gap + deepest.tolerance()
                    && deepest.is_freed_by(way)
                    && point.is_none_or(|on_a| self.is_exposed(&Proximity { on_a, ..*way }))
            });
            left.remove(0);
            let Some(&(way, _)) = shortest else { continue };
            left.retain(|(placed, _)| !placed.is_freed_by(&way));
            chosen.retain(|(placed, _)| !placed.is_freed_by(&way));
            chosen.push((deepest, way));
        }
        let mut ways: Vec<_> = chosen.into_iter().map(|(_, way)| way).collect();
        ways.sort_by(|a, b| a.separation.total_cmp(&b.separation));
        ways
    }

    /// Where pieces form an edge or a corner, the way out of them all may be no one piece's own.
    /// It is that out of their hull.
    fn way_over_a_ridge(&self, touched: &[(Convex, Pose, Proximity)]) -> Option<Proximity> {
        let [(_, frame, deepest), _, ..] = touched else {
            return None;
        };
        let is_sunk = deepest.separation < -tolerance(self.shape, *frame);
        (is_sunk && touched.len() <= MOST_RIDGE_PIECES && !self.is_exposed(deepest))
            .then_some(())?;
        let corners = touched.iter().flat_map(|(piece, pose, _)| {
            let corners = piece.vertices().into_iter();
            corners.map(move |corner| *frame * pose.to_local_point(corner))
        });
        let hull = Convex::Hull(Hull::new(&Vec::from_iter(corners)).ok()?.into());
        let way = signed_distance(&hull, self.shape, *frame, &mut PairCache::default());
        let way = way.moved_by(frame.inverse());
        let holds_it = |(piece, pose, _): &(Convex, Pose, Proximity)| {
            let radius = tolerance(self.shape, *pose);
            Obstacle::Convex(piece)
                .nearest_to(*pose * way.on_a, radius)
                .is_some()
        };
        touched.iter().any(holds_it).then_some(way)
    }

    /// Deepest first, each with the shape's pose in its frame and its own way out.
    fn touched_pieces(&self) -> Vec<(Convex, Pose, Proximity)> {
        let mut touched = Vec::new();
        for &(part, pose) in self.parts {
            let reach = self.clearance + tolerance(self.shape, pose);
            part.each_piece_in(self.shape.aabb(pose).grown(reach), |piece| {
                let own = signed_distance(piece, self.shape, pose, &mut PairCache::default());
                if own.separation <= reach {
                    touched.push((piece.clone(), pose, own.moved_by(pose.inverse())));
                }
            });
        }
        touched.sort_by(|a, b| a.2.separation.total_cmp(&b.2.separation));
        touched
    }

    /// Whether no piece goes on from the way's point in the way's direction, as at an internal edge.
    fn is_exposed(&self, way: &Proximity) -> bool {
        let mut is_exposed = true;
        for &(part, pose) in self.parts {
            let (point, radius) = (pose * way.on_a, tolerance(self.shape, pose));
            let (ball, at) = (Convex::Sphere { radius }, Pose::new(point, Rot::IDENTITY));
            part.each_piece_in(Aabb::from_center(point, Vec3::splat(radius)), |piece| {
                is_exposed = is_exposed
                    && (self.place(piece, pose).is_under(way)
                        || signed_distance(piece, &ball, at, &mut PairCache::default()).separation
                            > 0.0);
            });
        }
        is_exposed
    }

    fn place<'a>(&'a self, piece: &'a Convex, pose: Pose) -> Placed<'a> {
        let shape = self.shape;
        Placed { piece, shape, pose }
    }
}
