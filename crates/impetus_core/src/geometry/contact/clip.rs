//! Sutherland-Hodgman clipping of the incident face to the side planes of the reference face
//! (Sutherland and Hodgman 1974, "Reentrant Polygon Clipping"; Catto 2006, "Fast and Simple Physics
//! using Sequential Impulses").
//!
//! Each side plane contains an edge of the reference face and the contact normal. The vertices
//! behind it are kept. An edge from p to q, at heights of opposite sign over it, is cut at
//!
//! ```text
//! p + (q - p) · height(p) / (height(p) - height(q))
//! ```

use glam::{Mat4, Vec4};

use super::feature_id::FeatureId;
use super::support_feature::{ClipVertex, Polygon, SupportFeature};
use crate::geometry::shapes::FacePlane;
use crate::math::Vec3;

/// A reference face with its plane, and the incident face, edge or point that is clipped to it.
pub struct Clipper<'a> {
    pub reference: &'a SupportFeature<'a>,
    pub plane: FacePlane,
    pub incident: &'a SupportFeature<'a>,
    /// The contact normal, from the reference face to the incident one.
    pub toward: Vec3,
    /// Distance along `toward` for each unit of height over the plane.
    pub gap_per_height: f32,
    /// A vertex this near to a side plane counts as on it. Faces that are exactly flush then keep
    /// their own vertices and ids, which rounding would otherwise change at every step.
    pub slop: f32,
    /// Points that are farther than this from the reference face may be left out.
    pub max_gap: f32,
}

impl Clipper<'_> {
    /// The distance of a point from the reference plane, along the contact normal.
    #[inline]
    pub fn gap(&self, point: Vec3) -> f32 {
        (self.plane.normal.dot(point) - self.plane.offset) * self.gap_per_height
    }

    /// Reports each vertex of the clipped polygon: its position on the incident face, its
    /// separation, and the reference and incident features that make it.
    #[inline(always)]
    pub fn clip(&self, report: impl FnMut(Vec3, f32, FeatureId, FeatureId)) {
        match self.small_incident_face() {
            Some(plane) => self.clip_small_faces(plane, report),
            None => self.clip_side_by_side(report),
        }
    }

    #[inline(always)]
    pub(super) fn clip_side_by_side(
        &self,
        mut report: impl FnMut(Vec3, f32, FeatureId, FeatureId),
    ) {
        let (mut front, mut back) = (&mut Polygon::new(), &mut Polygon::new());
        let mut is_clipped = false;
        for first in (0..self.reference.vertices.len()).step_by(4) {
            let sides = FourSidePlanes::of(self.reference.vertices, first, self.toward, self.slop);
            let mut clipping = sides.clipping(self.incident.vertices);
            while clipping != 0 {
                let lane = clipping.trailing_zeros() as usize % 4;
                back.clear();
                self.clip_to_side(
                    if is_clipped {
                        front
                    } else {
                        self.incident.vertices
                    },
                    sides.side(first, lane),
                    back,
                );
                std::mem::swap(&mut front, &mut back);
                (is_clipped, clipping) = (true, clipping & (clipping - 1));
            }
        }
        for corner in if is_clipped {
            front
        } else {
            self.incident.vertices
        } {
            let on_reference = corner
                .clipped_by
                .unwrap_or(FeatureId::face(self.plane.index));
            report(
                corner.point(),
                self.gap(corner.point()),
                on_reference,
                corner.vertex,
            );
        }
    }

    #[inline(always)]
    fn clip_to_side(&self, polygon: &[ClipVertex], side: SidePlane, kept: &mut Polygon) {
        let Some(first) = polygon.first() else { return };
        // A segment has one edge, not one there and one back.
        let edges = if polygon.len() == 2 { 1 } else { polygon.len() };
        let along_side = Some(side.index as u8);
        // The polygon overflows only if rounding has made it concave, and then a vertex can be
        // spared.
        let mut keep = |corner| _ = kept.try_push(corner);
        let mut height = side.height(first);
        for (index, from) in polygon.iter().enumerate() {
            let to = polygon.get(index + 1).unwrap_or(first);
            let next_height = side.height(to);
            let intersection =
                || self.intersection(from, to, height / (height - next_height), side.index);
            if height <= side.slop {
                if next_height <= side.slop || index >= edges {
                    keep(*from);
                } else if height >= -side.slop {
                    keep(ClipVertex {
                        along_side,
                        ..*from
                    });
                } else {
                    keep(*from);
                    keep(ClipVertex {
                        along_side,
                        ..intersection()
                    });
                }
            } else if next_height < -side.slop && index < edges {
                keep(intersection());
            }
            height = next_height;
        }
    }

    #[inline(always)]
    fn intersection(
        &self,
        from: &ClipVertex,
        to: &ClipVertex,
        fraction: f32,
        side: usize,
    ) -> ClipVertex {
        let vertices = self.reference.vertices;
        let (on_reference, on_incident) = match from.along_side.map(usize::from) {
            None => (vertices[side].edge, from.edge),
            Some(earlier) => {
                let shared = if earlier + 1 == side { side } else { earlier };
                (vertices[shared].vertex, self.incident.feature())
            }
        };
        ClipVertex {
            lanes: from.lanes + (to.lanes - from.lanes) * fraction,
            vertex: on_incident,
            clipped_by: Some(on_reference),
            ..*from
        }
    }
}

/// The plane through one edge of the reference face, along the contact normal. `outward` is not
/// normalised, so `offset` and `slop` are scaled by its length.
struct SidePlane {
    index: usize,
    outward: Vec3,
    offset: f32,
    slop: f32,
}

impl SidePlane {
    #[inline]
    fn height(&self, corner: &ClipVertex) -> f32 {
        self.outward.dot(corner.point()) - self.offset
    }
}

/// A [`SidePlane`] in each lane.
pub struct FourSidePlanes {
    pub outward: [Vec4; 3],
    pub offset: Vec4,
    pub slop: Vec4,
}

impl FourSidePlanes {
    /// Lanes beyond the last side get an edge of zero length, which clips nothing.
    #[inline(always)]
    pub fn of(vertices: &[ClipVertex], first: usize, toward: Vec3, slop: f32) -> Self {
        let at = |lane: usize| vertices.get(first + lane).unwrap_or(&vertices[0]).lanes;
        let from = Mat4::from_cols(at(0), at(1), at(2), at(3)).transpose();
        let to = Mat4::from_cols(at(1), at(2), at(3), at(4)).transpose();
        let along = [
            to.x_axis - from.x_axis,
            to.y_axis - from.y_axis,
            to.z_axis - from.z_axis,
        ];
        let x = along[1] * toward.z - along[2] * toward.y;
        let y = along[2] * toward.x - along[0] * toward.z;
        let z = along[0] * toward.y - along[1] * toward.x;
        Self {
            outward: [x, y, z],
            offset: x * from.x_axis + y * from.y_axis + z * from.z_axis,
            slop: (x * x + y * y + z * z).map(f32::sqrt) * slop,
        }
    }

    /// A point's height over each side plane.
    #[inline(always)]
    pub fn heights(&self, at: Vec4) -> Vec4 {
        let [x, y, z] = self.outward;
        x * at.x + y * at.y + z * at.z - self.offset
    }

    /// A bit for each side plane that has a vertex outside it.
    #[inline]
    fn clipping(&self, vertices: &[ClipVertex]) -> u32 {
        let outside = |it: &ClipVertex| self.heights(it.lanes).cmpgt(self.slop).bitmask();
        vertices.iter().fold(0, |bits, it| bits | outside(it))
    }

    #[inline]
    fn side(&self, first: usize, lane: usize) -> SidePlane {
        let pick = |lanes: &Vec4| lanes.as_ref()[lane];
        let [x, y, z] = &self.outward;
        SidePlane {
            index: first + lane,
            outward: Vec3::new(pick(x), pick(y), pick(z)),
            offset: pick(&self.offset),
            slop: pick(&self.slop),
        }
    }
}
