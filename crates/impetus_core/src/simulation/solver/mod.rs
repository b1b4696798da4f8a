//! The last stage's first half: find velocities that respect every contact and joint, and move the bodies.
//!
//! There is one code path, eight constraints wide. A large island is shared among the threads colour
//! by colour. Meanwhile small ones are solved in groups, each on one thread from start to finish.

mod bodies;
mod colours;
mod commit;
mod contacts;
mod friction;
mod given;
mod hauling;
mod joint_rows;
mod joints;
mod restraint;
mod rolling;
mod schedule;
mod seats;
mod softness;
mod substeps;

use std::sync::{Mutex, PoisonError};

pub use self::commit::Outcome;
use self::schedule::Schedule;
use self::seats::Rows;
use self::substeps::{Kernel, Task, kernel};
use super::islands::Islands;
use super::state::{ContactForces, State};
use super::stiffness::{Blows, choose_substeps};
use super::storage::Outboxes;
use super::workers::{Shared, Team};
use super::{BodyId, Execution, JointForces, SimdMode, integrators};
use crate::math::lanes::with_lanes;

#[derive(Default)]
pub struct Solver {
    blows: Blows,
    schedule: Schedule,
    /// One for each thread, for the instructions that `simd` allows.
    kernels: Vec<Box<dyn Kernel>>,
    simd: SimdMode,
    /// The bodies whose step needs a second look.
    pub outcomes: Outboxes<(BodyId, Outcome)>,
}

/// What the bundles of one group read and write.
#[derive(Clone, Copy)]
struct Context<'a> {
    state: &'a State,
    contact_forces: &'a Shared<'a, ContactForces>,
    joint_forces: &'a Shared<'a, JointForces>,
    velocities: Rows<'a>,
    displacements: Rows<'a>,
    attitudes: Rows<'a>,
    /// Whether any body of the group has a locked axis.
    has_locks: bool,
    /// In seconds, and its reciprocal.
    substep: f32,
    substep_rate: f32,
}

impl<'a> Context<'a> {
    fn new(
        task: Task<'a>,
        substeps: u32,
        [velocities, displacements, attitudes]: [Rows<'a>; 3],
    ) -> Self {
        let Task {
            state,
            contact_forces,
            joint_forces,
            ..
        } = task;
        let substep = state.settings.time_step / substeps as f32;
        Self {
            state,
            contact_forces,
            joint_forces,
            velocities,
            displacements,
            attitudes,
            has_locks: true,
            substep,
            substep_rate: substep.recip(),
        }
    }

    /// With each substep cut into so many.
    fn finer(&self, pieces: u32) -> Self {
        Self {
            substep: self.substep / pieces as f32,
            substep_rate: self.substep_rate * pieces as f32,
            ..*self
        }
    }
}

impl Solver {
    pub fn run(&mut self, state: &mut State, islands: &mut Islands, execution: Execution) {
        let work =
            state.awake_bodies.len() + state.touching_pairs.len().min(state.awake_pairs.len());
        Team::gather(execution.threads_for(work), |team| {
            islands.find(state, team);
            choose_substeps(state, islands, &mut self.blows, team);
            self.schedule.build(islands, &state.settings, team);
            self.provide_kernels(team.size(), execution);
            self.solve_groups(state, team);
            integrators::run(state, islands, |id, arrival| {
                self.schedule.overrule(id, arrival)
            });
            commit::run(state, &self.schedule, &mut self.outcomes, team);
        });
    }

    fn provide_kernels(&mut self, count: usize, execution: Execution) {
        if std::mem::replace(&mut self.simd, execution.simd) != execution.simd {
            self.kernels.clear();
        }
        while self.kernels.len() < count {
            self.kernels
                .push(with_lanes!(execution.uses_widest_lanes(), lanes => kernel(lanes)));
        }
    }

    #[allow(unsafe_code)]
    fn solve_groups(&mut self, state: &mut State, team: Team) {
        let mut forces = (
            std::mem::take(&mut state.contact_forces),
            std::mem::take(&mut state.joint_forces),
        );
        // SAFETY: each contact and joint is in one lane of one bundle, and only that bundle touches its forces.
        let shared = unsafe {
            (
                Shared::new(forces.0.slots_mut()),
                Shared::new(forces.1.slots_mut()),
            )
        };
        let large_count = self.schedule.large_count;
        let (groups, piles) = self.schedule.groups();
        let task = Task {
            piles,
            state,
            contact_forces: &shared.0,
            joint_forces: &shared.1,
        };

        let (large, small) = groups.split_at_mut(large_count);
        let small = Mutex::new(small.iter_mut());
        let next = || small.lock().unwrap_or_else(PoisonError::into_inner).next();
        let solve_small = |kernel: &mut Box<dyn Kernel>| {
            while let Some(group) = next() {
                kernel.solve(group, task, Team::ALONE);
            }
        };
        // A small group may take many substeps. Begun last, it would keep all other threads waiting.
        team.alongside(&mut self.kernels, solve_small, |kernel| {
            for group in large {
                kernel.solve(group, task, team);
            }
            solve_small(kernel);
        });
        (state.contact_forces, state.joint_forces) = forces;
    }
}
