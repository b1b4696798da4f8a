//! Turns states into bytes and back.
//!
//! [`container`] is the file's envelope, [`stored_state`] is what it holds of a state, and
//! [`restore`] converts between that and a live state.

mod container;
mod restore;
pub mod shared_solid;
mod stored_state;

pub use container::{Container, DecodeError, Kind, VERSION, decode, encode, open, try_encode};
pub use stored_state::{Outline, StoredBody};
