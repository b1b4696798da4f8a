//! The stages of a sync in their order, and the moments at which they run.

use bevy::prelude::*;

use super::errors::report_faults;
use super::exact_places::place_exactly;
use super::inbound;
use super::interpolation::{apply_interpolation, undo_interpolation};
use super::origin::{move_origin, wanted_origin};
use super::outbound::{has_collider_readings, refresh_stale};
use super::routing::{recall_newcomers, route_changes};
use super::run::run;
use crate::components::{ChangeQueue, LastSynced, Position, RigidBody, Rotation};
use crate::hierarchy::finish_clones;
use crate::world::{PhysicsOrigin, PhysicsWorld, WorldId, for_each_world, with_world};

/// Syncs the game's changes into the simulation now, without stepping. New bodies get their
/// [`Position`](crate::Position) and mass, errors are reported, and the [origin](crate::PhysicsOrigin) moves. It runs
/// at the start of each step, and in each frame of a pause.
///
/// Between two of the [`PhysicsSystems`](crate::PhysicsSystems) it does nothing. For a separate world, call it inside
/// [`with_world`].
pub fn sync_physics(world: &mut World) {
    if !world.resource::<PhysicsWorld>().is_mid_step() {
        find_changes(world);
        sync_in(world);
    }
}

/// Finds the game's writes in all worlds at once, and lists each in its own.
pub fn find_changes(world: &mut World) {
    finish_clones(world);
    place_exactly(world);
    run(world, inbound::detect_changes);
    deliver_changes(world);
}

/// Lists what has been queued in its own world. A body that has changed worlds leaves its old one now.
pub fn deliver_changes(world: &mut World) {
    for left in route_changes(world) {
        with_world(world, left, sync_if_between_steps);
    }
}

/// For changes that have been found already.
pub fn sync_if_between_steps(world: &mut World) {
    if !world.resource::<PhysicsWorld>().is_mid_step() {
        sync_in(world);
    }
}

/// Whether [`sync_in`] would do nothing, so that the world need not be swapped in for it.
pub fn is_in_sync(id: WorldId, world: &World) -> bool {
    let (Some(physics), Some(origin)) = (
        id.resource::<PhysicsWorld>(world),
        id.resource::<PhysicsOrigin>(world),
    ) else {
        return false;
    };
    world.resource::<ChangeQueue>().is_blank()
        && physics.changes.is_blank()
        && physics.exact_transforms.is_empty()
        && (!origin.may_move() && origin.position() == physics.origin)
        && inbound::are_settings_synced(id, physics, world) == Some(true)
        && is_shown(id, world)
}

/// Whether no component waits to be refreshed, and no fault to be reported.
pub fn is_shown(id: WorldId, world: &World) -> bool {
    let is_settled = |it: &PhysicsWorld| it.stale.is_empty() && it.faults.unreported.is_empty();
    id.resource(world).is_some_and(is_settled) && !has_collider_readings(world)
}

/// Syncs the current world's list. The module docs of [`sync`](crate::sync) follow a write through these stages.
pub fn sync_in(world: &mut World) {
    let was_interpolated = undo_interpolation(world);
    recall_newcomers(world);
    deliver_changes(world);
    run(world, inbound::sync_settings_and_velocities);
    if world.resource::<PhysicsWorld>().changes.needs_sync() {
        run(world, inbound::build_work_list);
        run(world, inbound::reconcile);
        // Which bodies must wait for a level is known only once they and all the colliders are in.
        let registry = &mut world.resource_mut::<PhysicsWorld>().into_inner().registry;
        if registry.loading.take_waiters_changed() {
            deliver_changes(world);
            run(world, inbound::build_work_list);
            run(world, inbound::reconcile);
        }
    }
    refresh_stale(world);
    if let Some(origin) = wanted_origin(world) {
        find_changes(world);
        move_origin(world, origin);
    }
    report_faults(world);
    if was_interpolated {
        apply_interpolation(world);
    }
}

/// Moves the origin at the start of a frame, if no change waits. Syncing one early could change the run.
pub fn move_origin_if_idle(world: &mut World) {
    if let Some(origin) = wanted_origin(world) {
        find_changes(world);
        if !world.resource::<PhysicsWorld>().changes.needs_sync() {
            move_origin(world, origin);
        }
    }
}

/// Syncs the writes that a tick made after its step, if they may have moved a kinematic body. Otherwise they would be
/// mistaken for per-frame writes.
pub fn sync_after_tick(world: &mut World) {
    let unlisted = world
        .run_system_cached(inbound::peek_at_moves)
        .unwrap_or_default();
    if unlisted.into_iter().any(|it| may_steer(world, it)) {
        find_changes(world);
    }
    let is_steered = |id: WorldId, world: &World| {
        id.resource(world).is_some_and(|physics: &PhysicsWorld| {
            physics.is_stepping()
                && physics
                    .changes
                    .placed
                    .iter()
                    .any(|&it| may_steer(world, it))
        })
    };
    for_each_world(world, is_steered, sync_physics);
}

/// Whether it is an ancestor, or a kinematic body whose pose differs from the last sync. The scan may also list a body
/// for the plugin's own write, if another world has been written since.
fn may_steer(world: &World, entity: Entity) -> bool {
    let Some(last) = world.get::<LastSynced>(entity) else {
        return true;
    };
    let transform = Transform {
        translation: last.local_translation,
        rotation: last.local_rotation,
        scale: last.local_scale,
    };
    world.get(entity) == Some(&RigidBody::Kinematic)
        && (world.get(entity) != Some(&transform)
            || world.get(entity) != Some(&Position(last.position))
            || world.get(entity) != Some(&Rotation(last.rotation)))
}
