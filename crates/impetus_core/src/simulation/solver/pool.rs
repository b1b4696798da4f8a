//! Reusing batches from step to step, so that a steady step allocates nothing.

/// The first `count` items of a pool that only grows. They still hold their old contents.
pub fn reuse<T: Default + Clone>(pool: &mut Vec<T>, count: usize) -> &mut [T] {
    if pool.len() < count {
        pool.resize(count, T::default());
    }
    &mut pool[..count]
}
