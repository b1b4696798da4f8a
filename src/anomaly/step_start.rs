//! Measures the start of each step, but only while energy jumps are looked for.

use bevy::prelude::*;

use super::auto_pause::AutoPause;
use super::auto_record::AutoRecord;
use super::energy_jump::StepStart;
use crate::world::{PhysicsWorld, WorldId, WorldIndex};

/// Keeps what an energy jump is measured from, but only while one is looked for.
pub fn note_step_starts(world: &mut World) {
    for id in world.resource::<WorldIndex>().ids() {
        note_step_start(world, id);
    }
}

fn note_step_start(world: &mut World, id: WorldId) {
    let pause = id.resource::<AutoPause>(world).map(|it| it.limits);
    let record = id
        .resource::<AutoRecord>(world)
        .filter(|it| it.remaining > 0)
        .map(|it| it.limits);
    let is_wanted = pause
        .into_iter()
        .chain(record)
        .any(|it| it.energy_jump.is_some());
    let Some(physics) = id
        .resource_mut::<PhysicsWorld>(world)
        .filter(|it| it.is_stepping())
    else {
        return;
    };
    let PhysicsWorld {
        live, extensions, ..
    } = physics.into_inner();
    if is_wanted {
        extensions.get_or_default::<StepStart>().note(live);
    } else {
        extensions.remove::<StepStart>();
    }
}
