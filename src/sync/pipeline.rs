//! The stages of a sync in their order, and the moments at which they run.

use bevy::prelude::*;

use super::errors::report_faults;
use super::inbound;
use super::interpolation::{apply_interpolation, undo_interpolation};
use super::outbound::refresh_stale;
use super::run::run;
use crate::components::{ChangeQueue, LastSynced, Movable, RigidBody};
use crate::hierarchy::finish_clones;
use crate::world::PhysicsWorld;

/// Syncs the game's changes into the simulation now, without stepping. New bodies get their
/// [`Position`](crate::Position) and mass, and errors are reported. It runs at the start of each step, and in each
/// frame of a pause.
///
/// Between two of the [`PhysicsSystems`](crate::PhysicsSystems) it does nothing.
pub fn sync_physics(world: &mut World) {
    if !world.resource::<PhysicsWorld>().is_mid_step() {
        sync_in(world);
    }
}

/// The module docs of [`sync`](crate::sync) follow a write through these stages.
pub fn sync_in(world: &mut World) {
    let was_interpolated = undo_interpolation(world);
    finish_clones(world);
    run(world, inbound::detect_changes);
    if !world.resource::<ChangeQueue>().is_empty() {
        run(world, inbound::build_work_list);
        run(world, inbound::reconcile);
        // Which bodies must wait for a level is known only once they and all the colliders are in.
        if world
            .resource_mut::<PhysicsWorld>()
            .registry
            .loading
            .take_waiters_changed()
        {
            run(world, inbound::build_work_list);
            run(world, inbound::reconcile);
        }
    }
    refresh_stale(world);
    report_faults(world);
    if was_interpolated {
        apply_interpolation(world);
    }
}

/// Syncs in what was changed since the last step, before the game's fixed systems change more.
///
/// A pause syncs changes at this point, and ids depend on which changes arrive together. So a run that is not paused
/// must do the same, or the two would diverge.
pub fn sync_between_ticks(world: &mut World) {
    run(world, inbound::detect_moves::<With<LastSynced>>);
    if !world.resource::<ChangeQueue>().is_empty() {
        sync_physics(world);
    }
}

/// Syncs the writes that a tick made after its step, if they may have moved a kinematic body. Otherwise they would be
/// mistaken for per-frame writes.
pub fn sync_after_tick(world: &mut World) {
    let known = world.resource::<ChangeQueue>().moved.len();
    run(world, inbound::detect_moves::<With<Movable>>);
    let is_dynamic = |&entity: &Entity| world.get(entity) == Some(&RigidBody::Dynamic);
    if !world.resource::<ChangeQueue>().moved[known..]
        .iter()
        .all(is_dynamic)
    {
        sync_physics(world);
    }
}
