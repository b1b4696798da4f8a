//! Reusing batches from step to step, so that a steady step allocates nothing.

/// So many items of a pool that only grows.
pub fn reuse<T: Default + Clone>(pool: &mut Vec<T>, count: usize) -> &mut [T] {
    if pool.len() < count {
        pool.resize(count, T::default());
    }
    &mut pool[..count]
}
