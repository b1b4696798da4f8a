//! The support vertex of a large hull, by hill climbing (Cameron 1997, "Enhancing GJK: Computing
//! Minimum and Penetration Distances between Convex Polyhedra").
//!
//! On a convex polyhedron, a vertex v is the support point along d if
//!
//! ```text
//! d · v ≥ d · w    for every neighbour w
//! ```
//!
//! Merged faces are convex only to a tolerance and could trap the search, so it follows the edges
//! of the exact triangles.

use glam::{DVec3, Vec4};

use super::packed::into_lanes;
use super::quickhull;
use crate::math::Vec3;

/// About how many vertices are scanned to choose where the climb starts.
const STARTS: usize = 32;

#[derive(Debug)]
pub struct HillClimb {
    starts: Vec<usize>,
    /// The starting vertices, packed four to a register.
    pub lanes: Vec<[Vec4; 3]>,
    neighbours: Vec<Vec<u32>>,
}

impl HillClimb {
    pub fn new(vertices: &[Vec3]) -> Option<Self> {
        let points: Vec<DVec3> = vertices.iter().map(|vertex| vertex.as_dvec3()).collect();
        let mut neighbours = vec![Vec::new(); vertices.len()];
        for triangle in quickhull::triangulate(&points)?.triangles {
            for side in 0..3 {
                neighbours[triangle.corners[side]].push(triangle.corners[(side + 1) % 3] as u32);
            }
        }
        let linked: Vec<usize> = (0..vertices.len())
            .filter(|&i| !neighbours[i].is_empty())
            .collect();
        let starts: Vec<usize> = linked
            .iter()
            .copied()
            .step_by(linked.len().div_ceil(STARTS))
            .collect();
        let lanes = into_lanes(&Vec::from_iter(starts.iter().map(|&start| vertices[start])));
        Some(Self {
            starts,
            lanes,
            neighbours,
        })
    }

    pub fn climb(&self, vertices: &[Vec3], start: usize, direction: Vec3) -> usize {
        let height_of = |vertex: usize| vertices[vertex].as_dvec3().dot(direction.as_dvec3());
        let mut vertex = self.starts[start];
        let mut height = height_of(vertex);
        loop {
            let from = vertex;
            for &neighbour in &self.neighbours[from] {
                let next = height_of(neighbour as usize);
                if next > height {
                    (vertex, height) = (neighbour as usize, next);
                }
            }
            if vertex == from {
                return vertex;
            }
        }
    }
}
