//! Contact filtering: runs the game's [`hooks`] on new contacts, and disables those on
//! [`internal_edges`] and [`buried_faces`].

mod buried_faces;
mod hooks;
mod internal_edges;

pub use buried_faces::Burial;
pub use hooks::{ColliderContact, WorldContact, run_hooks};
pub use internal_edges::{SupportPlane, support_planes};

use self::internal_edges::{Finding, MOVERS_PER_BLOCK};
use super::state::State;
use super::storage::{IdSet, Outboxes};
use super::tuning::FLUSH_PER_MARGIN;
use super::workers::{Workers, runs};
use super::{PairId, PartId};

#[derive(Default)]
pub struct ContactFilter {
    /// The pairs that are being filtered in this step.
    unfiltered: IdSet<PairId>,
    /// The parts in those pairs that may be moving over a surface of many pieces.
    movers: Vec<PartId>,
    findings: Outboxes<Finding, internal_edges::EdgeSearch>,
}

impl ContactFilter {
    /// Filters these pairs' contacts, and then updates the contact graph.
    pub fn run(&mut self, state: &mut State, unfiltered: &mut Vec<PairId>, workers: Workers) {
        self.unfiltered.clear();
        self.movers.clear();
        unfiltered.retain(|&id| self.unfiltered.insert(id));
        for &id in &*unfiltered {
            let pair = &state.pairs[id];
            self.movers.extend(pair.moving_part());
            if pair.has_voxel_box && buried_faces::mend(state, id) {
                disable(state, id);
            }
            let pair = &state.pairs[id];
            // Hooks come first, since a contact that they drop must not hide another.
            if pair.is_hooked && pair.point_count > 0 {
                hooks::filter_pair(state, id);
            }
        }
        self.disable_internal_edges(state, workers);
        unfiltered.drain(..).for_each(|id| state.update_touch(id));
    }

    /// The pairs whose face seems to continue in a neighbouring piece, for
    /// [`coplanar`](super::coplanar) to merge.
    pub fn merge_candidates(&self) -> impl Iterator<Item = PairId> {
        self.findings.iter().filter_map(|finding| match finding {
            Finding::Coplanar(id) => Some(id),
            Finding::InternalEdge(_) => None,
        })
    }

    fn disable_internal_edges(&mut self, state: &mut State, workers: Workers) {
        self.movers.sort_unstable();
        self.movers.dedup();
        let blocks = runs(&self.movers, MOVERS_PER_BLOCK);
        workers.collect_with(&mut self.findings, blocks, |_, movers, findings, search| {
            search.find_internal_edges(state, movers, &self.unfiltered, findings);
        });
        for finding in self.findings.iter() {
            if let Finding::InternalEdge(id) = finding {
                disable(state, id);
            }
        }
    }
}

fn disable(state: &mut State, id: PairId) {
    let (pair, contact) = (&mut state.pairs[id], &mut state.contacts[id]);
    (pair.point_count, pair.is_internal_edge) = (0, true);
    // The contact that hides it may go at any time, so look again after a very small motion.
    contact.reuse_within = contact.reuse_within.min(FLUSH_PER_MARGIN * pair.margin);
}
