//! Reusing batches from step to step, so that a steady step allocates nothing.

use std::sync::{Mutex, PoisonError};

/// The first `count` items of a pool that only grows. They still hold their old contents.
pub fn reuse<T: Default + Clone>(pool: &mut Vec<T>, count: usize) -> &mut [T] {
    if pool.len() < count {
        pool.resize(count, T::default());
    }
    &mut pool[..count]
}

/// As [`reuse`], for a large pool whose contents are not needed. It frees them before it grows, so that it never
/// holds two copies.
pub fn reuse_blank<T: Default + Clone>(pool: &mut Vec<T>, count: usize) -> &mut [T] {
    if pool.capacity() < count {
        *pool = Vec::new();
        pool.reserve_exact(2 * count);
    }
    reuse(pool, count)
}

/// Lends working memory to jobs. What came back last goes out first, since it is still in a cache.
#[derive(Default)]
pub struct Lender<T>(Mutex<Vec<Box<T>>>);

impl<T: Default> Lender<T> {
    pub fn lend(&self, work: impl FnOnce(&mut T)) {
        let shelf = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut item = shelf().pop().unwrap_or_default();
        work(&mut item);
        shelf().push(item);
    }
}
