//! The constraint solver: finds velocities that respect every contact and joint, and moves the bodies.
//!
//! Two solvers share the constraints, inside the substep loop of Erin Catto's soft step:
//!
//! - The **iterative solver** is projected Gauss-Seidel, also called sequential impulses, on eight or sixteen
//!   constraints at a time. It takes ordinary [`contacts`], and the [`joints`] of a
//!   *net*: a mesh of joints, such as cloth, that is too dense to factorise.
//! - The **[`direct`] solver** factorises a sparse matrix. It takes all other joints, wheels, and contacts that
//!   carry a heavy load.
//!
//! Read [`substeps`] first, for the loop, and then [`contacts`]. The rest prepares the work:
//! [`schedule`] packs islands into groups, and [`colouring`] sorts a group's constraints into SIMD batches.
//!
//! All threads share a large group. Meanwhile each small group is solved by one thread from start to finish.

mod axis_locks;
mod colouring;
mod contacts;
mod context;
mod direct;
mod finalize;
mod gyroscopic;
mod integrate;
mod joint_geometry;
mod joints;
mod pool;
mod schedule;
mod softness;
mod solver_bodies;
mod speed_limits;
mod substeps;
mod tracking;

use std::sync::{Mutex, PoisonError};

use self::context::StepData;
pub use self::direct::RowSet;
use self::schedule::Schedule;
use self::substeps::{Kernel, kernel};
use super::assemblies::Assemblies;
use super::islands::{Islands, References};
use super::outcome::Outcome;
use super::state::State;
use super::storage::Outboxes;
use super::substepping::choose_substeps;
use super::tuning::{DIRECT_COST, WHEEL_COST};
use super::workers::{Shared, Workers};
use super::{BodyId, Execution, JointId, PairId, SimdMode, integrators, joint_damping};
use crate::math::lanes::with_widest_lanes;

#[derive(Default)]
pub struct Solver {
    assemblies: Assemblies,
    schedule: Schedule,
    references: References,
    /// Whether any island has a reference velocity.
    any_cruises: bool,
    /// One for each thread, compiled for the instruction set that `simd` allows.
    kernels: Vec<Box<dyn Kernel>>,
    simd: SimdMode,
    /// The bodies that the CCD or the game must look at again.
    pub outcomes: Outboxes<(BodyId, Outcome)>,
    /// How many loaded constraints are in islands that could not afford the substeps that they need.
    pub overloaded: usize,
}

impl Solver {
    /// Solves one step, and writes the new poses and velocities to the bodies.
    pub fn run(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        fast_pairs: &[PairId],
        fast_bodies: &[BodyId],
        execution: Execution,
    ) {
        let work = state.awake_bodies.len()
            + state.touching_pairs.len().min(state.awake_pairs.len())
            + DIRECT_COST * state.live_joints.len().min(state.awake_bodies.len())
            + WHEEL_COST * state.wheel_ids.in_use().min(4 * state.awake_bodies.len());
        Workers::gather(execution.threads_for(work), |workers| {
            islands.find(state, workers);
            self.any_cruises = self.references.choose(state, islands, fast_bodies);
            let damped = islands.joints.iter().filter(|edge| edge.is_damped);
            joint_damping::run(state, damped.map(|edge| JointId(edge.id)));
            self.assemblies.find(state, islands, fast_pairs, workers);
            self.overloaded = choose_substeps(state, islands, &self.assemblies, workers);
            self.schedule
                .build(islands, &self.assemblies, &state.settings, workers);
            self.provide_kernels(workers.size(), execution);
            self.solve_groups(state, islands, &[], workers);
            integrators::run(state, islands, |id, arrival| {
                self.schedule.replace_result(id, arrival)
            });
            finalize::run(state, &self.schedule, &mut self.outcomes, workers);
        });
    }

    /// Closes the joints that the CCD has opened. It stops a limb alone at its time of impact, and this
    /// brings the rest of the articulation back to that limb.
    pub fn mend_joints(&mut self, state: &mut State, islands: &Islands, limbs: &[BodyId]) {
        if limbs.is_empty() {
            return;
        }
        self.schedule.keep_assemblies_of(limbs);
        self.solve_groups(state, islands, limbs, Workers::ALONE);
        finalize::corrections(state, self.schedule.groups(&self.assemblies).0);
    }

    fn provide_kernels(&mut self, count: usize, execution: Execution) {
        if std::mem::replace(&mut self.simd, execution.simd) != execution.simd {
            self.kernels.clear();
        }
        while self.kernels.len() < count {
            let (is_auto, is_wide) = (
                execution.simd == SimdMode::Auto,
                execution.may_exceed_baseline(),
            );
            (self.kernels).push(with_widest_lanes!(is_auto, is_wide, lanes => kernel(lanes)));
        }
    }

    /// With `pinned` bodies no time passes, and joints are only projected shut.
    #[allow(unsafe_code)]
    fn solve_groups(
        &mut self,
        state: &mut State,
        islands: &Islands,
        pinned: &[BodyId],
        workers: Workers,
    ) {
        let mut forces = (
            std::mem::take(&mut state.contact_forces),
            std::mem::take(&mut state.joint_forces),
            std::mem::take(&mut state.contact_impulses),
        );
        // SAFETY: each contact and joint is in one batch or one assembly, and only that touches its forces.
        let shared = unsafe {
            (
                Shared::new(forces.0.slots_to_write(&state.awake_pairs)),
                Shared::new(forces.1.slots_mut()),
                Shared::new(forces.2.slots_to_write(&state.awake_pairs)),
            )
        };
        let large_count = self.schedule.large_count;
        let (groups, sources) = self.schedule.groups(&self.assemblies);
        let step_data = StepData {
            islands,
            pinned,
            any_cruises: self.any_cruises,
            state,
            contact_forces: &shared.0,
            joint_forces: &shared.1,
            contact_impulses: &shared.2,
        };

        let (large, small) = groups.split_at_mut(large_count);
        let small = Mutex::new(small.iter_mut());
        let next = || small.lock().unwrap_or_else(PoisonError::into_inner).next();
        let solve_small = |kernel: &mut Box<dyn Kernel>| {
            while let Some(group) = next() {
                kernel.solve(group, sources, step_data, Workers::ALONE);
            }
        };
        // A small group may take many substeps. If it began last, all other threads would wait for it.
        workers.alongside(&mut self.kernels, solve_small, |kernel| {
            for group in large {
                kernel.solve(group, sources, step_data, workers);
            }
        });
        (
            state.contact_forces,
            state.joint_forces,
            state.contact_impulses,
        ) = forces;
        for kernel in &mut self.kernels {
            kernel.write_updates(state);
        }
    }
}
