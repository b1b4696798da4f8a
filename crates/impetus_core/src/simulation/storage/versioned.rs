//! A table that knows which of its chunks another one already has, so that a copy skips what stood still.
//!
//! Each chunk carries the stamp under which it was last written. A table takes a new stamp whenever it is
//! copied, so two chunks with one stamp have the same contents.

use std::ops::{Deref, Index, IndexMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Id, IdSet, Table};

/// The ids of one word of an [`IdSet`].
const CHUNK: usize = 64;

/// The stamps of some chunks. No result depends on their values.
pub struct Stamps {
    chunks: Vec<u64>,
    /// For the writes from now on.
    current: AtomicU64,
}

fn new_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl Default for Stamps {
    fn default() -> Self {
        Self {
            chunks: Vec::new(),
            current: new_stamp().into(),
        }
    }
}

impl Stamps {
    /// Makes sure that there are so many chunks.
    #[inline]
    pub fn cover(&mut self, count: usize) {
        if count > self.chunks.len() {
            self.chunks.resize(count, *self.current.get_mut());
        }
    }

    /// Notes a write to a chunk, if it is there.
    #[inline(always)]
    pub fn touch(&mut self, chunk: usize) {
        if let Some(stamp) = self.chunks.get_mut(chunk) {
            *stamp = *self.current.get_mut();
        }
    }

    /// Notes a write to each chunk that has one of these ids.
    fn touch_all<I: Id>(&mut self, ids: &IdSet<I>) {
        for word in (0..ids.block_count(CHUNK)).filter(|&word| ids.word(word) != 0) {
            self.touch(word);
        }
    }

    /// The chunks of either that the other may not have.
    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let count = self.chunks.len().max(other.chunks.len());
        (0..count).filter(|&chunk| self.chunks.get(chunk) != other.chunks.get(chunk))
    }

    /// For a table that has just been made equal to the other's.
    pub fn copy_from(&mut self, other: &Self) {
        self.chunks.clone_from(&other.chunks);
        other.current.store(new_stamp(), Relaxed);
    }
}

/// It is read as the [`Table`] that it derefs to.
pub struct Versioned<I, T> {
    table: Table<I, T>,
    stamps: Stamps,
}

impl<I: Id, T: Default> Versioned<I, T> {
    /// Makes room for the id if need be.
    #[inline]
    pub fn slot(&mut self, id: I) -> &mut T {
        let (len, chunk) = (self.table.slots().len(), id.into() / CHUNK);
        if id.into() >= len {
            self.stamps.touch(len / CHUNK);
            self.stamps.cover(chunk + 1);
        }
        self.stamps.touch(chunk);
        self.table.slot(id)
    }

    pub fn slots_mut(&mut self) -> &mut [T] {
        (0..self.stamps.chunks.len()).for_each(|chunk| self.stamps.touch(chunk));
        self.table.slots_mut()
    }

    /// All slots, for a caller that writes only those of these ids.
    pub fn slots_to_write(&mut self, ids: &IdSet<I>) -> &mut [T] {
        self.stamps.touch_all(ids);
        self.table.slots_mut()
    }

    /// The ids whose items may differ from the other's. Some may be past the end of either.
    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = I> + 'a {
        let chunks = self.stamps.differing(&other.stamps);
        chunks.flat_map(|chunk| (chunk * CHUNK..(chunk + 1) * CHUNK).map(I::from))
    }
}

impl<I, T> From<Table<I, T>> for Versioned<I, T> {
    fn from(table: Table<I, T>) -> Self {
        let mut stamps = Stamps::default();
        stamps.cover(table.items.len().div_ceil(CHUNK));
        Self { table, stamps }
    }
}

impl<I, T> FromIterator<T> for Versioned<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Table::from_iter(items).into()
    }
}

impl<I, T> Default for Versioned<I, T> {
    fn default() -> Self {
        Table::default().into()
    }
}

impl<I, T: Clone> Clone for Versioned<I, T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, other: &Self) {
        let (items, others) = (&mut self.table.items, &other.table.items);
        items.truncate(others.len());
        for chunk in self.stamps.differing(&other.stamps) {
            let shared = (chunk * CHUNK).min(items.len())..((chunk + 1) * CHUNK).min(items.len());
            items[shared.clone()].clone_from_slice(&others[shared]);
        }
        items.extend_from_slice(&others[items.len()..]);
        self.stamps.copy_from(&other.stamps);
    }
}

impl<I, T> Deref for Versioned<I, T> {
    type Target = Table<I, T>;

    #[inline(always)]
    fn deref(&self) -> &Table<I, T> {
        &self.table
    }
}

impl<I: Id, T> Index<I> for Versioned<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.table[id]
    }
}

impl<I: Id, T> IndexMut<I> for Versioned<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        self.stamps.touch(id.into() / CHUNK);
        &mut self.table[id]
    }
}

impl<I, T: Serialize> Serialize for Versioned<I, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.table.serialize(serializer)
    }
}

impl<'de, I, T: Deserialize<'de>> Deserialize<'de> for Versioned<I, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Table::deserialize(deserializer).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::Dice;

    #[test]
    fn tables_that_are_written_and_copied_in_any_order_hold_what_vectors_would() {
        let mut dice = Dice(1);
        let mut tables: [Versioned<usize, u32>; 4] = Default::default();
        let mut vectors: [Vec<u32>; 4] = Default::default();
        for round in 1..3000 {
            let (own, other, id) = (
                dice.below(4),
                dice.below(4),
                dice.below(1 + round as usize / 5),
            );
            if dice.below(3) > 0 {
                vectors[own].resize(vectors[own].len().max(id + 1), 0);
                (*tables[own].slot(id), vectors[own][id]) = (round, round);
            } else if let Ok([to, from]) = tables.get_disjoint_mut([own, other]) {
                to.clone_from(from);
                vectors[own] = vectors[other].clone();
            }
            assert_eq!(tables[own].slots(), vectors[own]);
        }
    }
}
