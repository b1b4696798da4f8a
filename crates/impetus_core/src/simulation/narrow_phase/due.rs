//! Finds which pairs of a block are due for a collision test, and which are lost.
//!
//! Neighbouring pairs have nothing in common, so a branch on one cannot be predicted. Instead a quick pass with hardly
//! a branch sorts them into lists, and the slower checks each run over their own list.

use std::mem::offset_of;

use super::inputs::Inputs;
use super::wedges::is_buried;
use crate::math::lanes::prefetch;
use crate::simulation::state::{Body, Contact, Pair, SHAPE_GROUPS};
use crate::simulation::storage::{BLOCK, Page, set_bits};

/// A list of slots of one block, none of them twice.
pub struct Slots {
    slots: [u8; BLOCK],
    len: usize,
}

impl Slots {
    const EMPTY: Self = Self {
        slots: [0; BLOCK],
        len: 0,
    };

    /// It always writes, and so needs no branch.
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, slot: usize) {
        const { assert!(BLOCK == 1 << u8::BITS) };
        self.slots[self.len % BLOCK] = slot as u8;
        self.len += usize::from(is_wanted);
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> Option<usize> {
        (place < self.len).then(|| self.slots[place % BLOCK].into())
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.slots[..self.len].iter().map(|&slot| slot.into())
    }
}

/// What is to be done with a block's pairs.
pub struct Triage {
    /// Their fat AABBs no longer overlap.
    pub lost: Slots,
    /// See [`is_buried`].
    pub buried: Slots,
    /// They need a collision test. Those of the same shapes are together, which helps the branch predictor.
    pub due: Slots,
}

/// The quick pass's lists.
struct Sorted {
    /// A part has a new fat AABB.
    refitted: Slots,
    /// Their contacts are hidden as internal edges.
    hidden: Slots,
    /// Only their manifolds can tell whether they are stale.
    doubtful: Slots,
    buried: Slots,
    due: Slots,
}

impl Triage {
    /// Also brings the pairs' bounds up to date. `first` is the id of the pair in slot zero.
    #[inline(always)]
    pub fn of(first: usize, pairs: &mut [Pair], contacts: &Page<Contact>, inputs: &Inputs) -> Self {
        let mut lists = Sorted::of(first, pairs, inputs);
        for slot in lists.hidden.iter() {
            (lists.doubtful).push_if(inputs.may_need_edge(&mut pairs[slot]), slot);
        }
        for contact in lists.doubtful.iter().filter_map(|slot| contacts.get(slot)) {
            prefetch(&contact.found_at, offset_of!(Contact, normal));
        }
        let (mut lost, mut is_lost) = (Slots::EMPTY, [false; BLOCK]);
        for slot in lists.refitted.iter() {
            is_lost[slot] = inputs.is_lost(&pairs[slot]);
            lost.push_if(is_lost[slot], slot);
        }
        for slot in lists.doubtful.iter() {
            let is_stale = inputs.has_stale_points(&mut pairs[slot], contacts.get(slot));
            lists.due.push_if(is_stale, slot);
        }
        let mut due = Slots::EMPTY;
        for slot in lists.due.iter() {
            due.push_if(!is_lost[slot], slot);
        }
        let due = by_shapes(&due, pairs);
        Self {
            lost,
            buried: lists.buried,
            due,
        }
    }
}

impl Sorted {
    #[inline(always)]
    fn of(first: usize, pairs: &mut [Pair], inputs: &Inputs) -> Self {
        let [mut refitted, mut hidden, mut doubtful, mut buried, mut due] = [Slots::EMPTY; 5];
        for word in 0..BLOCK / 64 {
            let awake = inputs.awake_pairs.word(first / 64 + word);
            let touching = inputs.touching_pairs.word(first / 64 + word);
            for slot in set_bits(awake & !touching).map(|bit| word * 64 + bit) {
                let pair = &mut pairs[slot];
                let is_idle = pair.ignored | pair.is_mesh | pair.is_merged;
                refitted.push_if(inputs.may_be_lost(pair), slot);
                hidden.push_if(pair.is_internal_edge & !is_idle, slot);
                due.push_if(
                    inputs.may_touch(pair, !(is_idle | pair.is_internal_edge)),
                    slot,
                );
            }
            for slot in set_bits(awake & touching).map(|bit| word * 64 + bit) {
                let pair = &mut pairs[slot];
                refitted.push_if(inputs.may_be_lost(pair), slot);
                buried.push_if(is_buried(pair), slot);
                if pair.has_sphere() {
                    for body in inputs.bodies_of(pair) {
                        prefetch(body, offset_of!(Body, predicted.turn));
                    }
                    due.push_if(!pair.is_merged, slot);
                } else if !pair.is_merged {
                    let is_moving = inputs.age_manifold(pair);
                    due.push_if(is_moving, slot);
                    doubtful.push_if(!is_moving & (pair.reuse_left <= 0.0), slot);
                }
            }
        }
        Self {
            refitted,
            hidden,
            doubtful,
            buried,
            due,
        }
    }
}

/// A counting sort, by the group of shapes and then by whether they touch.
#[inline(always)]
fn by_shapes(slots: &Slots, pairs: &[Pair]) -> Slots {
    let key = |pair: &Pair| 2 * usize::from(pair.shape_group) + usize::from(pair.point_count > 0);
    let (mut places, mut sorted) = ([0; 2 * SHAPE_GROUPS], Slots::EMPTY);
    if slots.len == 0 {
        return sorted;
    }
    slots.iter().for_each(|slot| places[key(&pairs[slot])] += 1);
    for place in &mut places {
        sorted.len += std::mem::replace(place, sorted.len);
    }
    for slot in slots.iter() {
        let place = &mut places[key(&pairs[slot])];
        sorted.slots[*place] = slot as u8;
        *place += 1;
    }
    sorted
}
