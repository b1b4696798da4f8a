//! A set of ids, as a bit set.

use std::marker::PhantomData;
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Id;

/// A bit for each id. It is iterated in order of id, and skips 64 absent ids at a time.
///
/// It is not a `FixedBitSet` because the sets here are often a few awake ids among very many. With
/// 20 among 100,000, that crate takes 6 times the instructions to fill and clear a set, and over
/// 100 times to intersect a full set with it. The threads also need the words themselves, and a
/// count.
#[derive(Default)]
pub struct IdSet<I> {
    words: Vec<u64>,
    len: usize,
    ids: PhantomData<I>,
}

impl<I: Id> IdSet<I> {
    fn of_words(words: Vec<u64>) -> Self {
        Self {
            len: words.iter().map(|word| word.count_ones() as usize).sum(),
            words,
            ids: PhantomData,
        }
    }

    /// Quicker than inserting them one by one. The ids must be in rising order.
    pub fn of_sorted(ids: &[I]) -> Self {
        let mut words = vec![0; ids.last().map_or(0, |&id| id.into() / 64 + 1)];
        let (mut index, mut word) = (0, 0);
        for id in ids.iter().map(|&id| id.into()) {
            word = if id / 64 == index { word } else { 0 } | 1 << (id % 64);
            index = id / 64;
            words[index] = word;
        }
        Self::of_words(words)
    }

    #[expect(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, id: I) -> bool {
        let index: usize = id.into();
        self.word(index / 64) >> (index % 64) & 1 == 1
    }

    /// The bits of the 64 ids from `64 * index` on.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// Whether the id is new.
    #[inline]
    pub fn insert(&mut self, id: I) -> bool {
        let (index, is_new): (usize, _) = (id.into(), !self.contains(id));
        if index / 64 >= self.words.len() {
            self.words.resize(index / 64 + 1, 0);
        }
        self.words[index / 64] |= 1 << (index % 64);
        self.len += usize::from(is_new);
        is_new
    }

    /// Whether the id was there.
    #[inline]
    pub fn remove(&mut self, id: I) -> bool {
        let (index, was_there): (usize, _) = (id.into(), self.contains(id));
        if was_there {
            self.words[index / 64] &= !(1 << (index % 64));
            self.len -= 1;
        }
        was_there
    }

    pub fn set(&mut self, id: I, present: bool) {
        if present {
            self.insert(id)
        } else {
            self.remove(id)
        };
    }

    /// Whether it holds these ids, which come in order, and no others.
    pub fn is(&self, ids: impl Iterator<Item = I>) -> bool {
        self.iter().map(Into::<usize>::into).eq(ids.map(Into::into))
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = I> {
        self.in_words(0..self.words.len())
    }

    /// The ids that are in both sets.
    #[inline]
    pub fn intersection(&self, other: &Self) -> impl Iterator<Item = I> {
        let words = self.words.iter().zip(&other.words).enumerate();
        words.flat_map(|(word, (a, b))| set_bits(a & b).map(move |bit| I::from(word * 64 + bit)))
    }

    /// The ids that are in either set.
    #[inline]
    pub fn union(&self, other: &Self) -> impl Iterator<Item = I> {
        let words = 0..self.words.len().max(other.words.len());
        ids_in(words, |index| self.word(index) | other.word(index))
    }

    /// The ids that are in one set and not in the other.
    pub fn symmetric_difference(&self, other: &Self) -> impl Iterator<Item = I> {
        let words = 0..self.words.len().max(other.words.len());
        ids_in(words, |index| self.word(index) ^ other.word(index))
    }

    /// How many blocks of `size` ids it takes to cover the set.
    pub fn block_count(&self, size: usize) -> usize {
        (self.words.len() * 64).div_ceil(size)
    }

    /// The ids in one block of `size` ids, each with its index in the block. `size` is a multiple
    /// of 64.
    #[inline]
    pub fn in_block(&self, block: usize, size: usize) -> impl Iterator<Item = (usize, I)> {
        let words = block * size / 64..self.words.len().min((block + 1) * size / 64);
        self.in_words(words)
            .map(move |id| (id.into() - block * size, id))
    }

    #[inline]
    fn in_words(&self, words: Range<usize>) -> impl Iterator<Item = I> {
        ids_in(words, |index| self.words[index])
    }
}

/// Not a `flat_map`, which takes twice the instructions in a `for` loop.
#[inline]
fn ids_in<I: Id>(mut words: Range<usize>, word: impl Fn(usize) -> u64) -> impl Iterator<Item = I> {
    let (mut index, mut bits) = (0, 0);
    std::iter::from_fn(move || {
        while bits == 0 {
            index = words.next()?;
            bits = word(index);
        }
        let bit = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(I::from(index * 64 + bit))
    })
}

impl<I> Clone for IdSet<I> {
    fn clone(&self) -> Self {
        Self {
            words: self.words.clone(),
            ..*self
        }
    }

    /// Unlike the derived one, it keeps its memory.
    fn clone_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
        self.len = other.len;
    }
}

impl<I: Id> FromIterator<I> for IdSet<I> {
    fn from_iter<Ids: IntoIterator<Item = I>>(ids: Ids) -> Self {
        let mut set = Self::of_words(Vec::new());
        ids.into_iter().for_each(|id| _ = set.insert(id));
        set
    }
}

impl<I> Serialize for IdSet<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.words.serialize(serializer)
    }
}

impl<'de, I: Id> Deserialize<'de> for IdSet<I> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::of_words)
    }
}

/// The indices of a word's set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
