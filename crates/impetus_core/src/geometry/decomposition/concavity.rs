//! The collision-aware concavity: how far a hull reaches into the air, on its faces or inside it
//! (after Wei, Liu, Ling and Su 2022).
//!
//! ```text
//! concavity = max distance(p, solid),   over the points p of the hull
//! ```
//!
//! The inside is stood for by [`probes`]. The faces are searched by branch and bound: a distance
//! changes no faster than the point moves, and the distance to one triangle is greatest at a corner.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::field::Field;
use super::plane::{bounds, farthest, mean};
use super::polytope::Polytope;
use super::probes::{self, Hole, Probe};
use super::sampling::rank;
use crate::geometry::bvh::Bvh;

/// A patch is searched only if it could beat the worst point so far by this factor.
const WORTH_FINDING: f64 = 1.1;
/// The most samples on one hull's faces.
pub const THOROUGH: usize = 400;
/// The most corners of a hull that is measured.
pub const MEASURED_CORNERS: usize = 128;

pub struct Gauge<'a> {
    pub field: &'a Field<'a>,
    pub tolerance: f64,
    probes: Vec<Probe>,
    tree: Bvh,
}

impl<'a> Gauge<'a> {
    pub fn new(field: &'a Field<'a>, tolerance: f64) -> Self {
        let probes = probes::place(field, tolerance);
        let boxes = probes.iter().map(|probe| bounds(&[probe.point]));
        Self {
            field,
            tolerance,
            tree: Bvh::new((0..).zip(boxes).collect()),
            probes,
        }
    }

    pub fn hull(&self, points: &[DVec3], corners: usize) -> Option<Polytope> {
        let thickness = self.field.surface.thinnest();
        Polytope::counted(points, thickness, corners, self.field.work)
    }

    /// The point of the hull that is farthest into the air, as far as so many samples show.
    pub fn worst(&self, hull: &Polytope, samples: usize) -> Probe {
        let mut worst = Probe {
            point: hull.corners[0],
            concavity: 0.0,
            hole: None,
        };
        let visit = |index: u32| {
            let probe = self.probes[index as usize];
            self.field.work.spend(2);
            if probe.concavity > worst.concavity {
                self.field.work.spend(hull.planes.len() / 16);
                if hull.contains(probe.point) {
                    worst = probe;
                }
            }
        };
        self.tree.each_overlapping(&hull.bounds, visit);
        self.search_faces(hull, samples, worst)
    }

    /// The points of a narrow hole's wall whose probes the hull covers.
    pub fn walls(&self, hull: &Polytope, hole: &Hole) -> Vec<DVec3> {
        let near = bounds(&[hole.wall]).grown(2.0 * hole.across.length() as f32);
        let mut walls = Vec::new();
        let visit = |index: u32| {
            let probe = self.probes[index as usize];
            walls.extend(
                probe
                    .hole
                    .filter(|_| hull.contains(probe.point))
                    .map(|it| it.wall),
            );
        };
        self.tree.each_overlapping(&near, visit);
        walls
    }

    fn search_faces(&self, hull: &Polytope, samples: usize, mut worst: Probe) -> Probe {
        // A hull's corners are on the solid, so no point of a face is farther than its radius.
        let mut patches = hull.triangles.clone();
        let mut queue = BinaryHeap::from_iter(patches.iter().map(|it| rank(radius(it))).zip(0..));
        for _ in 0..samples {
            let enough = rank(self.tolerance.max(WORTH_FINDING * worst.concavity));
            let Some((_, index)) = queue.pop().filter(|&(bound, _)| bound > enough) else {
                break;
            };
            if self.field.work.is_spent() {
                break;
            }
            let patch: [DVec3; 3] = patches[index];
            let point = mean(&patch);
            let nearest = self.field.nearest(point, worst.concavity);
            if nearest.distance > worst.concavity {
                (worst.point, worst.concavity, worst.hole) = (point, nearest.distance, None);
            }
            let triangle = self.field.triangle(nearest.triangle);
            for half in halves(patch) {
                let by_motion = nearest.distance + farthest(&half, |it| it.distance(point)).1;
                let by_corners = farthest(&half, |it| it.distance(triangle.nearest(it))).1;
                queue.push((rank(by_motion.min(by_corners)), patches.len()));
                patches.push(half);
            }
            self.field.work.spend(30);
        }
        worst
    }
}

fn radius(patch: &[DVec3; 3]) -> f64 {
    let middle = mean(patch);
    farthest(patch, |corner| corner.distance(middle)).1
}

/// Split at the middle of the longest side.
fn halves([a, b, c]: [DVec3; 3]) -> [[DVec3; 3]; 2] {
    let turns = [[a, b, c], [b, c, a], [c, a, b]];
    let side = |[a, b, _]: &[DVec3; 3]| rank(a.distance_squared(*b));
    let [a, b, c] = turns.into_iter().max_by_key(side).unwrap_or(turns[0]);
    [[a, a.midpoint(b), c], [a.midpoint(b), b, c]]
}
