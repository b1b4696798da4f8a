//! Writes the components of the bodies that the last step moved.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use super::body_runs::BodyTable;
use super::readings::show_readings;
use super::write_body::{BodyComponents, BodyComponentsItem, FollowUp};
use crate::components::{ChangeQueue, Movable};
use crate::simulation::{BodyId, dismiss_workers, share_out};
use crate::sync::change_scan::OwnWrites;
use crate::sync::run::run;
use crate::sync::walk::is_walk_quicker;
use crate::world::{PhysicsWorld, PhysicsWorlds, WorldId};

/// Writes the components of the bodies that moved, in each world that has just stepped.
pub fn show_steps(world: &mut World) {
    run(world, show_stepped_bodies);
    dismiss_workers();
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
    let stepping = Vec::from_iter(worlds.iter().map(|it| it.1).filter(|it| it.is_stepping()));
    let Some(&first) = stepping.first() else {
        return;
    };
    let places = BTreeMap::from_iter(stepping.iter().map(|it| it.id).zip(0..));
    let follow_ups = Mutex::new(Vec::new());
    let find = |body: &BodyComponentsItem| {
        let home = worlds.id_of(body.entity);
        if worlds.get(home).is_some_and(|it| holds(it, body)) {
            return places.get(&home).copied();
        }
        stepping.iter().position(|it| holds(it, body))
    };
    // Neighbours in a table are mostly of one world. Only as an argument can a closure take the attribute.
    let show_next = std::convert::identity(
        #[inline(always)]
        |last: &mut usize, body: BodyComponentsItem| {
            if holds(stepping[*last], &body) || find(&body).inspect(|&it| *last = it).is_some() {
                show_body(stepping[*last], body, &follow_ups);
            }
        },
    );

    // A walk also meets sleeping bodies, and leaves them unchanged.
    let stepped: usize = stepping
        .iter()
        .map(|it| it.live.stepped_bodies().len())
        .sum();
    if is_walk_quicker(stepped, bodies.count())
        && let Ok(tables) = bodies.contiguous_iter_mut()
    {
        let mut tables = Vec::from_iter(tables.map(BodyTable::new));
        let mut runs = Vec::from_iter(tables.iter_mut().flat_map(BodyTable::runs));
        share_out(
            first.live.execution.threads_for(stepped / 2),
            &mut runs,
            |run| {
                let mut last = 0;
                run.for_each(
                    #[inline(always)]
                    |body| show_next(&mut last, body),
                );
            },
        );
    } else {
        for physics in &stepping {
            for &id in physics.live.stepped_bodies() {
                let body = bodies.get_mut(physics.registry.bodies[id].entity);
                body.into_iter()
                    .filter(|it| holds(physics, it))
                    .for_each(|it| show_body(physics, it, &follow_ups));
            }
        }
    }

    // The order of inserting markers decides the order of the game's queries.
    let mut follow_ups = follow_ups
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    follow_ups.sort_unstable_by_key(|&(key, _)| key);
    for (_, follow_up) in follow_ups {
        follow_up.carry_out(&mut changes, &mut commands);
    }
}

type FollowUps = Mutex<Vec<((WorldId, BodyId), FollowUp)>>;

#[inline(always)]
fn show_body(physics: &PhysicsWorld, body: BodyComponentsItem, follow_ups: &FollowUps) {
    let id = body.last_synced.id;
    physics.prefetch_after(id);
    if let Some(follow_up) = body.show(&physics.output(&physics.live.state, id)) {
        let mut follow_ups = follow_ups.lock().unwrap_or_else(PoisonError::into_inner);
        follow_ups.push(((physics.id, id), follow_up));
    }
}

#[inline(always)]
fn holds(physics: &PhysicsWorld, body: &BodyComponentsItem) -> bool {
    let record = physics.registry.bodies.get(body.last_synced.id);
    record.is_some_and(|it| it.entity == body.entity)
}
