//! One thread's share of the narrow phase: finds which of its pairs are due for a collision test,
//! and then tests those.

use std::mem::offset_of;

use arrayvec::ArrayVec;

use super::inputs::Inputs;
use super::update::update_contact;
use super::wedges::{great_change, support_force};
use crate::geometry::PairCache;
use crate::math::Vec3;
use crate::math::lanes::{Lanes, in_lanes, prefetch};
use crate::simulation::PairId;
use crate::simulation::state::{Body, Contact, ContactForces, Pair, SHAPE_GROUPS};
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
}

/// Consecutive pairs that one thread owns. A *slot* is an index into its slices.
pub(super) struct Block<'a> {
    /// The id of the pair in slot zero.
    pub first: usize,
    pub pairs: &'a mut [Pair],
    pub caches: &'a mut [PairCache],
    pub contacts: &'a mut Page<Contact>,
    pub forces: &'a mut [ContactForces],
    pub events: &'a mut Vec<(PairId, Event)>,
}

/// A bit for each slot that is due for a collision test, in one set for each group of shapes. Pairs
/// of the same shapes are then tested together, which helps the branch predictor.
type Due = [[u64; BLOCK / 64]; 2 * SHAPE_GROUPS];
type Slots = ArrayVec<usize, BLOCK>;

impl Block<'_> {
    /// No SIMD is used here. But scalar code is also shorter when compiled for the wider
    /// instruction set. Returns whether it tested any pair.
    pub fn run<L: Lanes>(&mut self, _: L, inputs: &Inputs) -> bool {
        let mut words = self.first / 64..(self.first + BLOCK) / 64;
        if words.all(|word| inputs.awake_pairs.word(word) == 0) {
            return false;
        }
        in_lanes!(L, {
            let mut due = Due::default();
            self.find_due::<false>(inputs, &mut due);
            self.find_due::<true>(inputs, &mut due);
            self.update_due(inputs, &due)
        })
    }

    /// Looks at the pairs that touch, or at those that do not. It reports those whose AABBs have
    /// parted, and marks those that are due for a collision test.
    #[inline(always)]
    fn find_due<const TOUCHING: bool>(&mut self, inputs: &Inputs, due: &mut Due) {
        /// How many pairs ahead to prefetch.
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
            if let Some(&later) = slots.get(place + 2 * AHEAD) {
                prefetch(&self.pairs[later], size_of::<Pair>());
            }
            if let Some(&later) = slots.get(place + AHEAD)
                && !self.pairs[later].ignored
            {
                for body in self.pairs[later].bodies {
                    prefetch(&inputs.bodies[body], offset_of!(Body, predicted.turn));
                }
                let pair = &self.pairs[later];
                if (TOUCHING | pair.is_internal_edge)
                    & (pair.reuse_left == 0.0)
                    & !pair.has_sphere()
                    && let Some(contact) = self.contacts.get(later)
                {
                    prefetch(&contact.found_at, offset_of!(Contact, normal));
                }
            }
            let pair = &mut self.pairs[slot];
            if inputs.is_lost(pair) {
                let id = PairId::from(self.first + slot);
                self.events.push((id, Event::Lost));
            } else if !(pair.ignored | pair.is_mesh | pair.is_merged) {
                let is_due = if TOUCHING {
                    inputs.has_stale_points(pair, self.contacts, slot)
                } else if pair.is_internal_edge {
                    inputs.may_need_edge(pair) && inputs.has_stale_points(pair, self.contacts, slot)
                } else {
                    inputs.may_touch(pair)
                };
                let shape_group = 2 * usize::from(pair.shape_group) + usize::from(TOUCHING);
                due[shape_group][slot / 64] |= u64::from(is_due) << (slot % 64);
            }
        }
    }

    /// Runs the collision tests, group by group, and reports what came of them.
    #[inline(always)]
    fn update_due(&mut self, inputs: &Inputs, groups: &Due) -> bool {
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
                self.pairs[later].shape_pair().prefetch(inputs.parts);
            }
            let (pair, forces) = (&mut self.pairs[slot], &mut self.forces[slot]);
            let cache = &mut self.caches[slot];
            let support = support_force(pair, forces);
            let is_fast = update_contact(pair, cache, forces, self.contacts, slot, inputs);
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
        !due.is_empty()
    }
}
