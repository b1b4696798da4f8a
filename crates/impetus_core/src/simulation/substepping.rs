//! Lets each island choose its substeps, for what is left to the iterative solver.
//!
//! A soft constraint is a spring tuned to the substep, so under a given load it gives way by the
//! square of the substep's length. Twice the substeps therefore bring a strain of four down to one.

use super::Settings;
use super::assemblies::Assemblies;
use super::islands::{Edges, Island, Islands};
use super::state::{Body, State, StrainHistory};
use super::tuning::{
    CRUSHED_WORK_BUDGET, CRUSHING_STRAIN, CRUSHING_STRAIN_PER_LOADED, DIRECT_COST,
    ISLAND_WORK_BUDGET, MAX_JOINTED_TURN, MAX_STRAIN_GROWTH, MAX_SUBSTEP_DOUBLINGS, PATH_STRAIN,
    STEADY_CHANGE, STEADY_STEPS, STRAIN_HALF_LIFE, STRAIN_HYSTERESIS,
};
use super::workers::Workers;
use crate::math::Vec3;

impl StrainHistory {
    #[inline]
    fn renew(&mut self, island: &Island, fade: f32) {
        let most = (1 << (2 * MAX_SUBSTEP_DOUBLINGS)) as f32;
        // Thin things that are put down would sink through each other before their load was known.
        // One of them may bear all the others, which are about half of the island's size.
        if self.latest == 0.0 && island.own_strain > 1.0 {
            self.held = most
                .min(island.own_strain * 0.5 * island.size as f32)
                .max(self.held);
        }
        let lasting = island.iterative_strain.min(self.latest).min(most);
        let growth = (island.strain / self.latest.max(1e-6)).clamp(1.0, MAX_STRAIN_GROWTH);
        self.held = (self.held * fade).max(most.min(lasting * growth * growth));
        // What a motor or a kinematic body forces on an island is no weight.
        let is_steady = !island.is_driven
            && (island.strain - self.latest).abs() < STEADY_CHANGE * island.strain;
        self.steady_steps = if is_steady {
            self.steady_steps.saturating_add(1)
        } else {
            0
        };
        self.latest = island.strain;
        // A deep pile sags everywhere by its own weight. That is no load on any one spot.
        let least = CRUSHING_STRAIN.max(CRUSHING_STRAIN_PER_LOADED * loaded_work(island) as f32);
        let counts = self.steady_steps >= STEADY_STEPS || island.crushing_strain > least;
        let crushing = (self.crushing * fade).max(if counts { lasting } else { 0.0 });
        self.crushing = if crushing > least { crushing } else { 0.0 };
    }

    /// A slight sag is put right only where that is cheap. For what would be crushed, only the constraints
    /// that bear a load count against the budget, so bystanders cost time but never stiffness.
    fn doublings(&self, island: &Island, settings: &Settings) -> u32 {
        let can_afford = |&doublings: &u32| {
            (island.direct_joints == 0
                && fits(island.size, doublings, ISLAND_WORK_BUDGET, settings))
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

/// Gives the count of constraints that are left to give way by more than is tolerated.
pub fn choose_substeps(
    state: &mut State,
    islands: &mut Islands,
    assemblies: &Assemblies,
    workers: Workers,
) -> usize {
    if assemblies.has_contacts() || assemblies.has_nets() {
        for edges in [Edges::Contacts, Edges::Joints] {
            islands.survey_edges(edges, workers, |edge, _| {
                (edge.strain > 1.0 && assemblies.leaves(edge)).then(|| Island {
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
    islands.survey_bodies(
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
    let is_overloaded = |island: &&Island| {
        island.iterative_strain > PATH_STRAIN * (1 << (2 * island.doublings)) as f32
    };
    islands
        .list
        .iter()
        .filter(is_overloaded)
        .map(|island| island.loaded)
        .sum()
}

/// A joint's rows cannot follow a body whose axes go round much of a turn in a substep. They do so at
/// its angular momentum over its middle moment, which a rod's spin about its length hardly adds to.
fn doublings_for_spin(body: &Body, island: &Island, settings: &Settings) -> u32 {
    let momentum = body.inertia * (body.frame.rotation.inverse() * body.angular_velocity);
    let Vec3 { x, y, z } = body.inertia;
    let turn = momentum * (settings.substep() / (x.min(y).max(x.max(y).min(z)) * MAX_JOINTED_TURN));
    let work = island.size + DIRECT_COST * island.direct_joints;
    let wanted = 1..=wanted_doublings(turn.length_squared());
    wanted
        .take_while(|&doublings| fits(work, doublings, ISLAND_WORK_BUDGET, settings))
        .count() as u32
}

fn wanted_doublings(strain: f32) -> u32 {
    (0..MAX_SUBSTEP_DOUBLINGS)
        .take_while(|doublings| strain > (1 << (2 * doublings)) as f32)
        .count() as u32
}

fn fits(count: usize, doublings: u32, budget: usize, settings: &Settings) -> bool {
    count * ((settings.substeps as usize) << doublings) <= budget
}

fn loaded_work(island: &Island) -> usize {
    island.loaded + DIRECT_COST * island.direct_joints
}
