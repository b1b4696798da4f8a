//! Reads glTF files without Bevy's loader, for tools that draw nothing. A damaged file gives an error, never a panic.

mod accessor;
mod clip;
mod model;
mod read;
mod tree;

pub use accessor::check;
pub use model::Model;
pub use read::{MAX_SIZE, Reader, open, read_file, validate};
pub use tree::{Tree, compose};
