//! The broad phase: finds the pairs of parts whose fat AABBs have begun to
//! overlap.
//!
//! Awake parts find each other by [`sweep_and_prune`], and find static and sleeping parts in a
//! [`bvh`]. So the cost follows what moves. New pairs are sorted before they are added, so no
//! result depends on the axis, the threads or the method.
//!
//! Two cases would make far too many pairs, and are treated specially: [`projectiles`] and
//! [`heaps`].

mod bvh;
mod grid;
mod heaps;
mod projectiles;
mod sweep_and_prune;
mod wide_aabb;

pub use self::wide_aabb::WideAabb;
pub use bvh::PartBvh;
pub use heaps::{Heap, Heaps};

use self::grid::Spread;
use self::sweep_and_prune::{SweepAndPrune, rounded_bounds};
use super::state::State;
use super::storage::{BLOCK, IdSet, Outboxes};
use super::workers::{Count, Workers, chunks, runs};
use super::{BroadPhaseMethod, Execution, PartId};
use crate::math::lanes::{Lanes, in_lanes, with_lanes};
use crate::math::{DVec3, WorldAabb};

/// Everything here can be rebuilt from the state.
#[derive(Default)]
pub struct BroadPhase {
    /// The method whose structures are up to date.
    method: Option<BroadPhaseMethod>,
    pub sweep: SweepAndPrune,
    statics: PartBvh,
    sleepers: PartBvh,
    /// Brute force's list of all the parts.
    everything: Vec<(PartId, WorldAabb)>,
    /// The parts whose AABBs may have changed in this step. Only their pairs can have ceased to
    /// overlap.
    pub changed: IdSet<PartId>,
    /// The parts whose AABBs did change.
    moved: Vec<PartId>,
    refitted: Outboxes<PartId, Spread>,
    found: Outboxes<[PartId; 2]>,
    new_pairs: Vec<[PartId; 2]>,
}

impl BroadPhase {
    /// To be called when the state has been replaced by another.
    pub fn outdate(&mut self) {
        self.method = None;
    }

    pub fn run(&mut self, state: &mut State, execution: Execution) {
        let is_stale = self.method.replace(execution.broad_phase) != Some(execution.broad_phase);
        let work = match execution.broad_phase {
            BroadPhaseMethod::BruteForce => state.live_parts.len(),
            BroadPhaseMethod::SweepAndPrune => state.awake_parts.len() / 2,
        };
        Workers::gather(execution.threads_for(work), |workers| {
            let spread = self.note_changes(state, workers);
            if execution.broad_phase == BroadPhaseMethod::BruteForce {
                return self.test_every_pair(state, workers);
            }
            let is_new = self.sweep.lay_out(&spread, is_stale);
            if is_new || state.changed_parts.len() > 0 {
                self.update_trees(state, is_stale);
                with_lanes!(execution.uses_widest_lanes(), lanes => {
                    self.sweep_awake(lanes, state, is_new, workers);
                    self.query_trees(lanes, state, workers);
                });
            }
        });
        self.add_new_pairs(state);
    }

    /// Marks the parts that got new AABBs, and measures how the awake ones are spread out.
    fn note_changes(&mut self, state: &mut State, workers: Workers) -> Spread {
        let has_moved = |id: PartId| state.bounds[id].current != state.bounds[id].paired;
        let stride = workers.stride();
        let blocks = Count(state.awake_parts.block_count(stride));
        workers.collect_with(&mut self.refitted, blocks, |block, (), refitted, spread| {
            let ids = state.awake_parts.in_block(block, stride);
            *spread = ids.fold(Spread::default(), |spread, (_, id)| {
                refitted.extend(has_moved(id).then_some(id));
                spread.plus(Spread::of(&rounded_bounds(state, id)))
            });
        });
        self.moved.clear();
        let changed = state.changed_parts.intersection(&state.live_parts);
        self.moved
            .extend(changed.filter(|&id| !state.awake_parts.contains(id) && has_moved(id)));
        self.refitted.iter().for_each(|id| {
            self.moved.push(id);
            state.changed_parts.insert(id);
        });
        let spreads = self.refitted.blocks().iter().map(|block| block.scratch);
        spreads.fold(Spread::default(), Spread::plus)
    }

    /// Puts the changed parts, or `all` of them, into the static or the sleeping tree, or into
    /// neither.
    fn update_trees(&mut self, state: &State, all: bool) {
        let slots = [&self.statics, &self.sleepers].map(PartBvh::slots);
        let slots = slots[0].max(slots[1]).max(state.parts.slots().len());
        let every = (0..if all { slots } else { 0 }).map(PartId::from);
        for id in every.chain(state.changed_parts.iter().filter(|_| !all)) {
            let rests = state.live_parts.contains(id) && !state.awake_parts.contains(id);
            let is_static = rests && state.bodies[state.parts[id].body].is_static();
            for (bvh, belongs) in [
                (&mut self.statics, is_static),
                (&mut self.sleepers, rests && !is_static),
            ] {
                let bounds = belongs.then(|| rounded_bounds(state, id));
                if bvh.get(id) != bounds {
                    bvh.remove(id);
                    bounds.inspect(|&bounds| bvh.insert(id, bounds));
                }
            }
        }
        self.statics.build_pending();
        self.sleepers.build_pending();
    }

    /// Finds the new pairs of two awake parts.
    fn sweep_awake<L: Lanes>(&mut self, _: L, state: &State, all: bool, workers: Workers) {
        let axis = self.sweep.axis;
        let columns = chunks(self.sweep.distribute(state, all, workers), 1);
        workers.collect(&mut self.found, columns, |_, column, found| {
            if column[0].update(state) {
                let report = |a, b| report_if_new(state, a, b, found);
                in_lanes!(L, column[0].sweep::<L>(axis, report));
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
                    let aabb = &rounded_bounds(state, id);
                    let mut report = |other| report_if_new(state, id, other, found);
                    self.sleepers.query::<L>(aabb, &mut report);
                    if state.awake_parts.contains(id) {
                        self.statics.query::<L>(aabb, &mut report);
                    } else {
                        self.sweep.query::<L>(aabb, &mut report);
                    }
                }
            );
        });
        self.new_pairs.extend(self.found.iter());
    }

    fn test_every_pair(&mut self, state: &State, workers: Workers) {
        self.everything.clear();
        let parts = state.live_parts.iter();
        self.everything
            .extend(parts.map(|id| (id, state.bounds[id].current)));
        let everything = &self.everything;
        let is_active = |id| state.awake_parts.contains(id) || state.changed_parts.contains(id);
        workers.collect(&mut self.found, runs(everything, BLOCK), |_, own, found| {
            for &(id, aabb) in own.iter().filter(|(id, _)| is_active(*id)) {
                for &(other, _) in everything.iter().filter(|(_, other)| aabb.overlaps(other)) {
                    report_if_new(state, id, other, found);
                }
            }
        });
        self.new_pairs.extend(self.found.iter());
    }

    fn add_new_pairs(&mut self, state: &mut State) {
        for &id in &self.moved {
            // An empty box makes every overlap count as new in the next step, so it is tested
            // again.
            let is_projectile = projectiles::is_projectile(state, id);
            let bounds = &mut state.bounds[id];
            bounds.paired = if is_projectile {
                WorldAabb::EMPTY
            } else {
                bounds.current
            };
        }
        std::mem::swap(&mut self.changed, &mut state.changed_parts);
        state.changed_parts.clear();
        self.new_pairs.sort_unstable();
        self.new_pairs.dedup();
        self.new_pairs
            .drain(..)
            .for_each(|[a, b]| state.add_pair(a, b));
    }

    /// Adds each part whose fat AABB overlapped `aabb` when this stage ran, in no set order and
    /// perhaps twice.
    pub fn query<L: Lanes>(&self, state: &State, aabb: &WorldAabb, found: &mut Vec<PartId>) {
        if self.method == Some(BroadPhaseMethod::BruteForce) {
            found.extend(
                self.everything
                    .iter()
                    .filter(|(_, other)| aabb.overlaps(other))
                    .map(|&(id, _)| id),
            );
        } else {
            let rounded = &aabb.relative_to(DVec3::ZERO);
            let mut report =
                |id| found.extend(state.bounds[id].current.overlaps(aabb).then_some(id));
            in_lanes!(L, {
                self.statics.query::<L>(rounded, &mut report);
                self.sleepers.query::<L>(rounded, &mut report);
                self.sweep.query::<L>(rounded, &mut report);
            });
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
