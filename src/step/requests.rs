//! Carries out what a game asks of [`PhysicsControl`]: pauses, single steps, edits and scrubbing.

use bevy::prelude::*;

use crate::casters::update_casters;
use crate::hierarchy::finish_clones;
use crate::rewind::{
    continue_from_here, edit_past, history_has_changed, scrub_to, show_all, start_or_stop_history,
    step_past,
};
use crate::sync::{
    find_changes, move_origin_if_idle, place_exactly, sync_if_between_steps, sync_physics,
    undo_all_interpolation, write_edit,
};
use crate::world::{
    Clock, PhysicsControl, PhysicsOrigin, PhysicsWorld, Request, WorldId, WorldIndex,
    WorldResource, for_each_world,
};

/// Decides for each world whether this tick steps, unless a tick around the whole fixed schedule has already decided.
pub fn begin_ticks<const WIDE: bool>(world: &mut World) {
    let is_due = |id: WorldId, world: &World| {
        id.resource(world)
            .is_some_and(|it: &PhysicsControl| !it.is_in_tick())
            && has_requests(id, world)
    };
    for_each_world(world, is_due, follow_requests);
    // A tick that was made for one world's single step is no time for the others.
    let time_passes = match world.resource::<Clock>() {
        Clock::Fixed => !any_world_lacks_time(world),
        Clock::Frame | Clock::Schedule => !world.resource::<Time>().delta().is_zero(),
    };
    change_ticks(world, |control| {
        if !control.is_in_tick() {
            control.begin_tick(time_passes, WIDE);
        }
    });
}

/// A run condition for beginning a tick.
pub fn any_world_is_between_ticks(controls: WorldResource<PhysicsControl>) -> bool {
    controls.iter().any(|(_, control)| !control.is_in_tick())
}

pub fn end_ticks<const WIDE: bool>(world: &mut World) {
    change_ticks(world, |control| control.end_tick(WIDE));
}

fn change_ticks(world: &mut World, change: impl Fn(&mut PhysicsControl)) {
    for id in world.resource::<WorldIndex>().ids() {
        let steps = id
            .resource_mut::<PhysicsControl>(world)
            .is_some_and(|mut control| {
                change(control.bypass_change_detection());
                control.is_in_tick() && control.is_stepping()
            });
        if let Some(mut physics) = id.resource_mut::<PhysicsWorld>(world) {
            physics.bypass_change_detection().is_stepping = steps;
        }
    }
}

pub fn any_world_lacks_time(world: &World) -> bool {
    let mut ids = world.resource::<WorldIndex>().ids();
    ids.any(|id| id.resource(world).is_some_and(PhysicsControl::lacks_time))
}

/// Runs in every frame, since physics' schedule may not.
pub fn serve_frame(world: &mut World) {
    let clock_is_paused = world.resource::<Time<Virtual>>().effective_speed_f64() == 0.0;
    for id in world.resource::<WorldIndex>().ids() {
        if let Some(control) = id.resource_mut::<PhysicsControl>(world) {
            control
                .map_unchanged(|it| &mut it.clock_is_paused)
                .set_if_neq(clock_is_paused);
        }
    }
    undo_all_interpolation(world);
    finish_clones(world);
    place_exactly(world);
    for_each_world(world, has_requests, follow_requests);

    let is_paused =
        |id: WorldId, world: &World| id.resource(world).is_some_and(PhysicsControl::is_paused);
    // A pause syncs changes here, and ids depend on which changes arrive together.
    let syncs =
        |id, world: &World| is_paused(id, world) || *world.resource::<Clock>() == Clock::Frame;
    if world
        .resource::<WorldIndex>()
        .ids()
        .any(|id| syncs(id, world))
    {
        find_changes(world);
        for_each_world(world, syncs, |world| {
            match world.resource::<PhysicsControl>().is_paused() {
                true => sync_and_show(world, sync_if_between_steps),
                false => sync_if_between_steps(world),
            }
        });
    }
    if world
        .resource::<WorldIndex>()
        .ids()
        .any(|id| is_paused(id, world))
    {
        update_casters(world);
    }
    let may_move =
        |id: WorldId, world: &World| id.resource(world).is_some_and(PhysicsOrigin::may_move);
    for_each_world(world, may_move, move_origin_if_idle);
}

/// Syncs, then updates every body's components, since no step will show which bodies the game's edits woke.
fn sync_and_show(world: &mut World, sync: fn(&mut World)) {
    let before = world.resource::<PhysicsWorld>().live.commands_had;
    sync(world);
    if world.resource::<PhysicsWorld>().live.commands_had != before {
        show_all(world);
    }
}

fn has_requests(id: WorldId, world: &World) -> bool {
    id.resource(world)
        .is_some_and(|it: &PhysicsControl| !it.requests.is_empty())
        || history_has_changed(id, world)
}

fn follow_requests(world: &mut World) {
    start_or_stop_history(world);
    while let Some(request) = next_request(world) {
        // The game's writes must reach the live state before the components show another state.
        sync_and_show(world, sync_physics);
        let was_live = world.resource::<PhysicsWorld>().is_live();
        match request {
            Request::Step if was_live => world.resource_mut::<PhysicsControl>().step_owed = true,
            Request::Step => step_past(world),
            Request::Edit(body, change) if was_live => {
                write_edit(world, body, change);
                sync_and_show(world, sync_physics);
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
