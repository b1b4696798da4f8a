//! Turns states into bytes and back.
//!
//! [`container`] is the file's envelope, [`stored_state`] is what it holds of a state, and
//! [`restore`] converts between that and a live state. Both refer to shapes by their index in a
//! [`ShapeTable`].

mod container;
mod restore;
mod shape_table;
mod stored_command;
mod stored_state;

pub use container::{Container, DecodeError, Kind, VERSION, decode, encode, open, try_encode};
pub use shape_table::ShapeTable;
pub use stored_state::{StoredBody, StoredState};
