//! The ways in which a job's data is divided among threads.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use crate::math::lanes::prefetch;

/// Data that splits into blocks which threads can own: [`chunks`], [`runs`], or a tuple of such in step.
pub trait Blocks: Sync {
    type Block;

    fn count(&self) -> usize;

    /// # Safety
    /// Each index is under the count, and is taken at most once.
    unsafe fn take(&self, index: usize) -> Self::Block;
}

pub struct Chunks<'a, T> {
    items: Shared<'a, T>,
    size: usize,
}

pub fn chunks<T>(items: &mut [T], size: usize) -> Chunks<'_, T> {
    // SAFETY: the items are only reached through `take`, which gives out disjoint parts.
    let items = unsafe { Shared::new(items) };
    Chunks { items, size }
}

impl<'a, T: Send> Blocks for Chunks<'a, T> {
    type Block = &'a mut [T];

    fn count(&self) -> usize {
        self.items.len.div_ceil(self.size)
    }

    unsafe fn take(&self, index: usize) -> &'a mut [T] {
        let start = index * self.size;
        let len = self.size.min(self.items.len - start);
        // SAFETY: the range lies in the borrowed slice, and no other index yields any of it.
        unsafe { std::slice::from_raw_parts_mut(self.items.first.add(start), len) }
    }
}

/// For a job that only reads, and finds its own part of the data by the block's index.
pub struct Count(pub usize);

impl Blocks for Count {
    type Block = ();

    fn count(&self) -> usize {
        self.0
    }

    unsafe fn take(&self, _: usize) {}
}

/// Blocks of items that a job only reads.
pub struct Runs<'a, T> {
    items: &'a [T],
    size: usize,
}

pub fn runs<T>(items: &[T], size: usize) -> Runs<'_, T> {
    Runs { items, size }
}

impl<'a, T: Sync> Blocks for Runs<'a, T> {
    type Block = &'a [T];

    fn count(&self) -> usize {
        self.items.len().div_ceil(self.size)
    }

    unsafe fn take(&self, index: usize) -> &'a [T] {
        let rest = &self.items[index * self.size..];
        &rest[..rest.len().min(self.size)]
    }
}

/// The `index`th of so many even `shares` of `len` items. Together they keep the items' order.
#[inline]
pub fn even_share(len: usize, shares: usize, index: usize) -> Range<usize> {
    len * index / shares..len * (index + 1) / shares
}

impl<A: Blocks, B: Blocks> Blocks for (A, B) {
    type Block = (A::Block, B::Block);

    fn count(&self) -> usize {
        self.0.count().min(self.1.count())
    }

    unsafe fn take(&self, index: usize) -> Self::Block {
        // SAFETY: the caller's promise covers both.
        unsafe { (self.0.take(index), self.1.take(index)) }
    }
}

/// A slice in which several threads read and write scattered items.
#[derive(Clone, Copy)]
pub struct Shared<'a, T> {
    first: *mut T,
    len: usize,
    borrowed: PhantomData<&'a mut [T]>,
}

// SAFETY: by the contract of `new`, an item is in effect sent to the one thread that writes it.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    /// # Safety
    /// Within one job, an item that one thread writes is neither read nor written by another.
    pub unsafe fn new(items: &'a mut [T]) -> Self {
        Self {
            first: items.as_mut_ptr(),
            len: items.len(),
            borrowed: PhantomData,
        }
    }
}

impl<T: Copy> Shared<'_, T> {
    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        index < self.len
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        assert!(self.has(index));
        // SAFETY: just checked.
        unsafe { self.get_unchecked(index) }
    }

    /// # Safety
    /// It [has](Self::has) the index.
    #[inline(always)]
    pub unsafe fn get_unchecked(&self, index: usize) -> T {
        // SAFETY: it is in bounds, and by the contract of `new` no other thread writes it.
        unsafe { self.first.add(index).read() }
    }

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        prefetch(self.first.wrapping_add(index), size_of::<T>());
    }

    #[inline(always)]
    pub fn set(&self, index: usize, item: T) {
        assert!(self.has(index));
        // SAFETY: just checked.
        unsafe { self.set_unchecked(index, item) }
    }

    /// # Safety
    /// It [has](Self::has) the index.
    #[inline(always)]
    pub unsafe fn set_unchecked(&self, index: usize, item: T) {
        // SAFETY: it is in bounds, and by the contract of `new` no other thread touches it.
        unsafe { self.first.add(index).write(item) }
    }
}
