//! From a point cloud to a [`Hull`], laid out for queries.

use std::collections::BTreeMap;

use glam::DVec3;

use super::hill_climb::HillClimb;
use super::merge::{self, Polygon};
use super::packed::into_lanes;
use super::{Hull, HullCorner, HullFace, NEARLY_FACING, farthest_distance, quickhull};
use crate::geometry::{MassProperties, ShapeError};
use crate::math::Vec3;

/// Above this many vertices, hill climbing finds a support point faster than a scan.
const MAX_SCANNED_VERTICES: usize = 96;

impl Hull {
    pub(in crate::geometry) fn new(points: &[Vec3]) -> Result<Self, ShapeError> {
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
        let (around, first_around) = link_vertices(vertices.len(), polygons);
        let center = mass.frame.position;
        let clearances = faces
            .iter()
            .map(|face| face.offset - face.normal.dot(center));
        let hill_climb = (vertices.len() > MAX_SCANNED_VERTICES)
            .then(|| HillClimb::new(&vertices))
            .flatten();
        Self {
            lanes: into_lanes(&vertices),
            inner_radius: clearances.fold(f32::INFINITY, f32::min).max(0.0),
            bounding_radius: farthest_distance(&vertices, center),
            has_shallow_edges: has_shallow_edges(&faces),
            hill_climb,
            vertices,
            faces,
            corners,
            around,
            first_around,
            mass,
        }
    }
}

fn has_shallow_edges(faces: &[HullFace]) -> bool {
    let cosine = 2.0 * NEARLY_FACING * NEARLY_FACING - 1.0;
    // Only so many normals fit on a sphere before two are close, so this ends early.
    let is_close = |(index, face): (usize, &HullFace)| {
        faces[..index]
            .iter()
            .any(|it| it.normal.dot(face.normal) > cosine)
    };
    faces.iter().enumerate().any(is_close)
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
            bluntness: bluntness(vertices, polygon),
            corners: start..corners.len() as u32,
        });
    }
    (faces, corners)
}

/// The sine of half the sharpest corner's angle. That is the length of the mean of its two edges'
/// inward normals.
fn bluntness(vertices: &[Vec3], polygon: &Polygon) -> f32 {
    let inward = |(from, to): (usize, usize)| {
        (polygon.normal.cross(vertices[to] - vertices[from])).normalize_or_zero()
    };
    let normals = Vec::from_iter(polygon.edges().map(inward));
    let neighbours = normals.iter().zip(normals.iter().cycle().skip(1));
    let sines = neighbours.map(|(a, b)| a.midpoint(*b).length());
    sines.fold(1.0, f32::min)
}

fn link_vertices(count: usize, polygons: &[Polygon]) -> (Vec<u32>, Vec<u32>) {
    let mut around = vec![Vec::new(); count];
    for (face, polygon) in polygons.iter().enumerate() {
        for &corner in &polygon.corners {
            around[corner].push(face as u32);
        }
    }
    let mut first_around = vec![0];
    for (vertex, faces) in around.iter().enumerate() {
        first_around.push(first_around[vertex] + faces.len() as u32);
    }
    (around.concat(), first_around)
}
