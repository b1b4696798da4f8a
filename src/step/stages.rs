//! The systems of a step. Each takes all the worlds that step through its stage.
//!
//! They are exclusive, because only then does the calling thread work alongside the compute pool.

use std::time::Duration;

use bevy::ecs::system::SystemState;
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::{reports, requests};
use crate::anomaly::{self, AutoPause, AutoRecord};
use crate::casters::update_casters;
use crate::rewind::{PhysicsHistory, record_step};
use crate::simulation::{Simulation, dismiss_workers, shared_time, side_by_side};
use crate::sync::{
    self, apply_frame_forces, find_changes, follow_moving_ancestors, gather_collision_events,
    interpolate_all, is_in_sync, is_shown, keep_tick_forces, refresh_stale, report_faults,
    retire_broken_joints, run, show_steps, sync_in, sync_loads, time_frame_forces,
};
use crate::world::{
    Phase, PhysicsControl, PhysicsDiagnostics, PhysicsWorld, PhysicsWorldsMut, WorldId, WorldIndex,
    WorldResource, for_each_world, with_world,
};

/// Where a stage's time is kept.
type Stopwatch = fn(&mut PhysicsDiagnostics) -> &mut Duration;

const PREPARE: Stopwatch = |times| &mut times.prepare;
const WRITEBACK: Stopwatch = |times| &mut times.writeback;

/// Runs before a frame's fixed ticks, however many there will be.
pub fn begin_fixed_loop(world: &mut World) {
    let mut span = world.resource::<Time<Virtual>>().delta();
    let lacks_time = requests::any_world_lacks_time(world);
    let mut clock = world.resource_mut::<Time<Fixed>>();
    let start = clock.overstep();
    if lacks_time {
        span = clock.timestep();
        clock.accumulate_overstep(span);
    }
    time_frame_forces(world, start..start + span);
}

/// Runs before all of Bevy's fixed schedules, if physics is in one of them.
///
/// It syncs in what was changed since the last step, before the game's fixed systems change more. A pause syncs
/// changes at this point, and ids depend on which changes arrive together. So a run that is not paused must do the
/// same, or the two would diverge.
pub fn begin_fixed_tick(world: &mut World) {
    requests::begin_ticks::<true>(world);
    apply_frame_forces(world);
    for_all(world, PREPARE, find_changes);
    let has_changes = |id: WorldId, world: &World| {
        id.resource(world)
            .is_some_and(|it: &PhysicsWorld| it.is_stepping() && it.changes.needs_sync())
    };
    for_each_world(world, has_changes, |world| {
        timed(world, PREPARE, sync::sync_if_between_steps)
    });
    for id in world.resource::<WorldIndex>().ids() {
        if let Some(mut physics) = id
            .resource_mut::<PhysicsWorld>(world)
            .filter(|it| it.is_stepping())
        {
            physics.registry.kinematic_targets.begin_step();
        }
    }
}

/// Runs after them.
pub fn end_fixed_tick(world: &mut World) {
    for_all(world, PREPARE, sync::sync_after_tick);
    requests::end_ticks::<true>(world);
}

/// Runs after a frame's fixed ticks, however many there were.
pub fn end_fixed_loop(world: &mut World) {
    run(world, keep_tick_forces);
    run(world, pass_frame);
    interpolate_all(world);
    dismiss_workers();
}

fn pass_frame(
    mut worlds: PhysicsWorldsMut,
    controls: WorldResource<PhysicsControl>,
    time: Res<Time<Virtual>>,
) {
    for physics in worlds.all_mut() {
        if let Some(control) = controls
            .get(physics.id)
            .filter(|it| !it.shows_exact_poses())
        {
            physics
                .registry
                .kinematic_targets
                .pass_frame(time.delta_secs() * control.speed());
        }
    }
}

pub fn prepare(world: &mut World) {
    for_all(world, PREPARE, find_changes);
    for id in stepping_worlds(world) {
        change(world, id, |physics| physics.phase = Phase::Preparing);
        if !is_in_sync(id, world) {
            with_world(world, id, |world| timed(world, PREPARE, sync_in));
        }
        change(world, id, PhysicsWorld::move_to_targets);
    }
    timed(world, PREPARE, |world| run(world, sync_loads));
}

pub fn integrate(world: &mut World, worlds: &mut SystemState<PhysicsWorldsMut>) {
    simulate_all(
        world,
        worlds,
        |times| &mut times.integrate,
        |physics| {
            physics.phase = Phase::Simulating;
            physics.step_pushes.clear();
            physics.live.integrate();
        },
    );
    anomaly::note_step_starts(world);
}

/// The system of one of the simulation's own stages.
pub fn simulate(
    work: fn(&mut Simulation),
    stopwatch: Stopwatch,
) -> impl FnMut(&mut World, &mut SystemState<PhysicsWorldsMut>) {
    move |world, worlds| simulate_all(world, worlds, stopwatch, |physics| work(&mut physics.live))
}

/// Takes the worlds through a stage in parallel, on the threads that the main world's settings allow.
fn simulate_all(
    world: &mut World,
    worlds: &mut SystemState<PhysicsWorldsMut>,
    stopwatch: Stopwatch,
    work: impl Fn(&mut PhysicsWorld) + Sync,
) {
    let threads = world.resource::<PhysicsWorld>().live.execution.threads;
    let Ok(mut worlds) = worlds.get_mut(world) else {
        return;
    };
    let mut stepping = Vec::from_iter(worlds.all_mut().filter(|it| it.is_stepping()));
    side_by_side(
        &mut stepping,
        threads,
        |it| &mut it.live.simulation,
        |physics| {
            let (start, shared) = (Instant::now(), shared_time());
            work(physics);
            let time = start.elapsed();
            *stopwatch(&mut physics.timings) += time;
            physics.timings.serial += time.saturating_sub(shared_time() - shared);
        },
    );
}

pub fn write_back(world: &mut World) {
    for id in stepping_worlds(world) {
        change(world, id, |physics| {
            physics.live.steps += 1;
            physics.commands_stepped = physics.live.commands_had;
            reports::note_problems(physics);
        });
        if has_step_to_note(id, world) {
            with_world(world, id, |world| timed(world, WRITEBACK, note_step));
        }
    }
    for_all(world, WRITEBACK, |world| {
        show_steps(world);
        update_casters(world);
    });
    // All events are gathered before any is sent, since an observer may change anything.
    let mut news = Vec::new();
    for id in stepping_worlds(world) {
        if !is_shown(id, world) {
            with_world(world, id, |world| {
                timed(world, WRITEBACK, refresh_stale);
                report_faults(world);
            });
        }
        reports::publish_diagnostics(world, id);
        if id.resource(world).is_some_and(may_have_events) {
            news.extend(with_world(world, id, |world| {
                (gather_collision_events(world), retire_broken_joints(world))
            }));
        }
        change(world, id, |physics| physics.phase = Phase::BetweenSteps);
    }
    for (collisions, broken) in news {
        collisions.send(world);
        for event in broken {
            world.write_message(event);
            world.trigger(event);
        }
    }
    world.flush();
    let records = |id: WorldId, world: &World| id.resource::<AutoRecord>(world).is_some();
    for_each_world(world, records, anomaly::write_if_due);
    requests::end_ticks::<false>(world);
}

fn is_stepping(id: WorldId, world: &World) -> bool {
    id.resource(world).is_some_and(PhysicsWorld::is_stepping)
}

fn stepping_worlds(world: &World) -> Vec<WorldId> {
    let ids = world.resource::<WorldIndex>().ids();
    ids.filter(|&id| is_stepping(id, world)).collect()
}

/// Changes a world where it is kept. That costs far less than swapping it into the resources.
fn change(world: &mut World, id: WorldId, work: impl FnOnce(&mut PhysicsWorld)) {
    if let Some(mut physics) = id.resource_mut(world) {
        work(&mut physics);
    }
}

/// Whether [`note_step`] has anything to do.
fn has_step_to_note(id: WorldId, world: &World) -> bool {
    let has_own = |it: &PhysicsWorld| {
        !(it.faults.unreported.is_empty() && it.registry.nested_bodies.is_empty())
    };
    id.resource(world).is_some_and(has_own)
        || id.resource::<AutoPause>(world).is_some()
        || id.resource::<AutoRecord>(world).is_some()
        || id.resource::<PhysicsHistory>(world).is_some()
}

/// What follows a step, before its results are shown.
fn note_step(world: &mut World) {
    report_faults(world);
    if world.contains_resource::<AutoPause>() {
        run(world, anomaly::pause_on_anomaly);
    }
    if world.contains_resource::<AutoRecord>() {
        run(world, anomaly::notice_anomaly);
    }
    record_step(world);
    follow_moving_ancestors(world);
}

fn may_have_events(physics: &PhysicsWorld) -> bool {
    !(physics.live.state.touches().is_empty()
        && physics.active_collisions.current.is_empty()
        && physics.live.broken_joints().is_empty())
}

/// Runs `work` once, if any world steps. Its time counts as the main world's.
fn for_all(world: &mut World, stopwatch: Stopwatch, work: impl FnOnce(&mut World)) {
    if world
        .resource::<WorldIndex>()
        .ids()
        .any(|id| is_stepping(id, world))
    {
        timed(world, stopwatch, work);
    }
}

fn timed(world: &mut World, stopwatch: Stopwatch, work: impl FnOnce(&mut World)) {
    let start = Instant::now();
    work(world);
    let mut physics = world.resource_mut::<PhysicsWorld>();
    if physics.is_stepping() {
        *stopwatch(&mut physics.timings) += start.elapsed();
    }
}
