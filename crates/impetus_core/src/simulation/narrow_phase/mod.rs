//! The third stage: find where each awake pair touches.
//!
//! Most pairs need no geometry at all. One that is apart is left alone until its bodies have
//! travelled the gap, and one that touches keeps its points until it has moved against itself
//! (an idea from Box3D).

mod block;
mod inputs;
mod manifold;
mod motion_bounds;
mod persistence;
mod update;

pub use manifold::{gap_between, measure};
pub use motion_bounds::*;

use self::block::{Block, Event};
use self::inputs::Inputs;
use super::state::State;
use super::storage::{BLOCK, IdSet, Outboxes};
use super::workers::{Workers, chunks};
use super::{PairId, PartId};
use crate::math::lanes::with_lanes;

#[derive(Default)]
pub struct NarrowPhase {
    events: Outboxes<(PairId, Event)>,
    /// The pairs that may meet too hard in this step to be left to their contact points.
    pub fast_pairs: Vec<PairId>,
    /// The pairs whose points must be screened before the graph hears of them.
    pub unfiltered: Vec<PairId>,
}

impl NarrowPhase {
    pub fn run(
        &mut self,
        state: &mut State,
        changed_parts: &IdSet<PartId>,
        use_widest: bool,
        workers: Workers,
    ) {
        let State {
            settings,
            bodies,
            parts,
            bounds,
            pairs,
            caches,
            contacts,
            contact_forces,
            awake_pairs,
            touching_pairs,
            ..
        } = state;
        let inputs = Inputs {
            settings,
            bodies,
            parts,
            bounds,
            changed_parts,
            awake_pairs,
            touching_pairs,
        };
        let pairs = (
            chunks(pairs.slots_mut(), BLOCK),
            chunks(caches.slots_mut(), BLOCK),
        );
        let contacts = (
            chunks(contacts.pages_mut(), 1),
            chunks(contact_forces.slots_mut(), BLOCK),
        );
        workers.collect(
            &mut self.events,
            (pairs, contacts),
            |index, block, events| {
                let ((pairs, caches), (pages, forces)) = block;
                let mut block = Block {
                    first: index * BLOCK,
                    pairs,
                    caches,
                    contacts: &mut pages[0],
                    forces,
                    events,
                };
                with_lanes!(use_widest, lanes => block.run(lanes, &inputs));
            },
        );

        self.fast_pairs.clear();
        for (id, event) in self.events.iter() {
            match event {
                Event::Lost => state.remove_pair(id),
                Event::TouchChanged => state.update_touch(id),
                Event::Unfiltered => self.unfiltered.push(id),
                Event::Fast => self.fast_pairs.push(id),
            }
        }
    }
}
