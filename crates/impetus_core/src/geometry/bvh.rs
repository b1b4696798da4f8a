//! A static bounding volume hierarchy, built from the top down by the binned surface area heuristic
//! (Wald 2007, "On fast Construction of SAH-based Bounding Volume Hierarchies").
//!
//! Each node takes the split with the least
//!
//! ```text
//! cost = count(left) · area(left) + count(right) · area(right)
//! ```
//!
//! Two levels of splits make one node of four children, whose boxes are tested at once.

use arrayvec::ArrayVec;
use glam::{BVec3A, Vec3A, Vec4};

use crate::math::{Aabb, Vec3, fast_max};

/// The number of bins. A split is tried between each two.
const BINS: usize = 12;
/// Beyond this depth nodes are split at the median, so no tree is more than twice as deep.
const SAH_LEVELS: usize = 32;
/// Each node on the way down leaves at most three children for later.
const STACK: usize = 3 * SAH_LEVELS + 4;
/// Marks a child that is a box's id, rather than a node's index.
const LEAF: u32 = 1 << 31;

#[derive(Clone, Debug, Default)]
pub struct Bvh {
    /// Depth first, from the root.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Node {
    /// The X, Y and Z of its children's boxes. One that is not there is empty.
    min: [Vec4; 3],
    max: [Vec4; 3],
    children: [u32; 4],
    count: usize,
}

impl Node {
    #[inline(always)]
    fn children(&self) -> impl DoubleEndedIterator<Item = (u32, Aabb)> {
        (0..self.count).map(|k| {
            let corner =
                |[x, y, z]: &[Vec4; 3]| Vec3::new(x.as_ref()[k], y.as_ref()[k], z.as_ref()[k]);
            let (min, max) = (corner(&self.min), corner(&self.max));
            (self.children[k], Aabb { min, max })
        })
    }
}

impl Bvh {
    /// The ids are under 2³¹.
    pub fn new(mut boxes: Vec<(u32, Aabb)>) -> Self {
        let mut tree = Self::default();
        if !boxes.is_empty() {
            tree.build(&mut boxes, 0);
        }
        tree.nodes.shrink_to_fit();
        tree
    }

    fn build(&mut self, boxes: &mut [(u32, Aabb)], depth: usize) -> Aabb {
        let (index, mut whole) = (self.nodes.len(), Aabb::EMPTY);
        let mut node = Node {
            min: [Vec4::INFINITY; 3],
            max: [Vec4::NEG_INFINITY; 3],
            children: [0; 4],
            count: 0,
        };
        self.nodes.push(node);
        for group in halves(boxes, depth).flat_map(|half| halves(half, depth + 1)) {
            let (child, bounds) = match group {
                [(id, bounds)] => (LEAF | *id, *bounds),
                _ => (self.nodes.len() as u32, self.build(group, depth + 2)),
            };
            for axis in 0..3 {
                node.min[axis][node.count] = bounds.min[axis];
                node.max[axis][node.count] = bounds.max[axis];
            }
            node.children[node.count] = child;
            (node.count, whole) = (node.count + 1, whole.union(&bounds));
        }
        self.nodes[index] = node;
        whole
    }

    /// Visits the boxes that pass a test, always in the same order. If a box passes, so must every
    /// box that contains it.
    #[inline]
    pub fn each(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        let mut stack = ArrayVec::<u32, STACK>::new();
        stack.extend(self.nodes.first().map(|_| 0));
        while let Some(child) = stack.pop() {
            if child & LEAF != 0 {
                visit(child & !LEAF);
            } else {
                let children = self.nodes[child as usize].children().rev();
                stack.extend(children.filter(|it| passes(&it.1)).map(|it| it.0));
            }
        }
    }

    /// The same for the boxes that overlap another, but quicker, and in another order.
    #[inline]
    pub fn each_overlapping(&self, aabb: &Aabb, mut visit: impl FnMut(u32)) {
        let corners = [aabb.min, aabb.max].map(|corner| corner.to_array().map(Vec4::splat));
        if !self.nodes.is_empty() {
            self.descend(&[0], &corners, &mut visit);
        }
    }

    /// Breadth first, a few nodes at a time. None of those waits for another, so their cache misses overlap.
    fn descend(&self, nodes: &[u32], corners: &[[Vec4; 3]; 2], visit: &mut impl FnMut(u32)) {
        const BREADTH: usize = 16;

        let [min, max] = corners;
        for nodes in nodes.chunks(BREADTH) {
            // Which children pass cannot be predicted, so all are written, and only those are kept.
            let (mut met, mut count) = ([0; 4 * BREADTH], 0);
            for node in nodes.iter().map(|&index| &self.nodes[index as usize]) {
                let meet = |k: usize| node.min[k].cmple(max[k]) & min[k].cmple(node.max[k]);
                let bits = (meet(0) & meet(1) & meet(2)).bitmask() & ((1 << node.count) - 1);
                for (k, child) in node.children.into_iter().enumerate() {
                    met[count % met.len()] = child;
                    count += (bits >> k & 1) as usize;
                }
            }
            let mut inner = 0;
            for place in 0..count {
                if met[place] & LEAF != 0 {
                    visit(met[place] & !LEAF);
                } else {
                    met[inner] = met[place];
                    inner += 1;
                }
            }
            self.descend(&met[..inner], corners, visit);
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
        let mut stack = ArrayVec::<(u32, f32), STACK>::new();
        stack.extend(self.nodes.first().map(|_| (0, f32::NEG_INFINITY)));
        while let Some((child, nearest)) = stack.pop() {
            if nearest > *limit {
                continue;
            }
            if child & LEAF != 0 {
                visit(child & !LEAF, limit);
                continue;
            }
            let first = stack.len();
            for (child, bounds) in self.nodes[child as usize].children().rev() {
                let Some(nearest) = distance(&bounds).filter(|it| it <= limit) else {
                    continue;
                };
                // An insertion sort, which leaves the nearest on top.
                let mut place = stack.len();
                stack.push((child, nearest));
                while place > first && stack[place - 1].1 < nearest {
                    stack.swap(place - 1, place);
                    place -= 1;
                }
            }
        }
    }
}

/// Splits two or more boxes into two groups. One box stays as it is.
fn halves(boxes: &mut [(u32, Aabb)], depth: usize) -> impl Iterator<Item = &mut [(u32, Aabb)]> {
    let middle = if boxes.len() > 1 {
        split(boxes, depth)
    } else {
        1
    };
    let (low, high) = boxes.split_at_mut(middle);
    [low, high].into_iter().filter(|it| !it.is_empty())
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
