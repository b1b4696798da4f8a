//! Between finding a contact and solving it: decide whether it is to be believed.

mod ghosts;
mod hooks;

pub use ghosts::{Support, supports_of};
pub use hooks::{Encounter, Sight, consult_hooks};

use self::ghosts::{Finding, MOVERS_PER_BLOCK};
use super::state::State;
use super::storage::{IdSet, Outboxes};
use super::tuning::FLUSH_PER_MARGIN;
use super::workers::{Workers, runs};
use super::{PairId, PartId};

#[derive(Default)]
pub struct Screening {
    unsettled: IdSet<PairId>,
    /// The parts that move over something in those pairs.
    movers: Vec<PartId>,
    findings: Outboxes<Finding, ghosts::Judge>,
}

impl Screening {
    /// Screens these pairs' points, and then tells the graph who touches.
    pub fn run(&mut self, state: &mut State, unsettled: &mut Vec<PairId>, workers: Workers) {
        self.unsettled.clear();
        self.movers.clear();
        unsettled.retain(|&id| self.unsettled.insert(id));
        for &id in &*unsettled {
            let pair = &state.pairs[id];
            self.movers.extend(pair.moving_part());
            // Hooks first: a dropped contact bears nothing, and must not hide another.
            if pair.is_hooked && pair.point_count > 0 {
                hooks::screen(state, id);
            }
        }
        self.mute_ghosts(state, workers);
        unsettled.drain(..).for_each(|id| state.update_touch(id));
    }

    /// The pairs whose faces seem to go on in the next piece.
    pub fn likely_floors(&self) -> impl Iterator<Item = PairId> {
        self.findings.iter().filter_map(|finding| match finding {
            Finding::Floor(id) => Some(id),
            Finding::Ghost(_) => None,
        })
    }

    fn mute_ghosts(&mut self, state: &mut State, workers: Workers) {
        self.movers.sort_unstable();
        self.movers.dedup();
        let blocks = runs(&self.movers, MOVERS_PER_BLOCK);
        workers.collect_with(&mut self.findings, blocks, |_, movers, findings, judge| {
            judge.find_ghosts(state, movers, &self.unsettled, findings);
        });
        for finding in self.findings.iter() {
            let Finding::Ghost(id) = finding else {
                continue;
            };
            let (pair, contact) = (&mut state.pairs[id], &mut state.contacts[id]);
            (pair.point_count, pair.is_internal_edge) = (0, true);
            // What hides it may go at any time, and the part must then not sink far.
            contact.reuse_within = contact.reuse_within.min(FLUSH_PER_MARGIN * pair.margin);
        }
    }
}
