//! Continuous collision detection: the fourth stage, and the last stage's second half.
//!
//! What rests or is jointed goes to the solver, with a contact placed where the sweep says the impact
//! will be. What flies goes to a queue, and is resolved at its own time of impact.

mod body_path;
mod impact;
mod impulse;
mod inner_sphere;
mod moving_pair;
mod queue;
mod response;
mod simultaneous;
mod speculative;
mod trajectory;

pub use speculative::{column_behind, fastest_closing};

pub use impact::Impact;

use self::queue::Queue;
use self::speculative::{Handling, classify};
use super::broad_phase::BroadPhase;
use super::islands::Islands;
use super::outcome::Outcome;
use super::state::{ShapePair, State};
use super::workers::{Workers, chunks};
use super::{BodyId, Execution, PairId};
use crate::math::lanes::with_lanes;

#[derive(Default)]
pub struct Ccd {
    handlings: Vec<Handling>,
    /// The pairs that were kept from the solver.
    queued: Vec<ShapePair>,
    /// The other fast ones.
    left_to_solver: Vec<PairId>,
    changed: Vec<PairId>,
    deflected: Vec<BodyId>,
    queue: Queue,
}

impl Ccd {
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
                    self.queued.push(state.pairs[id].couple());
                }
            }
            self.changed.push(id);
        }
    }

    /// The pairs to which the forecast gave points, or from which it took them.
    pub fn changed_pairs(&mut self) -> impl Iterator<Item = PairId> {
        self.changed.drain(..)
    }

    /// Resolves the impacts that were foreseen, and those of the bodies that the solver sent elsewhere.
    pub fn resolve(
        &mut self,
        state: &mut State,
        broad_phase: &BroadPhase,
        islands: &Islands,
        outcomes: impl Iterator<Item = (BodyId, Outcome)>,
        execution: Execution,
    ) {
        let left_to_solver = self.left_to_solver.drain(..).map(|id| &state.pairs[id]);
        let sunk = left_to_solver.filter(|pair| inner_sphere::has_sunk(state, pair));
        self.queued.extend(sunk.map(|pair| pair.couple()));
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
        with_lanes!(execution.uses_widest_lanes(), lanes => self.queue.run(lanes, state, broad_phase, &self.queued, &self.deflected));
    }

    pub fn redirected_jointed_bodies(&self) -> &[BodyId] {
        &self.queue.jointed_bodies
    }

    pub fn impacts(&self) -> &[Impact] {
        &self.queue.impacts
    }
}
