//! Puts a snapshot back.

use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;

use super::components::Components;
use super::entry::{Entry, find_visible};
use super::extras::{Kinds, Unknown};
use super::ledger::{self, Ledger};
use super::plan::{Plan, decode, surplus};
use super::{Content, Origin, Restored, SnapshotError, motion, show_live};
use crate::ecs::collisions::replays::SentEvents;
use crate::ecs::faults::{self, Faults};
use crate::ecs::inbox::Inbox;
use crate::ecs::writeback::{self, Refresh};
use crate::ecs::{PhysicsWorld, history, interpolation};

pub fn restore(
    content: &Content,
    heirs: EntityHashMap<Entity>,
    unknown: Unknown,
    world: &mut World,
) -> Result<Restored, SnapshotError> {
    let kinds = world.resource::<Kinds>().clone();
    let saved_at = match content.origin {
        Origin::World(id, tick) if id == world.id() => Some(tick),
        _ => None,
    };
    // This is all that can fail, so it comes before any change.
    let foreign = saved_at
        .is_none()
        .then(|| decode(&content.entries, &kinds, unknown));
    let foreign = foreign.transpose()?;

    show_live(world);
    interpolation::undo(world);
    ledger::update(world);
    let elders = heirs.values().copied().collect();
    let plan = match foreign {
        Some(entries) => Plan::abroad(content, entries, world),
        None => Plan::at_home(content, heirs, world),
    };
    let surplus = surplus(world, &plan);

    put_simulation(content, &plan, &surplus, world);
    plan.changed.iter().for_each(|it| it.put(world, &kinds));
    for entry in &surplus {
        dismiss(entry, saved_at, &elders, &kinds, world);
    }
    motion::restore(world, &plan.motion);
    let pending = plan.surroundings.pending.entities();
    for entry in pending.filter_map(|entity| plan.entries.get(&entity)) {
        entry.put(world, &kinds);
    }
    writeback::refresh(world);
    world.flush();

    forget_own_changes(world, &plan);
    plan.surroundings.put(world);
    *world.resource_mut() = Ledger {
        entries: plan.entries,
        unwatched: plan.surroundings.pending.unwatched.clone(),
    };
    if saved_at.is_none() {
        world.insert_resource(SentEvents::default());
    }
    history::restart(world);
    faults::report(world);
    Ok(plan.restored)
}

/// Restores the state, and which entity is what in it.
fn put_simulation(content: &Content, plan: &Plan, surplus: &[Arc<Entry>], world: &mut World) {
    let physics = world.resource_mut::<PhysicsWorld>().into_inner();
    physics.live.go_back_to(&content.bulk.state);
    let (state, registry) = (&mut physics.live.state, &mut physics.registry);
    let current = |saved| plan.restored.entity(saved);
    if !plan.restored.replaced.is_empty() {
        state.retag(|tag| {
            // A touch may still name a collider that has gone.
            let entity = Entity::try_from_bits(tag).map(current);
            let entity = entity.filter(|entity| plan.entries.contains_key(entity));
            entity.unwrap_or(Entity::PLACEHOLDER).to_bits()
        });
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
                physics.commands_given,
            );
            reweighed.extend(registry.body_of_part(entry.entity));
        }
    }
    // To the records, the restoring is one more command, and one that a step has had.
    physics.commands_given += 1;
    physics.commands_stepped = physics.commands_given;

    let mut refresh = world.resource_mut::<Refresh>();
    reweighed.into_iter().for_each(|id| refresh.mass(id));
    let mut faults = world.resource_mut::<Faults>();
    surplus.iter().for_each(|entry| faults.forget(entry.entity));
    for entry in &plan.changed {
        faults.reinstate(entry.entity, &entry.faults);
    }
}

/// Takes an entity that the snapshot lacks out of physics, and out of the world if it is newer.
/// The `elders` stand for entities that are not.
fn dismiss(
    entry: &Entry,
    saved_at: Option<Tick>,
    elders: &EntityHashSet,
    kinds: &Kinds,
    world: &mut World,
) {
    let now = world.change_tick();
    let is_new = |entity: EntityRef| {
        !elders.contains(&entity.id())
            && saved_at.is_none_or(|saved_at| entity.spawn_tick().is_newer_than(saved_at, now))
    };
    let Ok(entity) = world.get_entity(entry.entity) else {
        return;
    };
    if is_new(entity) && (saved_at.is_some() || !entry.is_mere_ancestor(kinds)) {
        let children = entity.get::<Children>().into_iter().flatten().copied();
        let older = children.filter(|&it| world.get_entity(it).is_ok_and(|it| !is_new(it)));
        let older = Vec::from_iter(older);
        let mut entity = world.entity_mut(entry.entity);
        entity.detach_children(&older);
        entity.despawn();
    } else {
        let mut entity = world.entity_mut(entry.entity);
        kinds.put(&default(), &mut entity);
        Components::default().put_physics(&mut entity);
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
