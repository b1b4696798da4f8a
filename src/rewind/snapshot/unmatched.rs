//! What a restore does with the entities that its snapshot lacks.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::iter::successors;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use bevy::reflect::TypeRegistration;

use super::cache::SnapshotCache;
use super::entry::Entry;
use super::extras::{ExtraTypes, NotScenery};
use super::outcome::{Purpose, Restored};
use super::plan::Plan;
use super::saved_components::{Components, put};
use super::ticks::LongTick;
use crate::components::{ChangeQueue, Tracked};
use crate::hierarchy::MAX_HIERARCHY_DEPTH;
use crate::world::{PhysicsWorld, WorldId, parent_within_world};

#[derive(Clone, Copy, PartialEq)]
pub enum Disposal {
    /// It is synced in again as it is.
    Stays,
    /// Its physics components, and those added to snapshots, are removed.
    LeavesPhysics,
    Despawns,
}

/// Identifies the entities that were spawned after a snapshot of this world.
pub struct Newcomers<'a> {
    pub saved_at: LongTick,
    /// A rollback library has spawned these in place of older ones.
    pub respawned: &'a EntityHashSet,
}

impl Newcomers<'_> {
    fn includes(&self, world: &World, entity: Entity) -> bool {
        let is_new = |it: EntityRef| {
            self.saved_at
                .is_before(it.spawn_tick(), LongTick::now(world))
        };
        !self.respawned.contains(&entity) && world.get_entity(entity).is_ok_and(is_new)
    }
}

/// Decides what happens to each unmatched entity. Call it before any entity is changed.
pub fn decide(
    world: &mut World,
    plan: &Plan,
    unmatched: &[Arc<Entry>],
    newcomers: Option<&Newcomers>,
    purpose: Purpose,
) -> Vec<Disposal> {
    let present = &SnapshotCache::of(world).entries;
    let saved = plan.globals.scenery.as_ref();
    let game = Some((saved.map(|it| it.run), plan.globals.steps));
    let own_run = world.resource::<PhysicsWorld>().registry.scenery.run;
    let last = SnapshotCache::of(world);
    // These were despawned after the last step, so they are missing from the list of removed scenery.
    let gone = plan
        .entries
        .values()
        .filter(|it| newcomers.is_none() && it.is_gone);
    let gone = BTreeSet::from_iter(gone.filter_map(|it| it.handles?.spawn_point));

    // In the run that saved this game, or one that has already loaded it, new scenery was built during play.
    let is_from_update = |entry: &Entry| match (entry.spawn_point(), saved) {
        _ if purpose == Purpose::Replay || !entry.is_scenery(present) => false,
        _ if NotScenery::marks(world, entry.entity) => false,
        (_, Some(saved)) if saved.run == own_run => false,
        (Some(spawn_point), _) if last.last_load == game => {
            last.added_scenery.contains(&spawn_point)
        }
        (Some(spawn_point), Some(saved)) => {
            !saved.removed.contains(&spawn_point) && !gone.contains(&spawn_point)
        }
        // Release 0.1 did not record what was destroyed. That is mostly pickups, which are sensors.
        _ => entry.components.sensor.is_none(),
    };
    let was_loading = |entry: &Entry| {
        let ancestors = successors(entry.components.parent(), |it| {
            present.get(it)?.components.parent()
        });
        ancestors.take(MAX_HIERARCHY_DEPTH).any(|it| {
            plan.entries
                .get(&it)
                .is_some_and(|it| it.components.loading.is_some())
        })
    };
    let added = EntityHashSet::from_iter(
        unmatched
            .iter()
            .filter(|it| newcomers.is_none() && is_from_update(it))
            .map(|it| it.entity),
    );
    let holders = EntityHashSet::from_iter(
        added
            .iter()
            .filter_map(|it| present.get(it)?.components.parent()),
    );

    let immigrants = &world.resource::<PhysicsWorld>().registry.immigrants;
    let disposal = |entry: &Entry| match newcomers {
        // Its scene would not be spawned again.
        _ if was_loading(entry) => Disposal::Stays,
        // It belongs to the past of another world.
        Some(_) if immigrants.contains(&entry.entity) => Disposal::Stays,
        Some(newcomers) if newcomers.includes(world, entry.entity) => Disposal::Despawns,
        Some(_) => Disposal::LeavesPhysics,
        None if added.contains(&entry.entity) => Disposal::Stays,
        None if entry.has_own_physics() => Disposal::Despawns,
        None if holders.contains(&entry.entity) => Disposal::Stays,
        None => Disposal::LeavesPhysics,
    };
    let disposals = Vec::from_iter(unmatched.iter().map(|entry| disposal(entry)));
    if newcomers.is_none() {
        let staying = unmatched
            .iter()
            .zip(&disposals)
            .filter(|(_, disposal)| **disposal == Disposal::Stays);
        let spawn_points = staying
            .filter_map(|(entry, _)| entry.spawn_point())
            .collect();
        let cache = SnapshotCache::of_mut(world);
        (cache.last_load, cache.added_scenery) = (game, spawn_points);
    }
    disposals
}

pub fn carry_out(
    world: &mut World,
    entity: Entity,
    disposal: Disposal,
    newcomers: Option<&Newcomers>,
    restored: &mut Restored,
) {
    if world.get_entity(entity).is_err() {
        return restored.despawned.push(entity);
    }
    match disposal {
        Disposal::Stays => world.resource_mut::<ChangeQueue>().redefined.push(entity),
        Disposal::LeavesPhysics => {
            let kinds = world.resource::<ExtraTypes>().clone();
            let mut entity = world.entity_mut(entity);
            kinds.put(&default(), &mut entity);
            Components::default().put_physics(&mut entity);
        }
        Disposal::Despawns => {
            let spared = match newcomers {
                Some(newcomers) => children_of(world, entity)
                    .filter(|&it| !newcomers.includes(world, it))
                    .collect(),
                None => passengers(world, entity),
            };
            for &child in &spared {
                detach(world, child);
            }
            restored
                .kept
                .extend(spared.into_iter().filter(|_| newcomers.is_none()));
            restored.despawned.push(entity);
            world.entity_mut(entity).despawn();
            return;
        }
    }
    restored.kept.extend(newcomers.is_none().then_some(entity));
}

fn children_of(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    world.get::<Children>(entity).into_iter().flatten().copied()
}

/// The topmost descendants of a body that have no physics and are not part of its visuals, such as a camera.
fn passengers(world: &World, body: Entity) -> Vec<Entity> {
    // The types are looked up by name, since physics builds without Bevy's renderer.
    let types = world
        .get_resource::<AppTypeRegistry>()
        .map(|types| types.read());
    let [mesh, camera]: [Option<TypeId>; 2] = ["Mesh3d", "Camera"].map(|name| {
        types
            .as_ref()?
            .get_with_short_type_path(name)
            .map(TypeRegistration::type_id)
    });
    let has = |entity: Entity, id: Option<TypeId>| {
        id.is_some_and(|id| world.entity(entity).contains_type_id(id))
    };
    let below = |root: Entity| {
        let (mut tree, mut next) = (vec![root], 0);
        while let Some(&parent) = tree.get(next) {
            tree.extend(children_of(world, parent).filter(|&it| it != root));
            next += 1;
        }
        tree
    };
    let is_in_cabin = |it| {
        world.get::<Tracked>(it).is_some() && WorldId::of(world, it) != WorldId::current(world)
    };
    let is_of_body = |entity| {
        has(entity, mesh) || is_in_cabin(entity) || Entry::of(world, entity).has_own_physics()
    };
    let (mut pending, mut found) = (Vec::from_iter(children_of(world, body)), Vec::new());
    while let Some(entity) = pending.pop() {
        if has(entity, camera) || !below(entity).into_iter().any(is_of_body) {
            found.push(entity);
        } else if entity != body {
            pending.extend(children_of(world, entity));
        }
    }
    found
}

/// Removes an entity from its parent, keeping its world transform.
fn detach(world: &mut World, entity: Entity) {
    let lineage = successors(Some(entity), |&it| parent_within_world(world, it));
    let transforms = lineage
        .take(MAX_HIERARCHY_DEPTH)
        .filter_map(|it| world.get::<Transform>(it).copied());
    let place = transforms.reduce(|inner, outer| outer * inner);
    let root = WorldId::current(world).entity().map(ChildOf);
    let mut entity = world.entity_mut(entity);
    put(&mut entity, root.as_ref());
    if let Some((mut transform, place)) = entity.get_mut::<Transform>().zip(place) {
        *transform = place;
    }
}
