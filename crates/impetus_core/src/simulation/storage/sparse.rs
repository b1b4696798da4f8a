use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Id;

/// How many slots of an array a thread takes at a time; a multiple of 64.
pub const BLOCK: usize = 256;

const VACANT: u16 = u16::MAX;
/// A shelf grows by so many items. Doubling would waste much of what it saves.
const GROWTH: usize = 16;

/// A table of large items, which most ids lack, and which take no room for those.
///
/// Each block of ids has a shelf to itself, so the thread that owns a block can add and remove items.
pub struct Sparse<I, T> {
    shelves: Vec<Shelf<T>>,
    ids: PhantomData<I>,
}

/// The items of one block, by their slots in it. No result depends on where an item lies.
pub struct Shelf<T> {
    items: Vec<T>,
    /// A bit for each item that is in use.
    taken: [u64; BLOCK / 64],
    places: [u16; BLOCK],
}

impl<I: Id, T: Default> Sparse<I, T> {
    /// Makes sure that the id's block has a shelf.
    pub fn cover(&mut self, id: I) {
        let count = self.shelves.len().max(id.into() / BLOCK + 1);
        self.shelves.resize_with(count, Shelf::default);
    }

    pub fn covers_exactly(&self, ids: usize) -> bool {
        self.shelves.len() == ids.div_ceil(BLOCK)
    }

    pub fn shelves_mut(&mut self) -> &mut [Shelf<T>] {
        &mut self.shelves
    }

    #[inline(always)]
    pub fn get(&self, id: I) -> Option<&T> {
        self.shelves[id.into() / BLOCK].get(id.into() % BLOCK)
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        let shelf = &mut self.shelves[id.into() / BLOCK];
        shelf
            .items
            .get_mut(usize::from(shelf.places[id.into() % BLOCK]))
    }

    pub fn insert(&mut self, id: I, item: T) {
        *self.shelves[id.into() / BLOCK].claim(id.into() % BLOCK) = item;
    }

    pub fn remove(&mut self, id: I) {
        self.shelves[id.into() / BLOCK].remove(id.into() % BLOCK);
    }

    pub fn memory_bytes(&self) -> usize {
        let items = self
            .shelves
            .iter()
            .map(|shelf| size_of_val(&shelf.items[..]));
        size_of_val(&self.shelves[..]) + items.sum::<usize>()
    }
}

impl<T: Default> Shelf<T> {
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
            shelves: Vec::new(),
            ids: PhantomData,
        }
    }
}

impl<T> Default for Shelf<T> {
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
        self.shelves
            .resize_with(other.shelves.len(), Shelf::default);
        for (shelf, other) in self.shelves.iter_mut().zip(&other.shelves) {
            shelf.items.clone_from(&other.items);
            (shelf.taken, shelf.places) = (other.taken, other.places);
        }
    }
}

/// As an option for each id, so that no bytes can make two ids share an item.
impl<I, T: Default + Serialize> Serialize for Sparse<I, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ids = 0..self.shelves.len() * BLOCK;
        serializer.collect_seq(ids.map(|id| self.shelves[id / BLOCK].get(id % BLOCK)))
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
        // The first round fills every shelf.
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
