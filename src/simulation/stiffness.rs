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
    BLOW_HALF_LIFE, CONTACT_CYCLES_PER_SUBSTEP, CONTACT_DEMAND_HALF_LIFE, CRUSHING_MASS_RATIO,
    FIXED_CONTACT_CYCLES_PER_SUBSTEP, ISLAND_WORK_BUDGET, JOINT_CYCLES_PER_SUBSTEP,
    JOINT_DEMAND_HALF_LIFE, JOINTED_TURN_PER_SUBSTEP, LOAD_MASS_RATIO, MAX_BLOW_PER_REACH,
    MAX_DEMAND_GROWTH, MAX_JERK_PER_REACH, MAX_JOINT_GAP_PER_REACH, MAX_LASTING_DOUBLINGS,
    MAX_SAG_PER_INNER_RADIUS, MAX_SUBSTEP_DOUBLINGS, STRAIN_AFTER_BLOW,
};
use super::workers::{Team, chunks};
use super::{BLOCK, BodyId, BodyKind, JointId, PairId};
use crate::math::Vec3;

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

pub fn choose_substeps(state: &mut State, islands: &mut Islands, team: Team) {
    let base = state.settings.substeps;
    find_contact_demands(state, islands, team);
    find_joint_demands(state, islands);
    brace_for_blows(state, islands);
    let fade_in_a_step = |half_life: f32| libm::exp2f(-state.settings.time_step / half_life);
    let blow_fade = fade_in_a_step(BLOW_HALF_LIFE);
    let most = (base << MAX_LASTING_DOUBLINGS) as f32;
    let fades = [CONTACT_DEMAND_HALF_LIFE, JOINT_DEMAND_HALF_LIFE].map(fade_in_a_step);
    for index in 0..islands.bodies.len() {
        let id = islands.bodies[index];
        let (island, has_joints) = (islands.of_mut(id), state.has_joints(id));
        let body = &mut state.bodies[id];
        if can_double(island.size, base, 0) {
            let wanted = body.demands[0].renew(island.squared_demands[0], most, fades[0]);
            island.doublings = island.doublings.max(doublings(wanted, island.size, base));
        }
        if has_joints && can_double(2 * island.joint_count, base, 0) {
            let wanted = body.demands[1].renew(island.squared_demands[1], most, fades[1]);
            let wanted = wanted.max(body.predicted.angle / JOINTED_TURN_PER_SUBSTEP);
            island.doublings = island.doublings.max(doublings(wanted, island.size, base));
            let is_struck = body.blow > base as f32;
            let strain = STRAIN_AFTER_BLOW * body.demands[1].latest;
            let blow = body.blow.max(if is_struck { strain } else { 0.0 });
            island.doublings = island.doublings.max(doublings(blow, island.size, base));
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
    keep_in_step(state, islands);
}

/// A substep speeds a body up before it moves it, so its velocity is that of half a substep ago.
/// Unless that lag is changed with the substep, a pendulum that takes more substeps on each way
/// down and fewer on each way up loses energy.
fn keep_in_step(state: &mut State, islands: &Islands) {
    if islands.joints.is_empty() {
        return;
    }
    for &id in &islands.bodies {
        if state.has_joints(id) {
            let island = &islands.list[islands.index_of(id)];
            let pieces = 1 << (island.doublings + island.joint_doublings);
            let cut = state.settings.substep() * (1.0 - 1.0 / pieces as f32);
            let body = &mut state.bodies[id];
            let change = cut - std::mem::replace(&mut body.substep_cut, cut);
            if change != 0.0 {
                body.linear_velocity += body.acceleration(state.settings.gravity) * (0.5 * change);
            }
        }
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
                    .max(wanted.min((base << MAX_LASTING_DOUBLINGS) as f32));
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

fn find_contact_demands(state: &State, islands: &mut Islands, team: Team) {
    let mut contacts = std::mem::take(&mut islands.contacts);
    team.for_each(chunks(&mut contacts, BLOCK), |_, edges| {
        for edge in edges {
            let island = &islands.list[islands.index_of(edge.dynamic_body())];
            if can_double(island.size, state.settings.substeps, 0) {
                edge.squared_demand = squared_contact_demand(state, edge);
            }
        }
    });
    for edge in contacts.iter().filter(|edge| edge.squared_demand > 0.0) {
        let demand = &mut islands.of_mut(edge.dynamic_body()).squared_demands[0];
        *demand = demand.max(edge.squared_demand);
    }
    islands.contacts = contacts;
}

fn find_joint_demands(state: &mut State, islands: &mut Islands) {
    for index in 0..islands.joints.len() {
        let edge = islands.joints[index];
        let island = islands.of_mut(edge.dynamic_body());
        let mut demand = state.joint_forces[JointId(edge.id)].squared_demand;
        if let Some(link) = Link::of(state, &edge) {
            demand = demand.max(link.squared_demand_of_weight(state));
            if link.mass_ratio() > LOAD_MASS_RATIO {
                island.has_load = true;
                let (id, jerk) = (link.load, link.demand_of_jerk(state, island.joint_count));
                let most = (state.settings.substeps << MAX_SUBSTEP_DOUBLINGS) as f32;
                state.bodies[id].blow = state.bodies[id].blow.max(jerk.min(most));
            }
        }
        island.squared_demands[1] = island.squared_demands[1].max(demand);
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

/// A joint between a heavy body and a light one. Any other joint just measures its own error, but
/// this one would be wide open by then.
struct Link<'a> {
    load: BodyId,
    heavy: &'a Body,
    light: &'a Body,
    /// On the heavy one.
    force: Vec3,
}

impl<'a> Link<'a> {
    #[inline]
    fn of(state: &'a State, edge: &Edge) -> Option<Self> {
        let (a, b) = (&state.bodies[edge.bodies[0]], &state.bodies[edge.bodies[1]]);
        is_lopsided(edge, a, b).then(|| {
            let force = state.joint_forces[JointId(edge.id)].force;
            let (load, heavy, light, force) = if a.mass > b.mass {
                (edge.bodies[0], a, b, -force)
            } else {
                (edge.bodies[1], b, a, force)
            };
            Self {
                load,
                heavy,
                light,
                force,
            }
        })
    }

    fn mass_ratio(&self) -> f32 {
        self.heavy.mass * self.light.inverse_mass
    }

    fn squared_demand_of_weight(&self, state: &State) -> f32 {
        let acceleration = self.heavy.acceleration(state.settings.gravity).length();
        let per_substep = state.settings.time_step / (TAU * JOINT_CYCLES_PER_SUBSTEP);
        let gap = acceleration * self.mass_ratio() * per_substep * per_substep;
        gap / (MAX_JOINT_GAP_PER_REACH * self.light.extent.reach)
    }

    /// A load that runs out of slack is stopped within a step, and all the joints share its energy.
    fn demand_of_jerk(&self, state: &State, joint_count: usize) -> f32 {
        let away = -self.force.normalize_or_zero();
        let speed = self.heavy.linear_velocity.dot(away).max(0.0);
        let per_substep = state.settings.time_step / (TAU * JOINT_CYCLES_PER_SUBSTEP);
        let way = speed * per_substep / (MAX_JERK_PER_REACH * self.light.extent.reach);
        way * (self.mass_ratio() / joint_count as f32).sqrt()
    }
}

#[inline]
fn is_lopsided(edge: &Edge, a: &Body, b: &Body) -> bool {
    let (least, most) = (
        a.inverse_mass.min(b.inverse_mass),
        a.inverse_mass.max(b.inverse_mass),
    );
    edge.kinds == [BodyKind::Dynamic; 2] && most > CRUSHING_MASS_RATIO * least
}
