//! An array that is indexed by a typed id, and an allocator for such ids.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::{Id, IdSet};

/// An array indexed by id. Which of its slots are in use is kept elsewhere.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Table<I, T> {
    pub(super) items: Vec<T>,
    #[serde(skip)]
    ids: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            ids: PhantomData,
        }
    }
}

impl<I, T: Clone> Clone for Table<I, T> {
    fn clone(&self) -> Self {
        Self {
            items: self.items.clone(),
            ids: PhantomData,
        }
    }

    /// Unlike the derived one, it keeps its memory.
    fn clone_from(&mut self, other: &Self) {
        self.items.clone_from(&other.items);
    }
}

impl<I: Id, T: Default> Table<I, T> {
    /// Makes room for the id if need be.
    #[inline]
    pub fn slot(&mut self, id: I) -> &mut T {
        let index: usize = id.into();
        if index >= self.items.len() {
            self.items.resize_with(index + 1, T::default);
        }
        &mut self.items[index]
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.into())
    }

    pub fn slots(&self) -> &[T] {
        &self.items
    }

    pub fn slots_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(self.slots())
    }
}

impl<I: Id, T> Table<I, Option<T>> {
    /// The slots that hold something.
    pub fn filled(&self) -> impl Iterator<Item = (I, &T)> {
        let slots = self.items.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((I::from(index), slot.as_ref()?)))
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self {
            items: Vec::from_iter(items),
            ids: PhantomData,
        }
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.items[id.into()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.into()]
    }
}

/// Hands out ids, freed ones first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Allocator<I> {
    free: Vec<I>,
    made: usize,
}

impl<I: Id> Allocator<I> {
    pub fn allocate(&mut self) -> I {
        self.free.pop().unwrap_or_else(|| {
            self.made += 1;
            I::from(self.made - 1)
        })
    }

    pub fn free(&mut self, id: I) {
        self.free.push(id);
    }

    /// The ids in use. `None` unless it has made exactly `slots` ids, and freed none twice.
    pub fn used_among(&self, slots: usize) -> Option<IdSet<I>> {
        let mut used = IdSet::from_iter((0..slots).map(I::from));
        (self.made == slots && self.free.iter().all(|&id| used.remove(id))).then_some(used)
    }

    pub fn in_use(&self) -> usize {
        self.made - self.free.len()
    }
}
