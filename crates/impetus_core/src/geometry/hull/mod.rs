//! Convex hulls of point clouds. [`quickhull`] finds the triangles, and [`merge`] joins coplanar
//! ones, so that a hull rests on whole faces.

mod build;
mod hill_climb;
mod merge;
mod packed;
pub(super) mod quickhull;

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::Vec4;

use super::MassProperties;
use crate::math::{Vec3, fast_max};
use hill_climb::HillClimb;
use packed::heights_along;

/// The cosine of 25 degrees. A face this near to the contact normal may touch before the manifold
/// is next computed.
pub const NEARLY_FACING: f32 = 0.9;

#[derive(Debug)]
pub struct Hull {
    vertices: Vec<Vec3>,
    /// The X, Y and Z of four vertices at a time. Only lane-wise arithmetic is done on them, which
    /// gives the same bits on every platform.
    lanes: Vec<[Vec4; 3]>,
    /// Only for a hull too large to scan.
    hill_climb: Option<HillClimb>,
    faces: Vec<HullFace>,
    /// Every face's corners, counter-clockwise from outside.
    corners: Vec<HullCorner>,
    /// The faces at vertex `i` are `around[first_around[i]..first_around[i + 1]]`.
    around: Vec<u32>,
    first_around: Vec<u32>,
    pub(super) mass: MassProperties,
    pub(super) inner_radius: f32,
    /// About the centre of mass.
    pub(super) bounding_radius: f32,
    /// Whether two of its faces can both be within [`NEARLY_FACING`] of one direction.
    pub(super) has_shallow_edges: bool,
}

#[derive(Debug)]
pub(super) struct HullFace {
    pub normal: Vec3,
    pub offset: f32,
    /// The sine of half its sharpest corner's angle.
    pub bluntness: f32,
    corners: Range<u32>,
}

/// It holds only indices, so that many hulls fit in the processor's cache.
#[derive(Clone, Copy, Debug)]
pub(super) struct HullCorner {
    pub vertex: u32,
    /// The edge to the next corner. The face on its other side knows it by the same number.
    pub edge: u32,
}

impl Hull {
    /// Picks at most `budget` of the points, but at least four, that span most of their hull. If
    /// they have no hull it returns them all, so that [`Self::new`] can report why.
    pub fn outermost(points: Vec<Vec3>, budget: usize) -> Vec<Vec3> {
        let exact = Vec::from_iter(points.iter().map(|point| point.as_dvec3()));
        let is_finite = points.iter().all(|point| point.is_finite());
        let mesh =
            (is_finite && points.len() > 4).then(|| quickhull::triangulate_within(&exact, budget));
        let Some(mesh) = mesh.flatten() else {
            return points;
        };
        let corners = mesh.triangles.iter().flat_map(|triangle| triangle.corners);
        let corners = std::collections::BTreeSet::from_iter(corners);
        corners.into_iter().map(|index| points[index]).collect()
    }

    /// Each face's outward normal and its corners, counter-clockwise from outside.
    pub fn polygons(&self) -> impl Iterator<Item = (Vec3, Vec<Vec3>)> {
        self.faces.iter().map(|face| {
            let corners = self.corners_of(face).iter();
            (
                face.normal,
                corners.map(|it| self.vertex(it.vertex as usize)).collect(),
            )
        })
    }

    pub(super) fn bounding_radius_about(&self, point: Vec3) -> f32 {
        if point == self.mass.frame.position {
            self.bounding_radius
        } else {
            farthest_distance(&self.vertices, point)
        }
    }

    /// An index out of range gives the centre of mass, which is inside.
    #[inline]
    pub(super) fn vertex(&self, index: usize) -> Vec3 {
        *self
            .vertices
            .get(index)
            .unwrap_or(&self.mass.frame.position)
    }

    #[inline]
    pub(super) fn faces(&self) -> &[HullFace] {
        &self.faces
    }

    #[inline]
    pub(super) fn corners_of(&self, face: &HullFace) -> &[HullCorner] {
        &self.corners[face.corners.start as usize..face.corners.end as usize]
    }

    #[inline]
    pub(super) fn support_vertex(&self, direction: Vec3) -> usize {
        let mut indices = Vec4::new(0.0, 1.0, 2.0, 3.0);
        let (mut best, mut best_indices) = (Vec4::NEG_INFINITY, Vec4::ZERO);
        let scanned = self
            .hill_climb
            .as_ref()
            .map_or(&self.lanes, |hill_climb| &hill_climb.lanes);
        for heights in heights_along(scanned, direction) {
            // Indices only increase, so each lane's best is the greatest that has ever led.
            best_indices = best_indices.max(Vec4::select(heights.cmpgt(best), indices, Vec4::ZERO));
            best = best.max(heights);
            indices += 4.0;
        }
        let leading = best.cmpeq(Vec4::splat(best.max_element()));
        let index = Vec4::select(leading, best_indices, Vec4::ZERO).max_element() as i32 as usize;

        self.hill_climb.as_ref().map_or(index, |hill_climb| {
            hill_climb.climb(&self.vertices, index, direction)
        })
    }

    #[inline]
    pub(super) fn support_distance(&self, direction: Vec3) -> f32 {
        if self.hill_climb.is_some() {
            return self.vertex(self.support_vertex(direction)).dot(direction);
        }
        // Platforms differ on which zero is the greater; adding zero makes it positive on all.
        heights_along(&self.lanes, direction)
            .fold(Vec4::NEG_INFINITY, Vec4::max)
            .max_element()
            + 0.0
    }

    /// The least and the greatest height of its vertices along `direction`.
    #[inline(always)]
    pub(super) fn span_along(&self, direction: Vec3) -> [f32; 2] {
        if self.hill_climb.is_some() {
            return self.span_by_climbing(direction);
        }
        let (mut least, mut most) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for heights in heights_along(&self.lanes, direction) {
            (least, most) = (least.min(heights), most.max(heights));
        }
        [least.min_element() + 0.0, most.max_element() + 0.0]
    }

    #[inline(never)]
    fn span_by_climbing(&self, direction: Vec3) -> [f32; 2] {
        [
            -self.support_distance(-direction),
            self.support_distance(direction),
        ]
    }

    /// Visits the vertices whose height along `direction` is at least `level`, each with that
    /// height. It leaves out the corners of a face.
    #[inline]
    pub(super) fn each_vertex_above(
        &self,
        direction: Vec3,
        (level, face): (f32, usize),
        mut visit: impl FnMut(usize, f32),
    ) {
        // Sets of 64 vertices are bits, so that few branches depend on the heights.
        for (word, lanes) in self.lanes.chunks(16).enumerate() {
            let mut above = 0_u64;
            for (four, heights) in heights_along(lanes, direction).enumerate() {
                above |= u64::from(heights.cmpge(Vec4::splat(level)).bitmask()) << (4 * four);
            }
            for corner in self.corners_of(&self.faces[face]) {
                above &= !(u64::from(corner.vertex as usize / 64 == word) << (corner.vertex % 64));
            }
            while above != 0 {
                let vertex = 64 * word + above.trailing_zeros() as usize;
                if let Some(point) = self.vertices.get(vertex) {
                    visit(vertex, point.dot(direction));
                }
                above &= above - 1;
            }
        }
    }

    /// The faces at a vertex, with the cosines between their normals and `direction`.
    #[inline(always)]
    fn faces_at(&self, vertex: usize, direction: Vec3) -> impl Iterator<Item = (u32, f32)> {
        let own = self.first_around[vertex] as usize..self.first_around[vertex + 1] as usize;
        (self.around[own].iter())
            .map(move |&it| (it, self.faces[it as usize].normal.dot(direction)))
    }

    /// Whether any face at a vertex is [nearly facing](NEARLY_FACING) a direction.
    #[inline]
    pub(super) fn nearly_faces_at(&self, vertex: usize, direction: Vec3) -> bool {
        (self.faces_at(vertex, direction)).any(|(_, cosine)| cosine > NEARLY_FACING)
    }

    /// Of the faces at a vertex, the one whose normal is nearest to `direction`.
    #[inline]
    pub(super) fn face_at(&self, vertex: usize, direction: Vec3) -> usize {
        let (mut best, mut best_cosine) = (0, f32::NEG_INFINITY);
        for (face, cosine) in self.faces_at(vertex, direction) {
            best = select_unpredictable(cosine > best_cosine, face, best);
            best_cosine = fast_max(cosine, best_cosine);
        }
        best as usize
    }
}

fn farthest_distance(vertices: &[Vec3], point: Vec3) -> f32 {
    vertices
        .iter()
        .map(|vertex| vertex.distance_squared(point))
        .fold(0.0, f32::max)
        .sqrt()
}
