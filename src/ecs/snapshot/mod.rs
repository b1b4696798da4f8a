//! Saving all of physics, and going back to it.
//!
//! A snapshot is a copy of the simulation's state, and of the entities as intake would find them. It
//! takes nothing in, since that could change the run: what the game has changed is saved as pending.
//! Most of an entity seldom changes, so snapshots share its [`entry`] through the [`ledger`].

mod bytes;
mod clock;
mod components;
mod entry;
mod extras;
mod functions;
mod ledger;
mod matching;
mod motion;
mod plan;
mod restore;
mod spares;
mod surplus;
mod surroundings;

use std::fmt;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::world::WorldId;
use bevy::prelude::*;
use clock::Moment;
pub use extras::SnapshotApp;
use functions::Sources;
use ledger::{Entries, Ledger};
use spares::Bulk;
use surroundings::Surroundings;

use super::{
    NoAutoTeleport, NoTransformEasing, PhysicsWorld, finish_clones, intake, interpolation,
    writeback,
};
use crate::simulation::State;
use crate::simulation::archive::DecodeError;

/// The parts of a stored snapshot.
pub mod saved {
    pub use super::bytes::StoredSnapshot;
    pub use super::components::Components;
    pub use super::entry::Entry;
    pub use super::extras::{Extra, Extras};
    pub use super::functions::Sources;
    pub use super::ledger::Pending;
    pub use super::surroundings::Surroundings;
}

/// All that can affect a later bit of physics, at one moment between two steps.
///
/// That is the simulation with its caches, the physics components and `Transform`s of its entities,
/// their hierarchy, the settings, and the components given to [`SnapshotApp::add_to_snapshots`].
/// Clones share their memory.
///
/// ```
/// # use bevy::{prelude::*, time::TimeUpdateStrategy};
/// # use bevy_impetus::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, PhysicsPlugins::default()))
/// #     .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
/// let ball = app.world_mut().spawn((RigidBody::Dynamic, Collider::sphere(0.5))).id();
/// let snapshot = PhysicsSnapshot::save(app.world_mut())?;
///
/// (0..30).for_each(|_| app.update());
/// snapshot.restore(app.world_mut())?;
/// assert_eq!(app.world().get::<Transform>(ball), Some(&Transform::IDENTITY));
/// # Ok::<(), bevy_impetus::SnapshotError>(())
/// ```
#[derive(Clone)]
pub struct PhysicsSnapshot(Arc<Content>);

struct Content {
    origin: Origin,
    bulk: Bulk,
    entries: Arc<Entries>,
    surroundings: Surroundings,
}

/// Why another app's snapshot is restored.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// To go on with the game. New scenery stays, and a component that cannot be read is refused.
    Play,
    /// To look at what happened. Nothing else stays, and such a component is left out.
    Replay,
}

enum Origin {
    /// It was saved in this world, at this moment.
    World(WorldId, Moment),
    /// It was read from bytes, and so lacks its functions.
    Bytes(Sources),
}

/// Why a [`PhysicsSnapshot`] could not be saved, written or restored. The world is left as it was.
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

/// What [`PhysicsSnapshot::restore`] did to entities.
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
    replaced: EntityHashMap<Entity>,
}

impl Restored {
    /// The entity that now stands for one of the world that was saved.
    pub fn entity(&self, saved: Entity) -> Entity {
        self.replaced.get(&saved).copied().unwrap_or(saved)
    }
}

impl PhysicsSnapshot {
    /// Copies the live state, even while history shows another. It has no effect on the run.
    pub fn save(world: &mut World) -> Result<Self, SnapshotError> {
        check_moment(world)?;
        let past = show_live(world);
        let was_interpolated = interpolation::undo(world);

        let pending = ledger::update(world);
        let mut bulk = Bulk::take(world);
        let physics = world.resource::<PhysicsWorld>();
        bulk.state.copy_from(&physics.live.state);
        let loads = motion::save(world, &mut bulk.motion);
        let origin = Origin::World(world.id(), Moment::now(world));
        world.increment_change_tick();
        let content = Content {
            origin,
            bulk,
            entries: world.resource::<Ledger>().entries.clone(),
            surroundings: Surroundings::of(world, pending, loads),
        };

        if was_interpolated {
            interpolation::apply(world);
        }
        if past.is_some() {
            world.resource_mut::<PhysicsWorld>().past = past;
            writeback::show_all(world);
        }
        Ok(Self(Arc::new(content)))
    }

    /// Makes physics as it was, so that the same input gives the same bits and the same events.
    ///
    /// | An entity that | Is |
    /// | --- | --- |
    /// | still exists | given its saved components, and keeps its others |
    /// | is gone | replaced by the one with its [`PhysicsId`](crate::PhysicsId), or else spawned |
    /// | has been spawned since, and would be saved | despawned |
    /// | existed, but has only since got physics | relieved of its physics components |
    ///
    /// In another world, or when read from bytes, a saved entity is the one with its `PhysicsId`, or
    /// the most alike with its `Name` and parent. The other bodies, colliders and joints there are
    /// despawned, but for scenery that the saved game never had. [`Restored`] tells what did not match.
    ///
    /// Restoring sends no events, and starts the [`PhysicsHistory`](crate::PhysicsHistory) anew.
    pub fn restore(&self, world: &mut World) -> Result<Restored, SnapshotError> {
        self.restore_onto(world, default())
    }

    /// For a rollback library, which has itself spawned heirs for some of the entities that it lost.
    pub(crate) fn restore_onto(
        &self,
        world: &mut World,
        heirs: EntityHashMap<Entity>,
    ) -> Result<Restored, SnapshotError> {
        check_moment(world)?;
        restore::restore(&self.0, heirs, Purpose::Play, world)
    }

    pub(super) fn restore_for_replay(&self, world: &mut World) -> Result<Restored, SnapshotError> {
        check_moment(world)?;
        restore::restore(&self.0, default(), Purpose::Replay, world)
    }

    pub(super) fn state(&self) -> &State {
        &self.0.bulk.state
    }

    /// What [`PhysicsWorld::steps`] was.
    pub fn steps(&self) -> u64 {
        self.0.surroundings.steps
    }

    /// What [`PhysicsWorld::hash`] was.
    pub fn hash(&self) -> u64 {
        self.0.bulk.state.hash()
    }
}

impl fmt::Debug for PhysicsSnapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("PhysicsSnapshot")
            .field("steps", &self.steps())
            .field("entities", &self.0.entries.len())
            .finish_non_exhaustive()
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Ledger>()
        .init_resource::<extras::Kinds>()
        .init_resource::<spares::Spares>()
        .init_resource::<clock::LastCheck>()
        .init_resource::<surplus::LastLoad>()
        .add_observer(clock::follow_ticks)
        .add_to_snapshots::<NoAutoTeleport>("impetus::NoAutoTeleport")
        .add_to_snapshots::<NoTransformEasing>("impetus::NoTransformEasing");
}

fn check_moment(world: &mut World) -> Result<(), SnapshotError> {
    world.flush();
    finish_clones(world);
    match world.get_resource::<PhysicsWorld>() {
        None => Err(SnapshotError::NoPhysics),
        Some(physics) if physics.is_mid_step => Err(SnapshotError::MidStep),
        Some(_) => Ok(()),
    }
}

/// Has the components show the live state, and gives the past one that they showed.
fn show_live(world: &mut World) -> Option<Box<super::world::Past>> {
    if world.resource::<PhysicsWorld>().is_live() {
        return None;
    }
    intake::sync_physics(world);
    let past = world.resource_mut::<PhysicsWorld>().past.take();
    writeback::show_all(world);
    past
}
