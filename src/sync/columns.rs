//! Cuts the columns of Bevy's tables into runs of rows, for physics' own threads to write.
//!
//! Bevy's `par_iter_mut` leaves the calling thread idle, and must wake threads that the step still has at hand.

use std::panic::Location;

use bevy::ecs::change_detection::{ContiguousComponentTicksMut, MaybeLocation, Tick};
use bevy::prelude::*;

pub const ROWS_PER_RUN: usize = 256;

/// One component of all the rows of a table.
pub struct Column<'w, T>(&'w mut [T], ContiguousComponentTicksMut<'w>);

/// The same of some rows.
pub struct Run<'a, T> {
    values: &'a mut [T],
    changed: &'a mut [Tick],
    last_run: Tick,
    this_run: Tick,
    /// A [`Mut`] asks for these too, but Bevy lends only one of a column's lists of ticks at a time.
    unused: (Tick, MaybeLocation<&'static Location<'static>>),
}

impl<'w, T> From<ContiguousMut<'w, T>> for Column<'w, T> {
    fn from(column: ContiguousMut<'w, T>) -> Self {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(column);
        Self(values, ticks)
    }
}

impl<T> Column<'_, T> {
    pub fn runs(&mut self) -> impl Iterator<Item = Run<'_, T>> {
        let (last_run, this_run) = (self.1.last_run(), self.1.this_run());
        let runs =
            (self.0.chunks_mut(ROWS_PER_RUN)).zip(self.1.changed_mut().chunks_mut(ROWS_PER_RUN));
        runs.map(move |(values, changed)| Run {
            values,
            changed,
            last_run,
            this_run,
            unused: (last_run, MaybeLocation::caller()),
        })
    }
}

impl<T> Run<'_, T> {
    #[inline(always)]
    pub fn row(&mut self, row: usize) -> Mut<'_, T> {
        Mut::new(
            &mut self.values[row],
            &mut self.unused.0,
            &mut self.changed[row],
            self.last_run,
            self.this_run,
            self.unused.1.as_mut(),
        )
    }
}
