//! Saving and restoring the whole physics state.
//!
//! A snapshot is a copy of the simulation's state, and of the entities as a sync in would find them. Saving does not
//! sync, since that could change the run. The game's unsynced changes are saved as pending instead. Most of an
//! entity's components seldom change, so snapshots share its [`entry`] through the [`cache`].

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
