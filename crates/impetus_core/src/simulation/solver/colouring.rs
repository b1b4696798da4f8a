//! Sorts a group's constraints by colour, into batches of eight.

use std::ops::Range;

use super::solver_bodies::DUMMY;
use crate::math::lanes::LANES;
use crate::simulation::BodyId;
use crate::simulation::batch_class::BatchClass;
use crate::simulation::islands::Edge;
use crate::simulation::state::OVERFLOW_COLOUR;
use crate::simulation::tuning::GROUP_SIZE;
use crate::simulation::workers::{Shared, Workers, chunks, even_share};

const OVERFLOW: usize = OVERFLOW_COLOUR as usize;
/// In a large group they are first sorted into regions of so many bodies. A thread then works on much
/// the same bodies in every colour, and finds them in its own cache.
const BODIES_PER_REGION: usize = 256;
const MAX_REGIONS: usize = 32;
/// Fewer links are sorted sooner than a further thread's counts are added up.
const LINKS_PER_SORTER: usize = 2048;

#[derive(Default)]
pub struct Constraints {
    /// Eight for each batch.
    links: Vec<Link>,
    /// The batches of each colour in use. No two batches of a colour share a body, nor do two lanes.
    pub colours: Vec<Range<usize>>,
    sorters: Vec<Sorter>,
}

/// One thread's part in the sort.
#[derive(Default)]
struct Sorter {
    /// For each kind of link, first how many it has, and then where its next one goes.
    next: Vec<u32>,
    /// A bit for each colour that it has.
    colours: u128,
}

/// A contact or a joint between two solver bodies.
#[derive(Clone, Copy)]
pub struct Link {
    id: u32,
    colour: u8,
    class: BatchClass,
    pub indices: [u32; 2],
    pub bodies: [BodyId; 2],
}

impl Link {
    const PADDING: Self = Self {
        id: u32::MAX,
        colour: 0,
        class: BatchClass::A,
        indices: [DUMMY; 2],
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

    /// Of a contact.
    #[inline(always)]
    pub fn point_count(&self) -> usize {
        self.id().map_or(0, |_| self.class.index() + 1)
    }
}

/// Joints seldom come and go, so the same greedy choice in each step is as steady as a kept colour.
pub fn colour_joints(joints: &mut [Link], body_count: usize, taken: &mut Vec<u64>) {
    taken.clear();
    taken.resize(body_count, 0);
    for link in joints {
        let [a, b] = link.indices.map(|solver_index| solver_index as usize);
        let colour = (taken[a] | taken[b]).trailing_ones();
        let bit = 1_u64.checked_shl(colour).unwrap_or(0);
        (taken[a], taken[b]) = (taken[a] | bit, taken[b] | bit);
        link.colour = colour as u8;
    }
}

/// The order of a group's links: by colour, region and shape.
#[derive(Clone, Copy)]
struct Kinds {
    region_shift: u32,
    last_region: usize,
}

impl Kinds {
    fn new(links: usize, body_count: usize) -> Self {
        let region = (body_count / MAX_REGIONS).max(BODIES_PER_REGION);
        let region_shift = region.next_power_of_two().ilog2();
        // A small group is solved by one thread.
        let is_large = links > 2 * GROUP_SIZE;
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
    fn of(self, link: &Link) -> usize {
        let region = (link.indices[0] as usize >> self.region_shift).min(self.last_region);
        self.of_colour(link.colour()).start + region * BatchClass::COUNT + link.class.index()
    }
}

/// A link that found no colour may share a body with any other, so it takes a batch for itself.
#[inline(always)]
fn lanes_taken(colour: usize) -> u32 {
    if colour == OVERFLOW { LANES as u32 } else { 1 }
}

impl Constraints {
    pub fn batch_count(&self) -> usize {
        self.links.len() / LANES
    }

    #[inline(always)]
    pub fn batch(&self, index: usize) -> &[Link; LANES] {
        &self.links.as_chunks().0[index]
    }

    /// The batch after this one, or nothing.
    #[inline(always)]
    pub fn after(&self, index: usize) -> &[Link] {
        let next = (index + 1) * LANES;
        self.links.get(next..next + LANES).unwrap_or_default()
    }

    /// A counting sort of the links in some piles. It is stable, so the threads do not affect it.
    #[allow(unsafe_code)]
    pub fn sort(&mut self, piles: &[&[Link]], body_count: usize, workers: Workers) {
        self.colours.clear();
        let total = piles.iter().map(|links| links.len()).sum();
        if total == 0 {
            return self.links.clear();
        }
        let kinds = Kinds::new(total, body_count);
        let count = workers
            .size()
            .min(piles.len())
            .min(1 + total / LINKS_PER_SORTER);
        if self.sorters.len() < count {
            self.sorters.resize_with(count, Sorter::default);
        }
        let piles_of = |sorter: usize| {
            let own = even_share(piles.len(), count, sorter);
            piles[own].iter().copied()
        };

        workers.for_each(chunks(&mut self.sorters[..count], 1), |index, sorter| {
            sorter[0].count(piles_of(index), kinds);
        });
        self.make_room(count, kinds);
        // SAFETY: each sorter has been given places of its own for the links that it counted.
        let links = unsafe { Shared::new(&mut self.links) };
        workers.for_each(chunks(&mut self.sorters[..count], 1), |index, sorter| {
            piles_of(index).flatten().for_each(|link| {
                let place = &mut sorter[0].next[kinds.of(link)];
                links.set(*place as usize, *link);
                *place += lanes_taken(link.colour());
            });
        });
    }

    /// Turns the sorters' counts into places. Each colour starts a new batch.
    fn make_room(&mut self, sorters: usize, kinds: Kinds) {
        let sorters = &mut self.sorters[..sorters];
        let in_use = sorters.iter().fold(0, |all, sorter| all | sorter.colours);
        let mut end = 0;
        for colour in (0..=OVERFLOW).filter(|colour| in_use >> colour & 1 == 1) {
            let start = end;
            for kind in kinds.of_colour(colour) {
                for sorter in &mut *sorters {
                    let count = std::mem::replace(&mut sorter.next[kind], end as u32);
                    end += (count * lanes_taken(colour)) as usize;
                }
            }
            let filled = if colour == OVERFLOW { start } else { end };
            end = usize::next_multiple_of(end, LANES);
            self.links.resize(self.links.len().max(end), Link::PADDING);
            self.links[filled..end].fill(Link::PADDING);
            let batches = start / LANES..end / LANES;
            if colour == OVERFLOW {
                self.colours.extend(batches.map(|batch| batch..batch + 1));
            } else {
                self.colours.push(batches);
            }
        }
        self.links.truncate(end);
    }
}

impl Sorter {
    fn count<'a>(&mut self, piles: impl Iterator<Item = &'a [Link]>, kinds: Kinds) {
        self.next.clear();
        self.next.resize(kinds.of_colour(OVERFLOW).end, 0);
        piles
            .flatten()
            .for_each(|link| self.next[kinds.of(link)] += 1);
        let has = |&colour: &usize| {
            self.next[kinds.of_colour(colour)]
                .iter()
                .any(|&count| count > 0)
        };
        self.colours = (0..=OVERFLOW).filter(has).map(|colour| 1 << colour).sum();
    }
}
