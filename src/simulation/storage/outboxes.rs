/// A list for each block of a parallel job. Read in order, they are the same on any number of threads.
pub struct Outboxes<T>(Vec<Outbox<T>>);

/// Aligned, so that two threads never write to one cache line.
#[repr(align(64))]
pub struct Outbox<T>(pub Vec<T>);

impl<T> Default for Outboxes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Outboxes<T> {
    /// Empties them all, and gives the first `count`.
    pub fn open(&mut self, count: usize) -> &mut [Outbox<T>] {
        self.0.iter_mut().for_each(|outbox| outbox.0.clear());
        if self.0.len() < count {
            self.0.resize_with(count, || Outbox(Vec::new()));
        }
        &mut self.0[..count]
    }

    /// Replaces what `all` holds.
    pub fn join_into(&self, all: &mut Vec<T>) {
        all.clear();
        self.0
            .iter()
            .for_each(|outbox| all.extend_from_slice(&outbox.0));
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.0.iter().flat_map(|outbox| outbox.0.iter().copied())
    }
}
