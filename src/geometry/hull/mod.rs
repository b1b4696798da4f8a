//! Convex hulls of point clouds: [`quickhull`] finds the triangles, and [`merge`] joins those that
//! share a plane, so that a hull rests on whole faces.

mod merge;
mod quickhull;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DVec3, UVec4, Vec4};

use super::{MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Vec3};
use merge::Polygon;

/// Above this many vertices, walking along edges finds the farthest sooner than trying them all.
const MOST_TO_SCAN: usize = 96;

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
    pub vertex: u32,
    /// The edge to the next corner. The face on its other side knows it by the same number.
    pub edge: u32,
}

/// An edge as seen from one end.
#[derive(Clone, Copy, Debug)]
struct Spoke {
    far_vertex: u32,
    left_face: u32,
}

impl Hull {
    /// Each face's outward normal and its corners, counter-clockwise from outside.
    pub fn polygons(&self) -> impl Iterator<Item = (Vec3, Vec<Vec3>)> {
        self.faces.iter().map(|face| {
            let corners = self.corners_of(face).iter();
            (
                face.normal,
                corners
                    .map(|corner| self.vertex(corner.vertex as usize))
                    .collect(),
            )
        })
    }

    pub(super) fn new(points: &[Vec3]) -> Result<Self, ShapeError> {
        if let Some(index) = points.iter().position(|point| !point.is_finite()) {
            return Err(ShapeError::BadPoint { index });
        }
        if points.len() < 4 {
            return Err(ShapeError::TooFewPoints {
                count: points.len(),
            });
        }
        let points: Vec<DVec3> = points.iter().map(|point| point.as_dvec3()).collect();
        let mesh = quickhull::triangulate(&points).ok_or(ShapeError::FlatHull)?;
        let triangles = mesh
            .triangles
            .iter()
            .map(|triangle| triangle.corners.map(|i| points[i]));
        let mass = MassProperties::of_surface(points[mesh.triangles[0].corners[0]], triangles);
        let (vertices, polygons) = merge::into_polygons(&points, &mesh);
        Ok(Self::assemble(vertices, &polygons, mass))
    }

    fn assemble(vertices: Vec<Vec3>, polygons: &[Polygon], mass: MassProperties) -> Self {
        let (faces, corners) = link_faces(&vertices, polygons);
        let (spokes, first_spoke) = link_vertices(vertices.len(), polygons);
        let center = mass.frame.position;
        let clearances = faces
            .iter()
            .map(|face| face.offset - face.normal.dot(center));
        let stride = if vertices.len() > MOST_TO_SCAN {
            vertices.len() / 32
        } else {
            1
        };
        Self {
            lanes: into_lanes(&vertices, stride),
            inner_radius: clearances.fold(f32::INFINITY, f32::min).max(0.0),
            outer_radius: farthest_distance(&vertices, center),
            stride,
            vertices,
            faces,
            corners,
            spokes,
            first_spoke,
            mass,
        }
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
        let spans = [rows.x_axis, rows.y_axis, rows.z_axis].map(|axis| self.span_along(axis));
        Aabb {
            min: pose.position + Vec3::from(spans.map(|span| span.0)),
            max: pose.position + Vec3::from(spans.map(|span| span.1)),
        }
    }

    #[inline]
    fn span_along(&self, axis: Vec3) -> (f32, f32) {
        if self.stride > 1 {
            let end = |direction| self.vertex(self.farthest_vertex(direction)).dot(axis);
            return (end(-axis), end(axis));
        }
        let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for heights in self.heights_along(axis) {
            low = Vec4::select(heights.cmplt(low), heights, low);
            high = Vec4::select(heights.cmpgt(high), heights, high);
        }
        (low.min_element(), high.max_element())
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
        let mut indices = UVec4::new(0, 1, 2, 3).as_vec4();
        let (mut best, mut best_indices) = (Vec4::NEG_INFINITY, indices);
        for heights in self.heights_along(direction) {
            let higher = heights.cmpgt(best);
            best = Vec4::select(higher, heights, best);
            best_indices = Vec4::select(higher, indices, best_indices);
            indices += 4.0;
        }
        let lane = best
            .cmpeq(Vec4::splat(best.max_element()))
            .bitmask()
            .trailing_zeros()
            % 4;
        let index = best_indices.to_array()[lane as usize] as u8 as usize;
        if self.stride == 1 {
            index
        } else {
            self.climb(index * self.stride, direction.as_dvec3())
        }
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

    /// Of the faces at the farthest vertex along `direction`, the one that faces it most squarely.
    #[inline]
    pub(super) fn face_toward(&self, direction: Vec3) -> usize {
        let (mut best, mut best_alignment) = (0, f32::NEG_INFINITY);
        for spoke in self.spokes_of(self.farthest_vertex(direction)) {
            let alignment = self.faces[spoke.left_face as usize].normal.dot(direction);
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

/// Spare lanes repeat their first vertex, so they never beat it.
fn into_lanes(vertices: &[Vec3], stride: usize) -> Vec<[Vec4; 3]> {
    let samples: Vec<Vec3> = vertices.iter().copied().step_by(stride).collect();
    let pack = |four: &[Vec3], axis: usize| {
        Vec4::from([0, 1, 2, 3].map(|lane| four.get(lane).unwrap_or(&samples[lane])[axis]))
    };
    samples
        .chunks(4)
        .map(|four| [0, 1, 2].map(|axis| pack(four, axis)))
        .collect()
}

fn link_faces(vertices: &[Vec3], polygons: &[Polygon]) -> (Vec<HullFace>, Vec<HullCorner>) {
    let (mut faces, mut corners, mut edges) = (Vec::new(), Vec::new(), BTreeMap::new());
    for polygon in polygons {
        let start = corners.len() as u32;
        for (from, to) in polygon.edges() {
            let unused = edges.len() as u32;
            let edge = *edges.entry((from.min(to), from.max(to))).or_insert(unused);
            corners.push(HullCorner {
                vertex: from as u32,
                edge,
            });
        }
        let heights = polygon
            .corners
            .iter()
            .map(|&i| vertices[i].dot(polygon.normal));
        let offset = heights.fold(f32::NEG_INFINITY, f32::max);
        faces.push(HullFace {
            normal: polygon.normal,
            offset,
            corners: start..corners.len() as u32,
        });
    }
    (faces, corners)
}

fn link_vertices(count: usize, polygons: &[Polygon]) -> (Vec<Spoke>, Vec<u32>) {
    let mut around = vec![Vec::new(); count];
    for (face, polygon) in polygons.iter().enumerate() {
        for (from, to) in polygon.edges() {
            around[from].push(Spoke {
                far_vertex: to as u32,
                left_face: face as u32,
            });
        }
    }
    let mut first_spoke = vec![0];
    for (vertex, spokes) in around.iter().enumerate() {
        first_spoke.push(first_spoke[vertex] + spokes.len() as u32);
    }
    (around.concat(), first_spoke)
}
