//! Stable ids that a game assigns to simulated entities.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::last_synced::Tracked;

/// A stable id that identifies an entity in every app that runs the same simulation.
///
/// Entities that are spawned, changed or despawned together are synced in id order, so results do not depend on the
/// order in which the game made the changes. An entity without an id is ordered by its nearest ancestor's id, and a
/// joint by its bodies' ids. A [`PhysicsSnapshot`](crate::PhysicsSnapshot) also uses ids to find its entities.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[component(immutable, on_insert = enrol, on_discard = withdraw)]
#[require(Tracked)]
#[reflect(Component, Clone, Debug, PartialEq, Hash)]
#[type_path = "bevy_impetus"]
pub struct PhysicsId(pub u64);

/// Maps each id to the entities that have it.
#[derive(Resource, Default)]
pub struct IdHolders(HashMap<PhysicsId, Vec<Entity>>);

impl IdHolders {
    /// The entities with this id. There is at most one, unless the game made a mistake or is replacing the entity.
    pub fn of(&self, id: PhysicsId) -> impl Iterator<Item = Entity> {
        self.0.get(&id).into_iter().flatten().copied()
    }
}

fn enrol(mut world: DeferredWorld, context: HookContext) {
    if let Some(&id) = world.get(context.entity)
        && let Some(mut holders) = world.get_resource_mut::<IdHolders>()
    {
        holders.0.entry(id).or_default().push(context.entity);
    }
    redefine(world, context);
}

fn withdraw(mut world: DeferredWorld, context: HookContext) {
    if let Some(&id) = world.get::<PhysicsId>(context.entity)
        && let Some(mut holders) = world.get_resource_mut::<IdHolders>()
        && let Some(entities) = holders.0.get_mut(&id)
    {
        entities.retain(|&entity| entity != context.entity);
        if entities.is_empty() {
            holders.0.remove(&id);
        }
    }
    redefine(world, context);
}
