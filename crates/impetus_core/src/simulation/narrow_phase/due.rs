//! Finds which pairs of a block are due for a collision test, and which are lost.
//!
//! Neighbouring pairs have nothing in common, so a branch on one cannot be predicted. Instead a quick pass with hardly
//! a branch sorts them into bit sets, and the slower checks each run over their own set.

use std::mem::offset_of;

use arrayvec::ArrayVec;

use super::inputs::Inputs;
use super::wedges::is_buried;
use crate::math::lanes::prefetch;
use crate::simulation::state::{Body, Contact, Pair, SHAPE_GROUPS};
use crate::simulation::storage::{BLOCK, Page, set_bits};

/// What is to be done with 64 consecutive pairs. Each has a bit in each field.
#[derive(Clone, Copy, Default)]
pub struct Triage {
    /// Their fat AABBs no longer overlap.
    pub lost: u64,
    /// See [`is_buried`].
    pub buried: u64,
    /// They need a collision test.
    pub due: u64,
    /// A part has a new fat AABB, so they may be lost.
    refitted: u64,
    /// Only their manifolds can tell whether they are due.
    doubtful: u64,
}

#[inline(always)]
fn bit_if(is_set: bool, bit: usize) -> u64 {
    u64::from(is_set) << bit
}

impl Triage {
    /// Also brings the pairs' bounds up to date. `first` is the id of the pair in slot zero.
    #[inline(always)]
    pub fn of_block(
        first: usize,
        pairs: &mut [Pair],
        contacts: &Page<Contact>,
        inputs: &Inputs,
    ) -> [Self; BLOCK / 64] {
        let mut words = [Self::default(); BLOCK / 64];
        for (index, (word, pairs)) in words.iter_mut().zip(pairs.chunks_mut(64)).enumerate() {
            *word = Self::quickly(first / 64 + index, pairs, inputs);
            for bit in set_bits(word.doubtful) {
                if let Some(contact) = contacts.get(64 * index + bit) {
                    prefetch(&contact.found_at, offset_of!(Contact, normal));
                }
            }
        }
        for (index, (word, pairs)) in words.iter_mut().zip(pairs.chunks_mut(64)).enumerate() {
            for bit in set_bits(word.refitted) {
                word.lost |= bit_if(inputs.is_lost(&pairs[bit]), bit);
            }
            for bit in set_bits(word.doubtful) {
                let contact = contacts.get(64 * index + bit);
                word.due |= bit_if(inputs.has_stale_points(&mut pairs[bit], contact), bit);
            }
            word.due &= !word.lost;
        }
        words
    }

    /// The quick pass, over the pairs of one word of an id set.
    #[inline(always)]
    fn quickly(word: usize, pairs: &mut [Pair], inputs: &Inputs) -> Self {
        let (awake, touching) = (
            inputs.awake_pairs.word(word),
            inputs.touching_pairs.word(word),
        );
        let (mut found, mut hidden) = (Self::default(), 0);
        for bit in set_bits(awake & !touching) {
            let pair = &mut pairs[bit];
            let is_idle = pair.ignored | pair.is_mesh | pair.is_merged;
            found.refitted |= bit_if(inputs.may_be_lost(pair), bit);
            hidden |= bit_if(pair.is_internal_edge & !is_idle, bit);
            found.due |= bit_if(
                inputs.may_touch(pair, !(is_idle | pair.is_internal_edge)),
                bit,
            );
        }
        for bit in set_bits(hidden) {
            found.doubtful |= bit_if(inputs.may_need_edge(&mut pairs[bit]), bit);
        }
        for bit in set_bits(awake & touching) {
            let pair = &mut pairs[bit];
            found.refitted |= bit_if(inputs.may_be_lost(pair), bit);
            found.buried |= bit_if(is_buried(pair), bit);
            if pair.has_sphere() {
                for body in inputs.bodies_of(pair) {
                    prefetch(body, offset_of!(Body, predicted.turn));
                }
                found.due |= bit_if(!pair.is_merged, bit);
            } else if !pair.is_merged {
                let is_moving = inputs.age_manifold(pair);
                found.due |= bit_if(is_moving, bit);
                found.doubtful |= bit_if(!is_moving & (pair.reuse_left <= 0.0), bit);
            }
        }
        found
    }
}

/// The slots that are due, by their group of shapes and then by whether they touch. Testing like pairs together helps
/// the branch predictor. It is a counting sort.
#[inline(always)]
pub fn due_by_shapes(words: &[Triage], pairs: &[Pair]) -> ArrayVec<usize, BLOCK> {
    let (mut keyed, mut places) = (ArrayVec::<_, BLOCK>::new(), [0; 2 * SHAPE_GROUPS]);
    for (index, word) in words.iter().enumerate() {
        for slot in set_bits(word.due).map(|bit| 64 * index + bit) {
            let pair = &pairs[slot];
            keyed.push((
                2 * usize::from(pair.shape_group) + usize::from(pair.point_count > 0),
                slot,
            ));
        }
    }
    keyed.iter().for_each(|&(key, _)| places[key] += 1);
    let mut end = 0;
    for place in &mut places {
        end += std::mem::replace(place, end);
    }
    let mut sorted = ArrayVec::from_iter(std::iter::repeat_n(0, end));
    for &(key, slot) in &keyed {
        sorted[places[key]] = slot;
        places[key] += 1;
    }
    sorted
}
