//! Restores a snapshot.

use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::cache::{self, SnapshotCache};
use super::content::{Content, Origin};
use super::entry::{Entry, find_visible};
use super::extras::ExtraTypes;
use super::moving_bodies;
use super::outcome::{Purpose, Restored, SnapshotError};
use super::plan::{Plan, decode, unmatched};
use super::unmatched::{self, Newcomers};
use crate::rewind::history::{restart_history, show_all};
use crate::sync::{
    deliver_changes, find_changes, move_origin, report_faults, show_restored, sync_physics,
    undo_interpolation,
};
use crate::world::{PhysicsWorld, WorldId, WorldIndex, WorldState};

pub fn restore(
    content: &Content,
    replacements: EntityHashMap<Entity>,
    purpose: Purpose,
    world: &mut World,
) -> Result<Restored, SnapshotError> {
    let kinds = world.resource::<ExtraTypes>().clone();
    let saved_at = match content.origin {
        Origin::World(id, moment) if id == (world.id(), WorldId::current(world)) => Some(moment),
        _ => None,
    };
    // This is all that can fail, so it comes before any change.
    let foreign = saved_at
        .is_none()
        .then(|| decode(&content.entries, &kinds, purpose));
    let foreign = foreign.transpose()?;

    find_changes(world);
    if saved_at.is_some() {
        recall_emigrants(content, world);
    }
    show_live(world);
    undo_interpolation(world);
    if foreign.is_some() {
        // Entities are matched by where physics first found them.
        sync_physics(world);
    }
    if world.resource::<PhysicsWorld>().origin != content.globals.origin {
        find_changes(world);
        move_origin(world, content.globals.origin);
    }
    cache::update(world);
    let respawned = replacements.values().copied().collect();
    let newcomers = saved_at.map(|saved_at| Newcomers {
        saved_at,
        respawned: &respawned,
    });
    let mut plan = match foreign {
        Some((entries, unknown)) => {
            let mut plan = Plan::in_other_world(content, entries, world);
            plan.restored.unknown_components = unknown;
            plan
        }
        None => Plan::in_same_world(content, replacements, world),
    };
    let unmatched = unmatched(world, &plan);
    let disposals = unmatched::decide(world, &plan, &unmatched, newcomers.as_ref(), purpose);

    put_simulation(content, &plan, &unmatched, world);
    plan.changed.iter().for_each(|it| it.put(world, &kinds));
    for (entry, disposal) in unmatched
        .iter()
        .zip(disposals)
        .filter(|(entry, _)| !entry.is_gone)
    {
        unmatched::carry_out(
            world,
            entry.entity,
            disposal,
            newcomers.as_ref(),
            &mut plan.restored,
        );
    }
    moving_bodies::restore(world, &plan.motion);
    let pending = plan.globals.pending.entities();
    for entry in pending.filter_map(|entity| plan.entries.get(&entity)) {
        entry.put(world, &kinds);
    }
    show_restored(world);
    world.flush();

    forget_own_changes(world, &plan);
    plan.globals.put(world);
    let cache = SnapshotCache::of_mut(world);
    cache.entries = plan.entries;
    cache.unwatched.clone_from(&plan.globals.pending.unwatched);
    if saved_at.is_none() {
        world.resource_mut::<PhysicsWorld>().sent_events = default();
        if purpose == Purpose::Play {
            log_mismatches(&plan.restored);
        }
    }
    restart_history(world);
    report_faults(world);
    Ok(plan.restored)
}

/// Takes the saved entities that have since moved to other worlds out of those.
fn recall_emigrants(content: &Content, world: &mut World) {
    if world.resource::<WorldIndex>().is_single() {
        return;
    }
    let here = WorldId::current(world);
    let has_left = |entry: &&Arc<Entry>| {
        !entry.is_gone
            && WorldId::of(world, entry.entity) != here
            && world.get_entity(entry.entity).is_ok()
    };
    let left = Vec::from_iter(content.entries.values().filter(has_left));
    for entry in &left {
        entry
            .components
            .put_place(&mut world.entity_mut(entry.entity));
    }
    find_changes(world);
}

fn log_mismatches(restored: &Restored) {
    let [spawned, despawned, kept] =
        [&restored.spawned, &restored.despawned, &restored.kept].map(Vec::len);
    if spawned + despawned + kept > 0 {
        log::info!(
            "of the entities that a snapshot and this world do not share, {spawned} were spawned, {despawned} despawned and {kept} kept"
        );
    }
    for name in &restored.unknown_components {
        log::warn!(
            "a snapshot's \"{name}\" was left out, since this app has not added it to snapshots"
        );
    }
}

/// Restores the simulation's state, and its mapping to entities.
fn put_simulation(content: &Content, plan: &Plan, unmatched: &[Arc<Entry>], world: &mut World) {
    let physics = world.resource_mut::<PhysicsWorld>().into_inner();
    physics.live.go_back_to(&content.buffers.state);
    let (state, registry) = (&mut physics.live.simulation.state, &mut physics.registry);
    let current = |saved| plan.restored.entity(saved);
    if !plan.restored.replaced.is_empty() {
        state.retag(|tag| {
            // A touch may still name a collider that has gone.
            let entity = Entity::try_from_bits(tag).map(current);
            let entity = entity.filter(|entity| plan.entries.contains_key(entity));
            entity.unwrap_or(Entity::PLACEHOLDER).to_bits()
        });
    }
    if let Some(renaming) = &plan.renaming {
        state.aliases_mut().for_each(|it| renaming.apply(it));
    }
    if let Origin::Bytes(sources) = &content.origin {
        sources.bind(state, &plan.entries, current);
    }

    let mut reweighed = Vec::new();
    for entry in unmatched.iter().chain(&plan.changed) {
        reweighed.extend(registry.body_of_part(entry.entity));
        registry.remove_entity(entry.entity);
    }
    for entry in &plan.changed {
        if let Some(handles) = entry.handles {
            registry.reinstate(
                entry.entity,
                handles,
                entry.parent_frame,
                state,
                physics.live.commands_had,
            );
            reweighed.extend(registry.body_of_part(entry.entity));
        }
    }
    // Count the restore as a command that has been stepped, so that the restored records show at once.
    physics.live.commands_had += 1;
    physics.commands_stepped = physics.live.commands_had;

    let (stale, faults) = (&mut physics.stale, &mut physics.faults);
    reweighed.into_iter().for_each(|id| stale.mass(id));

    unmatched
        .iter()
        .for_each(|entry| faults.forget(entry.entity));
    for entry in &plan.changed {
        faults.reinstate(entry.entity, &entry.faults);
    }
}

/// Removes the restore's own writes from the change queue. What remains is what the game's observers did in the
/// meantime, and the bodies that the game has hidden.
fn forget_own_changes(world: &mut World, plan: &Plan) {
    deliver_changes(world);
    let mut noted = std::mem::take(&mut world.resource_mut::<PhysicsWorld>().changes.redefined);
    noted.retain(|&entity| match plan.entries.get(&entity) {
        Some(entry) => !entry.is_gone && find_visible(world, entity).is_none(),
        None => Entry::of(world, entity).components.has_physics(),
    });
    let hidden = plan.changed.iter().filter(|entry| !entry.is_gone);
    let hidden = hidden.map(|entry| entry.entity);
    noted.extend(hidden.filter(|&entity| find_visible(world, entity).is_none()));
    world.resource_mut::<PhysicsWorld>().changes.redefined = noted;
    world.resource_mut::<PhysicsWorld>().registry.dirty = Some(default());
}

/// Makes the components show the live state, and returns the past state that they were showing.
pub fn show_live(world: &mut World) -> Option<Box<WorldState>> {
    if world.resource::<PhysicsWorld>().is_live() {
        return None;
    }
    sync_physics(world);
    let past = world.resource_mut::<PhysicsWorld>().past.take();
    show_all(world);
    past
}
