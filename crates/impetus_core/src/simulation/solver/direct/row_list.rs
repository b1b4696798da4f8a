//! A list of rows that are built in place. A row is so large that `Vec::push` would spend most of its time copying it.

use std::ops::{Deref, DerefMut};

use super::rows::Row;

#[derive(Clone, Default)]
pub struct Rows {
    /// Those past `count` are stale.
    items: Vec<Row>,
    count: usize,
}

impl Rows {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Lengthens the list by a stale row, for the caller to overwrite.
    #[inline(always)]
    pub fn append(&mut self) -> &mut Row {
        if self.count == self.items.len() {
            self.grow();
        }
        self.count += 1;
        &mut self.items[self.count - 1]
    }

    #[cold]
    fn grow(&mut self) {
        self.items.push(Row::default());
    }
}

impl Deref for Rows {
    type Target = [Row];

    #[inline(always)]
    fn deref(&self) -> &[Row] {
        &self.items[..self.count]
    }
}

impl DerefMut for Rows {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Row] {
        &mut self.items[..self.count]
    }
}
