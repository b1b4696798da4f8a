//! Lets each island choose its substeps.
//!
//! A constraint is a spring tuned to the substep, so under a given load it gives way by the square
//! of the substep's length. A tall stack or a loaded chain therefore asks for more substeps than a
//! loose heap. Such islands are mostly small, so a bound on each island's work is seldom reached.

use std::f32::consts::TAU;

use super::islands::{Edge, Island, Islands};
use super::state::State;
use super::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, DEMAND_HALF_LIFE, FIXED_CONTACT_CYCLES_PER_SUBSTEP,
    ISLAND_WORK_BUDGET, JOINTED_TURN_PER_SUBSTEP, MAX_SAG_PER_INNER_RADIUS, MAX_SUBSTEP_DOUBLINGS,
};
use super::{BodyKind, JointId, PairId};

/// The substeps that a body's island has asked for.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// In the last step. A load must last for two steps to count, which an impact does not.
    latest: f32,
    /// The most that has counted. It fades, so that a swinging load does not flip the choice to and fro.
    held: f32,
}

pub fn choose_substeps(state: &mut State, islands: &mut Islands) {
    let base = state.settings.substeps;
    let can_double = |island: &Island| {
        let work = island.size * ((2 * base as usize) << island.doublings);
        island.size > 1 && island.doublings < MAX_SUBSTEP_DOUBLINGS && work <= ISLAND_WORK_BUDGET
    };
    for index in 0..islands.contacts.len() {
        let edge = islands.contacts[index];
        let island = islands.of_mut(edge.dynamic_body());
        if can_double(island) {
            island.squared_demand = island
                .squared_demand
                .max(squared_contact_demand(state, &edge));
        }
    }
    for index in 0..islands.joints.len() {
        let edge = islands.joints[index];
        let island = islands.of_mut(edge.dynamic_body());
        island.squared_demand = island
            .squared_demand
            .max(state.joint_forces[JointId(edge.id)].squared_demand);
    }
    let fade = libm::exp2f(-state.settings.time_step / DEMAND_HALF_LIFE);
    for index in 0..islands.bodies.len() {
        let id = islands.bodies[index];
        let island = islands.of_mut(id);
        if island.doublings > 0 || can_double(island) {
            let latest = island
                .squared_demand
                .sqrt()
                .min((base << MAX_SUBSTEP_DOUBLINGS) as f32);
            let turn = if state.has_joints(id) {
                state.bodies[id].predicted.angle
            } else {
                0.0
            };
            let demand = &mut state.bodies[id].demand;
            *demand = Demand {
                latest,
                held: (demand.held * fade).max(latest.min(demand.latest)),
            };
            let wanted = demand.held.max(turn / JOINTED_TURN_PER_SUBSTEP);
            while wanted > (base << island.doublings) as f32 && can_double(island) {
                island.doublings += 1;
            }
        }
    }
}

/// The square of the substeps at which a contact's load would press it in by just the tolerated sag.
#[inline]
fn squared_contact_demand(state: &State, edge: &Edge) -> f32 {
    let (a, b) = (&state.bodies[edge.bodies[0]], &state.bodies[edge.bodies[1]]);
    let force: f32 = state.contact_forces[PairId(edge.id)].normal().iter().sum();
    let (cycles, inner_radius) = match edge.kinds {
        [BodyKind::Dynamic, BodyKind::Dynamic] => (
            CONTACT_CYCLES_PER_SUBSTEP,
            a.extent.inner_radius.min(b.extent.inner_radius),
        ),
        _ => (
            FIXED_CONTACT_CYCLES_PER_SUBSTEP,
            state.bodies[edge.dynamic_body()].extent.inner_radius,
        ),
    };
    let per_substep = state.settings.time_step / (TAU * cycles);
    force * (a.inverse_mass + b.inverse_mass) * per_substep * per_substep
        / (MAX_SAG_PER_INNER_RADIUS * inner_radius)
}
