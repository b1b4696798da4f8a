//! Puts a snapshot back.

use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::cache::{self, Ledger};
use super::content::{Content, Origin};
use super::entry::{Entry, find_visible};
use super::extras::Kinds;
use super::moving_bodies;
use super::outcome::{Purpose, Restored, SnapshotError};
use super::plan::{Plan, decode, surplus};
use super::unmatched::{self, Newcomers};
use crate::components::Inbox;
use crate::rewind::history::{restart_history, show_all};
use crate::sync::{refresh_stale, report_faults, sync_physics, undo_interpolation};
use crate::world::{PhysicsWorld, WorldState};

pub fn restore(
    content: &Content,
    heirs: EntityHashMap<Entity>,
    purpose: Purpose,
    world: &mut World,
) -> Result<Restored, SnapshotError> {
    let kinds = world.resource::<Kinds>().clone();
    let saved_at = match content.origin {
        Origin::World(id, moment) if id == world.id() => Some(moment),
        _ => None,
    };
    // This is all that can fail, so it comes before any change.
    let foreign = saved_at
        .is_none()
        .then(|| decode(&content.entries, &kinds, purpose));
    let foreign = foreign.transpose()?;

    show_live(world);
    undo_interpolation(world);
    if foreign.is_some() {
        // Entities are matched by where physics first found them.
        sync_physics(world);
    }
    cache::update(world);
    let elders = heirs.values().copied().collect();
    let newcomers = saved_at.map(|saved_at| Newcomers {
        saved_at,
        elders: &elders,
    });
    let mut plan = match foreign {
        Some((entries, unknown)) => {
            let mut plan = Plan::abroad(content, entries, world);
            plan.restored.unknown_components = unknown;
            plan
        }
        None => Plan::at_home(content, heirs, world),
    };
    let surplus = surplus(world, &plan);
    let fates = unmatched::judge(world, &plan, &surplus, newcomers.as_ref(), purpose);

    put_simulation(content, &plan, &surplus, world);
    plan.changed.iter().for_each(|it| it.put(world, &kinds));
    for (entry, fate) in surplus
        .iter()
        .zip(fates)
        .filter(|(entry, _)| !entry.is_gone)
    {
        unmatched::carry_out(
            world,
            entry.entity,
            fate,
            newcomers.as_ref(),
            &mut plan.restored,
        );
    }
    moving_bodies::restore(world, &plan.motion);
    let pending = plan.surroundings.pending.entities();
    for entry in pending.filter_map(|entity| plan.entries.get(&entity)) {
        entry.put(world, &kinds);
    }
    refresh_stale(world);
    world.flush();

    forget_own_changes(world, &plan);
    plan.surroundings.put(world);
    let ledger = Ledger::of_mut(world);
    ledger.entries = plan.entries;
    ledger
        .unwatched
        .clone_from(&plan.surroundings.pending.unwatched);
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

/// Restores the state, and which entity is what in it.
fn put_simulation(content: &Content, plan: &Plan, surplus: &[Arc<Entry>], world: &mut World) {
    let physics = world.resource_mut::<PhysicsWorld>().into_inner();
    physics.live.go_back_to(&content.bulk.state);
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
    for entry in surplus.iter().chain(&plan.changed) {
        reweighed.extend(registry.body_of_part(entry.entity));
        registry.strike_out(entry.entity);
    }
    for entry in &plan.changed {
        if let Some(roles) = entry.roles {
            registry.reinstate(
                entry.entity,
                roles,
                entry.mount,
                state,
                physics.live.commands_had,
            );
            reweighed.extend(registry.body_of_part(entry.entity));
        }
    }
    // To the records, the restoring is one more command, and one that a step has had.
    physics.live.commands_had += 1;
    physics.commands_stepped = physics.live.commands_had;

    let (refresh, faults) = (&mut physics.refresh, &mut physics.faults);
    reweighed.into_iter().for_each(|id| refresh.mass(id));

    surplus.iter().for_each(|entry| faults.forget(entry.entity));
    for entry in &plan.changed {
        faults.reinstate(entry.entity, &entry.faults);
    }
}

/// Leaves intake only what the game's observers did meanwhile, and the bodies that it has hidden.
fn forget_own_changes(world: &mut World, plan: &Plan) {
    let mut noted = std::mem::take(&mut world.resource_mut::<Inbox>().redefined);
    noted.retain(|&entity| match plan.entries.get(&entity) {
        Some(entry) => !entry.is_gone && find_visible(world, entity).is_none(),
        None => Entry::of(world, entity).components.has_physics(),
    });
    let hidden = plan.changed.iter().filter(|entry| !entry.is_gone);
    let hidden = hidden.map(|entry| entry.entity);
    noted.extend(hidden.filter(|&entity| find_visible(world, entity).is_none()));
    world.resource_mut::<Inbox>().redefined = noted;
    world.resource_mut::<PhysicsWorld>().registry.touched = Some(default());
}

/// Has the components show the live state, and gives the past one that they showed.
pub fn show_live(world: &mut World) -> Option<Box<WorldState>> {
    if world.resource::<PhysicsWorld>().is_live() {
        return None;
    }
    sync_physics(world);
    let past = world.resource_mut::<PhysicsWorld>().past.take();
    show_all(world);
    past
}
