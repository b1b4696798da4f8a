//! Saving all of physics, and going back to it.
//!
//! A snapshot is a copy of the simulation's state, and of the entities as a sync in would find them. It
//! syncs nothing in, since that could change the run: what the game has changed is saved as pending.
//! Most of an entity seldom changes, so snapshots share its [`entry`] through the [`cache`].

mod buffer_pool;
mod cache;
mod content;
mod entry;
mod extras;
mod functions;
mod globals;
mod matching;
mod moving_bodies;
mod outcome;
mod physics_snapshot;
mod plan;
mod plugin;
mod restore;
mod saved_components;
mod stored_forms;
mod ticks;
mod unmatched;

pub use buffer_pool::Buffers;
pub use cache::Pending;
pub use content::{Content, Origin};
pub use entry::{Entries, Entry};
pub use extras::{Extra, Extras, SnapshotApp};
pub use functions::Sources;
pub use globals::Globals;
pub use moving_bodies::MovingBodies;
pub use outcome::{Restored, SnapshotError};
pub use physics_snapshot::PhysicsSnapshot;
pub use plugin::add_snapshots;
pub use saved_components::Components;
pub use stored_forms::StoredCollider;
