//! Face merging: joins a hull's coplanar triangles into polygons (Gregorius 2014, "Implementing
//! Quickhull").
//!
//! A face grows from a seed triangle, with the normal n and a vertex o. It takes each neighbour
//! whose vertices p all have
//!
//! ```text
//! |n · (p - o)| ≤ tolerance
//! ```

use std::collections::BTreeMap;

use glam::DVec3;

use super::quickhull::Mesh;
use crate::math::Vec3;

/// How far a vertex may lie from its face's plane, as a fraction of the hull's length.
const COPLANAR: f64 = 1e-5;
/// The same as a fraction of its thickness, so that the two sides of a thin plate never merge.
const COPLANAR_IN_SHEET: f64 = 1e-2;

pub struct Polygon {
    pub normal: Vec3,
    /// Indices of vertices, counter-clockwise from outside.
    pub corners: Vec<usize>,
}

impl Polygon {
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.corners
            .iter()
            .copied()
            .zip(self.corners.iter().copied().cycle().skip(1))
    }
}

/// The vertices that are true corners, and the faces between them.
pub fn into_polygons(points: &[DVec3], mesh: &Mesh) -> (Vec<Vec3>, Vec<Polygon>) {
    let mut merger = Merger {
        points,
        mesh,
        tolerance: (COPLANAR * mesh.length).min(COPLANAR_IN_SHEET * mesh.thickness),
        triangle_owner: vec![None; mesh.triangles.len()],
        point_owner: vec![None; points.len()],
    };
    // Large triangles have accurate planes, so they go first and absorb the slivers.
    let mut seeds: Vec<_> = (0..mesh.triangles.len())
        .map(|i| (merger.area(i).length(), i))
        .collect();
    seeds.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut polygons = Vec::new();
    for (_, seed) in seeds {
        if merger.triangle_owner[seed].is_none() {
            let members = merger.grow(seed);
            polygons.push(merger.outline(seed, &members));
        }
    }
    drop_points_along_edges(points.len(), &mut polygons);
    (renumber(points, &mut polygons), polygons)
}

/// A patch of triangles is identified by its seed triangle.
struct Merger<'a> {
    points: &'a [DVec3],
    mesh: &'a Mesh,
    tolerance: f64,
    triangle_owner: Vec<Option<usize>>,
    /// The latest patch to take each point in.
    point_owner: Vec<Option<usize>>,
}

impl Merger<'_> {
    /// Along the normal, and twice the area long.
    fn area(&self, triangle: usize) -> DVec3 {
        let [a, b, c] = self.mesh.triangles[triangle]
            .corners
            .map(|i| self.points[i]);
        (b - a).cross(c - a)
    }

    /// Every triangle is tested against the seed's plane, so that a gentle curve cannot become one
    /// face.
    fn grow(&mut self, seed: usize) -> Vec<usize> {
        let normal = self.area(seed).normalize_or_zero();
        let origin = self.points[self.mesh.triangles[seed].corners[0]];
        let (mut members, mut candidates) = (Vec::new(), vec![seed]);
        while let Some(index) = candidates.pop() {
            let triangle = self.mesh.triangles[index];
            let in_plane = |&i: &usize| normal.dot(self.points[i] - origin).abs() <= self.tolerance;
            if index == seed && members.is_empty()
                || triangle.corners.iter().all(in_plane) && self.keeps_one_outline(index, seed)
            {
                self.triangle_owner[index] = Some(seed);
                for corner in triangle.corners {
                    self.point_owner[corner] = Some(seed);
                }
                members.push(index);
                candidates.extend(triangle.neighbours);
            }
        }
        members
    }

    /// A triangle may add one vertex or fill a notch, but may not enclose a hole.
    fn keeps_one_outline(&self, index: usize, patch: usize) -> bool {
        let triangle = self.mesh.triangles[index];
        let edges = triangle
            .neighbours
            .iter()
            .filter(|&&i| self.triangle_owner[i] == Some(patch));
        let points = triangle
            .corners
            .iter()
            .filter(|&&i| self.point_owner[i] == Some(patch));
        self.triangle_owner[index].is_none()
            && matches!((edges.count(), points.count()), (1, 2) | (2, 3))
    }

    fn outline(&self, patch: usize, members: &[usize]) -> Polygon {
        let mut next = BTreeMap::new();
        for triangle in members.iter().map(|&i| self.mesh.triangles[i]) {
            for side in
                (0..3).filter(|&side| self.triangle_owner[triangle.neighbours[side]] != Some(patch))
            {
                next.insert(triangle.corners[side], triangle.corners[(side + 1) % 3]);
            }
        }
        let walk = std::iter::successors(next.keys().next(), |corner| next.get(corner));
        let area: DVec3 = members.iter().map(|&i| self.area(i)).sum();
        Polygon {
            normal: area.normalize_or_zero().as_vec3(),
            corners: walk.take(next.len()).copied().collect(),
        }
    }
}

/// A point on only two faces lies along their common edge. It stays only if a face needs it.
fn drop_points_along_edges(point_count: usize, polygons: &mut [Polygon]) {
    let mut faces_at = vec![0; point_count];
    for &corner in polygons.iter().flat_map(|polygon| &polygon.corners) {
        faces_at[corner] += 1;
    }
    let mut kept: Vec<bool> = faces_at.iter().map(|&faces| faces > 2).collect();
    for polygon in polygons.iter() {
        if polygon
            .corners
            .iter()
            .filter(|&&corner| kept[corner])
            .count()
            < 3
        {
            polygon
                .corners
                .iter()
                .for_each(|&corner| kept[corner] = true);
        }
    }
    for polygon in polygons {
        polygon.corners.retain(|&corner| kept[corner]);
    }
}

/// Gathers the points that are in use, and has the polygons refer to them.
fn renumber(points: &[DVec3], polygons: &mut [Polygon]) -> Vec<Vec3> {
    let (mut vertices, mut new_index) = (Vec::new(), vec![None; points.len()]);
    for corner in polygons.iter_mut().flat_map(|polygon| &mut polygon.corners) {
        *corner = *new_index[*corner].get_or_insert_with(|| {
            vertices.push(points[*corner].as_vec3());
            vertices.len() - 1
        });
    }
    vertices
}
