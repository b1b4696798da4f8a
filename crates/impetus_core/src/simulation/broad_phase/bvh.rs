//! A dynamic bounding volume hierarchy (BVH) over parts, with eight children to a node.
//!
//! Each tree is built top-down by median splits, and is never rebalanced. New parts get a small
//! tree of their own, and trees of similar size are merged, so there are O(log n) trees and each is
//! well built. This is the logarithmic method (Bentley and Saxe 1980, "Decomposable searching
//! problems I").

use arrayvec::ArrayVec;

use super::wide_aabb::WideAabb;
use crate::math::lanes::{LANES, Lanes};
use crate::math::{Aabb, Vec3};
use crate::simulation::PartId;
use crate::simulation::state::ZoneId;
use crate::simulation::storage::{Table, set_bits};

/// The depth of a traversal's stack: seven siblings wait on each of at most eleven levels.
const MAX_STACK: usize = 80;

/// Where each part's box is. The forests of all zones share one such table.
pub type Leaves = Table<PartId, Option<Leaf>>;

/// The trees of one zone.
#[derive(Default)]
pub struct Forest {
    zone: ZoneId,
    /// Largest first.
    trees: Vec<Tree>,
    /// The parts that are not in a tree yet.
    pending: Vec<(PartId, Aabb)>,
}

#[derive(Clone, Copy)]
pub struct Leaf {
    pub zone: ZoneId,
    node: u32,
    tree: u8,
    lane: u8,
}

#[derive(Default)]
struct Tree {
    /// The root is first.
    nodes: Vec<Node>,
    /// How many parts it was built with.
    built: usize,
    built_cost: f32,
    /// How many of them have not been removed.
    live: usize,
}

impl Tree {
    fn refit(&mut self) {
        // Children come after their parents. The root is no child, so a zero marks a spare lane.
        for index in (0..self.nodes.len()).rev() {
            let Node {
                children,
                is_bottom,
                ..
            } = self.nodes[index];
            for lane in (0..LANES).filter(|&lane| !is_bottom && children[lane] != 0) {
                let aabb = self.nodes[children[lane] as usize].boxes.union();
                self.nodes[index].boxes.set(lane, &aabb);
            }
        }
    }

    /// The summed sizes of the inner boxes. It grows as the parts drift apart, as does the cost of
    /// a query.
    fn cost(&self) -> f32 {
        /// In metres. Without this cap, a half-space would swamp the sum.
        const LONGEST: Vec3 = Vec3::splat(1e3);

        let upper = self.nodes.iter().filter(|node| !node.is_bottom);
        let boxes = upper.flat_map(|node| (0..LANES).map(|lane| node.boxes.get(lane)));
        let costs = boxes.map(|aabb| aabb.size().clamp(Vec3::ZERO, LONGEST).element_sum());
        costs.sum()
    }
}

struct Node {
    boxes: WideAabb,
    /// Part ids in a bottom node, and node indices in any other.
    children: [u32; LANES],
    is_bottom: bool,
}

impl Forest {
    pub fn new(zone: ZoneId) -> Self {
        Self {
            zone,
            ..Self::default()
        }
    }

    pub fn insert(&mut self, id: PartId, aabb: Aabb) {
        self.pending.push((id, aabb));
    }

    pub fn remove(&mut self, leaf: Leaf) {
        self.set(leaf, &Aabb::EMPTY);
        self.trees[usize::from(leaf.tree)].live -= 1;
    }

    pub fn get(
        &self,
        Leaf {
            tree, node, lane, ..
        }: Leaf,
    ) -> Aabb {
        let node = &self.trees[usize::from(tree)].nodes[node as usize];
        node.boxes.get(lane.into())
    }

    #[inline]
    pub fn set(
        &mut self,
        Leaf {
            tree, node, lane, ..
        }: Leaf,
        aabb: &Aabb,
    ) {
        let node = &mut self.trees[usize::from(tree)].nodes[node as usize];
        node.boxes.set(lane.into(), aabb);
    }

    /// A box around all its parts.
    pub fn hull(&self) -> Aabb {
        WideAabb::union_of(self.trees.iter().map(|tree| &tree.nodes[0].boxes))
    }

    /// Refits the trees around their parts, and rebuilds those whose cost has doubled.
    pub fn refit(&mut self, leaves: &mut Leaves) {
        self.trees.iter_mut().for_each(Tree::refit);
        let is_tight = |tree: &&Tree| tree.cost() <= 2.0 * tree.built_cost;
        let tight = self.trees.iter().take_while(is_tight).count();
        while self.trees.len() > tight {
            self.dissolve_smallest();
        }
        self.build_pending(leaves);
    }

    pub fn clear(&mut self, leaves: &mut Leaves) {
        while self.dissolve_smallest() {}
        for (id, _) in self.pending.drain(..) {
            leaves[id] = None;
        }
    }

    /// Builds one tree from the pending parts, from trees that are mostly empty, and from trees
    /// that are not much larger than all that.
    pub fn build_pending(&mut self, leaves: &mut Leaves) {
        let sound = self
            .trees
            .iter()
            .take_while(|tree| 2 * tree.live > tree.built)
            .count();
        while self.trees.len() > sound
            || self
                .trees
                .last()
                .is_some_and(|tree| tree.live <= 2 * self.pending.len())
        {
            self.dissolve_smallest();
        }
        if self.pending.is_empty() {
            return;
        }
        let mut parts = std::mem::take(&mut self.pending);
        self.trees.push(Tree {
            nodes: Vec::new(),
            built: parts.len(),
            built_cost: 0.0,
            live: parts.len(),
        });
        self.build_node(&mut parts, leaves);
        if let Some(tree) = self.trees.last_mut() {
            tree.built_cost = tree.cost();
        }
        parts.clear();
        self.pending = parts;
    }

    /// Makes the smallest tree's parts pending again. Returns whether there was a tree.
    fn dissolve_smallest(&mut self) -> bool {
        let Some(tree) = self.trees.pop() else {
            return false;
        };
        for node in tree.nodes.iter().filter(|node| node.is_bottom) {
            let leaves = (0..LANES).map(|lane| (PartId(node.children[lane]), node.boxes.get(lane)));
            self.pending
                .extend(leaves.filter(|(_, aabb)| *aabb != Aabb::EMPTY));
        }
        true
    }

    /// Adds a node over `parts` to the newest tree, and returns its index and bounds.
    fn build_node(&mut self, parts: &mut [(PartId, Aabb)], leaves: &mut Leaves) -> (u32, Aabb) {
        let tree = self.trees.len() - 1;
        let (index, is_bottom) = (self.trees[tree].nodes.len(), parts.len() <= LANES);
        self.trees[tree].nodes.push(Node {
            boxes: WideAabb::EMPTY,
            children: [0; LANES],
            is_bottom,
        });
        // Every child but the last is a full subtree.
        let share = (0..)
            .map(|level| LANES.pow(level))
            .find(|share| share * LANES >= parts.len())
            .unwrap_or(1);
        if !is_bottom {
            partition(parts, share);
        }
        let mut whole = Aabb::EMPTY;
        for (lane, parts) in parts.chunks_mut(share).enumerate() {
            let (child, aabb) = if is_bottom {
                *leaves.slot(parts[0].0) = Some(Leaf {
                    zone: self.zone,
                    node: index as u32,
                    tree: tree as u8,
                    lane: lane as u8,
                });
                (parts[0].0.0, parts[0].1)
            } else {
                self.build_node(parts, leaves)
            };
            let node = &mut self.trees[tree].nodes[index];
            node.children[lane] = child;
            node.boxes.set(lane, &aabb);
            whole = whole.union(&aabb);
        }
        (index as u32, whole)
    }

    /// Reports each part whose box overlaps `aabb`, in no set order.
    #[inline(always)]
    pub fn query<L: Lanes>(&self, aabb: &Aabb, mut found: impl FnMut(PartId)) {
        let mut stack = [0_u32; MAX_STACK];
        for tree in &self.trees {
            stack[0] = 0;
            let mut waiting = 1;
            while waiting > 0 {
                waiting -= 1;
                let node = &tree.nodes[stack[waiting] as usize];
                for lane in set_bits(node.boxes.overlaps::<L>(aabb)) {
                    if node.is_bottom {
                        found(PartId(node.children[lane]));
                    } else {
                        stack[waiting] = node.children[lane];
                        waiting += 1;
                    }
                }
            }
        }
    }

    /// Visits the parts whose boxes are at most `limit` away by some measure, roughly nearest first.
    /// Each visit may lower the limit. A box that is missed is infinitely far.
    #[inline]
    pub fn search(
        &self,
        distances: impl Fn(&WideAabb) -> [f32; LANES],
        limit: &mut f32,
        mut visit: impl FnMut(PartId, &mut f32),
    ) {
        let mut waiting = ArrayVec::<(f32, u32), MAX_STACK>::new();
        for tree in &self.trees {
            waiting.push((0.0, 0));
            while let Some((distance, index)) = waiting.pop() {
                if distance > *limit {
                    continue;
                }
                let (node, first) = (&tree.nodes[index as usize], waiting.len());
                let (distances, farthest) = (distances(&node.boxes), limit.min(f32::MAX));
                let near = |lane: usize| u64::from(distances[lane] <= farthest) << lane;
                for lane in set_bits((0..LANES).map(near).sum()) {
                    // The nearest is kept last, to be taken first.
                    let mut place = waiting.len();
                    waiting.push((distances[lane], node.children[lane]));
                    while place > first && waiting[place - 1].0 < distances[lane] {
                        waiting.swap(place - 1, place);
                        place -= 1;
                    }
                }
                if node.is_bottom {
                    for (distance, part) in waiting.drain(first..).rev() {
                        if distance <= *limit {
                            visit(PartId(part), limit);
                        }
                    }
                }
            }
        }
    }
}

/// Orders the parts so that each run of `share` lies close together, by median splits along the
/// longest axis.
fn partition(parts: &mut [(PartId, Aabb)], share: usize) {
    if parts.len() <= share {
        return;
    }
    let centers = parts
        .iter()
        .map(|(_, aabb)| Aabb::from_center(aabb.center(), Vec3::ZERO));
    let axis = centers
        .fold(Aabb::EMPTY, |all, center| all.union(&center))
        .size()
        .max_position();
    let middle = parts.len().div_ceil(share) / 2 * share;
    let place = |(_, aabb): &(PartId, Aabb)| aabb.min[axis] + aabb.max[axis];
    parts.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
    let (low, high) = parts.split_at_mut(middle);
    partition(low, share);
    partition(high, share);
}
