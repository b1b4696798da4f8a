//! Reports bad input as the rest of the plugin does.

use bevy::prelude::*;

use crate::{PhysicsError, PhysicsProblem};

pub fn report(world: &mut World, entity: Entity, problem: PhysicsProblem) {
    let error = PhysicsError {
        entity: Some(entity),
        name: world.get(entity).cloned(),
        problem,
    };
    log::error!("{error}");
    world.write_message(error);
}
