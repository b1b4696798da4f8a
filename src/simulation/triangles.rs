//! Between the broad and the narrow phase: give a part a pair with each triangle of a mesh near it.
//!
//! The pair with the whole mesh never has points. Its clearance is the way to the nearest triangle
//! that has no pair, so the mesh's tree is asked again only when that way has been travelled.

use super::PairId;
use super::narrow_phase::{relative_travel, swung};
use super::state::{Couple, Part, State};
use super::storage::Outboxes;
use super::tuning::TRIANGLE_PADDING_PER_REACH;
use super::workers::{Team, chunks};
use crate::math::{Pose, Vec3};

const BLOCK: usize = 32;

#[derive(Default)]
pub struct Triangles {
    stale: Vec<PairId>,
    changes: Outboxes<Change>,
}

#[derive(Clone, Copy)]
enum Change {
    Add(Couple),
    Remove(PairId),
}

impl Triangles {
    pub fn run(&mut self, state: &mut State, team: Team) {
        self.stale.clear();
        for id in state.mesh_pairs.intersection(&state.awake_pairs) {
            let pair = &mut state.pairs[id];
            let [a, b] = pair.bodies.map(|body| &state.bodies[body]);
            pair.clearance -= relative_travel(pair, &a.travelled, &b.travelled);
            if pair.clearance <= pair.margin + relative_travel(pair, &a.predicted, &b.predicted) {
                let padding = TRIANGLE_PADDING_PER_REACH * state.parts[pair.parts[0]].size;
                pair.clearance = pair.margin + padding.max(2.0 * pair.margin);
                self.stale.push(id);
            }
        }
        let outboxes = self.changes.open(self.stale.len().div_ceil(BLOCK));
        let blocks = (chunks(&mut self.stale, BLOCK), chunks(outboxes, 1));
        team.for_each(blocks, |_, (stale, outbox)| {
            let mut near = Vec::new();
            for &id in &*stale {
                find_changes(state, id, &mut near, &mut outbox[0].0);
            }
        });
        for change in self.changes.iter() {
            match change {
                Change::Add(couple) => state.add_couple(couple),
                Change::Remove(id) => state.remove_pair(id),
            }
        }
    }
}

fn find_changes(state: &State, id: PairId, near: &mut Vec<u32>, changes: &mut Vec<Change>) {
    let pair = &state.pairs[id];
    let [a, b] = state.bodies_of(pair);
    near.clear();
    along(
        pair.parts.map(|part| &state.parts[part]),
        [a.frame, b.frame],
        a.predicted.shift - b.predicted.shift,
        pair.clearance + swung(pair, &a.predicted, &b.predicted),
        near,
    );
    near.sort_unstable();
    for other in state.pairs_of_part.of(pair.parts[0]) {
        let Couple { parts, triangle } = state.pairs[other].couple();
        if let Some(triangle) = triangle.filter(|_| parts == pair.parts) {
            match near.binary_search(&triangle) {
                Ok(known) => _ = near.remove(known),
                Err(_) => changes.push(Change::Remove(other)),
            }
        }
    }
    changes.extend(near.iter().map(|&triangle| {
        Change::Add(Couple {
            parts: pair.parts,
            triangle: Some(triangle),
        })
    }));
}

/// Adds the triangles of the second part that may come within `padding` of the first as it moves by `shift`.
pub fn along(
    [a, b]: [&Part; 2],
    frames: [Pose; 2],
    shift: Vec3,
    padding: f32,
    found: &mut Vec<u32>,
) {
    let Some(mesh) = &b.mesh else { return };
    let a_in_mesh = b.local.to_local(a.pose_in(frames[1].to_local(frames[0])));
    let shift = b.pose_in(frames[1]).rotation.inverse() * shift;
    let bounds = a.shape.aabb(a_in_mesh).grown(padding);
    mesh.triangles_along(bounds, shift, |index| found.push(index));
}
