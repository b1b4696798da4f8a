//! The systems of a step. They are exclusive, because only then does the calling thread work
//! alongside the compute pool.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::requests;
use crate::anomaly::{self, AutoPause, AutoRecord};
use crate::casters::update_casters;
use crate::error::PhysicsProblem;
use crate::rewind::record_step;
use crate::simulation::{Counts, Simulation};
use crate::sync::{
    self, apply_frame_forces, apply_interpolation, gather_collision_events, keep_tick_forces,
    report_faults, retire_broken_joints, run, show_step, sync_between_ticks, sync_in, sync_loads,
    time_frame_forces,
};
use crate::world::{Phase, PhysicsControl, PhysicsDiagnostics, PhysicsWorld};

/// Where a stage's time is kept.
type Stopwatch = fn(&mut PhysicsDiagnostics) -> &mut Duration;

/// Runs before a frame's fixed ticks, however many there will be.
pub fn begin_fixed_loop(world: &mut World) {
    let mut span = world.resource::<Time<Virtual>>().delta();
    let lacks_time = world.resource::<PhysicsControl>().lacks_time();
    let mut clock = world.resource_mut::<Time<Fixed>>();
    let start = clock.overstep();
    if lacks_time {
        span = clock.timestep();
        clock.accumulate_overstep(span);
    }
    time_frame_forces(world, start..start + span);
}

/// Runs before all of Bevy's fixed schedules, if physics is in one of them.
pub fn begin_fixed_tick(world: &mut World) {
    requests::begin_tick::<true>(world);
    apply_frame_forces(world);
    stage(
        world,
        |times| &mut times.prepare,
        |world| {
            sync_between_ticks(world);
            let mut physics = world.resource_mut::<PhysicsWorld>();
            physics.registry.kinematic_targets.begin_step();
        },
    );
}

/// Runs after them.
pub fn end_fixed_tick(world: &mut World) {
    stage(world, |times| &mut times.prepare, sync::sync_after_tick);
    requests::end_tick::<true>(world);
}

/// Runs after a frame's fixed ticks, however many there were.
pub fn end_fixed_loop(world: &mut World) {
    run(world, keep_tick_forces);
    let control = world.resource::<PhysicsControl>();
    if !control.shows_exact_poses() {
        let seconds = world.resource::<Time<Virtual>>().delta_secs() * control.speed();
        let mut physics = world.resource_mut::<PhysicsWorld>();
        physics.registry.kinematic_targets.pass_frame(seconds);
        apply_interpolation(world);
    }
}

pub fn prepare(world: &mut World) {
    requests::begin_tick::<false>(world);
    let stepped = stage(
        world,
        |times| &mut times.prepare,
        |world| {
            world.resource_mut::<PhysicsWorld>().phase = Phase::Preparing;
            sync_in(world);
            world.resource_mut::<PhysicsWorld>().move_to_targets();
            run(world, sync_loads);
        },
    );
    if !stepped {
        run(world, sync_loads);
    }
}

pub fn integrate(world: &mut World) {
    stage(
        world,
        |times| &mut times.integrate,
        |world| {
            let mut physics = world.resource_mut::<PhysicsWorld>();
            physics.phase = Phase::Simulating;
            physics.step_pushes.clear();
            physics.live.integrate();
            anomaly::note_step_start(world);
        },
    );
}

/// The system of one of the simulation's own stages.
pub fn simulate(work: fn(&mut Simulation), stopwatch: Stopwatch) -> impl FnMut(&mut World) {
    move |world| {
        _ = stage(world, stopwatch, |world| {
            work(&mut world.resource_mut::<PhysicsWorld>().live)
        })
    }
}

pub fn write_back(world: &mut World) {
    let stepped = stage(
        world,
        |times| &mut times.writeback,
        |world| {
            let mut physics = world.resource_mut::<PhysicsWorld>();
            physics.live.steps += 1;
            physics.commands_stepped = physics.live.commands_had;
            note_diverged_bodies(world);
            note_heap(world);
            report_faults(world);
            if world.contains_resource::<AutoPause>() {
                run(world, anomaly::pause_on_anomaly);
            }
            if world.contains_resource::<AutoRecord>() {
                run(world, anomaly::notice_anomaly);
            }
            record_step(world);
            show_step(world);
            update_casters(world);
            report_faults(world);
        },
    );
    if stepped {
        publish_diagnostics(world);
        send_events(world);
        anomaly::write_if_due(world);
    }
    requests::end_tick::<false>(world);
}

/// If this tick steps, runs `work` and times it. Returns whether the tick steps.
fn stage(world: &mut World, stopwatch: Stopwatch, work: impl FnOnce(&mut World)) -> bool {
    let steps = world.resource::<PhysicsControl>().is_stepping();
    if steps {
        let start = Instant::now();
        work(world);
        *stopwatch(&mut world.resource_mut::<PhysicsWorld>().timings) += start.elapsed();
    }
    steps
}

/// All events are gathered before any is sent, since an observer may change anything.
fn send_events(world: &mut World) {
    let news = gather_collision_events(world);
    let broken = retire_broken_joints(world);
    world.resource_mut::<PhysicsWorld>().phase = Phase::BetweenSteps;
    news.send(world);
    for event in broken {
        world.write_message(event);
        world.trigger(event);
    }
    world.flush();
}

fn publish_diagnostics(world: &mut World) {
    let Counts {
        bodies,
        awake_bodies,
        pairs,
        manifolds,
        joints,
        islands,
        impacts,
        overloaded,
    } = world.resource::<PhysicsWorld>().live.counts();
    let times = std::mem::take(&mut world.resource_mut::<PhysicsWorld>().timings);
    *world.resource_mut() = PhysicsDiagnostics {
        bodies,
        awake_bodies,
        pairs,
        manifolds,
        joints,
        islands,
        impacts,
        overloaded,
        ..times
    };
}

fn note_diverged_bodies(world: &mut World) {
    let physics = world.resource::<PhysicsWorld>();
    let diverged: Vec<_> = physics
        .live
        .diverged_bodies()
        .iter()
        .filter_map(|&id| physics.body_entity(id))
        .collect();
    world
        .resource_mut::<PhysicsWorld>()
        .faults
        .set_diverged(diverged);
}

fn note_heap(world: &mut World) {
    let physics = world.resource::<PhysicsWorld>();
    if let Some(heap) = physics.live.new_heap()
        && let Some(entity) = physics.body_entity(heap.body)
    {
        let problem = PhysicsProblem::Heaped(heap.count);
        world
            .resource_mut::<PhysicsWorld>()
            .faults
            .note(entity, problem);
    }
}
