//! The broad phase's structures, which find the parts whose fat AABBs overlap a box.

use super::PartBvh;
use super::sweep_and_prune::{SweepAndPrune, rounded_bounds};
use crate::math::lanes::Lanes;
use crate::math::{Aabb, WorldAabb};
use crate::simulation::PartId;
use crate::simulation::state::{State, ZoneId};
use crate::simulation::storage::{IdSet, set_bits};

#[derive(Default)]
pub struct Index {
    pub sweep: SweepAndPrune,
    pub statics: PartBvh,
    pub sleepers: PartBvh,
    /// Parts that may have changed, although the state does not list them.
    pub missed: IdSet<PartId>,
    /// The parts in either tree.
    resting: IdSet<PartId>,
    /// A box around each zone's parts, relative to its centre. It is kept only while there are several.
    hulls: Vec<Aabb>,
}

impl Index {
    /// Puts the changed parts, or `all` of them, into the static or the sleeping tree, or into
    /// neither.
    pub fn update_trees(&mut self, state: &State, all: bool) {
        let slots = [&self.statics, &self.sleepers].map(PartBvh::slots);
        let slots = slots[0].max(slots[1]).max(state.parts.slots().len());
        for word in 0..slots.div_ceil(64) {
            let changed = if all {
                !0
            } else {
                state.changed_parts.word(word) | self.missed.word(word)
            };
            // Most changes are to awake parts, which neither tree holds.
            let may_rest = !state.awake_parts.word(word) | self.resting.word(word);
            for id in set_bits(changed & may_rest).map(|bit| PartId::from(64 * word + bit)) {
                let rests = state.live_parts.contains(id) && !state.awake_parts.contains(id);
                let is_static = rests && state.bodies[state.parts[id].body].is_static();
                let place = || (state.bounds[id].zone, rounded_bounds(state, id));
                self.resting.set(id, rests);
                self.statics.replace(id, is_static.then(place));
                self.sleepers.replace(id, (rests && !is_static).then(place));
            }
        }
        self.missed.clear();
        self.statics.build_pending();
        self.sleepers.build_pending();
    }

    pub fn update_hulls(&mut self, state: &State) {
        self.hulls.clear();
        if state.zones.are_several() {
            let zones = (0..state.zones.list.len() as u16).map(ZoneId);
            self.hulls.extend(zones.map(|zone| {
                let resting = self.statics.hull(zone).union(&self.sleepers.hull(zone));
                resting.union(&self.sweep.hull(zone))
            }));
        }
    }

    /// A box around all of a zone's fat AABBs, in their coordinates. `None` if it has none.
    pub fn hull(&self, state: &State, zone: ZoneId) -> Option<WorldAabb> {
        let hull = self
            .hulls
            .get(zone.index())
            .filter(|it| **it != Aabb::EMPTY)?;
        let rounding = hull.min.abs().max(hull.max.abs()) * f32::EPSILON;
        let (min, max) = (hull.min - rounding, hull.max + rounding);
        Some(WorldAabb::at(state.zones[zone].center, Aabb { min, max }))
    }

    /// Whether any part of a zone may overlap a box that is relative to the zone's centre.
    #[inline]
    pub fn may_hold(&self, zone: ZoneId, aabb: &Aabb) -> bool {
        (self.hulls.get(zone.index())).is_none_or(|hull| hull.overlaps(aabb))
    }

    /// Reports the parts that do, in no set order and perhaps twice.
    #[inline(always)]
    pub fn query<L: Lanes>(&self, zone: ZoneId, aabb: &Aabb, mut found: impl FnMut(PartId)) {
        if self.may_hold(zone, aabb) {
            self.statics.query::<L>(zone, aabb, &mut found);
            self.sleepers.query::<L>(zone, aabb, &mut found);
            self.sweep.query::<L>(zone, aabb, &mut found);
        }
    }
}
