//! Sweep-and-prune over the awake parts.
//!
//! Boxes are sorted by where they start on the axis along which they are most spread out; each can
//! then only overlap those that start before it ends. In a large pile that is still a whole slice,
//! so the other two axes are cut into columns, which are swept apart from each other.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::box_pack::BoxPack;
use crate::math::lanes::{LANES, Lanes};
use crate::math::{Aabb, Vec3};
use crate::simulation::PartId;
use crate::simulation::state::State;
use crate::simulation::storage::set_bits;

/// A new axis means a whole new sort, so its variance must be this much greater.
const AXIS_HYSTERESIS: f32 = 1.25;
const BOXES_PER_COLUMN: usize = 200;
/// Narrower columns, in mean box sizes, would hold most boxes more than once.
const MIN_COLUMN_WIDTH: f32 = 4.0;
const MAX_COLUMNS_PER_AXIS: f32 = 64.0;

#[derive(Default)]
pub struct SweepAndPrune {
    pub axis: usize,
    /// The awake parts, by the start of their boxes.
    order: Vec<Entry>,
    /// Those of them that need a new place.
    displaced: Vec<Entry>,
    grid: [Cuts; 2],
    columns: Vec<Column>,
}

#[derive(Clone, Copy)]
struct Entry {
    start: f32,
    id: PartId,
}

/// How one axis is cut. The outer columns reach to infinity.
#[derive(Clone, Copy, Default)]
struct Cuts {
    axis: usize,
    origin: f32,
    per_metre: f32,
    count: usize,
}

#[derive(Default)]
pub struct Column {
    ids: Vec<PartId>,
    packs: Vec<BoxPack>,
    /// For each pack, a bit for each box that has changed.
    changed: Vec<u8>,
}

/// How the awake parts' boxes lie in space.
pub struct Spread {
    mean: Vec3,
    variance: Vec3,
    mean_size: Vec3,
}

impl Spread {
    pub fn of(boxes: impl Iterator<Item = Aabb>) -> Self {
        let (mut count, mut sum, mut squares, mut sizes) =
            (0.0, DVec3::ZERO, DVec3::ZERO, Vec3::ZERO);
        boxes.for_each(|aabb| {
            let center = aabb.center().as_dvec3();
            (count, sum, squares, sizes) = (
                count + 1.0,
                sum + center,
                squares + center * center,
                sizes + aabb.size(),
            );
        });
        let count = f64::max(count, 1.0);
        let mean = sum / count;
        let variance = (squares / count - mean * mean).max(DVec3::ZERO);
        Self {
            mean: mean.as_vec3(),
            variance: variance.as_vec3(),
            mean_size: sizes / count as f32,
        }
    }

    /// The width of an even spread with this variance.
    fn width(&self, axis: usize) -> f32 {
        (12.0 * self.variance[axis]).sqrt()
    }

    fn cut(&self, axis: usize, wanted: f32) -> Cuts {
        let most = self.width(axis) / (MIN_COLUMN_WIDTH * self.mean_size[axis]);
        let count = (wanted.min(most).min(MAX_COLUMNS_PER_AXIS) as usize).max(1);
        let per_metre = if count > 1 {
            count as f32 / self.width(axis)
        } else {
            0.0
        };
        Cuts {
            axis,
            origin: self.mean[axis] - 0.5 * self.width(axis),
            per_metre,
            count,
        }
    }
}

impl Cuts {
    #[inline(always)]
    fn span(&self, aabb: &Aabb) -> RangeInclusive<usize> {
        let column = |place: f32| {
            (((place - self.origin) * self.per_metre) as u32 as usize).min(self.count - 1)
        };
        column(aabb.min[self.axis])..=column(aabb.max[self.axis])
    }
}

impl SweepAndPrune {
    /// Whether the axis has changed.
    pub fn choose_axis(&mut self, spread: &Spread) -> bool {
        let best = spread.variance.max_position();
        let is_better = spread.variance[best] > AXIS_HYSTERESIS * spread.variance[self.axis];
        if is_better {
            self.axis = best;
        }
        is_better
    }

    /// Sorts only the parts that have changed, or all of them, and merges them into the rest.
    pub fn sort(&mut self, state: &State, all: bool) {
        let entry = |id: PartId| Entry {
            start: state.bounds[id].current.min[self.axis],
            id,
        };
        self.order
            .retain(|entry| !all && !state.changed_parts.contains(entry.id));
        self.displaced.clear();
        let displaced = if all {
            &state.awake_parts
        } else {
            &state.changed_parts
        };
        self.displaced
            .extend(state.awake_parts.intersection(displaced).map(entry));
        self.displaced
            .sort_unstable_by(|a, b| a.start.total_cmp(&b.start));

        let mut kept = self.order.len();
        self.order.extend_from_slice(&self.displaced);
        for (waiting, &entry) in self.displaced.iter().enumerate().rev() {
            while kept > 0 && self.order[kept - 1].start > entry.start {
                kept -= 1;
                self.order[kept + waiting + 1] = self.order[kept];
            }
            self.order[kept + waiting] = entry;
        }
    }

    /// Deals the sorted parts into the columns that they cross, and gives those.
    pub fn deal(&mut self, state: &State, spread: &Spread) -> &mut [Column] {
        let (mut narrow, mut broad) = ((self.axis + 1) % 3, (self.axis + 2) % 3);
        if spread.variance[narrow] > spread.variance[broad] {
            (narrow, broad) = (broad, narrow);
        }
        let wanted = (self.order.len() / BOXES_PER_COLUMN) as f32;
        let across = spread.cut(narrow, wanted.sqrt());
        self.grid = [across, spread.cut(broad, wanted / across.count as f32)];

        let count = self.grid[0].count * self.grid[1].count;
        self.columns
            .resize_with(count.max(self.columns.len()), Column::default);
        self.columns
            .iter_mut()
            .for_each(|column| column.ids.clear());
        for entry in &self.order {
            for_each_column(&self.grid, &state.bounds[entry.id].current, |index| {
                self.columns[index].ids.push(entry.id)
            });
        }
        &mut self.columns[..count]
    }

    /// Reports each awake part whose box overlaps `aabb`, perhaps more than once.
    #[inline(always)]
    pub fn query<L: Lanes>(&self, aabb: &Aabb, mut found: impl FnMut(PartId)) {
        for row in self.grid[0].span(aabb) {
            for place in self.grid[1].span(aabb) {
                let column = &self.columns[row * self.grid[1].count + place];
                for (index, pack) in column.packs.iter().enumerate() {
                    if pack.min[self.axis].0[0] > aabb.max[self.axis] {
                        break;
                    }
                    for lane in set_bits(pack.overlaps::<L>(aabb)) {
                        found(column.ids[index * LANES + lane]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn for_each_column([rows, places]: &[Cuts; 2], aabb: &Aabb, mut visit: impl FnMut(usize)) {
    let span = places.span(aabb);
    rows.span(aabb).for_each(|row| {
        span.clone()
            .for_each(|place| visit(row * places.count + place))
    });
}

impl Column {
    pub fn pack(&mut self, state: &State) {
        self.packs.clear();
        self.changed.clear();
        for ids in self.ids.chunks(LANES) {
            let (mut pack, mut changed) = (BoxPack::EMPTY, 0);
            for (lane, &id) in ids.iter().enumerate() {
                pack.set(lane, &state.bounds[id].current);
                changed |= u8::from(state.changed_parts.contains(id)) << lane;
            }
            self.packs.push(pack);
            self.changed.push(changed);
        }
    }

    /// Reports each two overlapping boxes of which at least one has changed.
    #[inline(always)]
    pub fn sweep<L: Lanes>(&self, axis: usize, mut found: impl FnMut(PartId, PartId)) {
        for (place, &id) in self.ids.iter().enumerate() {
            let (own_pack, own_lane) = (place / LANES, place % LANES);
            let aabb = self.packs[own_pack].get(own_lane);
            let always = if self.changed[own_pack] >> own_lane & 1 == 1 {
                u8::MAX
            } else {
                0
            };
            let mut later = u64::MAX << (own_lane + 1);
            for (index, pack) in self.packs.iter().enumerate().skip(own_pack) {
                if pack.min[axis].0[0] > aabb.max[axis] {
                    break;
                }
                for lane in set_bits(
                    pack.overlaps::<L>(&aabb) & later & u64::from(self.changed[index] | always),
                ) {
                    found(id, self.ids[index * LANES + lane]);
                }
                later = u64::MAX;
            }
        }
    }
}
