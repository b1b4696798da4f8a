//! States as bytes.

mod container;
mod outline;
mod restore;
pub mod shared_solid;

pub use container::{Container, DecodeError, Kind, VERSION, decode, encode, open, try_encode};
pub use outline::{Outline, StoredBody};
