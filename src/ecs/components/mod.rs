//! The components of bodies and colliders.
//!
//! Those that static bodies carry too are immutable, and are changed by inserting them again: their
//! hooks cost nothing while they are left alone, however large the level.

mod body;
mod collider;
mod filter;
mod forces;
mod hook;
mod id;
mod integration;
mod link;
mod locked_axes;
mod mass;
mod surface;

pub use body::*;
pub use collider::*;
pub use filter::*;
pub use forces::*;
pub use hook::*;
pub use id::*;
pub use integration::*;
pub use link::*;
pub use locked_axes::*;
pub use mass::*;
pub use surface::*;
