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
    if pause
        .into_iter()
        .chain(record)
        .any(|it| it.energy_jump.is_some())
    {
        world.init_resource::<StepStart>();
        world.resource_scope(|world, mut start: Mut<StepStart>| {
            start.note(&world.resource::<PhysicsWorld>().live);
        });
    } else if world.contains_resource::<StepStart>() {
        world.remove_resource::<StepStart>();
    }
}
