//! Logs new faults, and sends them as [`PhysicsError`] messages.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::run::run;
use crate::error::PhysicsError;
use crate::world::PhysicsWorld;

/// Logs the new faults and sends them as messages.
pub fn report_faults(world: &mut World) {
    if !world
        .resource::<PhysicsWorld>()
        .faults
        .unreported
        .is_empty()
    {
        run(world, send);
    }
}

fn send(
    mut physics: ResMut<PhysicsWorld>,
    names: Query<&Name, Allow<Disabled>>,
    mut errors: MessageWriter<PhysicsError>,
) {
    let world = physics.id.entity();
    for (entity, problem) in physics.faults.unreported.drain(..) {
        let entity = entity.or(world);
        let name = entity.and_then(|entity| names.get(entity).ok().cloned());
        let error = PhysicsError {
            entity,
            name,
            problem,
        };
        error.log();
        errors.write(error);
    }
}
