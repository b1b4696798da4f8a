//! The results and errors of saving or restoring a snapshot.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::simulation::archive::DecodeError;

/// Why another app's snapshot is restored.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To continue the game. New scenery is kept, and an unreadable component is an error.
    Play,
    /// To inspect what happened. New scenery is despawned, and an unreadable component is skipped.
    Replay,
}

/// Why a [`PhysicsSnapshot`](crate::PhysicsSnapshot) could not be saved, written or restored. The world is left
/// unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The world lacks [`PhysicsPlugins`](crate::PhysicsPlugins).
    #[error("the world has no physics")]
    NoPhysics,
    /// It was called during a step, between two of the [`PhysicsSystems`](crate::PhysicsSystems).
    #[error("a step is under way: save and restore before `Prepare` or after `Writeback`")]
    MidStep,
    /// The component that was added to snapshots under this name cannot be written as bytes.
    #[error("the component \"{0}\" cannot be written: {1}")]
    UnwritableComponent(String, String),
    /// The named component cannot be read as the type that this app has for it.
    #[error("the snapshot's component \"{0}\" cannot be read: {1}")]
    UnreadableComponent(String, DecodeError),
}

/// What [`PhysicsSnapshot::restore`](crate::PhysicsSnapshot::restore) did to entities.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Restored {
    /// The entities that it had to spawn. They have only the components that a snapshot saves, so no meshes.
    pub spawned: Vec<Entity>,
    /// The entities that it despawned, because nothing in the snapshot matches them.
    pub despawned: Vec<Entity>,
    /// The entities that were kept although nothing in another app's snapshot matches them: scenery that was added to
    /// the game later, and entities with no physics of their own.
    pub kept: Vec<Entity>,
    /// The names of saved components that were left out, since this app has not added them to snapshots.
    pub unknown_components: Vec<String>,
    /// Maps each saved entity that was replaced to its replacement.
    pub(super) replaced: EntityHashMap<Entity>,
}

impl Restored {
    /// The current entity for an entity of the saved world.
    pub fn entity(&self, saved: Entity) -> Entity {
        self.replaced.get(&saved).copied().unwrap_or(saved)
    }
}
