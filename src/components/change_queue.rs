//! Where hooks, observers and searches leave word of the entities that need another look.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// A needless entry costs only time: each entity is compared with what the simulation holds.
#[derive(Resource, Default)]
pub struct Inbox {
    /// Those whose body, collider or joint may have come, gone or changed. New ones are in the order
    /// in which they were made, which is the order that they get their ids in.
    pub redefined: Vec<Entity>,
    /// Those whose pose, velocity or sleep may have been written.
    pub moved: Vec<Entity>,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.redefined.is_empty() && self.moved.is_empty()
    }
}

/// The hook of every component that defines a body, a collider or a joint.
pub fn redefine(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut inbox) = world.get_resource_mut::<Inbox>()
        && inbox.redefined.last() != Some(&context.entity)
    {
        inbox.redefined.push(context.entity);
    }
}
