//! Lets go of what a world holds when it is despawned. Whatever outlives it must find another world.

use bevy::prelude::*;

use super::events::end_all_collisions;
use super::interpolation::{Drawn, restore_world};
use crate::components::{ChangeQueue, Sleeping};
use crate::world::{PhysicsWorldsMut, SeparateWorld};

pub fn close_world(
    gone: On<Remove, SeparateWorld>,
    mut worlds: PhysicsWorldsMut,
    mut bodies: Drawn,
    mut changes: ResMut<ChangeQueue>,
    mut commands: Commands,
) {
    let Some(physics) = worlds.get_mut(gone.entity) else {
        return;
    };
    restore_world(physics, &mut bodies, &mut changes);
    let mut held = Vec::from_iter(physics.registry.handles.iter());
    held.sort_unstable_by_key(|(_, handles)| handles.serial);
    for (&entity, handles) in held {
        changes.redefined.push(entity);
        if handles.body.is_some() && bodies.p1().get(entity).is_ok_and(|(.., last)| last.asleep) {
            commands.entity(entity).try_remove::<Sleeping>();
        }
    }
    let ends = end_all_collisions(physics);
    commands.queue(|world: &mut World| ends.send(world));
}
