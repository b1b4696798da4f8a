//! Puts a snapshot back.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;

use super::components::Components;
use super::entry::{Entry, find_visible};
use super::extras::{Kinds, Unknown};
use super::ledger::{self, Entries, Ledger};
use super::matching::Matches;
use super::surroundings::Surroundings;
use super::{Content, Origin, Restored, SnapshotError, functions, motion, show_live};
use crate::ecs::collisions::replays::SentEvents;
use crate::ecs::components::Seen;
use crate::ecs::faults::{self, Faults};
use crate::ecs::inbox::Inbox;
use crate::ecs::writeback::{self, Refresh};
use crate::ecs::{PhysicsWorld, history, interpolation};

/// A snapshot's content in terms of the restoring world's entities.
struct Plan<'a> {
    entries: Arc<Entries>,
    motion: Cow<'a, [(Entity, Seen)]>,
    surroundings: Cow<'a, Surroundings>,
    /// The entries that the world differs from, in order.
    changed: Vec<Arc<Entry>>,
    restored: Restored,
}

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

/// The entries in order, with their components' types.
fn decode(entries: &Entries, kinds: &Kinds, unknown: Unknown) -> Result<Vec<Entry>, SnapshotError> {
    let mut entries = Vec::from_iter(entries.values().map(|entry| Entry::clone(entry)));
    entries.sort_unstable_by_key(Entry::order);
    for entry in &mut entries {
        kinds.decode(&mut entry.extras, unknown)?;
    }
    Ok(entries)
}

impl<'a> Plan<'a> {
    fn at_home(content: &'a Content, heirs: EntityHashMap<Entity>, world: &mut World) -> Self {
        let changed = changed(&content.entries, world);
        let mut matches = Matches::at_home(world, &content.entries, &changed, heirs);
        if !matches.replaces_any() {
            return Self {
                entries: content.entries.clone(),
                motion: Cow::Borrowed(&content.bulk.motion),
                surroundings: Cow::Borrowed(&content.surroundings),
                changed,
                restored: default(),
            };
        }
        let entries = content.entries.values().map(|entry| {
            if entry.may_name(|entity| matches.replaces(entity)) {
                Arc::new(entry.mapped(&mut matches))
            } else {
                entry.clone()
            }
        });
        let entries = Vec::from_iter(entries);
        Self::translated(content, matches).with(entries, world)
    }

    fn abroad(content: &'a Content, saved: Vec<Entry>, world: &mut World) -> Self {
        let mut matches = Matches::abroad(world, &Vec::from_iter(&saved));
        let mut entries = Vec::from_iter(saved.iter().map(|entry| entry.mapped(&mut matches)));
        let plan = Self::translated(content, matches);
        for entry in &mut entries {
            functions::adopt(entry, world);
        }
        plan.with(entries.into_iter().map(Arc::new), world)
    }

    /// It has no entries yet.
    fn translated(content: &Content, mut matches: Matches) -> Self {
        let motion = content.bulk.motion.iter();
        let motion = motion.map(|(entity, seen)| (matches.get_mapped(*entity), seen.clone()));
        Self {
            entries: default(),
            motion: motion.collect(),
            surroundings: Cow::Owned(content.surroundings.mapped(&mut matches)),
            changed: Vec::new(),
            restored: matches.restored,
        }
    }

    fn with(mut self, entries: impl IntoIterator<Item = Arc<Entry>>, world: &World) -> Self {
        let entries = entries.into_iter().map(|entry| (entry.entity, entry));
        self.entries = Arc::new(entries.collect());
        self.changed = changed(&self.entries, world);
        self
    }
}

fn changed(saved: &Arc<Entries>, world: &World) -> Vec<Arc<Entry>> {
    let present = &world.resource::<Ledger>().entries;
    select(saved, present, |saved, now| {
        now.is_none_or(|now| !Arc::ptr_eq(now, saved))
    })
}

/// The world's entries that the snapshot lacks.
fn surplus(world: &World, plan: &Plan) -> Vec<Arc<Entry>> {
    let present = &world.resource::<Ledger>().entries;
    select(present, &plan.entries, |_, saved| saved.is_none())
}

/// Those entries, in order, that differ in some way from their entities' among the `others`.
fn select(
    entries: &Arc<Entries>,
    others: &Arc<Entries>,
    differs: impl Fn(&Arc<Entry>, Option<&Arc<Entry>>) -> bool,
) -> Vec<Arc<Entry>> {
    if Arc::ptr_eq(entries, others) {
        return Vec::new();
    }
    let differing = entries
        .iter()
        .filter(|(key, it)| differs(it, others.get(*key)));
    let mut differing = Vec::from_iter(differing.map(|(_, entry)| entry.clone()));
    differing.sort_unstable_by_key(|entry| entry.order());
    differing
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
    if is_new(entity) && (saved_at.is_some() || !entry.is_mere_ancestor()) {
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
