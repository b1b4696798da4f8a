//! The narrow phase: finds the contact manifold of each awake pair.
//!
//! Most pairs need no collision test. One that is apart is skipped until its bodies may have closed
//! the gap, and one that touches keeps its manifold until its bodies have moved relative to each
//! other (an idea from Box3D).
//!
//! To follow one pair, read these in order:
//!
//! - [`due`] decides whether the pair is due for a test, by the bounds in [`motion_bounds`].
//! - [`update`] renews its manifold and warm starting, and decides whether it needs CCD.
//! - [`manifold`] calls [`collide`](crate::geometry::collide), and stores the points on the bodies.
//! - [`balls`] does all that in one go for a ball.
//! - [`persistence`] keeps the loaded points of a hull that has more than four candidates.
//! - [`wedges`] scales down a warm start that would fling its body.

mod balls;
mod block;
mod due;
mod inputs;
mod manifold;
mod motion_bounds;
mod persistence;
mod update;
mod wedges;

pub use manifold::{collide_parts, gap_between};
pub use motion_bounds::*;

use self::block::{Block, Event};
use self::inputs::Inputs;
use self::wedges::Wedges;
use super::state::State;
use super::storage::{BLOCK, IdSet, Outboxes};
use super::workers::{Workers, chunks};
use super::{PairId, PartId};
use crate::math::lanes::with_lanes;

/// Working memory, and the lists that this stage hands to the next.
#[derive(Default)]
pub struct NarrowPhase {
    /// With each block's, whether it tested any pair.
    events: Outboxes<(PairId, Event), bool>,
    wedges: Wedges,
    /// The pairs that approach too fast for their contact points alone, and go on to CCD.
    pub fast_pairs: Vec<PairId>,
    /// The pairs whose new points must pass the contact filter before they join the contact graph.
    pub unfiltered: Vec<PairId>,
}

impl NarrowPhase {
    /// Updates the pairs in parallel blocks. Changes to the contact graph are then made on one
    /// thread, in order, so that they do not depend on the threads.
    pub fn run(
        &mut self,
        state: &mut State,
        changed_parts: &IdSet<PartId>,
        may_exceed_baseline: bool,
        workers: Workers,
    ) {
        let State {
            settings,
            bodies,
            parts,
            bounds,
            zones,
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
            bodies: bodies.slots(),
            parts,
            bounds,
            moving_zones: zones.any_moves().then_some(zones),
            changed_parts,
            awake_pairs,
            touching_pairs,
        };
        let pairs = (
            chunks(pairs.slots_to_write(awake_pairs), BLOCK),
            chunks(caches.pages_unnoted(), 1),
        );
        let contacts = (
            chunks(contacts.pages_unnoted(), 1),
            chunks(contact_forces.slots_to_write(awake_pairs), BLOCK),
        );
        workers.collect_with(
            &mut self.events,
            (pairs, contacts),
            |index, block, events, has_tested| {
                let ((pairs, caches), (pages, forces)) = block;
                let mut block = Block {
                    first: index * BLOCK,
                    pairs,
                    caches: &mut caches[0],
                    contacts: &mut pages[0],
                    forces,
                    events,
                };
                *has_tested = with_lanes!(may_exceed_baseline, lanes => block.run(lanes, &inputs));
            },
        );

        // A snapshot need not copy the manifolds of a pile at rest.
        for (index, _) in (0..).zip(self.events.blocks()).filter(|it| it.1.scratch) {
            state.caches.note_write(index);
            state.contacts.note_write(index);
        }
        self.fast_pairs.clear();
        for events in self.events.blocks().iter().map(|it| &it.items) {
            state.prefetch_touches(events.iter().map(|it| it.0));
            for &(id, event) in events {
                match event {
                    Event::Lost => state.remove_pair(id),
                    Event::TouchChanged => state.update_touch(id),
                    Event::Unfiltered => self.unfiltered.push(id),
                    Event::Fast => self.fast_pairs.push(id),
                    Event::SupportChanged(change) => self.wedges.note_change(state, id, change),
                    Event::Buried => self.wedges.note_burial(state, &state.pairs[id]),
                }
            }
        }
        self.wedges.release(state);
    }
}
