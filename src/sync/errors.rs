//! Logs new faults, and sends them as [`PhysicsError`] messages.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::run::run;
use crate::error::PhysicsError;
use crate::world::Faults;

/// Logs the new faults and sends them as messages.
pub fn report_faults(world: &mut World) {
    if !world.resource::<Faults>().unreported.is_empty() {
        run(world, send);
    }
}

fn send(
    mut faults: ResMut<Faults>,
    names: Query<&Name, Allow<Disabled>>,
    mut errors: MessageWriter<PhysicsError>,
) {
    for (entity, problem) in faults.unreported.drain(..) {
        let name = entity.and_then(|entity| names.get(entity).ok().cloned());
        let level = if problem.is_warning() {
            log::Level::Warn
        } else {
            log::Level::Error
        };
        let error = PhysicsError {
            entity,
            name,
            problem,
        };
        log::log!(level, "{error}");
        errors.write(error);
    }
}
