//! Collects the results of a parallel job in a deterministic order.

/// A list for each block of a parallel job. Read in order, they are the same on any number of threads.
///
/// A job that needs working memory gets an `S` with each list, which is kept from step to step.
pub struct Outboxes<T, S = ()> {
    /// Those past `count` are kept for their memory.
    outboxes: Vec<Outbox<T, S>>,
    count: usize,
}

/// Aligned, so that two threads never write to one cache line.
#[repr(align(64))]
pub struct Outbox<T, S> {
    pub items: Vec<T>,
    pub scratch: S,
}

impl<T, S> Default for Outboxes<T, S> {
    fn default() -> Self {
        Self {
            outboxes: Vec::new(),
            count: 0,
        }
    }
}

impl<T: Copy, S: Default> Outboxes<T, S> {
    /// Returns `count` outboxes. They are not cleared.
    pub fn open(&mut self, count: usize) -> &mut [Outbox<T, S>] {
        if self.outboxes.len() < count {
            self.outboxes.resize_with(count, || Outbox {
                items: Vec::new(),
                scratch: S::default(),
            });
        }
        self.count = count;
        &mut self.outboxes[..count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    pub fn blocks(&self) -> &[Outbox<T, S>] {
        &self.outboxes[..self.count]
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone {
        self.blocks()
            .iter()
            .flat_map(|outbox| outbox.items.iter().copied())
    }
}
