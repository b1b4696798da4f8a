//! Joints. Each joint is an entity of its own that refers to two bodies.
//!
//! A joint has one frame on each body. Its coordinates are zero when the two frames coincide.

mod common;
mod kinds;
mod parts;

pub use common::*;
pub use kinds::*;
pub use parts::*;
