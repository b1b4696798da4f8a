//! Between finding a contact and solving it: decide whether it is to be believed.

mod ghosts;
mod hooks;

pub use ghosts::{Support, supports_of};
pub use hooks::{Sight, consult_hooks};

use super::state::State;
use super::storage::Outboxes;
use super::workers::{Team, chunks};
use super::{PairId, PartId};

const BLOCK: usize = 64;

#[derive(Default)]
pub struct Screening {
    movers: Vec<PartId>,
    muted: Outboxes<PairId>,
}

impl Screening {
    /// Screens these pairs' points, and then tells the graph who touches.
    pub fn run(&mut self, state: &mut State, unsettled: &mut Vec<PairId>, team: Team) {
        unsettled.sort_unstable();
        unsettled.dedup();
        // Hooks first: a dropped contact bears nothing, and must not hide another.
        for &id in &*unsettled {
            if state.pairs[id].is_hooked && state.pairs[id].point_count > 0 {
                hooks::screen(state, id);
            }
        }
        self.mute_ghosts(state, unsettled, team);
        unsettled.drain(..).for_each(|id| state.update_touch(id));
    }

    fn mute_ghosts(&mut self, state: &mut State, unsettled: &[PairId], team: Team) {
        let pairs = unsettled.iter().map(|&id| &state.pairs[id]);
        self.movers.clear();
        self.movers
            .extend(pairs.filter_map(|pair| Some(pair.parts[usize::from(pair.mover?)])));
        self.movers.sort_unstable();
        self.movers.dedup();
        let is_doubted = |id: PairId| {
            unsettled.binary_search(&id).is_ok() && !state.contact_forces[id].bears_load()
        };
        let outboxes = self.muted.open(self.movers.len().div_ceil(BLOCK));
        let blocks = (chunks(&mut self.movers, BLOCK), chunks(outboxes, 1));
        team.for_each(blocks, |_, (movers, outbox)| {
            let mut judge = ghosts::Judge::default();
            for &mover in &*movers {
                judge.find_ghosts(state, mover, is_doubted, &mut outbox[0].0);
            }
        });
        for id in self.muted.iter() {
            state.pairs[id].point_count = 0;
        }
    }
}
