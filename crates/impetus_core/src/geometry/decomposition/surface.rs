//! The mesh, tidied: welded, brought to unit size, and sorted into shells.

use std::cmp::Reverse;

use glam::DVec3;

use super::plane::{area, edges, ends, nearest_on_segment};
use super::sampling::rank;
use super::shells::{Kind, Shells};
use super::work::Work;
use crate::geometry::ShapeError;
use crate::geometry::mesh::{check, weld};
use crate::math::{Aabb, Vec3};

/// The finest precision. A plane through a small triangle misses the far corners of its face by
/// many times the rounding of a vertex.
const FINEST: f64 = 1e-5;
/// A triangle narrower than this has no reliable normal.
const NO_WIDTH: f64 = 1e-8;

pub struct Triangle {
    pub corners: [DVec3; 3],
    /// Zero if it has no area.
    pub normal: DVec3,
    /// The triangle across the edge that leaves each corner, if there is exactly one.
    pub neighbours: [Option<u32>; 3],
    pub shell: u32,
    /// The shells of a group are cut up together.
    pub group: u32,
    pub kind: Kind,
}

impl Triangle {
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        let mut best = (f64::INFINITY, point);
        for (from, to) in edges(&self.corners) {
            if (to - from).cross(point - from).dot(self.normal) <= 0.0 {
                let on_edge = nearest_on_segment(point, from, to);
                let distance = on_edge.distance_squared(point);
                if distance < best.0 {
                    best = (distance, on_edge);
                }
            }
        }
        if best.0.is_finite() {
            best.1
        } else {
            point - self.normal * self.normal.dot(point - self.corners[0])
        }
    }
}

pub struct Surface {
    pub points: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    pub groups: u32,
    /// The edges around each opening in a sheet.
    pub rims: Vec<Vec<[DVec3; 2]>>,
    /// Points this near a plane are in it.
    pub precision: f64,
    center: DVec3,
    size: f64,
}

impl Surface {
    /// The `apart` largest shells are each a group. All the others make one more.
    pub fn new(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        apart: usize,
        work: &Work,
    ) -> Result<Self, ShapeError> {
        check(vertices, triangles)?;
        if triangles.is_empty() {
            return Err(ShapeError::EmptyMesh);
        }
        let used = triangles.iter().flatten();
        let bounds = Aabb::around(used.map(|&index| vertices[index as usize]));
        let center = bounds.center() + 0.0;
        let centered = Vec::from_iter(vertices.iter().map(|&vertex| vertex - center));
        let (welded, triangles) = weld(&centered, triangles);
        let mut points = Vec::from_iter(welded.iter().map(|point| point.as_dvec3()));
        let (from, to) = ends(&points);
        let size = from.distance(to);
        if size == 0.0 {
            return Err(ShapeError::EmptyMesh);
        }
        points.iter_mut().for_each(|point| *point /= size);
        let largest = bounds.min.abs().max(bounds.max.abs()).max_element();

        let shells = Shells::new(points, &triangles, work);
        let triangles = shells.faces.iter().map(|face| {
            let corners = face.corners.map(|index| shells.points[index as usize]);
            let length = edges(&corners).map(|(from, to)| from.distance(to));
            let area = area(&corners);
            let has_area = area.length() > NO_WIDTH * length.sum::<f64>();
            Triangle {
                corners,
                normal: area.normalize_or_zero() * f64::from(u8::from(has_area)),
                neighbours: face.neighbours,
                shell: face.shell,
                group: 0,
                kind: face.kind,
            }
        });
        let mut triangles = Vec::from_iter(triangles);
        if triangles.iter().all(|it| it.normal == DVec3::ZERO) {
            return Err(ShapeError::EmptyMesh);
        }
        Ok(Self {
            groups: group(&mut triangles, apart),
            triangles,
            points: shells.points,
            rims: shells.rims,
            precision: FINEST.max(2.0 * f64::from(f32::EPSILON * largest) / size),
            center: center.as_dvec3(),
            size,
        })
    }

    /// In the coordinates that the mesh was given in.
    pub fn restore(&self, point: DVec3) -> Vec3 {
        (point * self.size + self.center).as_vec3()
    }

    /// The least thickness that survives rounding.
    pub fn thinnest(&self) -> f64 {
        4.0 * self.precision
    }
}

/// Returns how many groups there are.
fn group(triangles: &mut [Triangle], apart: usize) -> u32 {
    let mut areas = vec![0.0; triangles.len()];
    for triangle in &*triangles {
        areas[triangle.shell as usize] += area(&triangle.corners).length();
    }
    let mut shells = Vec::from_iter((0..areas.len()).filter(|&shell| areas[shell] > 0.0));
    shells.sort_by_key(|&shell| Reverse(rank(areas[shell])));
    shells.truncate(apart);
    let mut groups = vec![shells.len() as u32; areas.len()];
    for (group, &shell) in (0..).zip(&shells) {
        groups[shell] = group;
    }
    for triangle in triangles {
        triangle.group = groups[triangle.shell as usize];
    }
    shells.len() as u32 + 1
}
