//! [`PhysicsSnapshot`]: saving and restoring, as a game asks for them.

use std::fmt;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::buffer_pool::Buffers;
use super::cache::{self, SnapshotCache};
use super::content::{Content, Origin};
use super::globals::Globals;
use super::moving_bodies;
use super::outcome::{Purpose, Restored, SnapshotError};
use super::restore::{self, show_live};
use super::ticks::LongTick;
use crate::hierarchy::finish_clones;
use crate::rewind::history::show_all;
use crate::simulation::State;
use crate::sync::{apply_interpolation, find_changes, undo_interpolation};
use crate::world::{PhysicsWorld, WorldId};

/// A copy of everything that can affect later physics results, taken between two steps.
///
/// It holds the simulation with its caches, the physics components and `Transform`s of its entities, their hierarchy,
/// the settings, and the components registered with
/// [`SnapshotApp::add_to_snapshots`](crate::SnapshotApp::add_to_snapshots). Clones share their memory. It is of one
/// world: for a separate one, save and restore inside [`with_world`](crate::with_world).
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
pub struct PhysicsSnapshot(pub(crate) Arc<Content>);

impl PhysicsSnapshot {
    /// Copies the live state, even while history shows another. It has no effect on the run.
    pub fn save(world: &mut World) -> Result<Self, SnapshotError> {
        check_moment(world)?;
        find_changes(world);
        let past = show_live(world);
        let was_interpolated = undo_interpolation(world);

        let pending = cache::update(world);
        let mut buffers = Buffers::take(&mut world.resource_mut());
        let physics = world.resource::<PhysicsWorld>();
        buffers
            .state
            .copy_from(&physics.live.state, physics.live.execution);
        let loads = moving_bodies::save(world, &mut buffers.motion);
        let origin = Origin::World((world.id(), WorldId::current(world)), LongTick::now(world));
        world.increment_change_tick();
        let content = Content {
            origin,
            buffers,
            entries: SnapshotCache::of(world).entries.clone(),
            globals: Globals::of(world, pending, loads),
        };

        if was_interpolated {
            apply_interpolation(world);
        }
        if past.is_some() {
            world.resource_mut::<PhysicsWorld>().past = past;
            show_all(world);
        }
        Ok(Self(Arc::new(content)))
    }

    /// Restores physics to the saved state, so the same input gives bit-identical results and the same events.
    ///
    /// | An entity that | Is |
    /// | --- | --- |
    /// | still exists | given its saved components, and keeps its others |
    /// | is gone | replaced by the one with its [`PhysicsId`](crate::PhysicsId), or else spawned |
    /// | has been spawned since, and would be saved | despawned |
    /// | has since come from [another world](crate::SeparateWorld) | kept as it is |
    /// | existed, but has only since got physics | kept, but its physics components are removed |
    ///
    /// In another world, or if the snapshot was read from bytes, each saved entity is matched by its `PhysicsId`, or
    /// else to the most similar entity with the same `Name` and parent. Unmatched bodies, colliders and joints are
    /// despawned, except for scenery that the saved game never had. [`Restored`] lists what did not match.
    ///
    /// Restoring sends no collision events, and clears the [`PhysicsHistory`](crate::PhysicsHistory). It moves the
    /// [`PhysicsOrigin`](crate::PhysicsOrigin) back to where it was.
    pub fn restore(&self, world: &mut World) -> Result<Restored, SnapshotError> {
        self.restore_onto(world, default())
    }

    /// Restores for a rollback library, which has already spawned replacements for some of the despawned entities.
    pub(crate) fn restore_onto(
        &self,
        world: &mut World,
        replacements: EntityHashMap<Entity>,
    ) -> Result<Restored, SnapshotError> {
        check_moment(world)?;
        restore::restore(&self.0, replacements, Purpose::Play, world)
    }

    pub(crate) fn restore_for_replay(&self, world: &mut World) -> Result<Restored, SnapshotError> {
        check_moment(world)?;
        restore::restore(&self.0, default(), Purpose::Replay, world)
    }

    pub(crate) fn state(&self) -> &State {
        &self.0.buffers.state
    }

    /// Whether a run restored from it continues bit for bit. A snapshot stored by another version of the simulation,
    /// even with the same version number, keeps only its bodies, colliders and joints. Their contacts are recomputed.
    pub fn is_exact(&self) -> bool {
        self.0.buffers.state.is_exact()
    }

    /// What [`PhysicsWorld::steps`] was.
    pub fn steps(&self) -> u64 {
        self.0.globals.steps
    }

    /// What [`PhysicsWorld::hash`] was.
    pub fn hash(&self) -> u64 {
        self.0.buffers.state.hash()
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

fn check_moment(world: &mut World) -> Result<(), SnapshotError> {
    world.flush();
    finish_clones(world);
    match world.get_resource::<PhysicsWorld>() {
        None => Err(SnapshotError::NoPhysics),
        Some(physics) if physics.is_mid_step() => Err(SnapshotError::MidStep),
        Some(_) => Ok(()),
    }
}
