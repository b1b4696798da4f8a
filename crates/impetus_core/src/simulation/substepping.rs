//! Adaptive substeps: each island chooses its own count, for the constraints that the iterative solver takes.
//!
//! A soft constraint is a spring whose frequency is tied to the substep `h`. So under a force `F`:
//!
//! ```text
//! sag    = F / (m ω²)  ∝  F h² / m
//! strain = sag / tolerated sag
//! ```
//!
//! Doubling the substeps quarters the strain. An island goes up through *levels* of 1, 2, 3, 4, 6, 8 and so on
//! times the settings' substeps, until its strain is under one or its budget of work runs out. The levels are
//! few, so that islands can share SIMD batches.
//!
//! A soft column also buckles under its own weight (Greenhill 1881), once its sag times the square of its
//! slenderness is too great. So a tall stack's strain counts that much more. The method is this project's own.

use super::Settings;
use super::assemblies::Assemblies;
use super::islands::{Edges, Island, Islands};
use super::state::{Body, State, StrainHistory};
use super::tuning::{
    CRUSHED_WORK_BUDGET, CRUSHING_STRAIN, CRUSHING_STRAIN_PER_LOADED, DIRECT_COST,
    ISLAND_WORK_BUDGET, MAX_JOINTED_TURN, MAX_STRAIN_GROWTH, MAX_SUBSTEP_LEVEL, PATH_STRAIN,
    STEADY_CHANGE, STEADY_STEPS, STOUT_SLENDERNESS, STRAIN_HALF_LIFE, STRAIN_HYSTERESIS,
};
use super::workers::Workers;
use crate::math::Vec3;

impl StrainHistory {
    /// Takes in the island's strain of the last step. `fade` is what is left of an old strain after a step.
    /// Returns the strain to expect, which is more than any so far if it is growing.
    #[inline]
    fn renew(&mut self, island: &Island, fade: f32) -> f32 {
        let max = strain_borne(MAX_SUBSTEP_LEVEL);
        // Thin bodies that were just placed would sink through each other before their load was known.
        // Assume that one carries all the others, which are about half of the island's size.
        if self.latest == 0.0 && island.own_strain > 1.0 {
            self.held = max
                .min(island.own_strain * 0.5 * island.size as f32)
                .max(self.held);
        }
        let lasting = island.iterative_strain.min(self.latest).min(max);
        let growth = (island.strain / self.latest.max(1e-6)).clamp(1.0, MAX_STRAIN_GROWTH);
        // A blow or a heavy load presses as a tall stack would, but does not last, or has too few bodies.
        let slenderness =
            (island.slenderness * lasting / island.strain.max(1e-6)).min(island.body_count as f32);
        let buckling = (slenderness / STOUT_SLENDERNESS).max(1.0);
        self.held = (self.held * fade).max(max.min(lasting * growth * buckling * buckling));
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
        self.held.max(lasting * growth * growth)
    }

    /// A slight sag gets more substeps only if the whole island is cheap. For a crushing load, only the
    /// loaded constraints count against the budget. So unrelated bodies in the island cost time, but never
    /// stiffness.
    fn level(&self, strain: f32, island: &Island, settings: &Settings) -> u32 {
        let can_afford = |&level: &u32| {
            (island.direct_joints == 0 && fits(island.size, level, ISLAND_WORK_BUDGET, settings))
                || (level <= wanted_level(self.crushing)
                    && fits(loaded_work(island), level, CRUSHED_WORK_BUDGET, settings))
        };
        let kept = wanted_level(STRAIN_HYSTERESIS * self.held).min(self.level.into());
        (1..=wanted_level(strain).max(kept))
            .take_while(can_afford)
            .count() as u32
    }
}

/// Sets each island's level. Returns the number of loaded constraints in islands that could not afford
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
        islands
            .list
            .iter_mut()
            .for_each(|island| island.iterative_strain = island.strain);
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
            let strain = body.strain_history.renew(island, fade);
            let mut level = body.strain_history.level(strain, island, settings);
            body.strain_history.level = level as u8;
            if island.direct_joints > 0 && joints.first(id).is_some() {
                level = level.max(level_for_spin(body, island, settings));
            }
            (level > 0).then(|| Island {
                level,
                ..Island::default()
            })
        },
    );
    let is_overloaded =
        |island: &&Island| island.iterative_strain > PATH_STRAIN * strain_borne(island.level);
    islands
        .list
        .iter()
        .filter(is_overloaded)
        .map(|island| island.loaded)
        .sum()
}

/// A joint's linearised rows cannot follow a body whose axes rotate far in a substep. The axes rotate at
/// the angular momentum over the middle moment of inertia, so a rod's spin about its length hardly counts.
fn level_for_spin(body: &Body, island: &Island, settings: &Settings) -> u32 {
    let momentum = body.inertia * (body.frame.rotation.inverse() * body.angular_velocity);
    let Vec3 { x, y, z } = body.inertia;
    let turn = momentum * (settings.substep() / (x.min(y).max(x.max(y).min(z)) * MAX_JOINTED_TURN));
    let work = island.size + DIRECT_COST * island.direct_joints;
    let wanted = 1..=wanted_level(turn.length_squared());
    wanted
        .take_while(|&level| fits(work, level, ISLAND_WORK_BUDGET, settings))
        .count() as u32
}

/// A level's multiple of the settings' substeps: 1, 2, 3, 4, 6, 8, 12 and so on.
pub fn multiple_at(level: u32) -> u32 {
    ((2 + (level + 1) % 2) << level.div_ceil(2)) / 2
}

/// The strain that a level brings down to one.
fn strain_borne(level: u32) -> f32 {
    multiple_at(level).pow(2) as f32
}

fn wanted_level(strain: f32) -> u32 {
    (0..MAX_SUBSTEP_LEVEL)
        .take_while(|&level| strain > strain_borne(level))
        .count() as u32
}

/// A level between two doublings must fit as the higher one would, so that a large island does not creep up to it.
fn fits(count: usize, level: u32, budget: usize, settings: &Settings) -> bool {
    count * (settings.substeps * multiple_at(level).next_power_of_two()) as usize <= budget
}

fn loaded_work(island: &Island) -> usize {
    island.loaded + DIRECT_COST * island.direct_joints
}
