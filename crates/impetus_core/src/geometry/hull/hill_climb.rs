//! Finds the farthest vertex of a large hull by walking uphill along edges.
//!
//! On a convex solid, a vertex with no higher neighbour is the highest. Merged faces are convex
//! only to a tolerance and could trap the walk, so it keeps to the edges of the exact triangles.

use glam::{DVec3, Vec4};

use super::packed::into_lanes;
use super::quickhull;
use crate::math::Vec3;

/// About how many vertices a walk may start from.
const STARTS: usize = 32;

#[derive(Debug)]
pub struct HillClimb {
    starts: Vec<usize>,
    /// The starts, laid out as a hull's vertices are.
    pub lanes: Vec<[Vec4; 3]>,
    neighbors: Vec<Vec<u32>>,
}

impl HillClimb {
    pub fn new(vertices: &[Vec3]) -> Option<Self> {
        let points: Vec<DVec3> = vertices.iter().map(|vertex| vertex.as_dvec3()).collect();
        let mut neighbors = vec![Vec::new(); vertices.len()];
        for triangle in quickhull::triangulate(&points)?.triangles {
            for side in 0..3 {
                neighbors[triangle.corners[side]].push(triangle.corners[(side + 1) % 3] as u32);
            }
        }
        let linked: Vec<usize> = (0..vertices.len())
            .filter(|&i| !neighbors[i].is_empty())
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
            neighbors,
        })
    }

    pub fn climb(&self, vertices: &[Vec3], start: usize, direction: Vec3) -> usize {
        let height_of = |vertex: usize| vertices[vertex].as_dvec3().dot(direction.as_dvec3());
        let mut vertex = self.starts[start];
        let mut height = height_of(vertex);
        loop {
            let from = vertex;
            for &neighbor in &self.neighbors[from] {
                let next = height_of(neighbor as usize);
                if next > height {
                    (vertex, height) = (neighbor as usize, next);
                }
            }
            if vertex == from {
                return vertex;
            }
        }
    }
}
