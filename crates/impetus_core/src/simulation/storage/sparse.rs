//! A paged sparse array, for large items that most ids lack.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Id;
use super::versioned::Stamps;

/// How many slots of an array a thread takes at a time; a multiple of 64.
pub const BLOCK: usize = 256;

const VACANT: u16 = u16::MAX;
/// A page grows by this many items. Doubling would waste much of the memory that sparseness saves.
const GROWTH: usize = 16;

/// A table in which an absent item takes no room.
///
/// Each block of ids has its own page, so the thread that owns a block can add and remove items.
pub struct Sparse<I, T> {
    pages: Vec<Page<T>>,
    stamps: Stamps,
    ids: PhantomData<I>,
}

/// The items of one block, by their slots in it. No result depends on where an item lies.
pub struct Page<T> {
    items: Vec<T>,
    /// A bit for each item that is in use.
    taken: [u64; BLOCK / 64],
    /// For each slot, the index of its item, or [`VACANT`].
    places: [u16; BLOCK],
}

impl<I: Id, T: Default> Sparse<I, T> {
    /// Makes sure that the id's block has a page.
    pub fn cover(&mut self, id: I) {
        let count = self.pages.len().max(id.into() / BLOCK + 1);
        self.pages.resize_with(count, Page::default);
        self.stamps.cover(count);
    }

    pub fn covers_exactly(&self, ids: usize) -> bool {
        self.pages.len() == ids.div_ceil(BLOCK)
    }

    #[inline]
    fn page_mut(&mut self, id: I) -> &mut Page<T> {
        self.stamps.touch(id.into() / BLOCK);
        &mut self.pages[id.into() / BLOCK]
    }

    /// All pages, for a caller that will [note](Self::note_write) which it wrote.
    pub fn pages_unnoted(&mut self) -> &mut [Page<T>] {
        &mut self.pages
    }

    pub fn note_write(&mut self, page: usize) {
        self.stamps.touch(page);
    }

    #[inline(always)]
    pub fn get(&self, id: I) -> Option<&T> {
        self.pages[id.into() / BLOCK].get(id.into() % BLOCK)
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        let page = self.page_mut(id);
        page.items
            .get_mut(usize::from(page.places[id.into() % BLOCK]))
    }

    pub fn insert(&mut self, id: I, item: T) {
        *self.page_mut(id).claim(id.into() % BLOCK) = item;
    }

    pub fn remove(&mut self, id: I) {
        self.page_mut(id).remove(id.into() % BLOCK);
    }

    pub fn memory_bytes(&self) -> usize {
        let items = self.pages.iter().map(|page| size_of_val(&page.items[..]));
        size_of_val(&self.pages[..]) + items.sum::<usize>()
    }
}

impl<T: Default> Page<T> {
    #[inline(always)]
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.items.get(usize::from(self.places[slot]))
    }

    /// The slot's item, which is the default if it had none.
    #[inline(always)]
    pub fn claim(&mut self, slot: usize) -> &mut T {
        if self.places[slot] == VACANT {
            self.places[slot] = self.take_place() as u16;
        }
        &mut self.items[usize::from(self.places[slot])]
    }

    #[inline(always)]
    pub fn remove(&mut self, slot: usize) {
        let place = std::mem::replace(&mut self.places[slot], VACANT);
        if place != VACANT {
            self.taken[usize::from(place) / 64] &= !(1 << (place % 64));
        }
    }

    fn take_place(&mut self) -> usize {
        let word = self
            .taken
            .iter()
            .take_while(|&&word| word == u64::MAX)
            .count();
        let place = 64 * word + self.taken[word].trailing_ones() as usize;
        self.taken[word] |= 1 << (place % 64);
        if place == self.items.capacity() {
            self.items.reserve_exact(GROWTH);
        }
        match self.items.get_mut(place) {
            Some(item) => *item = T::default(),
            None => self.items.push(T::default()),
        }
        place
    }
}

impl<I: Id, T: Default> Index<I> for Sparse<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        self.get(id).expect("the id has an item")
    }
}

impl<I: Id, T: Default> IndexMut<I> for Sparse<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        self.get_mut(id).expect("the id has an item")
    }
}

impl<I, T> Default for Sparse<I, T> {
    fn default() -> Self {
        Self {
            pages: Vec::new(),
            stamps: Stamps::default(),
            ids: PhantomData,
        }
    }
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            taken: [0; BLOCK / 64],
            places: [VACANT; BLOCK],
        }
    }
}

impl<I, T: Clone> Clone for Sparse<I, T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Unlike the derived one, it keeps its memory.
    fn clone_from(&mut self, other: &Self) {
        self.pages.resize_with(other.pages.len(), Page::default);
        let differing = self.stamps.differing(&other.stamps);
        for index in differing.take_while(|&index| index < other.pages.len()) {
            let (page, other) = (&mut self.pages[index], &other.pages[index]);
            page.items.clone_from(&other.items);
            (page.taken, page.places) = (other.taken, other.places);
        }
        self.stamps.copy_from(&other.stamps);
    }
}

/// As an option for each id, so that no bytes can make two ids share an item.
impl<I, T: Default + Serialize> Serialize for Sparse<I, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ids = 0..self.pages.len() * BLOCK;
        serializer.collect_seq(ids.map(|id| self.pages[id / BLOCK].get(id % BLOCK)))
    }
}

impl<'de, I: Id, T: Default + Deserialize<'de>> Deserialize<'de> for Sparse<I, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Self::default();
        // Boxed, or each byte that stands for no item would ask for an item's room.
        let items = Vec::<Option<Box<T>>>::deserialize(deserializer)?;
        for (index, item) in items.into_iter().enumerate() {
            table.cover(index.into());
            if let Some(item) = item {
                table.insert(index.into(), *item);
            }
        }
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_holds_what_a_map_would_and_so_do_its_copies() {
        const IDS: usize = 2 * BLOCK + 9;
        let (mut table, mut map) = (Sparse::<usize, usize>::default(), BTreeMap::new());
        let mut copy = Sparse::default();
        table.cover(IDS - 1);
        // The first round fills every page.
        for round in 1..8 {
            for id in (0..IDS).map(|index| index * 37 % IDS) {
                if id % round == 0 {
                    table.insert(id, id + round);
                    map.insert(id, id + round);
                } else if id % 3 == round % 3 {
                    table.remove(id);
                    map.remove(&id);
                }
            }
            copy.clone_from(&table);
            let read = rmp_serde::from_slice(&rmp_serde::to_vec(&table).unwrap()).unwrap();
            for table in [&table, &copy, &read] {
                assert!(table.covers_exactly(IDS));
                assert!((0..IDS).all(|id| table.get(id) == map.get(&id)));
            }
        }
    }
}
