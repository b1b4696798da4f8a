//! Where component hooks and observers leave word of the entities that need another look.

use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;

/// Entities in the order in which they were changed, which is the order that ids are given in.
#[derive(Resource, Default)]
pub struct Inbox {
    /// Those whose body, collider or joint may have come, gone or been redefined.
    pub redefined: Vec<Entity>,
    /// Those whose pose, velocity or sleep may have been written.
    pub moved: Vec<Entity>,
    /// Those whose place in the world may have changed with their parent.
    pub carried: Vec<Entity>,
}

/// The hook of every component that defines a body, a collider or a joint.
pub fn redefine(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut inbox) = world.get_resource_mut::<Inbox>()
        && inbox.redefined.last() != Some(&context.entity)
    {
        inbox.redefined.push(context.entity);
    }
}
