//! Lets each island choose its substeps.
//!
//! A constraint is a spring tuned to the substep, so under a given load it gives way by the square
//! of the substep's length. A tall stack or a loaded chain therefore asks for more substeps than a
//! loose heap. Such islands are mostly small, so a bound on each island's work is seldom reached.
//! Where it is, as when a wrecking ball meets a wall, the joints go on at their own rate.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::ccd::fastest_closing;
use super::islands::{Edge, Edges, Island, Islands};
use super::state::{Body, State};
use super::storage::Outboxes;
use super::tuning::{
    BLOW_HALF_LIFE, CONTACT_CYCLES_PER_SUBSTEP, CONTACT_DEMAND_HALF_LIFE, CRUSHING_MASS_RATIO,
    FIXED_CONTACT_CYCLES_PER_SUBSTEP, ISLAND_WORK_BUDGET, JOINT_CYCLES_PER_SUBSTEP,
    JOINT_DEMAND_HALF_LIFE, JOINTED_TURN_PER_SUBSTEP, LOAD_MASS_RATIO, MAX_BLOW_PER_REACH,
    MAX_DEMAND_GROWTH, MAX_JERK_PER_REACH, MAX_JOINT_GAP_PER_REACH, MAX_LASTING_DOUBLINGS,
    MAX_SAG_PER_INNER_RADIUS, MAX_SUBSTEP_DOUBLINGS, STRAIN_AFTER_BLOW,
};
use super::workers::{Count, Team};
use super::{BodyId, BodyKind, JointId, PairId};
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

/// The substeps that a blow or a jerk asks for, by the body that takes it.
pub type Blows = Outboxes<(BodyId, f32)>;

pub fn choose_substeps(state: &mut State, islands: &mut Islands, blows: &mut Blows, team: Team) {
    let has_joints = !islands.joints.is_empty();
    find_contact_demands(state, islands, team);
    if has_joints {
        find_joint_demands(state, islands, team);
        brace(state, islands, Edges::Contacts, blows, team, foresee_blow);
        brace(state, islands, Edges::Joints, blows, team, foresee_jerk);
    }
    weigh_demands(state, islands, team);
    if has_joints {
        for island in &mut islands.list {
            // Two rates couple less well than one, which is not worth a single doubling.
            let more = island.joint_doublings.saturating_sub(island.doublings);
            island.joint_doublings = if more > 1 { more } else { 0 };
        }
        keep_in_step(state, islands, team);
    }
}

/// Each body remembers what its island has asked for, since islands last only a step.
fn weigh_demands(state: &mut State, islands: &mut Islands, team: Team) {
    let base = state.settings.substeps;
    let most = (base << MAX_LASTING_DOUBLINGS) as f32;
    let [contact_fade, joint_fade, blow_fade] = [
        CONTACT_DEMAND_HALF_LIFE,
        JOINT_DEMAND_HALF_LIFE,
        BLOW_HALF_LIFE,
    ]
    .map(|half_life| libm::exp2f(-state.settings.time_step / half_life));
    let (joints, awake) = (&state.joints_of_body, &state.awake_bodies);
    islands.survey_bodies(&mut state.bodies, awake, team, |id, body, island| {
        let (mut wanted, mut joint_doublings) = (0.0, 0);
        if can_double(island.size, base, 0) {
            wanted = body.demands[0].renew(island.squared_demands[0], most, contact_fade);
        }
        if joints.first(id).is_some() && can_double(2 * island.joint_count, base, 0) {
            let lasting = body.demands[1].renew(island.squared_demands[1], most, joint_fade);
            let lasting = lasting.max(body.predicted.turn.length() / JOINTED_TURN_PER_SUBSTEP);
            joint_doublings = doublings(lasting, 2 * island.joint_count, base);
            wanted = lasting.max(wanted).max(body.blow);
            if body.blow > base as f32 {
                wanted = wanted.max(STRAIN_AFTER_BLOW * body.demands[1].latest);
            }
            body.blow *= blow_fade;
        }
        let doublings = doublings(wanted, island.size, base);
        (doublings + joint_doublings > 0).then(|| Island {
            doublings,
            joint_doublings,
            ..Island::default()
        })
    });
}

/// A substep speeds a body up before it moves it, so its velocity is that of half a substep ago.
/// Unless that lag is changed with the substep, a pendulum that takes more substeps on each way
/// down and fewer on each way up loses energy.
fn keep_in_step(state: &mut State, islands: &mut Islands, team: Team) {
    let (settings, joints, awake) = (&state.settings, &state.joints_of_body, &state.awake_bodies);
    islands.survey_bodies(&mut state.bodies, awake, team, |id, body, island| {
        joints.first(id)?;
        let pieces = 1 << (island.doublings + island.joint_doublings);
        let cut = settings.substep() * (1.0 - 1.0 / pieces as f32);
        let change = cut - std::mem::replace(&mut body.substep_cut, cut);
        if change != 0.0 {
            body.linear_velocity += body.acceleration(settings.gravity) * (0.5 * change);
        }
        None
    });
}

/// A blow to a jointed body is over before its strain could be measured, so it is foreseen.
fn brace(
    state: &mut State,
    islands: &Islands,
    edges: Edges,
    blows: &mut Blows,
    team: Team,
    foresee: impl Fn(&State, &Edge, &Island, &mut Vec<(BodyId, f32)>) + Sync,
) {
    let blocks = islands.edges(edges).blocks();
    team.collect(blows, Count(blocks.len()), |block, (), blows| {
        for edge in &blocks[block].items {
            foresee(state, edge, islands.of(edge.dynamic_body()), blows);
        }
        blows.retain(|&(id, blow)| blow > state.bodies[id].blow);
    });
    for (id, blow) in blows.iter() {
        state.bodies[id].blow = state.bodies[id].blow.max(blow);
    }
}

#[inline]
fn foresee_blow(state: &State, edge: &Edge, island: &Island, blows: &mut Vec<(BodyId, f32)>) {
    let base = state.settings.substeps;
    if island.joint_count == 0 || !can_double(island.size, base, 0) {
        return;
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
        let body = &state.bodies[id];
        if body.is_dynamic() && state.has_joints(id) {
            let wanted = closing / (MAX_BLOW_PER_REACH * body.extent.reach);
            blows.push((id, wanted.min((base << MAX_LASTING_DOUBLINGS) as f32)));
        }
    }
}

#[inline]
fn foresee_jerk(state: &State, edge: &Edge, island: &Island, blows: &mut Vec<(BodyId, f32)>) {
    if island.has_load
        && let Some(tether) = Tether::of(state, edge).filter(Tether::holds_a_load)
    {
        let most = (state.settings.substeps << MAX_SUBSTEP_DOUBLINGS) as f32;
        blows.push((
            tether.load,
            tether.demand_of_jerk(state, island.joint_count).min(most),
        ));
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
    islands.survey_edges(Edges::Contacts, team, |edge, island| {
        can_double(island.size, state.settings.substeps, 0).then(|| Island {
            squared_demands: [squared_contact_demand(state, edge), 0.0],
            ..Island::default()
        })
    });
}

fn find_joint_demands(state: &State, islands: &mut Islands, team: Team) {
    islands.survey_edges(Edges::Joints, team, |edge, _| {
        let tether = Tether::of(state, edge);
        let of_weight = tether
            .as_ref()
            .map_or(0.0, |tether| tether.squared_demand_of_weight(state));
        let of_strain = state.joint_forces[JointId(edge.id)].squared_demand;
        Some(Island {
            squared_demands: [0.0, of_strain.max(of_weight)],
            has_load: tether.as_ref().is_some_and(Tether::holds_a_load),
            ..Island::default()
        })
    });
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
struct Tether<'a> {
    load: BodyId,
    heavy: &'a Body,
    light: &'a Body,
    /// On the heavy one.
    force: Vec3,
}

impl<'a> Tether<'a> {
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

    fn holds_a_load(&self) -> bool {
        self.mass_ratio() > LOAD_MASS_RATIO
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
