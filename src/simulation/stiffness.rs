//! Lets each island choose its substeps.
//!
//! A constraint is a spring tuned to the substep, so under a given load it gives way by the square
//! of the substep's length. A tall stack or a loaded chain therefore asks for more substeps than a
//! loose heap. Such islands are mostly small, so a bound on each island's work is seldom reached.
//! Where it is, as when a wrecking ball meets a wall, the joints go on at their own rate.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::ccd::fastest_closing;
use super::islands::{Edge, Islands};
use super::state::{Body, State};
use super::tuning::{
    BLOW_HALF_LIFE, CONTACT_CYCLES_PER_SUBSTEP, CRUSHING_MASS_RATIO, DEMAND_HALF_LIFE,
    FIXED_CONTACT_CYCLES_PER_SUBSTEP, ISLAND_WORK_BUDGET, JOINT_CYCLES_PER_SUBSTEP,
    JOINTED_TURN_PER_SUBSTEP, MAX_BLOW_PER_REACH, MAX_DEMAND_GROWTH, MAX_JOINT_GAP_PER_REACH,
    MAX_SAG_PER_INNER_RADIUS, MAX_SUBSTEP_DOUBLINGS,
};
use super::{BodyKind, JointId, PairId};

/// The substeps that a body's island has asked for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Demand {
    /// In the last step. A load must last for two steps to count, which an impact does not.
    latest: f32,
    /// The most that has counted. It fades, so that a swinging load does not flip the choice to and fro.
    held: f32,
}

impl Demand {
    fn renew(&mut self, squared: f32, most: f32, fade: f32) -> f32 {
        let latest = squared.sqrt().min(most);
        // A load that grows is met where it will be, rather than where it was.
        let growth = (latest / self.latest.max(1e-6)).clamp(1.0, MAX_DEMAND_GROWTH);
        self.held = (self.held * fade).max(most.min(latest.min(self.latest) * growth * growth));
        self.latest = latest;
        self.held
    }
}

pub fn choose_substeps(state: &mut State, islands: &mut Islands) {
    let base = state.settings.substeps;
    find_demands(state, islands);
    brace_for_blows(state, islands);
    let blow_fade = libm::exp2f(-state.settings.time_step / BLOW_HALF_LIFE);
    let most = (base << MAX_SUBSTEP_DOUBLINGS) as f32;
    let fade = libm::exp2f(-state.settings.time_step / DEMAND_HALF_LIFE);
    for index in 0..islands.bodies.len() {
        let id = islands.bodies[index];
        let (island, has_joints) = (islands.of_mut(id), state.has_joints(id));
        let body = &mut state.bodies[id];
        if can_double(island.size, base, 0) {
            let wanted = body.demands[0].renew(island.squared_demands[0], most, fade);
            island.doublings = island.doublings.max(doublings(wanted, island.size, base));
        }
        if has_joints && can_double(2 * island.joint_count, base, 0) {
            let wanted = body.demands[1].renew(island.squared_demands[1], most, fade);
            let wanted = wanted.max(body.predicted.angle / JOINTED_TURN_PER_SUBSTEP);
            island.doublings = island.doublings.max(doublings(wanted, island.size, base));
            island.doublings = island
                .doublings
                .max(doublings(body.blow, island.size, base));
            body.blow *= blow_fade;
            let alone = doublings(wanted, 2 * island.joint_count, base);
            island.joint_doublings = island.joint_doublings.max(alone);
        }
    }
    for island in &mut islands.list {
        // Two rates couple less well than one, which is not worth a single doubling.
        let more = island.joint_doublings.saturating_sub(island.doublings);
        island.joint_doublings = if more > 1 { more } else { 0 };
    }
}

/// A blow to a jointed body is over before its strain could be measured, so it is foreseen.
fn brace_for_blows(state: &mut State, islands: &Islands) {
    if islands.joints.is_empty() {
        return;
    }
    let base = state.settings.substeps;
    for edge in &islands.contacts {
        let island = &islands.list[islands.index_of(edge.dynamic_body())];
        if island.joint_count == 0 || !can_double(island.size, base, 0) {
            continue;
        }
        let (pair, contact) = (
            &state.pairs[PairId(edge.id)],
            &state.contacts[PairId(edge.id)],
        );
        let points = &contact.points[..pair.point_count.into()];
        let closing = fastest_closing(contact.normal, points, state.bodies_of(pair), |body| {
            body.frame
        });
        for id in edge.bodies {
            if state.bodies[id].is_dynamic() && state.has_joints(id) {
                let body = &mut state.bodies[id];
                let wanted = closing / (MAX_BLOW_PER_REACH * body.extent.reach);
                body.blow = body
                    .blow
                    .max(wanted.min((base << MAX_SUBSTEP_DOUBLINGS) as f32));
            }
        }
    }
}

/// Whether so many bodies and constraints can afford one more doubling of the `base` substeps.
#[inline]
fn can_double(size: usize, base: u32, doublings: u32) -> bool {
    let work = size * ((2 * base as usize) << doublings);
    size > 1 && doublings < MAX_SUBSTEP_DOUBLINGS && work <= ISLAND_WORK_BUDGET
}

fn doublings(wanted: f32, size: usize, base: u32) -> u32 {
    let mut doublings = 0;
    while wanted > (base << doublings) as f32 && can_double(size, base, doublings) {
        doublings += 1;
    }
    doublings
}

fn find_demands(state: &State, islands: &mut Islands) {
    for index in 0..islands.contacts.len() {
        let edge = islands.contacts[index];
        let island = islands.of_mut(edge.dynamic_body());
        if can_double(island.size, state.settings.substeps, 0) {
            let demand = &mut island.squared_demands[0];
            *demand = demand.max(squared_contact_demand(state, &edge));
        }
    }
    for index in 0..islands.joints.len() {
        let edge = islands.joints[index];
        let island = islands.of_mut(edge.dynamic_body());
        let demand = &mut island.squared_demands[1];
        *demand = demand.max(squared_joint_demand(state, &edge));
        island.joint_count += 1;
    }
}

/// The square of the substeps at which a contact's load would press it in by just the tolerated sag.
#[inline]
fn squared_contact_demand(state: &State, edge: &Edge) -> f32 {
    let (a, b) = (&state.bodies[edge.bodies[0]], &state.bodies[edge.bodies[1]]);
    let mut force: f32 = state.contact_forces[PairId(edge.id)].normal().iter().sum();
    if is_lopsided(edge, a, b) {
        // The light one would be crushed long before the force had built up to the weight.
        let normal = b.frame.rotation * state.contacts[PairId(edge.id)].normal;
        let (heavy, toward_light) = if a.mass > b.mass {
            (a, normal)
        } else {
            (b, -normal)
        };
        force =
            force.max(heavy.mass * heavy.acceleration(state.settings.gravity).dot(toward_light));
    }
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

/// The same for a joint, which measures its own error.
fn squared_joint_demand(state: &State, edge: &Edge) -> f32 {
    let measured = state.joint_forces[JointId(edge.id)].squared_demand;
    let (a, b) = (&state.bodies[edge.bodies[0]], &state.bodies[edge.bodies[1]]);
    if !is_lopsided(edge, a, b) {
        return measured;
    }
    let (heavy, light) = if a.mass > b.mass { (a, b) } else { (b, a) };
    let weight = heavy.mass * heavy.acceleration(state.settings.gravity).length();
    let per_substep = state.settings.time_step / (TAU * JOINT_CYCLES_PER_SUBSTEP);
    let gap = weight * light.inverse_mass * per_substep * per_substep;
    measured.max(gap / (MAX_JOINT_GAP_PER_REACH * light.extent.reach))
}

#[inline]
fn is_lopsided(edge: &Edge, a: &Body, b: &Body) -> bool {
    let (least, most) = (
        a.inverse_mass.min(b.inverse_mass),
        a.inverse_mass.max(b.inverse_mass),
    );
    edge.kinds == [BodyKind::Dynamic; 2] && most > CRUSHING_MASS_RATIO * least
}
