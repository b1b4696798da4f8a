//! States as bytes.

mod container;
mod restore;
pub mod shared_solid;
mod stored_state;

pub use container::{Container, DecodeError, Kind, VERSION, decode, encode, open, try_encode};
pub use stored_state::{Outline, StoredBody};
