//! Sweep and prune over the awake parts (Baraff 1992, "Dynamic Simulation of Non-Penetrating Rigid
//! Bodies"; Ericson 2005, "Real-Time Collision Detection", §7.5).
//!
//! AABBs are sorted by their minimum along the axis of greatest variance. Box i can then overlap a
//! later box j only while
//!
//! ```text
//! min_j ≤ max_i
//! ```
//!
//! In a large pile that is still a whole slice. So the other two axes are cut into columns, each of
//! which is swept by itself, eight boxes to a comparison. A column stays sorted from step to step,
//! and merges in only the boxes that changed.

use super::grid::{Grid, Spread};
use super::wide_aabb::WideAabb;
use crate::math::lanes::{LANES, Lanes};
use crate::math::{Aabb, DVec3};
use crate::simulation::PartId;
use crate::simulation::state::State;
use crate::simulation::storage::{Outboxes, set_bits};
use crate::simulation::workers::{Count, Workers};

/// A new axis means a whole new sort, so its variance must be this much greater.
const AXIS_HYSTERESIS: f32 = 1.25;

/// A part's fat AABB as the searches hold it. Boxes that overlap still do.
#[inline]
pub fn rounded_bounds(state: &State, id: PartId) -> Aabb {
    state.bounds[id].current.relative_to(DVec3::ZERO)
}

#[derive(Default)]
pub struct SweepAndPrune {
    pub axis: usize,
    grid: Grid,
    /// Any beyond the grid's count are kept only for their memory.
    columns: Vec<Column>,
    /// The boxes that need a new place, each with the index of a column that it crosses.
    distributed: Outboxes<(u32, Entry)>,
}

#[derive(Clone, Copy)]
struct Entry {
    start: f32,
    id: PartId,
}

#[derive(Default)]
pub struct Column {
    /// Sorted by the minimum of their boxes along the axis.
    entries: Vec<Entry>,
    /// New and changed boxes, waiting to be merged in.
    arrivals: Vec<Entry>,
    /// The entries' boxes, eight to a pack.
    packs: Vec<WideAabb>,
    /// For each pack, a bit for each box that has changed.
    changed: Vec<u8>,
    /// The same for the boxes of heaped bodies, while there are any.
    heaped: Vec<u8>,
}

impl SweepAndPrune {
    /// Chooses the axis and the columns. Returns whether they are new, and so empty.
    pub fn lay_out(&mut self, spread: &Spread, is_stale: bool) -> bool {
        let variance = spread.variance();
        if variance.max_element() > AXIS_HYSTERESIS * variance[self.axis] {
            self.axis = variance.max_position();
        }
        let best = Grid::along(self.axis, spread);
        let is_new = is_stale || !self.grid.is_near(&best);
        if is_new {
            self.grid = best;
            let count = self.columns.len().max(best.column_count());
            self.columns.resize_with(count, Column::default);
            for column in &mut self.columns {
                column.entries.clear();
                column.packs.clear();
            }
        }
        is_new
    }

    /// Distributes the awake parts that have changed, or `all` of them, to the columns, and returns
    /// the columns.
    pub fn distribute(&mut self, state: &State, all: bool, workers: Workers) -> &mut [Column] {
        let (awake, stride) = (&state.awake_parts, workers.stride());
        let wanted = if all { awake } else { &state.changed_parts };
        let blocks = Count(awake.block_count(stride));
        workers.collect(&mut self.distributed, blocks, |block, (), distributed| {
            let ids = wanted.in_block(block, stride).map(|(_, id)| id);
            ids.filter(|&id| awake.contains(id)).for_each(|id| {
                let aabb = &rounded_bounds(state, id);
                let start = aabb.min[self.axis];
                let push = |column| distributed.push((column as u32, Entry { start, id }));
                self.grid.each_crossed(aabb, push);
            });
        });
        let arrive = |(column, entry)| self.columns[column as usize].arrivals.push(entry);
        self.distributed.iter().for_each(arrive);
        &mut self.columns[..self.grid.column_count()]
    }

    /// Reports each awake part whose box overlaps `aabb`, perhaps more than once.
    #[inline(always)]
    pub fn query<L: Lanes>(&self, aabb: &Aabb, mut found: impl FnMut(PartId)) {
        self.grid.each_crossed(
            aabb,
            #[inline(always)]
            |column| {
                let column = &self.columns[column];
                for (index, pack) in column.packs.iter().enumerate() {
                    if pack.min[self.axis].0[0] > aabb.max[self.axis] {
                        break;
                    }
                    for lane in set_bits(pack.overlaps::<L>(aabb)) {
                        found(column.entries[index * LANES + lane].id);
                    }
                }
            },
        );
    }
}

impl Column {
    /// Drops the boxes that have changed, and merges in the arrivals. Returns whether there were
    /// any arrivals.
    pub fn update(&mut self, state: &State) -> bool {
        let (count, has_arrivals) = (self.entries.len(), !self.arrivals.is_empty());
        self.entries
            .retain(|entry| !state.changed_parts.contains(entry.id));
        if has_arrivals || self.entries.len() < count {
            self.merge_arrivals();
            self.pack(state);
        }
        has_arrivals
    }

    fn merge_arrivals(&mut self) {
        let Self {
            entries, arrivals, ..
        } = self;
        arrivals.sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
        let mut kept = entries.len();
        entries.extend_from_slice(arrivals);
        for (waiting, entry) in arrivals.drain(..).enumerate().rev() {
            while kept > 0 && entries[kept - 1].start > entry.start {
                kept -= 1;
                entries[kept + waiting + 1] = entries[kept];
            }
            entries[kept + waiting] = entry;
        }
    }

    fn pack(&mut self, state: &State) {
        self.packs.clear();
        self.changed.clear();
        for entries in self.entries.chunks(LANES) {
            let (mut pack, mut changed) = (WideAabb::EMPTY, 0);
            for (lane, &Entry { id, .. }) in entries.iter().enumerate() {
                pack.set(lane, &rounded_bounds(state, id));
                changed |= u8::from(state.changed_parts.contains(id)) << lane;
            }
            self.packs.push(pack);
            self.changed.push(changed);
        }
        self.heaped.clear();
        if state.heaped_bodies.len() > 0 {
            let is_heaped = |it: &Entry| state.heaped_bodies.contains(state.parts[it.id].body);
            let bits = |entries: &[Entry]| {
                (entries.iter().rev()).fold(0, |bits, it| bits << 1 | u8::from(is_heaped(it)))
            };
            self.heaped.extend(self.entries.chunks(LANES).map(bits));
        }
    }

    /// Reports each overlap in which at least one box has changed, unless both are of bodies in a
    /// heap.
    #[inline(always)]
    pub fn sweep<L: Lanes>(&self, axis: usize, mut found: impl FnMut(PartId, PartId)) {
        for (place, &Entry { id, .. }) in self.entries.iter().enumerate() {
            let (own_pack, own_lane) = (place / LANES, place % LANES);
            let aabb = self.packs[own_pack].get(own_lane);
            let always = if self.changed[own_pack] >> own_lane & 1 == 1 {
                u8::MAX
            } else {
                0
            };
            let is_heaped = (self.heaped.get(own_pack)).is_some_and(|it| it >> own_lane & 1 == 1);
            let mut later = u64::MAX << (own_lane + 1);
            for (index, pack) in self.packs.iter().enumerate().skip(own_pack) {
                if pack.min[axis].0[0] > aabb.max[axis] {
                    break;
                }
                let mut wanted = self.changed[index] | always;
                if is_heaped {
                    wanted &= !self.heaped[index];
                }
                for lane in set_bits(pack.overlaps::<L>(&aabb) & later & u64::from(wanted)) {
                    found(id, self.entries[index * LANES + lane].id);
                }
                later = u64::MAX;
            }
        }
    }
}
