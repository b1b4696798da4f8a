//! Finds parts by their boxes, with a [BVH](super::bvh) for each zone.

use super::bvh::{Forest, Leaf, Leaves};
use super::wide_aabb::WideAabb;
use crate::math::Aabb;
use crate::math::lanes::{LANES, Lanes};
use crate::simulation::PartId;
use crate::simulation::state::ZoneId;

/// All boxes are relative to their zones.
#[derive(Default)]
pub struct PartBvh {
    /// By zone.
    forests: Vec<Forest>,
    leaves: Leaves,
}

impl PartBvh {
    /// Queries find the part after the next [`Self::build_pending`].
    pub fn insert(&mut self, id: PartId, zone: ZoneId, aabb: Aabb) {
        while self.forests.len() <= zone.index() {
            (self.forests).push(Forest::new(ZoneId(self.forests.len() as u16)));
        }
        self.forests[zone.index()].insert(id, aabb);
    }

    /// Does nothing for a part that is not in a tree.
    pub fn remove(&mut self, id: PartId) {
        if let Some(leaf) = self.leaf(id) {
            self.leaves[id] = None;
            self.forests[leaf.zone.index()].remove(leaf);
        }
    }

    /// Inserts a part with this box, or with `None` removes it. It does nothing if that is so already.
    pub fn replace(&mut self, id: PartId, place: Option<(ZoneId, Aabb)>) {
        let held = |leaf: Leaf| (leaf.zone, self.forests[leaf.zone.index()].get(leaf));
        if self.leaf(id).map(held) != place {
            self.remove(id);
            place.inspect(|&(zone, aabb)| self.insert(id, zone, aabb));
        }
    }

    /// Gives a part a new box, in its old place in a tree if it has one. Queries are right again
    /// after [`Self::refit`].
    #[inline]
    pub fn update(&mut self, id: PartId, zone: ZoneId, aabb: Aabb) {
        match self.leaf(id).filter(|leaf| leaf.zone == zone) {
            Some(leaf) => self.forests[zone.index()].set(leaf, &aabb),
            None => self.replace(id, Some((zone, aabb))),
        }
    }

    /// More than any id that it holds.
    pub fn slots(&self) -> usize {
        self.leaves.slots().len()
    }

    #[inline]
    fn leaf(&self, id: PartId) -> Option<Leaf> {
        *self.leaves.get(id)?
    }

    pub fn refit(&mut self) {
        (self.forests.iter_mut()).for_each(|it| it.refit(&mut self.leaves));
    }

    pub fn clear(&mut self) {
        (self.forests.iter_mut()).for_each(|it| it.clear(&mut self.leaves));
    }

    pub fn build_pending(&mut self) {
        (self.forests.iter_mut()).for_each(|it| it.build_pending(&mut self.leaves));
    }

    /// A box around all the parts of a zone.
    pub fn hull(&self, zone: ZoneId) -> Aabb {
        (self.forests.get(zone.index())).map_or(Aabb::EMPTY, Forest::hull)
    }

    /// [`Forest::query`] in one zone.
    #[inline(always)]
    pub fn query<L: Lanes>(&self, zone: ZoneId, aabb: &Aabb, found: impl FnMut(PartId)) {
        if let Some(forest) = self.forests.get(zone.index()) {
            forest.query::<L>(aabb, found);
        }
    }

    /// [`Forest::search`] in one zone.
    #[inline]
    pub fn search(
        &self,
        zone: ZoneId,
        distances: impl Fn(&WideAabb) -> [f32; LANES],
        limit: &mut f32,
        visit: impl FnMut(PartId, &mut f32),
    ) {
        if let Some(forest) = self.forests.get(zone.index()) {
            forest.search(distances, limit, visit);
        }
    }
}
