//! Graph colouring (Catto 2024, "SIMD Matters"): sorts a group's constraints into SIMD batches.
//!
//! No two constraints of one colour share a dynamic body. So a colour can be solved in any order, on any
//! lanes and threads, with the same result. A contact keeps its colour in the state from step to step.
//! Joints are coloured here.

use std::ops::Range;

use super::solver_bodies::DUMMY_BODY;
use crate::math::lanes::Lanes;
use crate::simulation::BodyId;
use crate::simulation::batch_class::BatchClass;
use crate::simulation::islands::Edge;
use crate::simulation::state::OVERFLOW_COLOUR;
use crate::simulation::tuning::GROUP_SIZE;
use crate::simulation::workers::{Shared, Workers, chunks, even_share};

const OVERFLOW: usize = OVERFLOW_COLOUR as usize;
/// In a large group, each colour is also sorted into regions of this many bodies. A thread then works on
/// much the same bodies in every colour, and finds them in its own cache.
const BODIES_PER_REGION: usize = 256;
const MAX_REGIONS: usize = 32;
/// With fewer constraints than this, one more thread costs more than it saves.
const CONSTRAINTS_PER_SORTER: usize = 2048;
/// A batch that is not full looks so many batches ahead for more.
const LOOKAHEAD_BATCHES: usize = 3;

/// Constraints in the order in which they are solved.
#[derive(Default)]
pub struct ColouredConstraints {
    /// One for each lane of each batch.
    constraints: Vec<Constraint>,
    /// Runs of batches, to be solved one after another. No two lanes of a batch share a body. For several threads each
    /// run is a colour, so its batches share none either. A lone thread gets one run.
    pub colours: Vec<Range<usize>>,
    sorters: Vec<Sorter>,
    /// For a lone thread: the sorted constraints, and for each body the last batch that met it.
    waiting: Vec<Constraint>,
    marks: Vec<u32>,
}

/// One thread's part in the sort.
#[derive(Default)]
struct Sorter {
    /// For each sort key: first this thread's count of constraints, and then where its next one goes.
    next: Vec<u32>,
    /// A bit for each colour that it has.
    colours: u128,
}

/// A contact or a joint, as the solver refers to it.
#[derive(Clone, Copy)]
pub struct Constraint {
    /// Its pair id or joint id.
    id: u32,
    colour: u8,
    class: BatchClass,
    /// Its two solver bodies.
    pub indices: [u32; 2],
    pub bodies: [BodyId; 2],
}

impl Constraint {
    const PADDING: Self = Self {
        id: u32::MAX,
        colour: 0,
        class: BatchClass::A,
        indices: [DUMMY_BODY; 2],
        bodies: [BodyId(0); 2],
    };

    /// `None` in a lane that is not used.
    #[inline(always)]
    pub fn id(&self) -> Option<usize> {
        (self.id != u32::MAX).then_some(self.id as usize)
    }

    #[inline(always)]
    pub fn new(edge: &Edge, indices: [u32; 2]) -> Self {
        Self {
            id: edge.id,
            colour: edge.colour,
            class: edge.class,
            indices,
            bodies: edge.bodies,
        }
    }

    #[inline(always)]
    fn colour(&self) -> usize {
        self.colour.into()
    }

    /// For a contact. Zero in a lane that is not used.
    #[inline(always)]
    pub fn point_count(&self) -> usize {
        self.id().map_or(0, |_| self.class.index() + 1)
    }
}

/// Greedy colouring: each joint takes the lowest colour that both its bodies have free. Joints seldom come
/// and go, so the result is as steady as a stored colour.
pub fn colour_joints(joints: &mut [Constraint], body_count: usize, taken: &mut Vec<u64>) {
    taken.clear();
    taken.resize(body_count, 0);
    for constraint in joints {
        let [a, b] = constraint.indices.map(|solver_index| solver_index as usize);
        let colour = (taken[a] | taken[b]).trailing_ones();
        let bit = 1_u64.checked_shl(colour).unwrap_or(0);
        (taken[a], taken[b]) = (taken[a] | bit, taken[b] | bit);
        constraint.colour = colour as u8;
    }
}

/// The sort key of a constraint: its colour, then its region, then its batch class.
#[derive(Clone, Copy)]
struct SortKeys {
    region_shift: u32,
    last_region: usize,
}

impl SortKeys {
    fn new(constraints: usize, body_count: usize) -> Self {
        let region = (body_count / MAX_REGIONS).max(BODIES_PER_REGION);
        let region_shift = region.next_power_of_two().ilog2();
        // A small group is solved by one thread.
        let is_large = constraints > 2 * GROUP_SIZE;
        Self {
            region_shift,
            last_region: if is_large {
                body_count >> region_shift
            } else {
                0
            },
        }
    }

    fn of_colour(self, colour: usize) -> Range<usize> {
        let count = (self.last_region + 1) * BatchClass::COUNT;
        colour * count..(colour + 1) * count
    }

    #[inline(always)]
    fn of(self, constraint: &Constraint) -> usize {
        let region = (constraint.indices[0] as usize >> self.region_shift).min(self.last_region);
        self.of_colour(constraint.colour()).start
            + region * BatchClass::COUNT
            + constraint.class.index()
    }
}

/// A constraint that found no free colour may share a body with any other, so it gets a batch to itself.
#[inline(always)]
fn lanes_taken(colour: usize, lanes: usize) -> u32 {
    if colour == OVERFLOW { lanes as u32 } else { 1 }
}

impl ColouredConstraints {
    pub fn batch_count(&self) -> usize {
        self.colours.last().map_or(0, |last| last.end)
    }

    #[inline(always)]
    pub fn batch<L: Lanes>(&self, index: usize) -> &[Constraint] {
        &self.constraints[index * L::COUNT..][..L::COUNT]
    }

    /// The next batch, for prefetching. Empty after the last.
    #[inline(always)]
    pub fn after<L: Lanes>(&self, index: usize) -> &[Constraint] {
        let next = (index + 1) * L::COUNT;
        self.constraints
            .get(next..next + L::COUNT)
            .unwrap_or_default()
    }

    /// A parallel counting sort. It is stable, so the number of threads does not affect the result.
    #[allow(unsafe_code)]
    pub fn sort(
        &mut self,
        buckets: &[&[Constraint]],
        body_count: usize,
        lanes: usize,
        workers: Workers,
    ) {
        self.colours.clear();
        let total = buckets.iter().map(|constraints| constraints.len()).sum();
        if total == 0 {
            return self.constraints.clear();
        }
        let keys = SortKeys::new(total, body_count);
        let count = workers
            .size()
            .min(buckets.len())
            .min(1 + total / CONSTRAINTS_PER_SORTER);
        if self.sorters.len() < count {
            self.sorters.resize_with(count, Sorter::default);
        }
        let buckets_of = |sorter: usize| {
            let own = even_share(buckets.len(), count, sorter);
            buckets[own].iter().copied()
        };

        workers.for_each(chunks(&mut self.sorters[..count], 1), |index, sorter| {
            sorter[0].count(buckets_of(index), keys);
        });
        // A lone thread forms the batches afterwards, and so needs no padding yet.
        let is_alone = workers.size() == 1;
        let width = if is_alone { 1 } else { lanes };
        self.make_room(count, keys, width);
        // SAFETY: each sorter has been given places of its own for the links that it counted.
        let constraints = unsafe { Shared::new(&mut self.constraints) };
        workers.for_each(chunks(&mut self.sorters[..count], 1), |index, sorter| {
            buckets_of(index).flatten().for_each(|constraint| {
                let place = &mut sorter[0].next[keys.of(constraint)];
                constraints.set(*place as usize, *constraint);
                *place += lanes_taken(constraint.colour(), width);
            });
        });
        if is_alone {
            self.schedule_batches(body_count, lanes);
        }
    }

    /// List scheduling: fills each colour's last batch with constraints of later colours. Each body still meets its
    /// constraints in the same order, so the result is the same. But one thread must then solve them all.
    fn schedule_batches(&mut self, body_count: usize, lanes: usize) {
        let Self {
            constraints,
            waiting,
            marks,
            ..
        } = self;
        std::mem::swap(constraints, waiting);
        constraints.clear();
        marks.clear();
        marks.resize(body_count, 0);
        let (mut rest, mut batches) = (&mut waiting[..], 0);
        while !rest.is_empty() {
            batches += 1;
            let is_of_one_colour = (rest.get(lanes - 1))
                .is_some_and(|last| last.colour == rest[0].colour && last.colour() != OVERFLOW);
            let count = if is_of_one_colour {
                lanes
            } else {
                bring_forward(rest, lanes, batches, marks)
            };
            constraints.extend_from_slice(&rest[..count]);
            constraints.resize(batches as usize * lanes, Constraint::PADDING);
            rest = &mut rest[count..];
        }
        self.colours.clear();
        self.colours.push(0..batches as usize);
    }

    /// A prefix sum, which turns the sorters' counts into places. Each colour starts a new batch.
    fn make_room(&mut self, sorters: usize, keys: SortKeys, lanes: usize) {
        let sorters = &mut self.sorters[..sorters];
        let in_use = sorters.iter().fold(0, |all, sorter| all | sorter.colours);
        let mut end = 0;
        for colour in (0..=OVERFLOW).filter(|colour| in_use >> colour & 1 == 1) {
            let start = end;
            for key in keys.of_colour(colour) {
                for sorter in &mut *sorters {
                    let count = std::mem::replace(&mut sorter.next[key], end as u32);
                    end += (count * lanes_taken(colour, lanes)) as usize;
                }
            }
            let filled = if colour == OVERFLOW { start } else { end };
            end = usize::next_multiple_of(end, lanes);
            self.constraints
                .resize(self.constraints.len().max(end), Constraint::PADDING);
            self.constraints[filled..end].fill(Constraint::PADDING);
            let batches = start / lanes..end / lanes;
            if colour == OVERFLOW {
                self.colours.extend(batches.map(|batch| batch..batch + 1));
            } else {
                self.colours.push(batches);
            }
        }
        self.constraints.truncate(end);
    }
}

/// Moves to the front up to `lanes` constraints that share no body with any before them, and returns how many.
/// It marks the bodies that it has seen with this `batch`.
fn bring_forward(rest: &mut [Constraint], lanes: usize, batch: u32, marks: &mut [u32]) -> usize {
    let mut count = 0;
    for place in 0..rest.len().min(LOOKAHEAD_BATCHES * lanes) {
        marks[DUMMY_BODY as usize] = 0;
        let [a, b] =
            (rest[place].indices).map(|body| std::mem::replace(&mut marks[body as usize], batch));
        if a != batch && b != batch {
            rest[count..=place].rotate_right(1);
            count += 1;
            if count == lanes {
                break;
            }
        }
    }
    count
}

impl Sorter {
    fn count<'a>(&mut self, buckets: impl Iterator<Item = &'a [Constraint]>, keys: SortKeys) {
        self.next.clear();
        self.next.resize(keys.of_colour(OVERFLOW).end, 0);
        buckets
            .flatten()
            .for_each(|constraint| self.next[keys.of(constraint)] += 1);
        let has = |&colour: &usize| {
            self.next[keys.of_colour(colour)]
                .iter()
                .any(|&count| count > 0)
        };
        self.colours = (0..=OVERFLOW).filter(has).map(|colour| 1 << colour).sum();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::Dice;

    /// Some bodies have many constraints, and the first has more than there are colours.
    fn random_constraints(dice: &mut Dice, count: u32, bodies: usize) -> Vec<Constraint> {
        let random = |id| {
            let most = 1 + dice.below(bodies - 1);
            let first = 1 + dice.below(most) * dice.below(4).min(1);
            let second = (first + 1 + dice.below(bodies - 1)) % bodies * dice.below(3).min(1);
            Constraint {
                id,
                indices: [first as u32, second as u32],
                ..Constraint::PADDING
            }
        };
        let (mut all, mut taken) = (Vec::from_iter((0..count).map(random)), vec![0_u64; bodies]);
        for constraint in &mut all {
            let [a, b] = constraint.indices.map(|it| it as usize);
            constraint.colour = (taken[a] | taken[b]).trailing_ones() as u8;
            for body in [a, b].into_iter().filter(|&it| it != DUMMY_BODY as usize) {
                taken[body] |= 1_u64.checked_shl(constraint.colour.into()).unwrap_or(0);
            }
        }
        all
    }

    #[test]
    fn a_lone_threads_batches_keep_each_bodys_order_and_are_fewer() {
        let (mut dice, mut sorted) = (Dice(4), ColouredConstraints::default());
        let (mut by_colour, mut scheduled) = (0, 0);
        for case in 0..200 {
            let (lanes, bodies) = ([8, 16][case % 2], 2 + dice.below(200));
            let mut all = random_constraints(&mut dice, 1 + 2 * case as u32, bodies);
            sorted.sort(&[&all], bodies, lanes, Workers::ALONE);
            all.sort_by_key(|it| it.colour);
            for body in 1..bodies as u32 {
                let has = |it: &&Constraint| it.indices.contains(&body);
                let order =
                    |list: &[Constraint]| Vec::from_iter(list.iter().filter(has).map(|it| it.id));
                assert_eq!(order(&sorted.constraints), order(&all), "{case}");
                assert!(
                    sorted
                        .constraints
                        .chunks(lanes)
                        .all(|it| order(it).len() <= 1),
                    "{case}"
                );
            }
            scheduled += sorted.batch_count();
            by_colour += (all.chunk_by(|a, b| a.colour == b.colour))
                .map(|it| (it.len() * lanes_taken(it[0].colour(), lanes) as usize).div_ceil(lanes))
                .sum::<usize>();
        }
        assert!(scheduled < by_colour, "{scheduled} of {by_colour}");
    }
}
