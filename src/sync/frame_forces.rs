//! A force that is applied in a frame, rather than in a fixed tick, acts for as long as the frame took.
//!
//! The force is assigned the frame's time span on the fixed clock. Each tick then applies the part of that span that
//! falls within it, as a fixed system would. So a steady force is steady at any frame rate.

use std::ops::Range;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::change_scan::{ChangeScan, OwnWrites};
use super::run::run;
use crate::components::AppliedLoads;
use crate::world::PhysicsWorld;

type Loads<'w, 's> = Query<'w, 's, &'static mut AppliedLoads, Allow<Disabled>>;

/// `span` is counted from the start of the next tick.
pub fn time_frame_forces(world: &mut World, span: Range<Duration>) {
    let outcome = world.run_system_cached_with(give_span, span);
    outcome.unwrap_or_else(|error| log::error!("a frame's forces could not be timed: {error}"));
}

fn give_span(
    In(span): In<Range<Duration>>,
    mut loads: ParamSet<(ChangeScan<AppliedLoads>, Loads)>,
    (own, mut physics): (Res<OwnWrites>, ResMut<PhysicsWorld>),
) {
    let entities = &mut physics.timed_forces;
    loads.p0().find_unread(*own, entities);
    entities.sort_unstable();
    entities.dedup();
    let mut loads = loads.p1();
    entities.retain(|&entity| {
        let loads = loads.get_mut(entity);
        loads.is_ok_and(|mut loads| loads.bypass_change_detection().spread_over(span.clone()))
    });
}

pub fn apply_frame_forces(world: &mut World) {
    if !world.resource::<PhysicsWorld>().timed_forces.is_empty() {
        run(world, apply_shares);
    }
}

fn apply_shares(mut loads: Loads, mut physics: ResMut<PhysicsWorld>, clock: Res<Time<Fixed>>) {
    physics.timed_forces.retain(|&entity| {
        let loads = loads.get_mut(entity);
        loads.is_ok_and(|mut loads| loads.pass_tick(clock.timestep()))
    });
}

/// Keeps the forces that fixed ticks applied since their last step for the next step, whenever that comes.
pub fn keep_tick_forces(
    mut loads: ParamSet<(ChangeScan<AppliedLoads>, Loads)>,
    own: Res<OwnWrites>,
    mut entities: Local<Vec<Entity>>,
) {
    loads.p0().find_unread(*own, &mut entities);
    let mut loads = loads.p1();
    for entity in entities.drain(..) {
        if let Ok(mut loads) = loads.get_mut(entity) {
            loads.bypass_change_detection().keep_for_step();
        }
    }
}
