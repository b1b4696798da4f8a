//! Load paths: the chains of contacts that carry too much load for the iterative solver.
//!
//! A soft contact's stiffness follows the mass of its lighter body, not the load behind it. So a heavy crate
//! sinks into a light one. A contact's *strain* is that sag divided by the tolerated sag.
//!
//! A path begins where an articulation, a heavy body, a wheel or a falling column strains a contact. It spreads, breadth
//! first, through all neighbouring contacts whose strain is over one. The method is this project's own.

use super::articulations::Articulations;
use crate::math::Vec3;
use crate::simulation::ccd::falling_stack_momentum;
use crate::simulation::islands::{Edge, Island, Islands};
use crate::simulation::state::{State, inner_radius};
use crate::simulation::storage::{IdSet, Outboxes};
use crate::simulation::tuning::{
    HEAP_MASS_RATIO, HIGH_MASS_RATIO, MAX_DEPTH_PER_INNER_RADIUS, MAX_LOADED_FOR_PATHS,
    MAX_PATH_CONTACTS, MAX_SAG, PATH_STRAIN,
};
use crate::simulation::workers::{Count, Workers};
use crate::simulation::{BodyId, BodyKind, PairId, WheelId};

#[derive(Default)]
pub struct LoadPaths {
    pub edges: Vec<Edge>,
    pub pairs: IdSet<PairId>,
    /// The force that each of `edges` carries, or soon will.
    loads: Vec<f32>,
    starts: Outboxes<(Edge, f32)>,
    visited: IdSet<BodyId>,
    /// The bodies of paths that spread too wide, and were given up.
    abandoned: IdSet<BodyId>,
}

impl LoadPaths {
    pub fn find(
        &mut self,
        state: &State,
        islands: &Islands,
        articulations: &Articulations,
        fast_pairs: &[PairId],
        workers: Workers,
    ) {
        self.edges.clear();
        self.loads.clear();
        self.pairs.clear();
        self.visited.clear();
        self.abandoned.clear();
        for &id in fast_pairs
            .iter()
            .filter(|&&id| state.touching_pairs.contains(id))
        {
            let load = falling_stack_momentum(state, &state.pairs[id]) / state.settings.time_step;
            if load > 0.0
                && let Some(edge) = Edge::of_contact(state, id)
                && let island = islands.of(edge.dynamic_body())
                && may_join(state, &edge, island, articulations)
            {
                self.follow(state, articulations, edge, load, island);
            }
        }
        // An impact that began in the last substep is not over.
        for id in state.direct_pairs.intersection(&state.touching_pairs) {
            let last: f32 = state.contact_forces[id].normal().iter().sum();
            let whole: f32 = state.contact_impulses[id].normal().iter().sum();
            if last * state.settings.time_step > 2.0 * whole
                && let Some(edge) =
                    Edge::of_contact(state, id).filter(|edge| edge.strain > PATH_STRAIN)
                && dynamic_bodies(&edge).all(|body| {
                    articulations.of(body).is_none()
                        && !state.bodies[body].strain_history.is_crushed()
                })
            {
                let load = edge.strain / strain_per_newton(state, &edge);
                self.follow(
                    state,
                    articulations,
                    edge,
                    load,
                    islands.of(edge.dynamic_body()),
                );
            }
        }
        self.follow_wheels(state, islands, articulations);
        let may_have_path =
            |island: &Island| island.direct_joints > 0 || island.has_high_mass_ratio;
        if !islands.constrained().any(may_have_path) {
            return;
        }
        let (blocks, mut starts) = (islands.contacts.blocks(), std::mem::take(&mut self.starts));
        workers.collect(&mut starts, Count(blocks.len()), |block, (), starts| {
            for edge in &blocks[block].items {
                let island = islands.of(edge.dynamic_body());
                if may_have_path(island) {
                    starts.extend(
                        starting_load(state, edge, island, articulations).map(|load| (*edge, load)),
                    );
                }
            }
        });
        for (edge, load) in starts.iter() {
            self.follow(
                state,
                articulations,
                edge,
                load,
                islands.of(edge.dynamic_body()),
            );
        }
        self.starts = starts;
    }

    /// A wheel may put a car's weight on a light plank, which then strains its contacts with what it lies on.
    fn follow_wheels(&mut self, state: &State, islands: &Islands, articulations: &Articulations) {
        for wheel in islands
            .wheels
            .iter()
            .filter(|it| it.kinds[0] == BodyKind::Dynamic)
        {
            let (ground, island) = (wheel.bodies[0], islands.of(wheel.bodies[0]));
            let wheel = &state.wheel(WheelId(wheel.id)).constraint;
            let touching = state
                .pairs_of_body(ground)
                .filter(|&id| state.touching_pairs.contains(id));
            for edge in touching.filter_map(|id| Edge::of_contact(state, id)) {
                let load =
                    wheel.motion.load * push_direction(state, &edge, ground).dot(wheel.normal);
                if load * strain_per_newton(state, &edge) > 1.0
                    && may_join(state, &edge, island, articulations)
                {
                    self.follow(state, articulations, edge, load, island);
                }
            }
        }
    }

    fn add(&mut self, edge: Edge, load: f32) {
        if self.pairs.insert(PairId(edge.id)) {
            self.edges.push(edge);
            self.loads.push(load);
        }
    }

    /// Follows a load from `start`, breadth first.
    fn follow(
        &mut self,
        state: &State,
        articulations: &Articulations,
        start: Edge,
        load: f32,
        island: &Island,
    ) {
        let (first, mut is_too_wide) = (self.edges.len(), false);
        self.add(start, load);
        let mut next = first;
        while next < self.edges.len() && !is_too_wide {
            let (edge, load) = (self.edges[next], self.loads[next]);
            for body in dynamic_bodies(&edge) {
                is_too_wide |= self.abandoned.contains(body);
                if self.visited.insert(body) {
                    self.pass_on(
                        state,
                        articulations,
                        body,
                        push_direction(state, &edge, body) * load,
                        island,
                    );
                }
            }
            is_too_wide |= self.edges.len() - first > MAX_PATH_CONTACTS;
            next += 1;
        }
        if is_too_wide {
            self.loads.truncate(first);
            for edge in self.edges.drain(first..) {
                self.pairs.remove(PairId(edge.id));
                dynamic_bodies(&edge).for_each(|body| _ = self.abandoned.insert(body));
            }
        }
    }

    /// Shares a load on `body` among the contacts that will push back, and adds those that it strains.
    fn pass_on(
        &mut self,
        state: &State,
        articulations: &Articulations,
        body: BodyId,
        load: Vec3,
        island: &Island,
    ) {
        let contacts = || {
            let touching = state
                .pairs_of_body(body)
                .filter(|&id| state.touching_pairs.contains(id));
            touching.filter_map(|id| Edge::of_contact(state, id))
        };
        let resistance = |edge: &Edge| (-push_direction(state, edge, body).dot(load)).max(0.0);
        let (size, sum) = (
            load.length(),
            contacts().map(|edge| resistance(&edge)).sum::<f32>(),
        );
        for edge in contacts() {
            let (share, unit) = (
                size * resistance(&edge) / sum.max(size),
                strain_per_newton(state, &edge),
            );
            let carried = if has_few_loaded(island) {
                edge.strain / unit
            } else {
                0.0
            };
            if share.max(carried) * unit > 1.0 && may_join(state, &edge, island, articulations) {
                self.add(edge, share.max(carried));
            }
        }
    }
}

fn dynamic_bodies(edge: &Edge) -> impl Iterator<Item = BodyId> + use<> {
    let sides = edge.bodies.into_iter().zip(edge.kinds);
    sides.filter_map(|(body, kind)| (kind == BodyKind::Dynamic).then_some(body))
}

/// The direction in which a contact pushes one of its bodies.
fn push_direction(state: &State, edge: &Edge, body: BodyId) -> Vec3 {
    let normal =
        state.bodies[edge.bodies[1]].frame.rotation * state.contacts[PairId(edge.id)].normal;
    if body == edge.bodies[1] {
        normal
    } else {
        -normal
    }
}

fn strain_per_newton(state: &State, edge: &Edge) -> f32 {
    let substep = state.settings.substep();
    state.pairs[PairId(edge.id)].compliance * substep * substep
}

/// Whether the island has few loaded contacts. In a deep pile most are loaded, and no path could follow
/// them all.
fn has_few_loaded(island: &Island) -> bool {
    island.loaded as usize <= MAX_LOADED_FOR_PATHS
}

/// The mass of one side's body or articulation, divided by the reduced mass of the contact's two bodies.
fn mass_ratio_behind(
    state: &State,
    edge: &Edge,
    side: usize,
    articulations: &Articulations,
) -> f32 {
    let bodies = edge.bodies.map(|id| &state.bodies[id]);
    let own = if bodies[side].is_dynamic() {
        bodies[side].mass
    } else {
        0.0
    };
    let mass = articulations
        .of(edge.bodies[side])
        .map_or(own, |articulation| articulation.mass);
    mass * (bodies[0].inverse_mass + bodies[1].inverse_mass)
}

/// Whether a contact may be on a path. A pile of ragdolls would become one huge assembly, so two
/// articulations are joined only by a load far above their own weight.
fn may_join(state: &State, edge: &Edge, island: &Island, articulations: &Articulations) -> bool {
    let in_articulations = dynamic_bodies(edge)
        .filter(|&body| articulations.of(body).is_some())
        .count();
    edge.kinds != [BodyKind::Dynamic; 2]
        || in_articulations <= usize::from(has_few_loaded(island))
        || (island.has_high_mass_ratio && articulations.are_one(edge.bodies))
        || (0..2).any(|side| mass_ratio_behind(state, edge, side, articulations) > HEAP_MASS_RATIO)
}

/// The force on a contact, if a path begins there.
fn starting_load(
    state: &State,
    edge: &Edge,
    island: &Island,
    articulations: &Articulations,
) -> Option<f32> {
    let has_articulation = dynamic_bodies(edge).any(|body| articulations.of(body).is_some());
    // Where extra substeps already hold a pile, a few direct contacts that came and went would only shake
    // it.
    let is_heavy = edge.has_high_mass_ratio
        && !state.bodies[edge.dynamic_body()]
            .strain_history
            .is_crushed();
    ((has_articulation || is_heavy) && may_join(state, edge, island, articulations))
        .then_some(())?;
    let carried = || edge.strain / strain_per_newton(state, edge);
    let pair = &state.pairs[PairId(edge.id)];
    let (bodies, step) = (state.bodies_of(pair), state.settings.time_step);
    let radius = inner_radius(bodies);
    let is_strained = edge.strain.max(-pair.separation / (MAX_SAG * radius)) > PATH_STRAIN;
    // A heavy articulation's load can move from one light link to the next within a step.
    let is_next = || {
        has_articulation
            && island.strain > PATH_STRAIN
            && (0..2)
                .any(|side| mass_ratio_behind(state, edge, side, articulations) > HEAP_MASS_RATIO)
    };
    let mut load = (is_strained || is_next()).then(carried);

    // A heavy mass that hits a light one would be stopped by the light one's soft contact: deep in, and
    // with a bounce. So predict that depth.
    let normal = push_direction(state, edge, edge.bodies[1]);
    let reference = state.bodies[edge.dynamic_body()].reference();
    let speeds = [0, 1]
        .map(|side| bodies[side].velocity_relative_to(reference).dot(normal) * [1.0, -1.0][side]);
    let closing = (speeds[0] + speeds[1]) - pair.separation.max(0.0) / step;
    for side in (0..2).filter(|&side| closing > 0.0 && bodies[side].is_dynamic()) {
        let (ratio, speed) = (
            mass_ratio_behind(state, edge, side, articulations),
            (speeds[0] + speeds[1]).min(speeds[side]),
        );
        let mass = ratio / (bodies[0].inverse_mass + bodies[1].inverse_mass);
        let depth = speed * state.settings.substep() * ratio.sqrt();
        let is_backed = ratio >= HIGH_MASS_RATIO || edge.kinds != [BodyKind::Dynamic; 2];
        if is_backed && depth > MAX_DEPTH_PER_INNER_RADIUS * radius {
            load = Some(load.unwrap_or(0.0).max(mass * speed / step));
        }
    }
    load
}
