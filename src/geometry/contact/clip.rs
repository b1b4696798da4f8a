//! Cuts one face, the *subject*, down to what lies over another, the *window*, as seen along the
//! contact normal (Sutherland and Hodgman).

use arrayvec::ArrayVec;

use super::face::{Face, Flat, MAX_CORNERS};
use super::feature::Feature;
use crate::math::Vec3;

/// A corner of the overlap, on the subject.
#[derive(Clone, Copy)]
struct Clipped {
    point: Vec3,
    on_window: Feature,
    on_subject: Feature,

    /// What the outline follows from here to the next corner.
    onward: Edge,
}

#[derive(Clone, Copy)]
enum Edge {
    Subject(Feature),
    /// The place in the window of the corner that it leaves.
    Window(u8),
}

/// Each side of the window adds at most one corner to a convex outline.
type Outline = ArrayVec<Clipped, { 2 * MAX_CORNERS }>;

/// How a subject is seen through a window.
pub struct View<'a> {
    pub window: &'a Face,
    pub plane: Flat,
    pub subject: &'a Face,
    /// The contact normal, from the window to the subject.
    pub toward: Vec3,
    /// A corner this near to the window's edge is on it. Faces that are exactly flush then keep
    /// their own corners, rather than cutting each other wherever rounding has it.
    pub slack: f32,
}

impl View<'_> {
    /// How far a point is from the window's plane, along the normal.
    #[inline]
    pub fn gap(&self, point: Vec3) -> f32 {
        (self.plane.normal.dot(point) - self.plane.offset) / self.plane.normal.dot(self.toward)
    }

    /// Reports each corner of the overlap: its place on the subject, its gap, and the features of
    /// the window and of the subject that make it.
    #[inline]
    pub fn clip(&self, report: &mut impl FnMut(Vec3, f32, Feature, Feature)) {
        let (mut outline, mut spare) = (&mut Outline::new(), &mut Outline::new());
        let on_window = self.window.feature();
        for corner in &self.subject.corners {
            outline.push(Clipped {
                point: corner.point,
                on_window,
                on_subject: corner.vertex,
                onward: Edge::Subject(corner.edge),
            });
        }
        let corners = &self.window.corners;
        for (side, from) in corners.iter().enumerate() {
            let to = corners.get(side + 1).unwrap_or(&corners[0]);
            let outward = (to.point - from.point).cross(self.toward);
            let plane = SidePlane {
                side,
                outward,
                offset: outward.dot(from.point),
                slack: self.slack * outward.length(),
            };
            if outline
                .iter()
                .any(|corner| plane.height(corner) > plane.slack)
            {
                spare.clear();
                self.cut(outline, &plane, spare);
                std::mem::swap(&mut outline, &mut spare);
            }
        }
        for corner in outline.iter() {
            report(
                corner.point,
                self.gap(corner.point),
                corner.on_window,
                corner.on_subject,
            );
        }
    }

    #[inline]
    fn cut(&self, outline: &[Clipped], plane: &SidePlane, kept: &mut Outline) {
        // A segment has one edge, not one there and one back.
        let edges = if outline.len() == 2 { 1 } else { outline.len() };
        let along_window = Edge::Window(plane.side as u8);
        let mut height = plane.height(&outline[0]);
        for (index, from) in outline.iter().enumerate() {
            let to = outline.get(index + 1).unwrap_or(&outline[0]);
            let next_height = plane.height(to);
            let crossing = || self.crossing(from, to, height / (height - next_height), plane.side);
            // The outline overflows only if rounding has made it concave, and can then spare a corner.
            let mut keep = |corner| _ = kept.try_push(corner);
            if height <= plane.slack {
                if next_height <= plane.slack || index >= edges {
                    keep(*from);
                } else if height >= -plane.slack {
                    keep(Clipped {
                        onward: along_window,
                        ..*from
                    });
                } else {
                    keep(*from);
                    keep(Clipped {
                        onward: along_window,
                        ..crossing()
                    });
                }
            } else if next_height < -plane.slack && index < edges {
                keep(crossing());
            }
            height = next_height;
        }
    }

    #[inline]
    fn crossing(&self, from: &Clipped, to: &Clipped, share: f32, side: usize) -> Clipped {
        let corners = &self.window.corners;
        let (on_window, on_subject) = match from.onward {
            Edge::Subject(edge) => (corners[side].edge, edge),
            Edge::Window(earlier) => {
                let shared = if usize::from(earlier) + 1 == side {
                    side
                } else {
                    earlier.into()
                };
                (corners[shared].vertex, self.subject.feature())
            }
        };
        Clipped {
            point: from.point + (to.point - from.point) * share,
            on_window,
            on_subject,
            onward: from.onward,
        }
    }
}

/// The plane through one side of the window, along the normal. Lengths are scaled by `outward`'s.
struct SidePlane {
    side: usize,
    outward: Vec3,
    offset: f32,
    slack: f32,
}

impl SidePlane {
    #[inline]
    fn height(&self, corner: &Clipped) -> f32 {
        self.outward.dot(corner.point) - self.offset
    }
}
