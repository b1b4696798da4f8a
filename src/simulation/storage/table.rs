use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::Id;

/// An array indexed by id. Which of its slots are in use is kept elsewhere.
#[derive(Clone)]
pub struct Table<I, T> {
    items: Vec<T>,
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
#[derive(Clone, Default)]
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

    pub fn in_use(&self) -> usize {
        self.made - self.free.len()
    }
}
