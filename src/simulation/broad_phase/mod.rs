//! The second stage: find the pairs of parts whose bounds have begun to overlap.
//!
//! Awake parts are swept against each other, and look the static and sleeping ones up in trees, so
//! the cost follows what moves. New pairs are sorted before they are added: no result depends on
//! the axis, the threads or the method.

mod box_pack;
mod forest;
mod sweep;

pub use self::box_pack::BoxPack;
pub use forest::Forest;

use self::sweep::{Spread, SweepAndPrune};
use super::state::State;
use super::storage::{IdSet, Outboxes};
use super::workers::{Team, chunks};
use super::{BLOCK, BroadPhaseMethod, Execution, PartId};
use crate::math::Aabb;
use crate::math::lanes::{Lanes, in_lanes, with_lanes};

/// Everything here can be rebuilt from the state.
#[derive(Default)]
pub struct BroadPhase {
    /// The method whose structures are up to date.
    method: Option<BroadPhaseMethod>,
    pub sweep: SweepAndPrune,
    statics: Forest,
    sleepers: Forest,
    /// Brute force's list of all the parts.
    everything: Vec<(PartId, Aabb)>,
    /// The parts whose bounds may have changed in this step. Only their pairs can be lost.
    pub changed: IdSet<PartId>,
    /// Those whose bounds did change.
    moved: Vec<PartId>,
    outboxes: Outboxes<[PartId; 2]>,
    new_pairs: Vec<[PartId; 2]>,
}

impl BroadPhase {
    /// To be called when the state has been replaced by another.
    pub fn outdate(&mut self) {
        self.method = None;
    }

    pub fn run(&mut self, state: &mut State, execution: Execution) {
        let spread = note_changes(state);
        self.moved.clear();
        let changed = state.changed_parts.intersection(&state.live_parts);
        self.moved
            .extend(changed.filter(|&id| state.bounds[id].current != state.bounds[id].paired));

        let is_stale = self.method.replace(execution.broad_phase) != Some(execution.broad_phase);
        match execution.broad_phase {
            BroadPhaseMethod::BruteForce => self.test_every_pair(state, execution),
            BroadPhaseMethod::SweepAndPrune => {
                let resort = self.sweep.choose_axis(&spread) || is_stale;
                if resort || state.changed_parts.len() > 0 {
                    self.plant(state, is_stale);
                    self.sweep.sort(state, resort);
                    Team::gather(execution.threads_for(state.awake_parts.len() / 2), |team| {
                        with_lanes!(execution.uses_widest_lanes(), lanes => self.sweep_and_prune(lanes, state, &spread, team));
                    });
                }
            }
        }
        self.add_new_pairs(state);
    }

    /// Moves the changed parts, or any that are misplaced, into the trees where they now belong.
    fn plant(&mut self, state: &State, all: bool) {
        let slots = [&self.statics, &self.sleepers].map(Forest::slots);
        let slots = slots[0].max(slots[1]).max(state.parts.slots().len());
        let every = (0..if all { slots } else { 0 }).map(PartId::from);
        for id in every.chain(state.changed_parts.iter().filter(|_| !all)) {
            let rests = state.live_parts.contains(id) && !state.awake_parts.contains(id);
            let is_static = rests && state.bodies[state.parts[id].body].is_static();
            for (forest, belongs) in [
                (&mut self.statics, is_static),
                (&mut self.sleepers, rests && !is_static),
            ] {
                let bounds = belongs.then(|| state.bounds[id].current);
                if forest.get(id) != bounds {
                    forest.remove(id);
                    bounds.inspect(|&bounds| forest.insert(id, bounds));
                }
            }
        }
        self.statics.settle();
        self.sleepers.settle();
    }

    fn sweep_and_prune<L: Lanes>(&mut self, _: L, state: &State, spread: &Spread, team: Team) {
        let axis = self.sweep.axis;
        let columns = self.sweep.deal(state, spread);
        let outboxes = self.outboxes.open(columns.len());
        team.for_each(
            (chunks(columns, 1), chunks(outboxes, 1)),
            |_, (column, outbox)| {
                column[0].pack(state);
                in_lanes!(
                    L,
                    column[0].sweep::<L>(axis, |a, b| report_if_new(state, a, b, &mut outbox[0].0))
                );
            },
        );
        self.new_pairs.extend(self.outboxes.iter());

        let outboxes = self.outboxes.open(self.moved.len().div_ceil(BLOCK));
        team.for_each(
            (chunks(&mut self.moved, BLOCK), chunks(outboxes, 1)),
            |_, (moved, outbox)| {
                in_lanes!(
                    L,
                    for &id in &*moved {
                        let aabb = &state.bounds[id].current;
                        let mut report = |other| report_if_new(state, id, other, &mut outbox[0].0);
                        self.sleepers.query::<L>(aabb, &mut report);
                        if state.awake_parts.contains(id) {
                            self.statics.query::<L>(aabb, &mut report);
                        } else {
                            self.sweep.query::<L>(aabb, &mut report);
                        }
                    }
                );
            },
        );
        self.new_pairs.extend(self.outboxes.iter());
    }

    fn test_every_pair(&mut self, state: &State, execution: Execution) {
        self.everything.clear();
        self.everything.extend(
            state
                .live_parts
                .iter()
                .map(|id| (id, state.bounds[id].current)),
        );
        let everything = &self.everything;
        let is_active = |id| state.awake_parts.contains(id) || state.changed_parts.contains(id);
        let outboxes = self.outboxes.open(everything.len().div_ceil(BLOCK));
        Team::gather(execution.threads_for(everything.len()), |team| {
            team.for_each(chunks(outboxes, 1), |block, outbox| {
                for &(id, aabb) in everything
                    .iter()
                    .skip(block * BLOCK)
                    .take(BLOCK)
                    .filter(|(id, _)| is_active(*id))
                {
                    for &(other, _) in everything.iter().filter(|(_, other)| aabb.overlaps(other)) {
                        report_if_new(state, id, other, &mut outbox[0].0);
                    }
                }
            });
        });
        self.new_pairs.extend(self.outboxes.iter());
    }

    fn add_new_pairs(&mut self, state: &mut State) {
        for &id in &self.moved {
            state.bounds[id].paired = state.bounds[id].current;
        }
        std::mem::swap(&mut self.changed, &mut state.changed_parts);
        state.changed_parts.clear();
        self.new_pairs.sort_unstable();
        self.new_pairs.dedup();
        self.new_pairs
            .drain(..)
            .for_each(|[a, b]| state.add_pair(a, b));
    }

    /// Adds each part whose bounds overlapped `aabb` when this stage ran, in no set order and perhaps twice.
    pub fn query<L: Lanes>(&self, aabb: &Aabb, found: &mut Vec<PartId>) {
        if self.method == Some(BroadPhaseMethod::BruteForce) {
            found.extend(
                self.everything
                    .iter()
                    .filter(|(_, other)| aabb.overlaps(other))
                    .map(|&(id, _)| id),
            );
        } else {
            in_lanes!(L, {
                self.statics.query::<L>(aabb, |id| found.push(id));
                self.sleepers.query::<L>(aabb, |id| found.push(id));
                self.sweep.query::<L>(aabb, |id| found.push(id));
            });
        }
    }
}

/// Marks the awake parts that got new bounds, and measures how all of them lie.
fn note_changes(state: &mut State) -> Spread {
    Spread::of(state.awake_parts.iter().map(|id| {
        let bounds = &state.bounds[id];
        if bounds.current != bounds.paired {
            state.changed_parts.insert(id);
        }
        bounds.current
    }))
}

#[inline]
fn report_if_new(state: &State, a: PartId, b: PartId, new_pairs: &mut Vec<[PartId; 2]>) {
    if !state.bounds[a].paired.overlaps(&state.bounds[b].paired) && state.can_pair(a, b) {
        new_pairs.push([a.min(b), a.max(b)]);
    }
}
