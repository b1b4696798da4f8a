//! Hands each changed entity to the world that it is in, and takes a body that has changed worlds out of its old one.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::components::{ChangeQueue, Collider, LastSynced, Tracked, joined_bodies};
use crate::world::{PhysicsWorld, SeparateWorld, WorldId, WorldIndex};

/// Empties the app's [`ChangeQueue`] into those of the worlds. Returns the worlds that still hold an entity which has
/// left them. They must be synced before another world takes it in.
pub fn route_changes(world: &mut World) -> Vec<WorldId> {
    if world.resource::<ChangeQueue>().is_blank() {
        return Vec::new();
    }
    let mut changes = std::mem::take(&mut *world.resource_mut::<ChangeQueue>());
    let mut left = Vec::new();
    if world.resource::<WorldIndex>().is_single() {
        let physics = world.resource_mut::<PhysicsWorld>().into_inner();
        physics.changes.append(&mut changes);
        physics.changes.bound(physics.registry.handles.len());
    } else {
        left = rehome(world, &mut changes.redefined);
        let lists: [fn(&mut ChangeQueue) -> &mut Vec<Entity>; 3] = [
            |it| &mut it.moved,
            |it| &mut it.placed,
            |it| &mut it.steered,
        ];
        for list in lists {
            for entity in list(&mut changes).drain(..) {
                deliver(world, WorldId::of(world, entity), entity, list);
            }
        }
    }
    *world.resource_mut() = changes;
    left
}

/// Has the entities that wait for their first sync routed again. Nothing tracks their ancestors yet, so those may have
/// moved to another world unnoticed.
pub fn recall_newcomers(world: &mut World) {
    if world.resource::<WorldIndex>().is_single() {
        return;
    }
    let PhysicsWorld {
        changes, registry, ..
    } = world.resource_mut::<PhysicsWorld>().into_inner();
    let new = changes
        .redefined
        .extract_if(.., |it| !registry.handles.contains_key(it));
    let new = Vec::from_iter(new);
    world
        .resource_mut::<ChangeQueue>()
        .redefined
        .splice(..0, new);
}

fn deliver(
    world: &mut World,
    id: WorldId,
    entity: Entity,
    list: fn(&mut ChangeQueue) -> &mut Vec<Entity>,
) {
    if let Some(mut physics) = id.resource_mut::<PhysicsWorld>(world) {
        let entities = physics.registry.handles.len();
        list(&mut physics.changes).push(entity);
        physics.changes.bound(entities);
    }
}

/// Updates the index for these entities and their descendants, and delivers them in their order.
fn rehome(world: &mut World, redefined: &mut Vec<Entity>) -> Vec<WorldId> {
    let (mut homes, mut left) = (EntityHashMap::new(), Vec::new());
    while !redefined.is_empty() {
        for entity in redefined.drain(..) {
            let mut tree = vec![entity];
            while let Some(next) = tree.pop() {
                if !homes.contains_key(&next) {
                    homes.insert(next, settle(world, next, &mut tree, &mut left));
                }
            }
            deliver(world, homes[&entity], entity, |it| &mut it.redefined);
        }
        *redefined = joints_from_elsewhere(world, &homes);
    }
    left.sort_unstable();
    left.dedup();
    left
}

/// Finds and records one entity's world, and lists its children, which go where it goes.
fn settle(
    world: &mut World,
    entity: Entity,
    tree: &mut Vec<Entity>,
    left: &mut Vec<WorldId>,
) -> WorldId {
    let old = world.resource::<WorldIndex>().home(entity);
    let Ok(found) = world.get_entity(entity) else {
        world.resource_mut::<WorldIndex>().homes.remove(&entity);
        return old;
    };
    let has_own_place = found.contains::<LastSynced>() || found.contains::<Collider>();
    let joined = joined_bodies(found)
        .filter(|_| !has_own_place)
        .map(|[first, _]| first);
    let guide = joined.filter(|&it| world.get_entity(it).is_ok());
    let new = match (joined, guide) {
        (Some(_), None) if old != WorldId::Main => old,
        _ => WorldId::above(world, guide.unwrap_or(entity)),
    };
    let is_tracked = found.contains::<Tracked>();
    let children = found
        .get::<Children>()
        .filter(|_| !found.contains::<SeparateWorld>());
    tree.extend(
        children
            .into_iter()
            .flatten()
            .filter(|&&it| world.get::<Tracked>(it).is_some()),
    );
    let is_listed = joined.is_some() || (new != WorldId::Main && is_tracked);
    let homes = &mut world.resource_mut::<WorldIndex>().into_inner().homes;
    _ = if is_listed {
        homes.insert(entity, new)
    } else {
        homes.remove(&entity)
    };

    let holder = old.resource::<PhysicsWorld>(world).filter(|_| new != old);
    if holder.is_some_and(|it| it.registry.handles.contains_key(&entity)) {
        deliver(world, old, entity, |it| &mut it.redefined);
        left.push(old);
        if let Some(mut physics) = new.resource_mut::<PhysicsWorld>(world) {
            physics.registry.immigrants.insert(entity);
        }
    }
    new
}

/// The joints that name one of these entities from another world, and have not been looked at yet.
fn joints_from_elsewhere(world: &World, homes: &EntityHashMap<WorldId>) -> Vec<Entity> {
    let mut joints = Vec::new();
    for id in world.resource::<WorldIndex>().ids() {
        let Some(PhysicsWorld { registry, .. }) = id.resource(world) else {
            continue;
        };
        let mut look_at = |body: &Entity| {
            let naming = registry
                .named_by
                .get(body)
                .filter(|_| homes.get(body).is_some_and(|&home| home != id));
            let new = naming
                .into_iter()
                .flatten()
                .filter(|it| !homes.contains_key(*it));
            joints.extend(new.map(|&joint| (id, registry.handles(joint).order(), joint)));
        };
        if registry.named_by.len() < homes.len() {
            registry.named_by.keys().for_each(&mut look_at);
        } else {
            homes.keys().for_each(&mut look_at);
        }
    }
    joints.sort_unstable();
    joints.into_iter().map(|(.., joint)| joint).collect()
}
