//! The components of bodies and colliders.
//!
//! Those that static bodies carry too are immutable, and are changed by inserting them again: their
//! hooks cost nothing while they are left alone, however large the level.

mod body;
mod collider;
mod forces;
mod link;
mod mass;

pub use body::*;
pub use collider::*;
pub use forces::*;
pub use link::*;
pub use mass::*;
