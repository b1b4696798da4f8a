//! Continuous collision detection: the fourth stage, and the last stage's second half.
//!
//! What rests or is jointed goes to the solver, with a contact placed where the sweep says the impact
//! will be. What flies goes to a queue, and is resolved at its own time of impact.

mod course;
mod flight;
mod forecast;
mod guard;
mod impulse;
mod landing;
mod meeting;
mod queue;
mod response;
mod strike;

pub use forecast::{column_behind, fastest_closing};

pub use strike::Impact;

use self::forecast::{Verdict, judge};
use self::queue::Queue;
use super::broad_phase::BroadPhase;
use super::islands::Islands;
use super::outcome::Outcome;
use super::state::{Couple, State};
use super::workers::{Workers, chunks};
use super::{BodyId, Execution, PairId};
use crate::math::lanes::with_lanes;

#[derive(Default)]
pub struct Ccd {
    verdicts: Vec<Verdict>,
    /// The pairs that were kept from the solver.
    foreseen: Vec<Couple>,
    /// The other fast ones.
    entrusted: Vec<PairId>,
    changed: Vec<PairId>,
    strays: Vec<BodyId>,
    queue: Queue,
}

impl Ccd {
    pub fn forecast(&mut self, state: &mut State, fast_pairs: &[PairId], workers: Workers) {
        const SWEEPS_PER_BLOCK: usize = 16;
        self.verdicts.resize(fast_pairs.len(), Verdict::Unchanged);
        workers.for_each(
            chunks(&mut self.verdicts, SWEEPS_PER_BLOCK),
            |block, verdicts| {
                for (verdict, &id) in verdicts
                    .iter_mut()
                    .zip(&fast_pairs[block * SWEEPS_PER_BLOCK..])
                {
                    *verdict = judge(state, id);
                }
            },
        );
        self.foreseen.clear();
        self.entrusted.clear();
        for (verdict, &id) in self.verdicts.drain(..).zip(fast_pairs) {
            if !matches!(verdict, Verdict::Queue | Verdict::Missed) {
                self.entrusted.push(id);
            }
            match verdict {
                Verdict::Missed | Verdict::Unchanged => continue,
                Verdict::Solver(contact, point_count) => {
                    state.contacts.insert(id, contact);
                    state.pairs[id].point_count = point_count;
                }
                Verdict::Queue => {
                    state.pairs[id].point_count = 0;
                    self.foreseen.push(state.pairs[id].couple());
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
        let entrusted = self.entrusted.drain(..).map(|id| &state.pairs[id]);
        let sunk = entrusted.filter(|pair| guard::has_sunk(state, pair));
        self.foreseen.extend(sunk.map(|pair| pair.couple()));
        self.strays.clear();
        let strays = outcomes.filter(|&(id, outcome)| match outcome {
            Outcome::Strayed => true,
            Outcome::Tipped => guard::has_tipped_in(state, id),
            Outcome::Diverged => false,
        });
        self.strays.extend(
            strays
                .map(|(id, _)| id)
                .chain(guard::pressed_bodies(state, islands)),
        );
        self.strays.sort_unstable();
        self.strays.dedup();
        with_lanes!(execution.uses_widest_lanes(), lanes => self.queue.run(lanes, state, broad_phase, &self.foreseen, &self.strays));
    }

    pub fn stopped_limbs(&self) -> &[BodyId] {
        &self.queue.limbs
    }

    pub fn impacts(&self) -> &[Impact] {
        &self.queue.impacts
    }
}
