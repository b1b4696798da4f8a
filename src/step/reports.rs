//! What a step tells the game, besides its results: its problems and its diagnostics.

use bevy::prelude::*;

use crate::error::PhysicsProblem;
use crate::simulation::Counts;
use crate::world::{PhysicsDiagnostics, PhysicsWorld, WorldId};

/// Notes the bodies that diverged, and any new heap.
pub fn note_problems(physics: &mut PhysicsWorld) {
    let diverged = physics.live.diverged_bodies().iter();
    let diverged = diverged.filter_map(|&id| physics.body_entity(id)).collect();
    physics.faults.set_diverged(diverged);
    if let Some(heap) = physics.live.new_heap()
        && let Some(entity) = physics.body_entity(heap.body)
    {
        physics
            .faults
            .note(entity, PhysicsProblem::Heaped(heap.count));
    }
}

pub fn publish_diagnostics(world: &mut World, id: WorldId) {
    let Some(mut physics) = id.resource_mut::<PhysicsWorld>(world) else {
        return;
    };
    let Counts {
        bodies,
        awake_bodies,
        coasting_bodies,
        pairs,
        manifolds,
        joints,
        islands,
        impacts,
        overloaded,
    } = physics.live.counts();
    let times = std::mem::take(&mut physics.timings);
    let Some(mut diagnostics) = id.resource_mut(world) else {
        return;
    };
    *diagnostics = PhysicsDiagnostics {
        bodies,
        awake_bodies,
        coasting_bodies,
        pairs,
        manifolds,
        joints,
        islands,
        impacts,
        overloaded,
        ..times
    };
}
