//! Minimum degree ordering (Tinney and Walker 1967): the order in which to eliminate an assembly's bodies.
//!
//! Eliminating a body couples all its remaining neighbours to each other. Those new blocks of the matrix are
//! its *fill*. So the body with the fewest neighbours goes first, and ties go to the lower number. A tree is
//! taken leaf by leaf, and has no fill.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

const WAITING: u32 = u32::MAX;

/// The sparsity pattern: the blocks right of the diagonal, fill included, in compressed rows. Bodies are
/// numbered in their order of elimination.
#[derive(Clone, Default)]
pub struct Pattern {
    /// Where each body's blocks begin, and then where the last one's end.
    starts: Vec<u32>,
    /// The later body of each block. A body's are in order.
    neighbours: Vec<u32>,
}

impl Pattern {
    pub fn block_count(&self) -> usize {
        self.neighbours.len()
    }

    #[inline(always)]
    pub fn blocks_of(&self, body: usize) -> Range<usize> {
        self.starts[body] as usize..self.starts[body + 1] as usize
    }

    #[inline(always)]
    pub fn neighbour(&self, block: usize) -> usize {
        self.neighbours[block] as usize
    }

    pub fn block_between(&self, [earlier, later]: [usize; 2]) -> usize {
        let blocks = self.blocks_of(earlier);
        blocks.start + self.neighbours[blocks].partition_point(|&body| (body as usize) < later)
    }
}

#[derive(Clone, Default)]
pub struct Ordering {
    /// Each body's place in the order.
    ranks: Vec<u32>,
    /// Its neighbours still have the bodies' original numbers.
    found: Pattern,
    leaf_count: usize,
    /// Each body's degree, and the exclusive or of its neighbours. For a leaf, that is its one neighbour.
    tallies: Vec<[u32; 2]>,
    adjacent: Vec<Vec<u32>>,
    queue: BinaryHeap<Reverse<(usize, u32)>>,
}

impl Ordering {
    /// Returns `false`, and gives up, if a factorisation would take more than `budget` products of blocks.
    pub fn find(
        &mut self,
        count: usize,
        edges: impl Iterator<Item = [u32; 2]> + Clone,
        budget: usize,
    ) -> bool {
        self.ranks.clear();
        self.ranks.resize(count, WAITING);
        self.found.neighbours.clear();
        self.found.starts.clear();
        self.found.starts.push(0);
        self.strip_leaves(edges.clone());
        self.leaf_count == count || self.order_core(edges, budget)
    }

    fn eliminate(&mut self, body: u32) {
        self.ranks[body as usize] = self.found.starts.len() as u32 - 1;
        self.found.starts.push(self.found.neighbours.len() as u32);
    }

    /// Eliminates leaves for as long as there are any. That is all of a tree.
    fn strip_leaves(&mut self, edges: impl Iterator<Item = [u32; 2]>) {
        self.tallies.clear();
        self.tallies.resize(self.ranks.len(), [0; 2]);
        for [a, b] in edges {
            for (own, other) in [(a, b), (b, a)] {
                let [degree, others] = self.tallies[own as usize];
                self.tallies[own as usize] = [degree + 1, others ^ other];
            }
        }
        for mut body in 0..self.ranks.len() as u32 {
            while self.ranks[body as usize] == WAITING && self.tallies[body as usize][0] <= 1 {
                let [degree, neighbour] = self.tallies[body as usize];
                self.found
                    .neighbours
                    .extend((degree == 1).then_some(neighbour));
                self.eliminate(body);
                if degree == 1 {
                    let [degree, others] = self.tallies[neighbour as usize];
                    self.tallies[neighbour as usize] = [degree - 1, others ^ body];
                    body = neighbour;
                }
            }
        }
        self.leaf_count = self.found.starts.len() - 1;
    }

    /// Orders what is left: the loops.
    fn order_core(&mut self, edges: impl Iterator<Item = [u32; 2]>, mut budget: usize) -> bool {
        let count = self.ranks.len();
        self.adjacent
            .resize_with(count.max(self.adjacent.len()), Vec::new);
        self.adjacent[..count].iter_mut().for_each(Vec::clear);
        for [a, b] in edges.filter(|edge| {
            edge.iter()
                .all(|&body| self.ranks[body as usize] == WAITING)
        }) {
            self.adjacent[a as usize].push(b);
            self.adjacent[b as usize].push(a);
        }
        self.queue.clear();
        for (body, adjacent) in (0..).zip(&mut self.adjacent[..count]) {
            adjacent.sort_unstable();
            adjacent.dedup();
            self.queue.push(Reverse((adjacent.len(), body)));
        }
        while let Some(Reverse((degree, body))) = self.queue.pop() {
            if self.ranks[body as usize] != WAITING || degree != self.adjacent[body as usize].len()
            {
                continue;
            }
            let Some(left) = budget.checked_sub(degree * (degree + 1) / 2) else {
                return false;
            };
            budget = left;
            let first = self.found.neighbours.len();
            self.found.neighbours.extend(&self.adjacent[body as usize]);
            self.eliminate(body);
            let clique = &self.found.neighbours[first..];
            for &neighbour in clique {
                let adjacent = &mut self.adjacent[neighbour as usize];
                adjacent.retain(|&other| other != body);
                for &other in clique.iter().filter(|&&other| other != neighbour) {
                    if let Err(place) = adjacent.binary_search(&other) {
                        adjacent.insert(place, other);
                    }
                }
                self.queue.push(Reverse((adjacent.len(), neighbour)));
            }
        }
        true
    }

    pub fn rank_of(&self, body: u32) -> usize {
        self.ranks[body as usize] as usize
    }

    /// Whether the body is in a loop, or between two. This is known even if [`Self::find`] gave up.
    pub fn is_in_core(&self, body: u32) -> bool {
        self.rank_of(body) >= self.leaf_count
    }

    pub fn write_pattern(&self, pattern: &mut Pattern) {
        pattern.starts.clone_from(&self.found.starts);
        pattern.neighbours.clear();
        let ranks = self
            .found
            .neighbours
            .iter()
            .map(|&body| self.ranks[body as usize]);
        pattern.neighbours.extend(ranks);
        for body in self.leaf_count..self.ranks.len() {
            let blocks = pattern.blocks_of(body);
            pattern.neighbours[blocks].sort_unstable();
        }
    }
}
