//! The entities that may have changed since the last sync in. Hooks, observers and scans add to it.
//!
//! A hook cannot tell which world its entity is in, so there is one queue for the whole app.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// A needless entry costs only time: each entity is compared with what the simulation holds.
#[derive(Resource, Default)]
pub struct ChangeQueue {
    /// Those whose body, collider or joint may have come, gone or changed. New ones are in the order
    /// in which they were made, which is the order that they get their ids in.
    pub redefined: Vec<Entity>,
    /// Those whose pose, velocity or sleep may have been written.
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
