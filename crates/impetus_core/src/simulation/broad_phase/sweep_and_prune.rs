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
//! and merges in only the boxes that changed. Each zone has its own axis and columns.

use super::grid::{Grid, Spread};
use super::wide_aabb::WideAabb;
use crate::math::Aabb;
use crate::math::lanes::{LANES, Lanes};
use crate::simulation::PartId;
use crate::simulation::state::{State, ZoneId};
use crate::simulation::storage::{Outboxes, set_bits};
use crate::simulation::workers::{Count, Workers};

/// A new axis means a whole new sort, so its variance must be this much greater.
const AXIS_HYSTERESIS: f32 = 1.25;

/// A part's fat AABB as the searches hold it. Boxes that overlap still do.
#[inline]
pub fn rounded_bounds(state: &State, id: PartId) -> Aabb {
    let bounds = &state.bounds[id];
    state.zones[bounds.zone].round(&bounds.current)
}

#[derive(Default)]
pub struct SweepAndPrune {
    /// By zone.
    layouts: Vec<Layout>,
    /// Those of all zones.
    columns: Vec<Column>,
    /// The columns that no zone uses. They are empty, and kept for their memory.
    spare: Vec<u32>,
    /// The zone with the most awake parts.
    busiest: usize,
    /// The boxes that need a new place, each with the index of a column that it crosses.
    distributed: Outboxes<(u32, Entry)>,
}

#[derive(Default)]
struct Layout {
    axis: usize,
    grid: Grid,
    /// For each of the grid's columns, its index among all.
    columns: Vec<u32>,
    /// Whether its columns were emptied in this step.
    is_new: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    start: f32,
    id: PartId,
}

#[derive(Default)]
pub struct Column {
    axis: usize,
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
    /// The axis of the zone with the most awake parts.
    pub fn axis(&self) -> usize {
        self.layouts.get(self.busiest).map_or(0, |it| it.axis)
    }

    /// Chooses each zone's axis and columns. Returns whether any are new, and so empty.
    pub fn lay_out(&mut self, spreads: &[Spread], is_stale: bool) -> bool {
        let count = self.layouts.len().max(spreads.len());
        self.layouts.resize_with(count, Layout::default);
        let fullest = (0..spreads.len()).max_by_key(|&zone| spreads[zone].count());
        self.busiest = fullest.unwrap_or(0);
        for (zone, layout) in self.layouts.iter_mut().enumerate() {
            let spread = spreads.get(zone).copied().unwrap_or_default();
            let (variance, old_axis) = (spread.variance(), layout.axis);
            if variance.max_element() > AXIS_HYSTERESIS * variance[layout.axis] {
                layout.axis = variance.max_position();
            }
            let best = Grid::along(layout.axis, &spread);
            layout.is_new = is_stale || layout.axis != old_axis || !layout.grid.is_near(&best);
            if !layout.is_new {
                continue;
            }
            for index in layout.columns.drain(..).rev() {
                let column = &mut self.columns[index as usize];
                column.entries.clear();
                column.packs.clear();
                self.spare.push(index);
            }
            layout.grid = best;
            for _ in 0..best.column_count() {
                let index = self.spare.pop().unwrap_or_else(|| {
                    self.columns.push(Column::default());
                    self.columns.len() as u32 - 1
                });
                self.columns[index as usize].axis = layout.axis;
                layout.columns.push(index);
            }
        }
        self.layouts.iter().any(|layout| layout.is_new)
    }

    /// Distributes the awake parts that have changed to the columns, and returns the columns. If
    /// `any_is_new`, so are all the parts of the zones with new columns.
    pub fn distribute(
        &mut self,
        state: &State,
        any_is_new: bool,
        workers: Workers,
    ) -> &mut [Column] {
        let (awake, changed, stride) = (&state.awake_parts, &state.changed_parts, workers.stride());
        let wanted = if any_is_new { awake } else { changed };
        let blocks = Count(awake.block_count(stride));
        workers.collect(&mut self.distributed, blocks, |block, (), distributed| {
            let ids = wanted.in_block(block, stride).map(|(_, id)| id);
            ids.filter(|&id| awake.contains(id)).for_each(|id| {
                let layout = &self.layouts[state.bounds[id].zone.index()];
                if !any_is_new || layout.is_new || changed.contains(id) {
                    let aabb = &rounded_bounds(state, id);
                    let start = aabb.min[layout.axis];
                    layout.grid.each_crossed(aabb, |column| {
                        distributed.push((layout.columns[column], Entry { start, id }))
                    });
                }
            });
        });
        let arrive = |(column, entry)| self.columns[column as usize].arrivals.push(entry);
        self.distributed.iter().for_each(arrive);
        &mut self.columns
    }

    /// A box around all the awake parts of a zone.
    pub fn hull(&self, zone: ZoneId) -> Aabb {
        let columns = self.layouts[zone.index()].columns.iter();
        WideAabb::union_of(columns.flat_map(|&index| &self.columns[index as usize].packs))
    }

    /// Reports each awake part of a zone whose box overlaps `aabb`, perhaps more than once.
    #[inline(always)]
    pub fn query<L: Lanes>(&self, zone: ZoneId, aabb: &Aabb, mut found: impl FnMut(PartId)) {
        let layout = &self.layouts[zone.index()];
        layout.grid.each_crossed(
            aabb,
            #[inline(always)]
            |column| {
                let column = &self.columns[layout.columns[column] as usize];
                for (index, pack) in column.packs.iter().enumerate() {
                    if pack.min[layout.axis].0[0] > aabb.max[layout.axis] {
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
    pub fn sweep<L: Lanes>(&self, mut found: impl FnMut(PartId, PartId)) {
        let axis = self.axis;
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
