//! A force that is applied in a frame, rather than in a fixed tick, acts for as long as the frame took.
//!
//! The force is assigned the frame's time span on the fixed clock. Each tick then applies the part of that span that
//! falls within it, as a fixed system would. So a steady force is steady at any frame rate.

use std::ops::Range;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::change_scan::{ChangeScan, OwnWrites};
use super::run::{run, run_with};
use crate::components::AppliedLoads;

type Loads<'w, 's> = Query<'w, 's, &'static mut AppliedLoads, Allow<Disabled>>;

/// The bodies with forces from a frame that have time left to act.
#[derive(Resource, Default)]
pub struct TimedForces(pub Vec<Entity>);

/// `span` is counted from the start of the next tick.
pub fn time_frame_forces(world: &mut World, span: Range<Duration>) {
    run_with(world, give_span, span);
}

fn give_span(
    In(span): In<Range<Duration>>,
    mut loads: ParamSet<(ChangeScan<AppliedLoads>, Loads)>,
    (own, mut timed): (Res<OwnWrites>, ResMut<TimedForces>),
) {
    let entities = &mut timed.0;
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
    if !world.resource::<TimedForces>().0.is_empty() {
        run(world, apply_shares);
    }
}

fn apply_shares(mut loads: Loads, mut timed: ResMut<TimedForces>, clock: Res<Time<Fixed>>) {
    timed.0.retain(|&entity| {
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
