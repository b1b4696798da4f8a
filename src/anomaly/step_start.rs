//! Measures the start of each step, but only while energy jumps are looked for.

use bevy::prelude::*;

use super::auto_pause::AutoPause;
use super::auto_record::AutoRecord;
use super::energy_jump::StepStart;
use crate::world::PhysicsWorld;

/// Keeps what an energy jump is measured from, but only while one is looked for.
pub fn note_step_start(world: &mut World) {
    let pause = world.get_resource::<AutoPause>().map(|it| it.limits);
    let record = world
        .get_resource::<AutoRecord>()
        .filter(|it| it.remaining > 0)
        .map(|it| it.limits);
    let is_wanted = pause
        .into_iter()
        .chain(record)
        .any(|it| it.energy_jump.is_some());
    let PhysicsWorld {
        live, extensions, ..
    } = world.resource_mut::<PhysicsWorld>().into_inner();
    if is_wanted {
        extensions.get_or_default::<StepStart>().note(live);
    } else {
        extensions.remove::<StepStart>();
    }
}
