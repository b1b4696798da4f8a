//! Writes the components of the bodies that the last step moved.

use std::sync::{Mutex, PoisonError};

use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;

use super::readings::show_readings;
use super::write_body::{BodyComponents, BodyComponentsItem, FollowUp};
use crate::components::{ChangeQueue, Movable};
use crate::simulation::BodyId;
use crate::sync::change_scan::OwnWrites;
use crate::sync::run::run;
use crate::world::{PhysicsWorld, PhysicsWorlds};

/// Below this many bodies, writing them takes less time than waking another thread.
const FEWEST_IN_PARALLEL: usize = 4096;

/// Writes the components of the bodies that moved, in each world that has just stepped.
pub fn show_steps(world: &mut World) {
    run(world, show_stepped_bodies);
    show_readings(world);
}

type Bodies<'w, 's> = Query<'w, 's, BodyComponents, With<Movable>>;

/// All the worlds are written in one system, so that their writes share the tick that marks them as our own.
fn show_stepped_bodies(
    worlds: PhysicsWorlds,
    mut bodies: Bodies,
    mut changes: ResMut<ChangeQueue>,
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
    mut commands: Commands,
) {
    own.after_step = ticks.this_run();
    let movable = bodies.count();
    for (_, physics) in worlds.iter().filter(|(_, it)| it.is_stepping()) {
        for (_, follow_up) in show_step(physics, &mut bodies, movable) {
            follow_up.carry_out(&mut changes, &mut commands);
        }
    }
}

/// `movable` is how many `bodies` there are.
fn show_step(
    physics: &PhysicsWorld,
    bodies: &mut Bodies,
    movable: usize,
) -> Vec<(BodyId, FollowUp)> {
    let follow_ups = Mutex::new(Vec::new());
    let show = |body: BodyComponentsItem| {
        if let Some(follow_up) = show_live(physics, body) {
            follow_ups
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(follow_up);
        }
    };

    // Walking the tables is faster than looking entities up, and leaves sleeping bodies unchanged.
    let stepped = physics.live.stepped_bodies();
    if 3 * stepped.len() < 2 * movable {
        for &id in stepped {
            bodies
                .get_mut(physics.registry.bodies[id].entity)
                .into_iter()
                .for_each(show);
        }
    } else if stepped.len() >= FEWEST_IN_PARALLEL && may_use_whole_pool(physics) {
        bodies.par_iter_mut().for_each(show);
    } else {
        bodies.iter_mut().for_each(show);
    }

    // The order of inserting markers decides the order of the game's queries.
    let mut follow_ups = follow_ups
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    follow_ups.sort_unstable_by_key(|&(id, _)| id);
    follow_ups
}

#[inline(always)]
fn show_live(physics: &PhysicsWorld, body: BodyComponentsItem) -> Option<(BodyId, FollowUp)> {
    let id = body.last_synced.id;
    physics
        .registry
        .bodies
        .get(id)
        .filter(|record| record.entity == body.entity)?;
    let output = physics.output(&physics.live.state, id);
    Some((id, body.show(&output)?))
}

fn may_use_whole_pool(physics: &PhysicsWorld) -> bool {
    let limit = physics.live.execution.threads.unwrap_or(usize::MAX);
    ComputeTaskPool::try_get().is_some_and(|pool| pool.thread_num() < limit)
}
