//! Continuous collision detection (CCD), which keeps fast bodies from tunnelling.
//!
//! It uses both of the usual methods (Catto 2013, "Continuous Collision"), and chooses for each
//! pair:
//!
//! - Before the solver, [`speculative`] sweeps each fast pair. If either body rests on something or
//!   has joints, the solver gets a *speculative contact*, taken at the time of impact.
//! - After the solver, [`queue`] handles bodies in free flight by *time-of-impact sub-stepping*. It
//!   advances them to each impact in order of time, applies an impulse, and sweeps the rest of the
//!   step.
//!
//! One impact passes through [`impact`] (the contact), [`impulse`] (the new velocities) and
//! [`response`] (the new paths). [`inner_sphere`] is the last resort for what the solver pushes too
//! deep. Every sweep is a [`moving_pair`] of two bodies, each on a [`trajectory`].

mod body_path;
mod event;
mod impact;
mod impulse;
mod inner_sphere;
mod moving_pair;
mod queue;
mod response;
mod simultaneous;
mod speculative;
mod trajectory;

pub use impact::Impact;
pub use speculative::{falling_stack_momentum, fastest_closing};

use self::queue::Queue;
use self::speculative::{Handling, classify};
use super::broad_phase::BroadPhase;
use super::islands::Islands;
use super::outcome::Outcome;
use super::state::{ShapePair, State};
use super::tuning::SWEEP_COST;
use super::workers::{Workers, chunks};
use super::{BodyId, Execution, PairId};
use crate::math::lanes::with_lanes;

/// Working memory, and what the half before the solver leaves for the half after it.
#[derive(Default)]
pub struct Ccd {
    handlings: Vec<Handling>,
    /// The pairs that were hidden from the solver, and wait for the queue.
    queued: Vec<ShapePair>,
    /// The fast pairs that the solver handles. They are checked afterwards for deep penetration.
    left_to_solver: Vec<PairId>,
    changed: Vec<PairId>,
    /// The bodies that must be swept again, against everything near their paths.
    deflected: Vec<BodyId>,
    queue: Queue,
}

impl Ccd {
    /// Before the solver: sweeps each fast pair, and hands it to the solver or to the queue.
    pub fn sweep_fast_pairs(&mut self, state: &mut State, fast_pairs: &[PairId], workers: Workers) {
        const SWEEPS_PER_BLOCK: usize = 16;
        self.handlings.resize(fast_pairs.len(), Handling::Unchanged);
        workers.for_each(
            chunks(&mut self.handlings, SWEEPS_PER_BLOCK),
            |block, handlings| {
                for (handling, &id) in handlings
                    .iter_mut()
                    .zip(&fast_pairs[block * SWEEPS_PER_BLOCK..])
                {
                    *handling = classify(state, id);
                }
            },
        );
        self.queued.clear();
        self.left_to_solver.clear();
        for (handling, &id) in self.handlings.drain(..).zip(fast_pairs) {
            if !matches!(handling, Handling::Queue | Handling::Missed) {
                self.left_to_solver.push(id);
            }
            match handling {
                Handling::Missed | Handling::Unchanged => continue,
                Handling::Solver(contact, point_count) => {
                    state.contacts.insert(id, contact);
                    state.pairs[id].point_count = point_count;
                }
                Handling::Queue => {
                    state.pairs[id].point_count = 0;
                    self.queued.push(state.pairs[id].shape_pair());
                }
            }
            self.changed.push(id);
        }
    }

    /// The pairs that the sweeps gave contact points, or took them from.
    pub fn changed_pairs(&mut self) -> impl Iterator<Item = PairId> {
        self.changed.drain(..)
    }

    /// After the solver: resolves the impacts of the queued pairs, and of the bodies that the
    /// solver sent off their predicted paths.
    pub fn resolve(
        &mut self,
        state: &mut State,
        broad_phase: &BroadPhase,
        islands: &Islands,
        outcomes: impl Iterator<Item = (BodyId, Outcome)>,
        execution: Execution,
    ) {
        /// About how many neighbours a body has in a pile.
        const SWEEPS_PER_DEFLECTED: usize = 8;

        let left_to_solver = self.left_to_solver.drain(..).map(|id| &state.pairs[id]);
        let sunk = left_to_solver.filter(|pair| inner_sphere::has_sunk(state, pair));
        self.queued.extend(sunk.map(|pair| pair.shape_pair()));
        self.deflected.clear();
        let deflected = outcomes.filter(|&(id, outcome)| match outcome {
            Outcome::Strayed => true,
            Outcome::Tipped => inner_sphere::has_tipped_in(state, id),
            Outcome::Diverged => false,
        });
        self.deflected.extend(
            deflected
                .map(|(id, _)| id)
                .chain(inner_sphere::pressed_bodies(state, islands)),
        );
        self.deflected.sort_unstable();
        self.deflected.dedup();
        let Self {
            queue,
            queued,
            deflected,
            ..
        } = self;
        let sweeps = queued.len() + SWEEPS_PER_DEFLECTED * deflected.len();
        Workers::gather(execution.threads_for(SWEEP_COST * sweeps), |workers| {
            with_lanes!(execution.may_exceed_baseline(), lanes => {
                queue.run(lanes, state, broad_phase, queued, deflected, workers)
            })
        });
    }

    /// The jointed bodies that impacts moved in the last step. Their joints may need closing again.
    pub fn redirected_jointed_bodies(&self) -> &[BodyId] {
        &self.queue.jointed_bodies
    }

    /// The last step's impacts, in order of time.
    pub fn impacts(&self) -> &[Impact] {
        &self.queue.impacts
    }
}
