//! Carries out what a game asks of [`PhysicsControl`]: pauses, single steps, edits and scrubbing.

use bevy::prelude::*;

use crate::casters::update_casters;
use crate::hierarchy::finish_clones;
use crate::rewind::{
    continue_from_here, edit_past, scrub_to, show_all, start_or_stop_history, step_past,
};
use crate::sync::{sync_physics, undo_interpolation, write_edit};
use crate::world::{Clock, PhysicsControl, PhysicsWorld, Request};

/// Decides whether this tick steps, unless a tick around the whole fixed schedule has already decided.
pub fn begin_tick<const WIDE: bool>(world: &mut World) {
    if world.resource::<PhysicsControl>().is_in_tick() {
        return;
    }
    follow_requests(world);
    let time_passes =
        *world.resource::<Clock>() == Clock::Fixed || !world.resource::<Time>().delta().is_zero();
    let mut control = world.resource_mut::<PhysicsControl>();
    control
        .bypass_change_detection()
        .begin_tick(time_passes, WIDE);
}

pub fn end_tick<const WIDE: bool>(world: &mut World) {
    let mut control = world.resource_mut::<PhysicsControl>();
    control.bypass_change_detection().end_tick(WIDE);
}

/// Runs in every frame, since physics' schedule may not.
pub fn serve_frame(world: &mut World) {
    let clock = world.resource::<Time<Virtual>>();
    let clock_is_paused = clock.effective_speed_f64() == 0.0;
    world
        .resource_mut::<PhysicsControl>()
        .map_unchanged(|it| &mut it.clock_is_paused)
        .set_if_neq(clock_is_paused);
    undo_interpolation(world);
    finish_clones(world);
    follow_requests(world);
    if world.resource::<PhysicsControl>().is_paused() {
        sync_without_step(world);
        update_casters(world);
    } else if *world.resource::<Clock>() == Clock::Frame {
        // A pause would sync changes here, and ids depend on which changes arrive together.
        sync_physics(world);
    }
}

/// Syncs, then updates every body's components, since no step will show which bodies the game's edits woke.
pub fn sync_without_step(world: &mut World) {
    let before = world.resource::<PhysicsWorld>().live.commands_had;
    sync_physics(world);
    if world.resource::<PhysicsWorld>().live.commands_had != before {
        show_all(world);
    }
}

fn follow_requests(world: &mut World) {
    start_or_stop_history(world);
    while let Some(request) = next_request(world) {
        // The game's writes must reach the live state before the components show another state.
        sync_without_step(world);
        let was_live = world.resource::<PhysicsWorld>().is_live();
        match request {
            Request::Step if was_live => world.resource_mut::<PhysicsControl>().step_owed = true,
            Request::Step => step_past(world),
            Request::Edit(body, change) if was_live => {
                write_edit(world, body, change);
                sync_without_step(world);
            }
            Request::Edit(body, change) => edit_past(world, body, change),
            Request::ScrubTo(step) => scrub_to(world, step),
            Request::ShowLive => scrub_to(world, u64::MAX),
            Request::ContinueFromHere => continue_from_here(world),
        }
        if !(was_live && world.resource::<PhysicsWorld>().is_live()) {
            show_all(world);
        }
    }
}

fn next_request(world: &mut World) -> Option<Request> {
    let control = world.resource::<PhysicsControl>();
    if control.step_owed || control.requests.is_empty() {
        return None;
    }
    world.resource_mut::<PhysicsControl>().requests.pop_front()
}
