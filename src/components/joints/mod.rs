//! Joints. Each joint is an entity of its own that refers to two bodies.
//!
//! A joint has one frame on each body. Its coordinates are zero when the two frames coincide.

mod common;
mod couplings;
mod declare;
mod kinds;
mod options;
mod parts;

pub use common::*;
pub use couplings::*;
pub use kinds::*;
pub use options::*;
pub use parts::*;
