//! Flat containers indexed by id. They hold no pointers, so copying a state is copying arrays.

mod id_set;
mod lists;
mod outboxes;
mod table;

pub use id_set::{IdSet, set_bits};
pub use lists::Lists;
pub use outboxes::Outboxes;
pub use table::{Allocator, Table};

/// An index with a type.
pub trait Id: Copy + From<usize> + Into<usize> + 'static {}

impl<T: Copy + From<usize> + Into<usize> + 'static> Id for T {}
