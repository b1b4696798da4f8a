//! The broad phase: finds the pairs of parts whose fat AABBs have begun to
//! overlap.
//!
//! Awake parts find each other by [`sweep_and_prune`], and find static and sleeping parts in a
//! [`bvh`]. So the cost follows what moves. New pairs are sorted before they are added, so no
//! result depends on the axis, the threads or the method.
//!
//! Two cases would make far too many pairs, and are treated specially: [`projectiles`] and
//! [`heaps`].
//!
//! All this is done within each [zone](super::state::Zone), so that it costs the same at any place
//! and speed. [`zoning`] and the [`census`] make the zones, and [`crossings`] finds the pairs between them.

mod bvh;
mod census;
mod crossings;
mod grid;
mod heaps;
mod index;
mod part_bvh;
mod projectiles;
mod survey;
mod sweep_and_prune;
mod wide_aabb;
pub mod zoning;

pub use self::wide_aabb::WideAabb;
pub use census::Census;
pub use heaps::{Heap, Heaps};
pub use part_bvh::PartBvh;

use self::crossings::Crossings;
use self::index::Index;
use self::survey::Survey;
use self::sweep_and_prune::rounded_bounds;
use super::state::{Pair, ShapePair, State, ZoneId};
use super::storage::{BLOCK, IdSet, Outboxes};
use super::workers::{Count, Workers, chunks, runs};
use super::{BroadPhaseMethod, Execution, PairId, PartId};
use crate::math::WorldAabb;
use crate::math::lanes::{Lanes, in_lanes, with_lanes};

/// Everything here can be rebuilt from the state.
#[derive(Default)]
pub struct BroadPhase {
    /// The method whose structures are up to date.
    method: Option<BroadPhaseMethod>,
    /// Whether the awake parts must be sorted anew.
    is_outdated: bool,
    index: Index,
    crossings: Crossings,
    /// The parts whose AABBs may have changed in this step. Only their pairs can have ceased to
    /// overlap.
    pub changed: IdSet<PartId>,
    /// The parts whose AABBs did change.
    moved: Vec<PartId>,
    refitted: Outboxes<PartId>,
    survey: Survey,
    found: Outboxes<[PartId; 2]>,
    new_pairs: Vec<[PartId; 2]>,
    made: Outboxes<Pair>,
}

impl BroadPhase {
    /// To be called when the state has been replaced by another, in which these parts may differ.
    pub fn outdate(&mut self, unlike: &IdSet<PartId>) {
        self.is_outdated = true;
        unlike
            .iter()
            .for_each(|id| _ = self.index.missed.insert(id));
    }

    /// The axis that most awake parts are sorted along.
    pub fn sweep_axis(&self) -> usize {
        self.index.sweep.axis()
    }

    pub fn run(&mut self, state: &mut State, execution: Execution) {
        let is_new_method =
            self.method.replace(execution.broad_phase) != Some(execution.broad_phase);
        let is_stale = std::mem::take(&mut self.is_outdated) || is_new_method;
        let work = match execution.broad_phase {
            BroadPhaseMethod::BruteForce => state.live_parts.len(),
            BroadPhaseMethod::SweepAndPrune => state.awake_parts.len() / 2,
        };
        Workers::gather(execution.threads_for(work), |workers| {
            self.note_changes(state, workers);
            match execution.broad_phase {
                BroadPhaseMethod::BruteForce => self.test_every_pair(state, workers),
                BroadPhaseMethod::SweepAndPrune => {
                    self.search(state, [is_new_method, is_stale], execution, workers)
                }
            }
            self.remove_idle_pairs(state);
            self.note_paired_bounds(state, workers);
            self.add_new_pairs(state, workers);
        });
    }

    /// Brings the structures up to date, and finds the new pairs with them.
    fn search(
        &mut self,
        state: &State,
        [is_new_method, is_stale]: [bool; 2],
        execution: Execution,
        workers: Workers,
    ) {
        let spreads = self.survey.take_if_due(state, is_stale, workers);
        let is_new = spreads.is_some_and(|it| self.index.sweep.lay_out(it, is_stale));
        with_lanes!(execution.may_exceed_baseline(), lanes => {
            if is_new || state.changed_parts.len() > 0 {
                self.index.update_trees(state, is_new_method);
                self.sweep_awake(lanes, state, is_new, workers);
                self.query_trees(lanes, state, workers);
                self.index.update_hulls(state);
            }
            if state.zones.are_several() {
                self.query_other_zones(lanes, state, workers);
            }
        });
    }

    /// Marks the parts that got new AABBs.
    fn note_changes(&mut self, state: &mut State, workers: Workers) {
        let has_moved = |id: PartId| state.bounds[id].current != state.bounds[id].paired;
        let stride = workers.stride();
        let blocks = Count(state.awake_parts.block_count(stride));
        workers.collect(&mut self.refitted, blocks, |block, (), refitted| {
            for (_, id) in state.awake_parts.in_block(block, stride) {
                if has_moved(id) {
                    refitted.push(id);
                }
            }
        });
        self.moved.clear();
        let changed = state.changed_parts.intersection(&state.live_parts);
        self.moved
            .extend(changed.filter(|&id| !state.awake_parts.contains(id) && has_moved(id)));
        self.refitted.iter().for_each(|id| {
            self.moved.push(id);
            state.changed_parts.insert(id);
        });
    }

    /// Finds the new pairs of two awake parts.
    fn sweep_awake<L: Lanes>(&mut self, _: L, state: &State, is_new: bool, workers: Workers) {
        let columns = chunks(self.index.sweep.distribute(state, is_new, workers), 1);
        workers.collect(&mut self.found, columns, |_, column, found| {
            if column[0].update(state) {
                let report = |a, b| report_if_new(state, a, b, found);
                in_lanes!(L, column[0].sweep::<L>(report));
            }
        });
        self.new_pairs.extend(self.found.iter());
    }

    /// Finds the new pairs in which one part is static or asleep.
    fn query_trees<L: Lanes>(&mut self, _: L, state: &State, workers: Workers) {
        let blocks = runs(&self.moved, BLOCK);
        workers.collect(&mut self.found, blocks, |_, moved, found| {
            in_lanes!(
                L,
                for &id in moved {
                    let (zone, aabb) = (state.bounds[id].zone, &rounded_bounds(state, id));
                    let mut report = |other| report_if_new(state, id, other, found);
                    let is_awake = state.awake_parts.contains(id);
                    self.index.sleepers.query::<L>(zone, aabb, &mut report);
                    if is_awake || !state.bodies[state.parts[id].body].is_static() {
                        self.index.statics.query::<L>(zone, aabb, &mut report);
                    }
                    if !is_awake {
                        self.index.sweep.query::<L>(zone, aabb, &mut report);
                    }
                }
            );
        });
        self.new_pairs.extend(self.found.iter());
    }

    /// Finds the new pairs whose parts are in two zones.
    fn query_other_zones<L: Lanes>(&mut self, _: L, state: &State, workers: Workers) {
        self.crossings.plan::<L>(state, &self.index, &self.moved);
        let blocks = runs(&self.crossings.parts, BLOCK);
        workers.collect(&mut self.found, blocks, |_, parts, found| {
            in_lanes!(
                L,
                for &id in parts {
                    let report = |other| report_if_new_in_any_zones(state, id, other, found);
                    self.crossings.look_up::<L>(state, &self.index, id, report);
                }
            );
        });
        self.new_pairs.extend(self.found.iter());
    }

    fn test_every_pair(&mut self, state: &State, workers: Workers) {
        let everything = &Vec::from_iter(state.live_parts.iter());
        let is_active = |id| state.awake_parts.contains(id) || state.changed_parts.contains(id);
        workers.collect(&mut self.found, runs(everything, BLOCK), |_, own, found| {
            for &id in own.iter().filter(|&&id| is_active(id)) {
                for &other in everything.iter().filter(|&&it| state.boxes_meet([id, it])) {
                    report_if_new_in_any_zones(state, id, other, found);
                }
            }
        });
        self.new_pairs.extend(self.found.iter());
    }

    /// The narrow phase removes the pairs whose boxes have parted, but it sees only the awake ones.
    /// The others' boxes change only by coasting, or by going to another zone.
    fn remove_idle_pairs(&self, state: &mut State) {
        let any_coasts = state.coasting_bodies.len() > 0;
        for &id in &self.moved {
            if !state.awake_parts.contains(id)
                || any_coasts && state.is_coasting(state.parts[id].body)
            {
                let is_lost = |&pair: &PairId| {
                    !state.awake_pairs.contains(pair) && !state.boxes_meet(state.pairs[pair].parts)
                };
                for pair in Vec::from_iter(state.pairs_of_part.of(id).filter(is_lost)) {
                    state.remove_pair(pair);
                }
            }
        }
    }

    fn note_paired_bounds(&mut self, state: &mut State, workers: Workers) {
        let (mut all, stride) = (std::mem::take(&mut state.bounds), workers.stride());
        let blocks = chunks(all.slots_to_write(&state.changed_parts), stride);
        workers.for_each(blocks, |block, bounds| {
            for (slot, id) in state.changed_parts.in_block(block, stride) {
                let bounds = &mut bounds[slot];
                if bounds.paired != bounds.current && state.live_parts.contains(id) {
                    // An empty box makes every overlap count as new in the next step, so it is tested again.
                    let is_projectile = projectiles::is_projectile_in(state, id, bounds);
                    bounds.paired = if is_projectile {
                        WorldAabb::EMPTY
                    } else {
                        bounds.current
                    };
                }
            }
        });
        state.bounds = all;
        std::mem::swap(&mut self.changed, &mut state.changed_parts);
        state.changed_parts.clear();
    }

    /// The pairs are made in parallel, and added in order.
    fn add_new_pairs(&mut self, state: &mut State, workers: Workers) {
        const PAIRS_PER_BLOCK: usize = 32;
        /// More at a time would only take memory.
        const PAIRS_PER_ROUND: usize = 2048;

        self.new_pairs.sort_unstable();
        self.new_pairs.dedup();
        for round in self.new_pairs.chunks(PAIRS_PER_ROUND) {
            workers.collect(
                &mut self.made,
                runs(round, PAIRS_PER_BLOCK),
                |_, new, made| {
                    made.extend(new.iter().map(|&[a, b]| {
                        state.new_pair(ShapePair {
                            parts: state.in_pair_order(a, b),
                            element: None,
                        })
                    }));
                },
            );
            self.made.iter().for_each(|pair| state.add_pair(pair));
        }
        self.new_pairs.clear();
    }

    /// Adds each part of a zone whose fat AABB overlapped `aabb` when this stage ran, in no set
    /// order and perhaps twice.
    pub fn query<L: Lanes>(
        &self,
        state: &State,
        zone: ZoneId,
        aabb: &WorldAabb,
        found: &mut Vec<PartId>,
    ) {
        let overlaps = |&id: &PartId| state.bounds[id].current.overlaps(aabb);
        if self.method == Some(BroadPhaseMethod::BruteForce) {
            let parts = state.live_parts.iter().filter(overlaps);
            found.extend(parts.filter(|&id| state.bounds[id].zone == zone));
        } else {
            let report = |id| found.extend(Some(id).filter(overlaps));
            let rounded = &state.zones[zone].round(aabb);
            in_lanes!(L, self.index.query::<L>(zone, rounded, report));
        }
    }
}

/// Two parts whose AABBs overlap now are a new pair unless their previous AABBs overlapped too.
/// The search saw only rounded boxes.
#[inline]
fn report_if_new(state: &State, a: PartId, b: PartId, new_pairs: &mut Vec<[PartId; 2]>) {
    if !state.bounds[a].paired.overlaps(&state.bounds[b].paired)
        && state.bounds[a].current.overlaps(&state.bounds[b].current)
        && !projectiles::stay_apart(state, [a, b])
        && state.can_pair(a, b)
        && !projectiles::are_paired(state, [a, b])
    {
        new_pairs.push([a.min(b), a.max(b)]);
    }
}

/// Where one zone moves past the other, the previous AABBs tell nothing, and the pair is looked up.
#[inline]
fn report_if_new_in_any_zones(
    state: &State,
    a: PartId,
    b: PartId,
    new_pairs: &mut Vec<[PartId; 2]>,
) {
    if (state.zones).move_together(state.bounds[a].zone, state.bounds[b].zone) {
        return report_if_new(state, a, b, new_pairs);
    }
    let is_smaller = state.parts[a].size <= state.parts[b].size;
    if !projectiles::has_pair(state, if is_smaller { a } else { b }, [a, b])
        && state.boxes_meet([a, b])
        && !projectiles::stay_apart(state, [a, b])
        && state.can_pair(a, b)
    {
        new_pairs.push([a.min(b), a.max(b)]);
    }
}
