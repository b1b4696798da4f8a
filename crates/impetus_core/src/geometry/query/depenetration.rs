//! Minimum translation vectors for a convex shape that penetrates a mesh or a compound.
//!
//! Each piece has its own minimum translation, but that may cross an internal edge and push the
//! shape into the next piece. It is then rejected in favour of the piece's face normals. One
//! translation stands for all the pieces whose overlap it resolves. So a floor of many triangles
//! gives one, and the corner of a room gives three.
//!
//! A *penetration* here is such a translation, as a [`Proximity`]: `-separation` along `normal`.

use super::Obstacle;
use super::placed::{PlacedPiece, tolerance};
use crate::geometry::distance::signed_distance;
use crate::geometry::{Convex, Hull, PairCache, Proximity};
use crate::math::{Aabb, Pose, Rot, Vec3};

/// Of more surfaces than this, only the deepest are reported.
const MAX_PENETRATIONS: usize = 8;
/// Building the hull of more pieces than this would cost too much.
const MAX_RIDGE_PIECES: usize = 16;

/// A shape among the parts of one collider.
pub struct Overlap<'a> {
    pub shape: &'a Convex,
    /// A piece that is this near counts as touched.
    pub clearance: f32,
    /// The parts near the shape, each with the shape's pose in its frame.
    pub parts: &'a [(Obstacle<'a>, Pose)],
}

impl Overlap<'_> {
    /// One for each surface that the shape touches, deepest first, in the shape's frame.
    pub fn penetrations(&self) -> Vec<Proximity> {
        let touched = self.touched_pieces();
        let mut remaining: Vec<_> = (touched.iter())
            .map(|(piece, pose, own)| (self.place(piece, *pose), own.separation))
            .collect();
        // Each candidate has a point to test for being internal. A triangle's face never is.
        let mut candidates: Vec<(Proximity, Option<Vec3>)> = Vec::new();
        for (&(placed, _), (.., own)) in remaining.iter().zip(&touched) {
            let is_solid = placed.piece.has_volume();
            candidates.push((*own, Some(own.on_a)));
            placed.each_face(|penetration, center| {
                candidates.push((penetration, is_solid.then_some(center)))
            });
        }
        candidates.extend(
            self.penetration_of_hull(&touched)
                .map(|penetration| (penetration, Some(penetration.on_a))),
        );
        candidates.sort_by(|a, b| b.0.separation.total_cmp(&a.0.separation));

        let mut chosen: Vec<(PlacedPiece, Proximity)> = Vec::new();
        for _ in 0..MAX_PENETRATIONS {
            let Some(&(deepest, gap)) = remaining.first() else {
                break;
            };
            let shortest = candidates.iter().find(|(penetration, point)| {
                penetration.separation <= gap + deepest.tolerance()
                    && deepest.is_resolved_by(penetration)
                    && point.is_none_or(|on_a| {
                        self.is_exposed(&Proximity {
                            on_a,
                            ..*penetration
                        })
                    })
            });
            remaining.remove(0);
            let Some(&(penetration, _)) = shortest else {
                continue;
            };
            remaining.retain(|(placed, _)| !placed.is_resolved_by(&penetration));
            chosen.retain(|(placed, _)| !placed.is_resolved_by(&penetration));
            chosen.push((deepest, penetration));
        }
        let mut found: Vec<_> = chosen
            .into_iter()
            .map(|(_, penetration)| penetration)
            .collect();
        found.sort_by(|a, b| a.separation.total_cmp(&b.separation));
        found
    }

    /// Where pieces form a convex edge or corner, the translation that clears them all may be none
    /// of their own. It is then that of their convex hull.
    fn penetration_of_hull(&self, touched: &[(Convex, Pose, Proximity)]) -> Option<Proximity> {
        let [(_, frame, deepest), _, ..] = touched else {
            return None;
        };
        let is_penetrating = deepest.separation < -tolerance(self.shape, *frame);
        (is_penetrating && touched.len() <= MAX_RIDGE_PIECES && !self.is_exposed(deepest))
            .then_some(())?;
        let corners = touched.iter().flat_map(|(piece, pose, _)| {
            let corners = piece.vertices().into_iter();
            corners.map(move |corner| *frame * pose.to_local_point(corner))
        });
        let hull = Convex::Hull(Hull::new(&Vec::from_iter(corners)).ok()?.into());
        let penetration = signed_distance(&hull, self.shape, *frame, &mut PairCache::default());
        let penetration = penetration.moved_by(frame.inverse());
        let holds_it = |(piece, pose, _): &(Convex, Pose, Proximity)| {
            let radius = tolerance(self.shape, *pose);
            Obstacle::Convex(piece)
                .nearest_to(*pose * penetration.on_a, radius)
                .is_some()
        };
        touched.iter().any(holds_it).then_some(penetration)
    }

    /// Deepest first, each with the shape's pose in its frame and its own minimum translation.
    fn touched_pieces(&self) -> Vec<(Convex, Pose, Proximity)> {
        let mut touched = Vec::new();
        for &(part, pose) in self.parts {
            let reach = self.clearance + tolerance(self.shape, pose);
            part.each_piece_in(self.shape.aabb(pose).grown(reach), |piece, site| {
                let pose = site.to_local(pose);
                if self.place(piece, pose).height_over_triangle() > 2.0 * reach {
                    return;
                }
                let own = signed_distance(piece, self.shape, pose, &mut PairCache::default());
                if own.separation <= reach {
                    touched.push((piece.clone(), pose, own.moved_by(pose.inverse())));
                }
            });
        }
        touched.sort_by(|a, b| a.2.separation.total_cmp(&b.2.separation));
        touched
    }

    /// Whether the point is on the outer surface: no piece that touches it extends beyond it along
    /// the normal, as one would at an internal edge.
    fn is_exposed(&self, penetration: &Proximity) -> bool {
        let mut is_exposed = true;
        for &(part, pose) in self.parts {
            let (point, radius) = (pose * penetration.on_a, tolerance(self.shape, pose));
            let (ball, at) = (Convex::Sphere { radius }, Pose::new(point, Rot::IDENTITY));
            part.each_piece_in(
                Aabb::from_center(point, Vec3::splat(radius)),
                |piece, site| {
                    let (pose, at) = (site.to_local(pose), site.to_local(at));
                    is_exposed = is_exposed
                        && (self.place(piece, pose).is_behind(penetration)
                            || signed_distance(piece, &ball, at, &mut PairCache::default())
                                .separation
                                > 0.0);
                },
            );
        }
        is_exposed
    }

    fn place<'a>(&'a self, piece: &'a Convex, pose: Pose) -> PlacedPiece<'a> {
        let shape = self.shape;
        PlacedPiece { piece, shape, pose }
    }
}
