//! Flat containers indexed by id. No item points to another, so copying a state is copying arrays.

mod id_set;
mod lists;
mod outboxes;
mod sparse;
mod table;
mod versioned;

pub use id_set::{IdSet, set_bits};
pub use lists::Lists;
pub use outboxes::Outboxes;
pub use sparse::{BLOCK, Page, Sparse};
pub use table::{Allocator, Table};
pub use versioned::Versioned;

/// An index with a type.
pub trait Id: Copy + From<usize> + Into<usize> + 'static {}

impl<T: Copy + From<usize> + Into<usize> + 'static> Id for T {}
