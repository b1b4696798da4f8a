//! Merges a part's contacts with coplanar triangles or tiles into one manifold.
//!
//! Piece by piece, a crate would have a manifold for each triangle under it, and a wheel would be
//! jolted whenever its load passed to the next. So the part is collided once with the pieces'
//! common plane. If every point of that manifold lies on some piece, one pair for each collider
//! and material *holds* the points, and the other pairs are idle. At a ledge or on uneven ground
//! that fails, and the pairs go back to the narrow phase.
//!
//! Jolt's manifold reduction has the same aim. Colliding with the plane is the project's own
//! method.

mod plane_manifold;

use self::plane_manifold::{Change, MergedManifold, Merger, Role};
use super::narrow_phase::measure_reuse;
use super::state::State;
use super::storage::Outboxes;
use super::workers::{Workers, runs};
use super::{PairId, PartId};

const PARTS_PER_BLOCK: usize = 32;

#[derive(Default)]
pub struct CoplanarMerging {
    /// The parts to merge contacts for, each with a pair that gives the plane.
    due: Vec<(PartId, PairId)>,
    changes: Outboxes<Change, Merger>,
}

impl CoplanarMerging {
    /// Before the narrow phase: renews the merged manifolds that are stale.
    pub fn refresh(&mut self, state: &mut State, workers: Workers) {
        let holders = state.manifold_holders.intersection(&state.awake_pairs);
        let stale = holders.filter(|&id| {
            let pair = &state.pairs[id];
            measure_reuse(pair, &state.contacts[id], state.bodies_of(pair)).is_none()
        });
        self.due
            .extend(stale.filter_map(|id| Some((state.pairs[id].moving_part()?, id))));
        self.merge_due(state, workers);
    }

    /// After contact filtering: merges contacts in the plane of each of these pairs, where that is
    /// possible.
    pub fn merge(
        &mut self,
        state: &mut State,
        pairs: impl Iterator<Item = PairId>,
        workers: Workers,
    ) {
        self.due
            .extend(pairs.filter_map(|id| Some((state.pairs[id].moving_part()?, id))));
        self.merge_due(state, workers);
    }

    /// Finds the manifolds in parallel, and then applies the changes in order.
    fn merge_due(&mut self, state: &mut State, workers: Workers) {
        self.due.sort_unstable();
        self.due.dedup_by_key(|&mut (part, _)| part);
        let blocks = runs(&self.due, PARTS_PER_BLOCK);
        workers.collect_with(&mut self.changes, blocks, |_, due, changes, merger| {
            for &(part, pair) in due {
                if merger.merge(state, pair, changes).is_none() && state.pairs[pair].is_merged {
                    changes.push(Change::Unmerge(part));
                }
            }
        });
        self.due.clear();
        for change in self.changes.iter() {
            match change {
                Change::Unmerge(part) => state.unmerge_part(part),
                Change::Assign(id, role) => assign(state, id, role),
                Change::Hold(id, merged) => hold(state, id, merged),
            }
        }
    }
}

/// Takes away a pair's points. Its forces have passed to a holder.
fn assign(state: &mut State, id: PairId, role: Role) {
    let pair = &mut state.pairs[id];
    (pair.is_merged, pair.point_count, pair.is_internal_edge) = (role == Role::Idle, 0, false);
    if role == Role::Unmerged {
        pair.invalidate_clearance();
    }
    state.manifold_holders.remove(id);
    state.update_touch(id);
    state.contacts.remove(id);
}

/// Makes a pair the holder of a merged manifold.
fn hold(state: &mut State, id: PairId, merged: MergedManifold) {
    let pair = &mut state.pairs[id];
    (pair.is_merged, pair.is_internal_edge, pair.is_turning) = (true, false, false);
    (pair.point_count, pair.separation) = (merged.point_count, merged.separation);
    pair.axis = merged.axis;
    state.contacts.insert(id, merged.contact);
    state.contact_forces[id] = merged.forces;
    state.manifold_holders.insert(id);
    state.direct_pairs.set(id, merged.is_direct);
    state.update_touch(id);
}
