//! Cuts one face, the *subject*, down to what lies over another, the *window*, as seen along the
//! contact normal (Sutherland and Hodgman).

use glam::{Mat4, Vec4};

use super::face::{Corner, Face, Outline};
use super::feature::Feature;
use crate::geometry::shapes::FacePlane;
use crate::math::Vec3;

/// How a subject is seen through a window.
pub struct View<'a> {
    pub window: &'a Face<'a>,
    pub plane: FacePlane,
    pub subject: &'a Face<'a>,
    /// The contact normal, from the window to the subject.
    pub toward: Vec3,
    /// Distance along `toward` for each unit of height over the plane.
    pub slant: f32,
    /// A corner this near to the window's edge is on it. Faces that are exactly flush then keep
    /// their own corners, rather than cutting each other wherever rounding has it.
    pub slack: f32,
}

impl View<'_> {
    /// How far a point is from the window's plane, along the normal.
    #[inline]
    pub fn gap(&self, point: Vec3) -> f32 {
        (self.plane.normal.dot(point) - self.plane.offset) * self.slant
    }

    /// Reports each corner of the overlap: its place on the subject, its gap, and the features of
    /// the window and of the subject that make it.
    #[inline(always)]
    pub fn clip(&self, mut report: impl FnMut(Vec3, f32, Feature, Feature)) {
        let (mut front, mut back) = (&mut Outline::new(), &mut Outline::new());
        let mut is_cut = false;
        for first in (0..self.window.corners.len()).step_by(4) {
            let sides = self.four_sides(first);
            let mut cutting = sides.cutting(self.subject.corners);
            while cutting != 0 {
                let lane = cutting.trailing_zeros() as usize % 4;
                back.clear();
                self.cut(
                    if is_cut { front } else { self.subject.corners },
                    sides.side(first, lane),
                    back,
                );
                std::mem::swap(&mut front, &mut back);
                (is_cut, cutting) = (true, cutting & (cutting - 1));
            }
        }
        for corner in if is_cut { front } else { self.subject.corners } {
            let on_window = corner.cut_by.unwrap_or(Feature::face(self.plane.index));
            report(
                corner.point(),
                self.gap(corner.point()),
                on_window,
                corner.vertex,
            );
        }
    }

    /// Lanes beyond the last side get an edge of no length, which cuts nothing.
    #[inline(always)]
    fn four_sides(&self, first: usize) -> FourSides {
        let corners = self.window.corners;
        let at = |lane: usize| corners.get(first + lane).unwrap_or(&corners[0]).lanes;
        let from = Mat4::from_cols(at(0), at(1), at(2), at(3)).transpose();
        let to = Mat4::from_cols(at(1), at(2), at(3), at(4)).transpose();
        let along = [
            to.x_axis - from.x_axis,
            to.y_axis - from.y_axis,
            to.z_axis - from.z_axis,
        ];
        let x = along[1] * self.toward.z - along[2] * self.toward.y;
        let y = along[2] * self.toward.x - along[0] * self.toward.z;
        let z = along[0] * self.toward.y - along[1] * self.toward.x;
        FourSides {
            outward: [x, y, z],
            offset: x * from.x_axis + y * from.y_axis + z * from.z_axis,
            slack: (x * x + y * y + z * z).map(f32::sqrt) * self.slack,
        }
    }

    #[inline(always)]
    fn cut(&self, outline: &[Corner], side: Side, kept: &mut Outline) {
        let Some(first) = outline.first() else { return };
        // A segment has one edge, not one there and one back.
        let edges = if outline.len() == 2 { 1 } else { outline.len() };
        let follows = Some(side.index as u8);
        // The outline overflows only if rounding has made it concave, and can then spare a corner.
        let mut keep = |corner| _ = kept.try_push(corner);
        let mut height = side.height(first);
        for (index, from) in outline.iter().enumerate() {
            let to = outline.get(index + 1).unwrap_or(first);
            let next_height = side.height(to);
            let crossing = || self.crossing(from, to, height / (height - next_height), side.index);
            if height <= side.slack {
                if next_height <= side.slack || index >= edges {
                    keep(*from);
                } else if height >= -side.slack {
                    keep(Corner { follows, ..*from });
                } else {
                    keep(*from);
                    keep(Corner {
                        follows,
                        ..crossing()
                    });
                }
            } else if next_height < -side.slack && index < edges {
                keep(crossing());
            }
            height = next_height;
        }
    }

    #[inline(always)]
    fn crossing(&self, from: &Corner, to: &Corner, share: f32, side: usize) -> Corner {
        let corners = self.window.corners;
        let (on_window, on_subject) = match from.follows.map(usize::from) {
            None => (corners[side].edge, from.edge),
            Some(earlier) => {
                let shared = if earlier + 1 == side { side } else { earlier };
                (corners[shared].vertex, self.subject.feature())
            }
        };
        Corner {
            lanes: from.lanes + (to.lanes - from.lanes) * share,
            vertex: on_subject,
            cut_by: Some(on_window),
            ..*from
        }
    }
}

/// The plane through one side of the window, along the normal. Lengths are scaled by `outward`'s.
struct Side {
    index: usize,
    outward: Vec3,
    offset: f32,
    slack: f32,
}

impl Side {
    #[inline]
    fn height(&self, corner: &Corner) -> f32 {
        self.outward.dot(corner.point()) - self.offset
    }
}

/// A [`Side`] in each lane.
struct FourSides {
    outward: [Vec4; 3],
    offset: Vec4,
    slack: Vec4,
}

impl FourSides {
    /// A bit for each side that has a corner beyond it.
    #[inline]
    fn cutting(&self, corners: &[Corner]) -> u32 {
        let [x, y, z] = self.outward;
        corners.iter().fold(0, |bits, Corner { lanes: at, .. }| {
            bits | (x * at.x + y * at.y + z * at.z - self.offset)
                .cmpgt(self.slack)
                .bitmask()
        })
    }

    #[inline]
    fn side(&self, first: usize, lane: usize) -> Side {
        let pick = |lanes: &Vec4| lanes.as_ref()[lane];
        let [x, y, z] = &self.outward;
        Side {
            index: first + lane,
            outward: Vec3::new(pick(x), pick(y), pick(z)),
            offset: pick(&self.offset),
            slack: pick(&self.slack),
        }
    }
}
