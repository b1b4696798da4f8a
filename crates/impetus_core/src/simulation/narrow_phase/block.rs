//! Finds which pairs of a block are due for new points, and gives them those.

use std::mem::offset_of;

use arrayvec::ArrayVec;

use super::inputs::World;
use super::travel::has_stale_points;
use super::update::update_contact;
use crate::geometry::PairCache;
use crate::math::Pose;
use crate::math::lanes::{Lanes, in_lanes, prefetch};
use crate::simulation::PairId;
use crate::simulation::state::{Body, Contact, ContactForces, FAMILIES, Pair};
use crate::simulation::storage::{BLOCK, Shelf, set_bits};

/// What must be done about a pair once the threads have finished.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Lost,
    TouchChanged,
    Unsettled,
    Fast,
}

/// A run of pairs that one thread owns.
pub(super) struct Block<'a> {
    pub first: usize,
    pub pairs: &'a mut [Pair],
    pub caches: &'a mut [PairCache],
    pub contacts: &'a mut Shelf<Contact>,
    pub forces: &'a mut [ContactForces],
    pub events: &'a mut Vec<(PairId, Event)>,
}

/// For each family of pairs, a bit for each slot whose points must be found anew. Like pairs are
/// then done together, and the processor guesses their branches.
type Due = [[u64; BLOCK / 64]; 2 * FAMILIES];
type Slots = ArrayVec<usize, BLOCK>;

impl Block<'_> {
    /// There are no lanes here, but wider instruction sets also do scalar work in fewer instructions.
    pub fn run<L: Lanes>(&mut self, _: L, world: &World) {
        in_lanes!(L, {
            let mut due = Due::default();
            self.sift::<false>(world, &mut due);
            self.sift::<true>(world, &mut due);
            self.renew(world, &due);
        })
    }

    /// Finds the pairs that are lost, and those that are due, among those that touch or those that do not.
    #[inline(always)]
    fn sift<const TOUCHING: bool>(&mut self, world: &World, due: &mut Due) {
        const AHEAD: usize = 8;

        let mut slots = Slots::new();
        for word in 0..BLOCK / 64 {
            let touching = world.touching_pairs.word(self.first / 64 + word);
            let wanted = if TOUCHING { touching } else { !touching };
            for bit in set_bits(world.awake_pairs.word(self.first / 64 + word) & wanted) {
                slots.push(word * 64 + bit);
            }
        }
        for (place, &slot) in slots.iter().enumerate() {
            if let Some(&later) = slots.get(place + AHEAD) {
                for body in self.pairs[later].bodies {
                    prefetch(&world.bodies[body], offset_of!(Body, predicted.turn));
                }
                if let Some(contact) = self.contacts.get(later) {
                    prefetch(&contact.found_at, size_of::<Pose>() + 8);
                }
            }
            let pair = &mut self.pairs[slot];
            if world.is_lost(pair) {
                let id = PairId::from(self.first + slot);
                self.events.push((id, Event::Lost));
            } else if !(pair.ignored | pair.is_mesh | pair.is_of_floor) {
                let is_due = if TOUCHING || pair.is_internal_edge {
                    let bodies = [&world.bodies[pair.bodies[0]], &world.bodies[pair.bodies[1]]];
                    (self.contacts.get(slot)).is_none_or(|it| has_stale_points(pair, it, bodies))
                } else {
                    world.may_have_met(pair)
                };
                let family = 2 * usize::from(pair.family) + usize::from(TOUCHING);
                due[family][slot / 64] |= u64::from(is_due) << (slot % 64);
            }
        }
    }

    #[inline(always)]
    fn renew(&mut self, world: &World, families: &Due) {
        const AHEAD: usize = 3;

        let mut due = Slots::new();
        for (index, &word) in families.as_flattened().iter().enumerate() {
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
                self.pairs[later].couple().prefetch(world.parts);
            }
            let (pair, forces) = (&mut self.pairs[slot], &mut self.forces[slot]);
            let cache = &mut self.caches[slot];
            let is_fast = update_contact(pair, cache, forces, self.contacts, slot, world);
            let id = PairId::from(self.first + slot);
            let may_be_ghost = pair.mover.is_some() && !forces.bears_load();
            if pair.point_count > 0 && (pair.is_hooked || may_be_ghost) {
                self.events.push((id, Event::Unsettled));
            } else if pair.colour.is_some() != (pair.point_count > 0) {
                self.events.push((id, Event::TouchChanged));
            }
            if is_fast {
                self.events.push((id, Event::Fast));
            }
        }
    }
}
