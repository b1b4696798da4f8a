//! A static bounding volume hierarchy, built from the top down by the binned surface area heuristic
//! (Wald 2007, "On fast Construction of SAH-based Bounding Volume Hierarchies").
//!
//! Each node takes the split with the least
//!
//! ```text
//! cost = count(left) · area(left) + count(right) · area(right)
//! ```

use arrayvec::ArrayVec;
use glam::{BVec3A, Vec3A};

use crate::math::{Aabb, Vec3, fast_max};

/// The number of bins. A split is tried between each two.
const BINS: usize = 12;
/// Beyond this depth nodes are split at the median, so no tree is more than twice as deep.
const SAH_LEVELS: usize = 32;
const MAX_DEPTH: usize = 2 * SAH_LEVELS;

#[derive(Clone, Debug, Default)]
pub struct Bvh {
    /// Depth first, so a node's first child comes straight after it.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Aabb,
    /// The node that follows all of this one's descendants.
    next: u32,
    /// The id of the box, if this is a leaf.
    item: u32,
}

impl Bvh {
    pub fn new(mut boxes: Vec<(u32, Aabb)>) -> Self {
        let mut tree = Self {
            nodes: Vec::with_capacity(2 * boxes.len()),
        };
        if !boxes.is_empty() {
            tree.build(&mut boxes, 0);
        }
        tree
    }

    fn build(&mut self, boxes: &mut [(u32, Aabb)], depth: usize) -> Aabb {
        let index = self.nodes.len();
        let (item, mut bounds) = boxes[0];
        self.nodes.push(Node {
            bounds,
            next: 0,
            item,
        });
        if boxes.len() > 1 {
            let middle = split(boxes, depth);
            let (low, high) = boxes.split_at_mut(middle);
            bounds = self
                .build(low, depth + 1)
                .union(&self.build(high, depth + 1));
        }
        (self.nodes[index].bounds, self.nodes[index].next) = (bounds, self.nodes.len() as u32);
        bounds
    }

    /// Visits the boxes that pass a test, always in the same order. If a box passes, so must every
    /// box that contains it. The traversal needs no stack.
    #[inline]
    pub fn each(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            index += 1;
            if !passes(&node.bounds) {
                index = node.next as usize;
            } else if node.next as usize == index {
                visit(node.item);
            }
        }
    }

    /// Visits the boxes whose `distance` is at most `limit`, roughly nearest first. Each visit may
    /// lower the limit. A box must never be nearer than one that contains it.
    #[inline]
    pub fn search(
        &self,
        distance: impl Fn(&Aabb) -> Option<f32>,
        limit: &mut f32,
        mut visit: impl FnMut(u32, &mut f32),
    ) {
        let measure = |index: usize| Some((index, distance(&self.nodes.get(index)?.bounds)?));
        let mut stack = ArrayVec::<(usize, f32), { MAX_DEPTH + 2 }>::new();
        stack.extend(measure(0));
        while let Some((index, nearest)) = stack.pop() {
            let node = &self.nodes[index];
            if nearest > *limit {
                continue;
            }
            if node.next as usize == index + 1 {
                visit(node.item, limit);
                continue;
            }
            let second = self.nodes[index + 1].next as usize;
            match (measure(index + 1), measure(second)) {
                (Some(first), Some(second)) => {
                    let (near, far) = if first.1 <= second.1 {
                        (first, second)
                    } else {
                        (second, first)
                    };
                    stack.push(far);
                    stack.push(near);
                }
                (Some(only), None) | (None, Some(only)) => stack.push(only),
                (None, None) => {}
            }
        }
    }
}

/// Partitions two or more boxes into two groups, and returns the size of the first.
fn split(boxes: &mut [(u32, Aabb)], depth: usize) -> usize {
    let centers = Aabb::around(boxes.iter().map(|(_, aabb)| aabb.center()));
    let axis = centers.size().max_position();
    let bins_per_metre = BINS as f32 / centers.size()[axis];
    if boxes.len() > 4 && depth < SAH_LEVELS && bins_per_metre.is_normal() {
        let bin_of = |aabb: &Aabb| {
            (((aabb.center()[axis] - centers.min[axis]) * bins_per_metre) as usize).min(BINS - 1)
        };
        let mut bins = [(0, Aabb::EMPTY); BINS];
        for (_, aabb) in &*boxes {
            let (count, bounds) = &mut bins[bin_of(aabb)];
            (*count, *bounds) = (*count + 1, bounds.union(aabb));
        }
        let (split_at, mut middle) = (cheapest_split(&bins), 0);
        for index in 0..boxes.len() {
            if bin_of(&boxes[index].1) < split_at {
                boxes.swap(index, middle);
                middle += 1;
            }
        }
        return middle;
    }
    boxes.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
    boxes.len() / 2
}

/// The chance that a query hits a box is proportional to its area. The first and last bins are
/// never empty, so neither side of a split is.
fn cheapest_split(bins: &[(u32, Aabb); BINS]) -> usize {
    let add = |(count, bounds): &mut (u32, Aabb), bin: &(u32, Aabb)| {
        (*count, *bounds) = (*count + bin.0, bounds.union(&bin.1));
        let Vec3 { x, y, z } = bounds.size();
        *count as f32 * (x * y + y * z + z * x)
    };
    let (mut below, mut above) = ((0, Aabb::EMPTY), (0, Aabb::EMPTY));
    let mut costs = [0.0; BINS];
    for split_at in 1..BINS {
        costs[split_at] += add(&mut below, &bins[split_at - 1]);
        costs[BINS - split_at] += add(&mut above, &bins[BINS - split_at]);
    }
    (1..BINS)
        .min_by(|&a, &b| costs[a].total_cmp(&costs[b]))
        .unwrap_or(1)
}

/// A box that moves in a straight line. A ray is such a box with no size.
#[derive(Clone, Copy)]
pub struct SweptAabb {
    min: Vec3A,
    max: Vec3A,
    inverse_velocity: Vec3A,
    moves: BVec3A,
}

impl SweptAabb {
    #[inline]
    pub fn new(start: Aabb, velocity: Vec3) -> Self {
        let inverse_velocity = Vec3A::from(velocity.recip());
        Self {
            min: start.min.into(),
            max: start.max.into(),
            inverse_velocity,
            moves: inverse_velocity.is_finite_mask(),
        }
    }

    /// The first time, from zero on, at which it touches `other`, by the slab test. It is rounded
    /// to be early, never late.
    #[inline(always)]
    pub fn time_of_entry(&self, other: &Aabb) -> Option<f32> {
        const EARLY: f32 = 1.0 - 4.0 * f32::EPSILON;

        let (near, far) = (
            Vec3A::from(other.min) - self.max,
            Vec3A::from(other.max) - self.min,
        );
        let overlaps = near.cmple(Vec3A::ZERO) & far.cmpge(Vec3A::ZERO);
        let (near, far) = (near * self.inverse_velocity, far * self.inverse_velocity);
        let enter = Vec3A::select(self.moves, near.min(far), Vec3A::ZERO).max_element();
        let leave = Vec3A::select(self.moves, near.max(far), Vec3A::INFINITY).min_element();
        let enter = fast_max(enter, 0.0) * EARLY;
        ((self.moves | overlaps).all() & (enter <= leave)).then_some(enter)
    }
}
