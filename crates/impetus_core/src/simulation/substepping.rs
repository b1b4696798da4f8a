//! Adaptive substeps: each island chooses its own count, for the constraints that the iterative solver takes.
//!
//! A soft constraint is a spring whose frequency is tied to the substep `h`. So under a force `F`:
//!
//! ```text
//! sag    = F / (m ω²)  ∝  F h² / m
//! strain = sag / tolerated sag
//! ```
//!
//! Doubling the substeps quarters the strain. An island doubles them until its strain is under one, or until
//! its budget of work runs out. A tall column needs a lower strain, or it would buckle. The method is this project's own.

use super::assemblies::Assemblies;
use super::islands::{Edges, Island, Islands};
use super::state::{Body, ContactForces, State, StrainHistory};
use super::tuning::{
    CRUSHED_WORK_BUDGET, CRUSHING_STRAIN, CRUSHING_STRAIN_PER_LOADED, DEEP_STRAIN, DIRECT_COST,
    ISLAND_WORK_BUDGET, MAX_JOINTED_TURN, MAX_STOCKY_HEIGHT, MAX_STRAIN_GROWTH,
    MAX_SUBSTEP_DOUBLINGS, PATH_STRAIN, STEADY_CHANGE, STEADY_STEPS, STRAIN_HALF_LIFE,
    STRAIN_HYSTERESIS,
};
use super::workers::Workers;
use super::{JointId, PairId, Settings};
use crate::math::Vec3;
use crate::math::lanes::Row;

impl Island {
    /// A guess for bodies that were just placed, whose loads are not known yet. Thin ones would by then have sunk
    /// through each other. A tall column would have sagged, and would hop when it was made stiffer.
    fn expected_strain(&self) -> f32 {
        // A thin one is taken to carry all the others, which are about half of the island's size.
        let thin = if self.own_strain > 1.0 {
            self.own_strain * 0.5 * self.size as f32
        } else {
            0.0
        };
        let height = 1.0 + self.placed_column_contacts as f32;
        if height > MAX_STOCKY_HEIGHT {
            thin.max(self.own_strain * height * buckling_factor(height))
        } else {
            thin
        }
    }

    /// What a strain at the settings' substeps comes to at this island's.
    fn eased(&self, strain: f32) -> f32 {
        strain / (1 << (2 * self.doublings)) as f32
    }
}

impl StrainHistory {
    /// Takes in the island's strain of the last step. `fade` is what is left of an old strain after a step.
    #[inline]
    fn renew(&mut self, island: &Island, fade: f32) {
        let max = (1 << (2 * MAX_SUBSTEP_DOUBLINGS)) as f32;
        if self.latest == 0.0 {
            self.held = max.min(island.expected_strain()).max(self.held);
        }
        let lasting = island.iterative_strain.min(self.latest).min(max);
        let growth = (island.strain / self.latest.max(1e-6)).clamp(1.0, MAX_STRAIN_GROWTH);
        // A column keeps the stiffness that it needs, from when it was placed or last hit. It asks for no more,
        // because stiffening a column that has sagged would launch it.
        let height = MAX_STOCKY_HEIGHT + island.low_column_contacts as f32;
        let kept = (self.held * fade).max(self.held.min(lasting * buckling_factor(height)));
        self.held = kept.max(max.min(lasting * growth * growth));
        // A load that a motor or a kinematic body forces on the island is not a weight.
        let is_steady = !island.is_driven
            && (island.strain - self.latest).abs() < STEADY_CHANGE * island.strain;
        self.steady_steps = if is_steady {
            self.steady_steps.saturating_add(1)
        } else {
            0
        };
        self.latest = island.strain;
        // A deep pile sags everywhere under its own weight. That does not count as crushing one spot.
        let min = CRUSHING_STRAIN.max(CRUSHING_STRAIN_PER_LOADED * loaded_work(island) as f32);
        let counts = self.steady_steps >= STEADY_STEPS || island.crushing_strain > min;
        let crushing = (self.crushing * fade).max(if counts { lasting } else { 0.0 });
        self.crushing = if crushing > min { crushing } else { 0.0 };
    }

    /// A slight sag gets more substeps only if the whole island is cheap. For a crushing load, only the
    /// loaded constraints count against the budget. So unrelated bodies in the island cost time, but never
    /// stiffness.
    fn doublings(&self, island: &Island, settings: &Settings) -> u32 {
        let can_afford = |&doublings: &u32| {
            (island.direct_joints == 0
                && fits(island.work(), doublings, ISLAND_WORK_BUDGET, settings))
                || (doublings <= wanted_doublings(self.crushing)
                    && fits(
                        loaded_work(island),
                        doublings,
                        CRUSHED_WORK_BUDGET,
                        settings,
                    ))
        };
        let kept = wanted_doublings(STRAIN_HYSTERESIS * self.held).min(self.doublings.into());
        (1..=wanted_doublings(self.held).max(kept))
            .take_while(can_afford)
            .count() as u32
    }
}

/// Sets each island's doublings. Returns the number of loaded constraints in islands that could not afford
/// enough.
pub fn choose_substeps(
    state: &mut State,
    islands: &mut Islands,
    assemblies: &Assemblies,
    workers: Workers,
) -> usize {
    if assemblies.has_contacts() || assemblies.has_nets() {
        for edges in [Edges::Contacts, Edges::Joints] {
            islands.accumulate_edges(edges, workers, |edge, _| {
                (edge.strain > 1.0 && assemblies.is_iterative(edge)).then(|| Island {
                    iterative_strain: edge.strain,
                    ..Island::default()
                })
            });
        }
    } else {
        islands.for_each_constrained(|island| island.iterative_strain = island.strain);
    }
    let (settings, joints) = (&state.settings, &state.joints_of_body);
    let fade = libm::exp2f(-settings.time_step / STRAIN_HALF_LIFE);
    islands.accumulate_bodies(
        &mut state.bodies,
        &state.awake_bodies,
        workers,
        |id, body, island| {
            if island.size == 1 || !(fits(loaded_work(island), 1, CRUSHED_WORK_BUDGET, settings)) {
                return None;
            }
            body.strain_history.renew(island, fade);
            let mut doublings = body.strain_history.doublings(island, settings);
            body.strain_history.doublings = doublings as u8;
            if island.direct_joints > 0 && joints.first(id).is_some() {
                doublings = doublings.max(doublings_for_spin(body, island, settings));
            }
            (doublings > 0).then(|| Island {
                doublings,
                ..Island::default()
            })
        },
    );
    soften_warm_starts(state, islands, assemblies);
    let is_overloaded = |island: &&Island| island.eased(island.iterative_strain) > PATH_STRAIN;
    islands
        .constrained()
        .filter(is_overloaded)
        .map(|island| island.loaded as usize)
        .sum()
}

/// An island can lose most of its substeps at once, when it joins one that cannot afford them. Its springs are
/// then far softer, and one sweep could not take back the forces that they held. So where a force would now
/// sink a contact deeply, each constraint is warm-started with what its sag can still hold.
fn soften_warm_starts(state: &mut State, islands: &Islands, assemblies: &Assemblies) {
    let is_too_soft = |island: &Island| island.eased(island.iterative_strain) > DEEP_STRAIN;
    if !islands.constrained().any(is_too_soft) {
        return;
    }
    let edges = islands.contacts.iter().chain(islands.joints.iter());
    for edge in edges.filter(|edge| edge.strain > 1.0) {
        let (body, island) = (edge.dynamic_body(), islands.of(edge.dynamic_body()));
        if !(is_too_soft(island) && assemblies.is_iterative(&edge)) {
            continue;
        }
        let substeps = state.settings.substeps << island.doublings;
        let loss = state.bodies[body].strain_history.substeps as f32 / substeps as f32;
        let excess = (loss * loss).min(island.eased(edge.strain));
        if excess <= 1.0 {
            continue;
        }
        if edge.is_joint {
            let forces = &mut state.joint_forces[JointId(edge.id)].warm_start;
            *forces = forces.map(|force| force / excess);
        } else {
            let ContactForces(Row(forces)) = &mut state.contact_forces[PairId(edge.id)];
            *forces = forces.map(|force| force / excess);
        }
    }
}

/// A joint's linearised rows cannot follow a body whose axes rotate far in a substep. The axes rotate at
/// the angular momentum over the middle moment of inertia, so a rod's spin about its length hardly counts.
fn doublings_for_spin(body: &Body, island: &Island, settings: &Settings) -> u32 {
    let momentum = body.inertia * (body.frame.rotation.inverse() * body.angular_velocity);
    let Vec3 { x, y, z } = body.inertia;
    let turn = momentum * (settings.substep() / (x.min(y).max(x.max(y).min(z)) * MAX_JOINTED_TURN));
    let work = island.work();
    let wanted = 1..=wanted_doublings(turn.length_squared());
    wanted
        .take_while(|&doublings| fits(work, doublings, ISLAND_WORK_BUDGET, settings))
        .count() as u32
}

/// How many times lower than one the strain of a column must be, if it is so many widths high.
fn buckling_factor(height: f32) -> f32 {
    (height / MAX_STOCKY_HEIGHT) * (height / MAX_STOCKY_HEIGHT)
}

/// The doublings that bring a strain under one.
fn wanted_doublings(strain: f32) -> u32 {
    (0..MAX_SUBSTEP_DOUBLINGS)
        .take_while(|doublings| strain > (1 << (2 * doublings)) as f32)
        .count() as u32
}

fn fits(count: usize, doublings: u32, budget: usize, settings: &Settings) -> bool {
    count * ((settings.substeps as usize) << doublings) <= budget
}

fn loaded_work(island: &Island) -> usize {
    island.loaded as usize + DIRECT_COST * island.direct_joints as usize
}
