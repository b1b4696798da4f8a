//! The snapshot cache: an entry for the current state of each entity.
//!
//! Only the entries of dirty entities are rebuilt. So saving costs nothing for the rest, and restoring only writes the
//! entities whose entries are not the same allocation.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::ecs::entity::{EntityHashSet, MapEntities};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::entry::{Entries, Entry};
use super::extras::{ExtraTypes, mark_dirty};
use super::ticks::LongTick;
use crate::components::{AngularVelocity, LinearVelocity, Movable, RigidBody, Tracked};
use crate::sync::{ChangeScan, OwnWrites, find_changes, run};
use crate::world::{PhysicsWorld, PhysicsWorldsMut, SpawnPoint};

/// What a world keeps from one save or restore to the next.
#[derive(Default)]
pub struct SnapshotCache {
    pub entries: Arc<Entries>,
    /// The entities whose changes a sync in would not notice.
    pub unwatched: Vec<Entity>,
    last_update: LongTick,
    /// The last saved game that was loaded, identified by its run and its step count.
    pub last_load: Option<(Option<u64>, u64)>,
    /// The scenery that this world has and that saved game did not.
    pub added_scenery: BTreeSet<SpawnPoint>,
}

/// The entities whose components may differ from what the simulation holds.
#[derive(Clone, Default, MapEntities, Serialize, Deserialize)]
pub struct Pending {
    /// As in the [`ChangeQueue`](crate::components::ChangeQueue).
    #[entities]
    pub redefined: Vec<Entity>,
    #[entities]
    pub moved: Vec<Entity>,
    #[entities]
    pub placed: Vec<Entity>,
    #[entities]
    pub steered: Vec<Entity>,
    #[entities]
    pub unwatched: Vec<Entity>,
}

impl Pending {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let noted = self.redefined.iter().chain(&self.moved);
        let written = self.placed.iter().chain(&self.steered);
        noted.chain(written).chain(&self.unwatched).copied()
    }

    /// Hides all writes so far from the next sync in, then marks only these entities as changed.
    pub fn put(&self, world: &mut World) {
        world.resource_mut::<OwnWrites>().searched = world.increment_change_tick();
        let changes = &mut world.resource_mut::<PhysicsWorld>().into_inner().changes;
        changes
            .redefined
            .splice(..0, self.redefined.iter().copied());
        changes.moved.clone_from(&self.moved);
        changes.placed.clone_from(&self.placed);
        changes.steered.clone_from(&self.steered);
    }
}

/// Brings the entries up to date.
pub fn update(world: &mut World) -> Pending {
    find_changes(world);
    run(world, find_idle_velocities);
    let changes = &world.resource::<PhysicsWorld>().changes;
    let mut pending = Pending {
        redefined: changes.redefined.clone(),
        moved: changes.moved.clone(),
        placed: changes.placed.clone(),
        steered: changes.steered.clone(),
        ..default()
    };
    let mut stale = take_stale(world);
    stale.extend(pending.entities());
    let mut cache = std::mem::take(SnapshotCache::of_mut(world));
    stale.append(&mut cache.unwatched);

    let mut done = EntityHashSet::with_capacity(stale.len());
    let mut ancestors = Vec::new();
    for entity in stale.into_iter().filter(|&entity| done.insert(entity)) {
        ancestors.extend(cache.renew(world, entity, false));
    }
    while let Some(entity) = ancestors.pop() {
        if !cache.entries.contains_key(&entity) {
            ancestors.extend(cache.renew(world, entity, true));
        }
    }
    pending.unwatched.clone_from(&cache.unwatched);
    *SnapshotCache::of_mut(world) = cache;
    pending
}

fn take_stale(world: &mut World) -> Vec<Entity> {
    let now = LongTick::now(world);
    let is_outdated =
        std::mem::replace(&mut SnapshotCache::of_mut(world).last_update, now).is_long_before(now);
    let (kinds, mut stale) = (world.resource::<ExtraTypes>().clone(), Vec::new());
    kinds.mark_changed(world);
    let registry = &mut world.resource_mut::<PhysicsWorld>().into_inner().registry;
    // These get a new parent frame in each step.
    stale.extend(
        registry
            .nested_bodies
            .iter()
            .map(|&id| registry.bodies[id].entity),
    );
    if let Some(dirty) = registry.dirty.replace(default()).filter(|_| !is_outdated) {
        stale.extend(dirty);
    } else {
        stale.extend(registry.handles.keys());
        stale.extend(SnapshotCache::of(world).entries.keys());
        let mut tracked = world.query_filtered::<Entity, (With<Tracked>, Allow<Disabled>)>();
        stale.extend(tracked.iter(world));
        stale.extend(kinds.holders(world));
    }
    stale
}

impl SnapshotCache {
    pub fn of(world: &World) -> &Self {
        let cache = world.resource::<PhysicsWorld>().extensions.get();
        cache.expect("every save and restore begins with an update")
    }

    pub fn of_mut(world: &mut World) -> &mut Self {
        let physics = world.resource_mut::<PhysicsWorld>().into_inner();
        physics.extensions.get_or_default()
    }

    /// Rebuilds an entity's entry. Returns its parent, which needs an entry too.
    fn renew(&mut self, world: &World, entity: Entity, is_ancestor: bool) -> Option<Entity> {
        let entry = Entry::of(world, entity);
        let was_listed = self.entries.contains_key(&entity);
        let matters = entry.components.has_physics() || !entry.extras.is_empty();
        if entry.handles.is_none() && (entry.is_gone || !(matters || is_ancestor || was_listed)) {
            if was_listed {
                Arc::make_mut(&mut self.entries).remove(&entity);
            }
            return None;
        }
        self.unwatched
            .extend(is_unwatched(world, &entry).then_some(entity));
        let parent = entry.components.parent();
        Arc::make_mut(&mut self.entries).insert(entity, Arc::new(entry));
        parent
    }
}

/// Whether a sync in could miss a change to the entity. That is true of an untracked entity, and of a body that is
/// held back by a fault or by loading.
fn is_unwatched(world: &World, entry: &Entry) -> bool {
    let components = &entry.components;
    let body = entry.handles.and_then(|handles| handles.body);
    let should_move = components.disabled.is_none()
        && (components.body.as_deref()).is_some_and(|&kind| kind != RigidBody::Static);
    let is_held =
        || body.is_none_or(|id| world.resource::<PhysicsWorld>().live_body(id).is_static());
    (components.tracked.is_none() && entry.handles.is_none()) || (should_move && is_held())
}

/// A sync in ignores a static body's velocities until it stops being static.
fn find_idle_velocities(
    (mut worlds, own): (PhysicsWorldsMut, Res<OwnWrites>),
    linear: ChangeScan<LinearVelocity, Without<Movable>>,
    angular: ChangeScan<AngularVelocity, Without<Movable>>,
) {
    let mut idle = Vec::new();
    linear.find_unread(*own, &mut idle);
    angular.find_unread(*own, &mut idle);
    idle.into_iter().for_each(|it| mark_dirty(&mut worlds, it));
}
