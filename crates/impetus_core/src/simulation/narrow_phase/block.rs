//! One thread's share of the narrow phase: tests those of its pairs that are due, and reports what
//! came of them.

use super::due::{Triage, due_by_shapes};
use super::inputs::Inputs;
use super::update::update_contact;
use super::wedges::{great_change, support_force};
use crate::geometry::PairCache;
use crate::math::Vec3;
use crate::math::lanes::{Lanes, in_lanes, prefetch};
use crate::simulation::PairId;
use crate::simulation::state::{Contact, ContactForces, Pair};
use crate::simulation::storage::{BLOCK, Page, set_bits};

/// What must be done about a pair once the threads have finished.
#[derive(Clone, Copy)]
pub(super) enum Event {
    /// Its fat AABBs no longer overlap, so it is removed.
    Lost,
    /// It began or ceased to touch, so it joins or leaves the contact graph.
    TouchChanged,
    /// It has points that a hook may drop, or that may be on an internal edge.
    Unfiltered,
    /// It needs CCD.
    Fast,
    /// The force with which a fixed body holds a dynamic one has changed by this much.
    SupportChanged(Vec3),
    /// A dynamic body is deep in a fixed one.
    Buried,
}

/// Consecutive pairs that one thread owns. A *slot* is an index into its slices.
pub(super) struct Block<'a> {
    /// The id of the pair in slot zero.
    pub first: usize,
    pub pairs: &'a mut [Pair],
    pub caches: &'a mut Page<PairCache>,
    pub contacts: &'a mut Page<Contact>,
    pub forces: &'a mut [ContactForces],
    pub events: &'a mut Vec<(PairId, Event)>,
}

impl Block<'_> {
    /// No SIMD is used here. But scalar code is also shorter when compiled for the wider
    /// instruction set. Returns whether it tested any pair.
    pub fn run<L: Lanes>(&mut self, _: L, inputs: &Inputs) -> bool {
        let mut words = self.first / 64..(self.first + BLOCK) / 64;
        if words.all(|word| inputs.awake_pairs.word(word) == 0) {
            return false;
        }
        in_lanes!(L, {
            let words = Triage::of_block(self.first, self.pairs, self.contacts, inputs);
            for (first, word) in (self.first..).step_by(64).zip(&words) {
                for (bits, event) in [(word.buried, Event::Buried), (word.lost, Event::Lost)] {
                    for bit in set_bits(bits) {
                        self.events.push((PairId::from(first + bit), event));
                    }
                }
            }
            let due = due_by_shapes(&words, self.pairs);
            self.update_due(inputs, &due);
            !due.is_empty()
        })
    }

    /// Runs the collision tests, and reports what came of them.
    #[inline(always)]
    fn update_due(&mut self, inputs: &Inputs, due: &[usize]) {
        const AHEAD: usize = 3;

        for (place, &slot) in due.iter().enumerate() {
            if let Some(&later) = due.get(place + AHEAD) {
                if let Some(contact) = self.contacts.get(later) {
                    prefetch(contact, size_of::<Contact>());
                }
                if let Some(cache) = self.caches.get(later) {
                    prefetch(cache, size_of::<PairCache>());
                }
                prefetch(&self.forces[later], 1);
                self.pairs[later].shape_pair().prefetch(inputs.parts);
            }
            let (pair, forces) = (&mut self.pairs[slot], &mut self.forces[slot]);
            let support = support_force(pair, forces);
            let is_fast = update_contact(pair, forces, self.caches, self.contacts, slot, inputs);
            let id = PairId::from(self.first + slot);
            if let Some(change) = support.and_then(|it| great_change(it, pair, forces, inputs)) {
                self.events.push((id, Event::SupportChanged(change)));
            }
            let may_be_internal_edge = pair.side_over_surface.is_some()
                && (!forces.bears_load() || pair.is_always_checked_for_burial());
            if pair.point_count > 0 && (pair.is_hooked || may_be_internal_edge) {
                self.events.push((id, Event::Unfiltered));
            } else if pair.colour.is_some() != (pair.point_count > 0) {
                self.events.push((id, Event::TouchChanged));
            }
            if is_fast {
                self.events.push((id, Event::Fast));
            }
        }
    }
}
