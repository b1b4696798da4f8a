//! What comes of saving or restoring a snapshot.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::simulation::archive::DecodeError;

/// Why another app's snapshot is restored.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To go on with the game. New scenery stays, and a component that cannot be read is refused.
    Play,
    /// To look at what happened. Nothing else stays, and such a component is left out.
    Replay,
}

/// Why a [`PhysicsSnapshot`](crate::PhysicsSnapshot) could not be saved, written or restored. The world is left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The world lacks [`PhysicsPlugins`](crate::PhysicsPlugins).
    #[error("the world has no physics")]
    NoPhysics,
    /// It was asked for between two of the [`PhysicsSystems`](crate::PhysicsSystems).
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
    /// Those that it had to spawn. They have only what a snapshot holds, and so no meshes.
    pub spawned: Vec<Entity>,
    /// Those that it despawned, since the snapshot has nothing to match them.
    pub despawned: Vec<Entity>,
    /// Those that another app's snapshot has nothing to match, but that stay: scenery that the game
    /// has gained since, and entities with no physics of their own.
    pub kept: Vec<Entity>,
    /// The names of saved components that were left out, since this app has not added them to snapshots.
    pub unknown_components: Vec<String>,
    /// The saved entities that are others now.
    pub(super) replaced: EntityHashMap<Entity>,
}

impl Restored {
    /// The entity that now stands for one of the world that was saved.
    pub fn entity(&self, saved: Entity) -> Entity {
        self.replaced.get(&saved).copied().unwrap_or(saved)
    }
}
