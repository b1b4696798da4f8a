//! Who touches whom: as events, as manifolds, and the reason when two do not.

mod contacts;
pub mod events;
mod explain;
pub mod replays;

/// The public part of this module.
pub mod api {
    pub use super::contacts::{Collisions, ContactManifold, ContactPair, ContactPoint};
    pub use super::events::{CollisionEnd, CollisionStart};
    pub use super::explain::{NoCollision, why_not_colliding};
}
