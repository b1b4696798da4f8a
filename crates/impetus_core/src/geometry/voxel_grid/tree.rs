//! A persistent binary radix tree of chunks, keyed by their Morton codes (Okasaki and Gill 1998,
//! "Fast Mergeable Integer Maps").
//!
//! An edit copies only the nodes above the chunks that it changes, and shares the rest with the old
//! tree. Each node sums up its chunks, so the tree is also a bounding volume hierarchy (Karras 2012,
//! "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees"). Its form follows
//! from the filled cells alone, so no result depends on the order of the edits.

use std::sync::Arc;

use glam::IVec3;

use super::chunk::{Cells, Chunk};
use super::region::{CELL_BITS, CHUNK_BITS, Region};
use crate::geometry::mass::Moments;

#[derive(Clone, Default)]
pub struct Tree(Option<Arc<Node>>);

struct Node {
    /// The key of one of its chunks. They all agree but for their lowest `level` bits.
    key: u64,
    level: u32,
    summary: Summary,
    content: Content,
}

enum Content {
    Leaf(Chunk),
    Branch([Arc<Node>; 2]),
}

/// What some chunks hold, measured in cells.
#[derive(Clone, Copy, PartialEq)]
pub struct Summary {
    pub bounds: Region,
    pub moments: Moments,
    pub boxes: usize,
    pub chunks: usize,
}

impl Summary {
    fn of_box(region: Region) -> Self {
        let moments = Moments::of_box(region.center(), region.size().as_dvec3());
        Self {
            bounds: region,
            moments,
            boxes: 1,
            chunks: 0,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            moments: self.moments.plus(other.moments),
            boxes: self.boxes + other.boxes,
            chunks: self.chunks + other.chunks,
        }
    }
}

/// The Morton code of a cell's chunk: the bits of its three coordinates, interleaved.
fn key_of(cell: IVec3) -> u64 {
    let [x, y, z] = (cell - Region::ALL.min).as_u64vec3().to_array();
    let bits = (CHUNK_BITS..CELL_BITS).rev();
    bits.fold(0, |key, bit| {
        key << 3 | (x >> bit & 1) << 2 | (z >> bit & 1) << 1 | y >> bit & 1
    })
}

type Subtree<'a> = Option<&'a Arc<Node>>;

impl Node {
    /// `None` if no cell is filled.
    fn leaf(origin: IVec3, cells: Cells) -> Option<Arc<Self>> {
        let boxes = Box::from_iter(cells.boxes(origin));
        let summary = boxes
            .iter()
            .map(|&it| Summary::of_box(it))
            .reduce(Summary::plus)?;
        Some(Arc::new(Self {
            key: key_of(origin),
            level: 0,
            summary: Summary {
                chunks: 1,
                ..summary
            },
            content: Content::Leaf(Chunk {
                origin,
                cells,
                boxes,
            }),
        }))
    }

    fn chunk(&self) -> Option<&Chunk> {
        match &self.content {
            Content::Leaf(chunk) => Some(chunk),
            Content::Branch(_) => None,
        }
    }

    /// The level of a node that held both its chunks and the one with this key.
    fn level_with(&self, key: u64) -> u32 {
        self.level.max(u64::BITS - (self.key ^ key).leading_zeros())
    }

    /// Its chunks on each side of a branch at `level`, which is its own or higher.
    fn halves(self: &Arc<Self>, level: u32) -> [Subtree<'_>; 2] {
        match &self.content {
            Content::Branch([low, high]) if level == self.level => [Some(low), Some(high)],
            _ if self.key >> (level - 1) & 1 == 0 => [Some(self), None],
            _ => [None, Some(self)],
        }
    }

    fn each(&self, enters: &mut impl FnMut(&Summary) -> bool, visit: &mut impl FnMut(&Chunk)) {
        match &self.content {
            _ if !enters(&self.summary) => {}
            Content::Leaf(chunk) => visit(chunk),
            Content::Branch(halves) => halves.iter().for_each(|half| half.each(enters, visit)),
        }
    }

    fn search(
        &self,
        distance: &impl Fn(Region) -> Option<f64>,
        limit: &mut f64,
        visit: &mut impl FnMut(Region, &mut f64),
    ) {
        let is_within = |distance: Option<f64>, limit: f64| distance.is_some_and(|it| it <= limit);
        match &self.content {
            Content::Leaf(chunk) => {
                for &region in &chunk.boxes {
                    if is_within(distance(region), *limit) {
                        visit(region, limit);
                    }
                }
            }
            Content::Branch(halves) => {
                let distances = halves.each_ref().map(|half| distance(half.summary.bounds));
                let nearer = usize::from(distances[1] < distances[0]);
                for side in [nearer, 1 - nearer] {
                    if is_within(distances[side], *limit) {
                        halves[side].search(distance, limit, visit);
                    }
                }
            }
        }
    }
}

fn replaced(tree: Subtree, key: u64, leaf: Option<Arc<Node>>) -> Option<Arc<Node>> {
    let Some(node) = tree.filter(|node| node.level_with(key) > 0) else {
        return leaf;
    };
    let level = node.level_with(key);
    let (side, old) = ((key >> (level - 1) & 1) as usize, node.halves(level));
    let mut halves = old.map(Option::<&_>::cloned);
    halves[side] = replaced(old[side], key, leaf);
    match halves {
        [Some(low), Some(high)] => Some(Arc::new(Node {
            key,
            level,
            summary: low.summary.plus(high.summary),
            content: Content::Branch([low, high]),
        })),
        [low, high] => low.or(high),
    }
}

fn compare(trees: [Subtree; 2], visit: &mut impl FnMut(IVec3, [Cells; 2])) {
    let level = match trees {
        [Some(a), Some(b)] if !Arc::ptr_eq(a, b) => a.level_with(b.key).max(b.level),
        [Some(only), None] | [None, Some(only)] => only.level,
        _ => return,
    };
    if level > 0 {
        let [a, b] = trees.map(|tree| tree.map_or([None; 2], |node| node.halves(level)));
        return (0..2).for_each(|side| compare([a[side], b[side]], visit));
    }
    let chunks = trees.map(|tree| tree?.chunk());
    let cells = chunks.map(|chunk| chunk.map_or(Cells::default(), |it| it.cells));
    if let Some(chunk) = chunks[0].or(chunks[1]).filter(|_| cells[0] != cells[1]) {
        visit(chunk.origin, cells);
    }
}

impl Tree {
    /// `None` if it is empty.
    pub fn summary(&self) -> Option<&Summary> {
        Some(&self.0.as_ref()?.summary)
    }

    /// The chunk that holds a cell, unless it is empty.
    pub fn chunk_at(&self, cell: IVec3) -> Option<&Chunk> {
        Region::ALL.contains(Region::of_cell(cell)).then_some(())?;
        let (key, mut node) = (key_of(cell), self.0.as_ref()?);
        while let Content::Branch(halves) = &node.content {
            node = &halves[(key >> (node.level - 1) & 1) as usize];
        }
        node.chunk().filter(|_| node.key == key)
    }

    /// The box that holds a cell, if it is filled.
    pub fn box_at(&self, cell: IVec3) -> Option<Region> {
        let mut boxes = self.chunk_at(cell)?.boxes.iter().copied();
        boxes.find(|it| it.contains(Region::of_cell(cell)))
    }

    /// Changes the cells of the chunk whose lowest cell is `origin`.
    pub fn edit(&mut self, origin: IVec3, edit: impl FnOnce(Cells) -> Cells) {
        let old = self
            .chunk_at(origin)
            .map_or(Cells::default(), |it| it.cells);
        let new = edit(old);
        if new != old {
            self.0 = replaced(self.0.as_ref(), key_of(origin), Node::leaf(origin, new));
        }
    }

    /// Visits the chunks in order, but none below a node that it does not enter.
    pub fn each(&self, mut enters: impl FnMut(&Summary) -> bool, mut visit: impl FnMut(&Chunk)) {
        self.0
            .iter()
            .for_each(|root| root.each(&mut enters, &mut visit));
    }

    /// Visits the boxes that pass a test. If a box passes, so must every region that contains it.
    pub fn each_box(&self, passes: impl Fn(Region) -> bool, mut visit: impl FnMut(Region)) {
        self.each(
            |summary| passes(summary.bounds),
            |chunk| {
                chunk
                    .boxes
                    .iter()
                    .filter(|&&it| passes(it))
                    .for_each(|&it| visit(it))
            },
        );
    }

    /// Visits the boxes whose `distance` is at most `limit`, roughly nearest first. Each visit may
    /// lower the limit.
    pub fn search(
        &self,
        distance: impl Fn(Region) -> Option<f64>,
        mut limit: f64,
        mut visit: impl FnMut(Region, &mut f64),
    ) {
        self.0
            .iter()
            .for_each(|root| root.search(&distance, &mut limit, &mut visit));
    }

    /// How many of a region's cells are filled.
    pub fn count_in(&self, region: Region) -> u64 {
        let (mut whole, mut cut) = (0, 0);
        self.each(
            |summary| {
                let is_inside = region.contains(summary.bounds);
                whole += if is_inside {
                    summary.moments.volume as u64
                } else {
                    0
                };
                !is_inside && region.intersection(summary.bounds).is_some()
            },
            |chunk| {
                let inside = chunk.boxes.iter().filter_map(|it| it.intersection(region));
                cut += inside.map(Region::volume).sum::<u64>();
            },
        );
        whole + cut
    }

    /// Visits each chunk that differs, with its lowest cell and its cells in this tree and in the
    /// other. It skips what the two share.
    pub fn compare(&self, other: &Self, mut visit: impl FnMut(IVec3, [Cells; 2])) {
        compare([self.0.as_ref(), other.0.as_ref()], &mut visit);
    }
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        let mut is_same = self.summary() == other.summary();
        if is_same {
            self.compare(other, |_, _| is_same = false);
        }
        is_same
    }
}
