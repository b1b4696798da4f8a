//! Finds which pairs of a block are due for new points, and gives them those.

use std::mem::offset_of;

use arrayvec::ArrayVec;

use super::inputs::Inputs;
use super::motion_bounds::has_stale_points;
use super::update::update_contact;
use crate::geometry::PairCache;
use crate::math::Pose;
use crate::math::lanes::{Lanes, in_lanes, prefetch};
use crate::simulation::PairId;
use crate::simulation::state::{Body, Contact, ContactForces, Pair, SHAPE_GROUPS};
use crate::simulation::storage::{BLOCK, Page, set_bits};

/// What must be done about a pair once the threads have finished.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Lost,
    TouchChanged,
    Unfiltered,
    Fast,
}

/// A run of pairs that one thread owns.
pub(super) struct Block<'a> {
    pub first: usize,
    pub pairs: &'a mut [Pair],
    pub caches: &'a mut [PairCache],
    pub contacts: &'a mut Page<Contact>,
    pub forces: &'a mut [ContactForces],
    pub events: &'a mut Vec<(PairId, Event)>,
}

/// For each family of pairs, a bit for each slot whose points must be found anew. Like pairs are
/// then done together, and the processor guesses their branches.
type Due = [[u64; BLOCK / 64]; 2 * SHAPE_GROUPS];
type Slots = ArrayVec<usize, BLOCK>;

impl Block<'_> {
    /// There are no lanes here, but wider instruction sets also do scalar work in fewer instructions.
    pub fn run<L: Lanes>(&mut self, _: L, inputs: &Inputs) {
        in_lanes!(L, {
            let mut due = Due::default();
            self.find_due::<false>(inputs, &mut due);
            self.find_due::<true>(inputs, &mut due);
            self.update_due(inputs, &due);
        })
    }

    /// Finds the pairs that are lost, and those that are due, among those that touch or those that do not.
    #[inline(always)]
    fn find_due<const TOUCHING: bool>(&mut self, inputs: &Inputs, due: &mut Due) {
        const AHEAD: usize = 8;

        let mut slots = Slots::new();
        for word in 0..BLOCK / 64 {
            let touching = inputs.touching_pairs.word(self.first / 64 + word);
            let wanted = if TOUCHING { touching } else { !touching };
            for bit in set_bits(inputs.awake_pairs.word(self.first / 64 + word) & wanted) {
                slots.push(word * 64 + bit);
            }
        }
        for (place, &slot) in slots.iter().enumerate() {
            if let Some(&later) = slots.get(place + AHEAD) {
                for body in self.pairs[later].bodies {
                    prefetch(&inputs.bodies[body], offset_of!(Body, predicted.turn));
                }
                if let Some(contact) = self.contacts.get(later) {
                    prefetch(&contact.found_at, size_of::<Pose>() + 8);
                }
            }
            let pair = &mut self.pairs[slot];
            if inputs.is_lost(pair) {
                let id = PairId::from(self.first + slot);
                self.events.push((id, Event::Lost));
            } else if !(pair.ignored | pair.is_mesh | pair.is_merged) {
                let is_due = if TOUCHING || pair.is_internal_edge {
                    let bodies = [
                        &inputs.bodies[pair.bodies[0]],
                        &inputs.bodies[pair.bodies[1]],
                    ];
                    (self.contacts.get(slot)).is_none_or(|it| has_stale_points(pair, it, bodies))
                } else {
                    inputs.may_touch(pair)
                };
                let shape_group = 2 * usize::from(pair.shape_group) + usize::from(TOUCHING);
                due[shape_group][slot / 64] |= u64::from(is_due) << (slot % 64);
            }
        }
    }

    #[inline(always)]
    fn update_due(&mut self, inputs: &Inputs, groups: &Due) {
        const AHEAD: usize = 3;

        let mut due = Slots::new();
        for (index, &word) in groups.as_flattened().iter().enumerate() {
            for bit in set_bits(word) {
                due.push(index * 64 % BLOCK + bit);
            }
        }
        for (place, &slot) in due.iter().enumerate() {
            if let Some(&later) = due.get(place + AHEAD) {
                if let Some(contact) = self.contacts.get(later) {
                    prefetch(contact, size_of::<Contact>());
                }
                prefetch(&self.caches[later], size_of::<PairCache>());
                prefetch(&self.forces[later], 1);
                self.pairs[later].couple().prefetch(inputs.parts);
            }
            let (pair, forces) = (&mut self.pairs[slot], &mut self.forces[slot]);
            let cache = &mut self.caches[slot];
            let is_fast = update_contact(pair, cache, forces, self.contacts, slot, inputs);
            let id = PairId::from(self.first + slot);
            let may_be_internal_edge = pair.mover.is_some() && !forces.bears_load();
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
