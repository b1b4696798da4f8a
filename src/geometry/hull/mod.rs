//! Convex hulls of point clouds: [`quickhull`] finds the triangles, and [`merge`] joins those that
//! share a plane, so that a hull rests on whole faces.

mod build;
mod merge;
mod quickhull;

use std::ops::Range;

use glam::{DVec3, Vec4};

use super::MassProperties;
use crate::math::{Aabb, Mat3, Pose, Vec3};

#[derive(Debug)]
pub struct Hull {
    vertices: Vec<Vec3>,
    /// The X, Y and Z of four vertices at a time, spread evenly over a hull too large to scan.
    /// They meet only lane-wise arithmetic, which gives the same bits on every platform.
    lanes: Vec<[Vec4; 3]>,
    /// Lane `i` holds vertex `i * stride`.
    stride: usize,
    faces: Vec<HullFace>,
    /// Every face's corners, counter-clockwise from outside.
    corners: Vec<HullCorner>,
    /// The edges that leave vertex `i` are `spokes[first_spoke[i]..first_spoke[i + 1]]`.
    spokes: Vec<Spoke>,
    first_spoke: Vec<u32>,
    mass: MassProperties,
    inner_radius: f32,
    /// The reach from the centre of mass.
    outer_radius: f32,
}

#[derive(Debug)]
pub(super) struct HullFace {
    pub normal: Vec3,
    pub offset: f32,
    corners: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct HullCorner {
    /// A copy of the vertex, with a spare lane.
    pub point: Vec4,
    /// Unit, in the face and at right angles to `edge`.
    pub inward: Vec3,
    pub vertex: u32,
    /// The edge to the next corner. The face on its other side knows it by the same number.
    pub edge: u32,
}

/// An edge as seen from one end.
#[derive(Clone, Copy, Debug)]
struct Spoke {
    far_vertex: u32,
    left_face: u32,
    left_normal: Vec3,
}

impl Hull {
    /// Each face's outward normal and its corners, counter-clockwise from outside.
    pub fn polygons(&self) -> impl Iterator<Item = (Vec3, Vec<Vec3>)> {
        self.faces.iter().map(|face| {
            let corners = self.corners_of(face).iter();
            (
                face.normal,
                corners.map(|corner| corner.point.truncate()).collect(),
            )
        })
    }

    pub(super) fn mass(&self) -> MassProperties {
        self.mass
    }

    #[inline]
    pub(super) fn inner_ball(&self) -> (Vec3, f32) {
        (self.mass.frame.position, self.inner_radius)
    }

    #[inline]
    pub(super) fn extent(&self) -> f32 {
        self.outer_radius
    }

    pub(super) fn reach_from(&self, point: Vec3) -> f32 {
        if point == self.mass.frame.position {
            self.outer_radius
        } else {
            farthest_distance(&self.vertices, point)
        }
    }

    pub(super) fn aabb(&self, pose: Pose) -> Aabb {
        let rows = pose.rotation.to_mat3().transpose();
        let heights = |rows: Mat3| {
            Vec3::new(
                self.height_along(rows.x_axis),
                self.height_along(rows.y_axis),
                self.height_along(rows.z_axis),
            )
        };
        Aabb {
            min: pose.position - heights(-rows),
            max: pose.position + heights(rows),
        }
    }

    #[inline]
    fn heights_along(&self, axis: Vec3) -> impl Iterator<Item = Vec4> {
        self.lanes
            .iter()
            .map(move |[x, y, z]| *x * axis.x + *y * axis.y + *z * axis.z)
    }

    /// An index out of range gives the origin of the principal axes, which is inside.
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
    pub(super) fn farthest_vertex(&self, direction: Vec3) -> usize {
        let mut indices = Vec4::new(0.0, 1.0, 2.0, 3.0);
        let (mut best, mut best_indices) = (Vec4::NEG_INFINITY, Vec4::ZERO);
        for heights in self.heights_along(direction) {
            // Indices only rise, so the highest that ever led is the one that leads.
            best_indices = best_indices.max(Vec4::select(heights.cmpgt(best), indices, Vec4::ZERO));
            best = best.max(heights);
            indices += 4.0;
        }
        let leading = best.cmpeq(Vec4::splat(best.max_element()));
        let index = Vec4::select(leading, best_indices, Vec4::ZERO).max_element() as u8 as usize;

        if self.stride == 1 {
            index
        } else {
            self.climb(index * self.stride, direction.as_dvec3())
        }
    }

    #[inline]
    pub(super) fn height_along(&self, direction: Vec3) -> f32 {
        if self.stride > 1 {
            return self.vertex(self.farthest_vertex(direction)).dot(direction);
        }
        // Platforms differ on which zero is the greater; adding zero makes it positive on all.
        self.heights_along(direction)
            .fold(Vec4::NEG_INFINITY, Vec4::max)
            .max_element()
            + 0.0
    }

    /// On a convex solid, a vertex with no higher neighbour is the highest.
    fn climb(&self, mut vertex: usize, direction: DVec3) -> usize {
        let height_of = |vertex: usize| self.vertices[vertex].as_dvec3().dot(direction);
        let mut height = height_of(vertex);
        loop {
            let from = vertex;
            for spoke in self.spokes_of(from) {
                let next = height_of(spoke.far_vertex as usize);
                if next > height {
                    (vertex, height) = (spoke.far_vertex as usize, next);
                }
            }
            if vertex == from {
                return vertex;
            }
        }
    }

    /// Of the faces at a vertex, the one that faces `direction` most squarely.
    #[inline]
    pub(super) fn face_at(&self, vertex: usize, direction: Vec3) -> usize {
        let (mut best, mut best_alignment) = (0, f32::NEG_INFINITY);
        for spoke in self.spokes_of(vertex) {
            let alignment = spoke.left_normal.dot(direction);
            if alignment > best_alignment {
                (best, best_alignment) = (spoke.left_face as usize, alignment);
            }
        }
        best
    }

    #[inline]
    fn spokes_of(&self, vertex: usize) -> &[Spoke] {
        &self.spokes[self.first_spoke[vertex] as usize..self.first_spoke[vertex + 1] as usize]
    }
}

fn farthest_distance(vertices: &[Vec3], point: Vec3) -> f32 {
    vertices
        .iter()
        .map(|vertex| vertex.distance_squared(point))
        .fold(0.0, f32::max)
        .sqrt()
}
