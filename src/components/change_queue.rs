//! The entities that may have changed since the last sync in. Hooks, observers and scans add to it.
//!
//! A hook cannot tell which world its entity is in, so there is one queue for the whole app.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// A needless entry only costs time, because each entity is compared with what the simulation holds.
#[derive(Resource, Default)]
pub struct ChangeQueue {
    /// Entities whose body, collider or joint may have been added, removed or changed. New entities are listed in
    /// creation order, which is also the order in which they get their ids.
    pub redefined: Vec<Entity>,
    /// Entities whose pose, velocity or sleep state may have been written.
    pub moved: Vec<Entity>,
}

impl ChangeQueue {
    pub fn is_empty(&self) -> bool {
        self.redefined.is_empty() && self.moved.is_empty()
    }
}

/// The hook of every component that defines a body, a collider or a joint.
pub fn redefine(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut changes) = world.get_resource_mut::<ChangeQueue>()
        && changes.redefined.last() != Some(&context.entity)
    {
        changes.redefined.push(context.entity);
    }
}
