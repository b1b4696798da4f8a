//! Joints are entities of their own that name two bodies.
//!
//! Each has a frame on either body, and its coordinates are zero where the two frames coincide.

mod common;
mod kinds;
mod parts;

pub use common::*;
pub use kinds::*;
pub use parts::*;
