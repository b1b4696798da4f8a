//! Finds the overlaps between parts of different zones.
//!
//! Between two still zones, only a part whose box has changed can have new ones. But a moving zone
//! takes all its boxes past those of the others. So each of its parts is looked up in every step,
//! in those zones that have anything in its way.

use super::index::Index;
use crate::math::lanes::{Lanes, in_lanes};
use crate::math::{Aabb, WorldAabb};
use crate::simulation::PartId;
use crate::simulation::state::{State, ZoneId};

/// Up to so many parts of a zone are quicker to list than to search for.
const FEW: usize = 8;

#[derive(Default)]
pub struct Crossings {
    /// The parts to look up in other zones.
    pub parts: Vec<PartId>,
    /// For each zone, a box around those of its parts, and what they may meet.
    reaches: Vec<WorldAabb>,
    neighbours: Vec<Vec<Neighbour>>,
    in_the_way: Vec<PartId>,
}

#[derive(Clone, Copy)]
enum Neighbour {
    Zone(ZoneId),
    /// One of the few parts of a zone that are near, such as the planet below a ship.
    Part(PartId),
}

impl Crossings {
    /// `moved` are the parts whose boxes have changed.
    pub fn plan<L: Lanes>(&mut self, state: &State, index: &Index, moved: &[PartId]) {
        let zones = &state.zones;
        self.reaches.clear();
        self.reaches.resize(zones.list.len(), WorldAabb::EMPTY);
        self.neighbours.resize_with(zones.list.len(), Vec::new);
        self.neighbours.iter_mut().for_each(Vec::clear);
        for bounds in moved.iter().map(|&id| &state.bounds[id]) {
            let reach = &mut self.reaches[bounds.zone.index()];
            *reach = reach.union(&bounds.current);
        }
        for (id, zone) in zones.iter() {
            let reach = if zone.is_still() {
                Some(self.reaches[id.index()]).filter(|it| *it != WorldAabb::EMPTY)
            } else {
                index.hull(state, id)
            };
            let Some(reach) = reach else { continue };
            for (other_id, other) in zones.iter().filter(|it| it.0 != id) {
                // Of two moving zones, one is enough to find their overlaps.
                let is_its_task = other.is_still() || !zone.is_still() && id.0 < other_id.0;
                let seen = seen_from(state, other_id, id, &reach);
                if !(is_its_task && index.may_hold(other_id, &seen)) {
                    continue;
                }
                let (neighbours, near) = (&mut self.neighbours[id.index()], &mut self.in_the_way);
                near.clear();
                if !zone.is_still() {
                    in_lanes!(L, index.query::<L>(other_id, &seen, |part| near.push(part)));
                }
                if zone.is_still() || near.len() > FEW {
                    neighbours.push(Neighbour::Zone(other_id));
                } else {
                    neighbours.extend(near.iter().copied().map(Neighbour::Part));
                }
            }
        }
        let is_wanted = |id: PartId, is_still: bool| {
            let zone = state.bounds[id].zone;
            zones[zone].is_still() == is_still && !self.neighbours[zone.index()].is_empty()
        };
        self.parts.clear();
        (self.parts).extend(moved.iter().filter(|&&id| is_wanted(id, true)));
        let has_neighbours = |id: ZoneId| !self.neighbours[id.index()].is_empty();
        if (zones.iter()).any(|(id, zone)| !zone.is_still() && has_neighbours(id)) {
            (self.parts).extend(state.awake_parts.iter().filter(|&id| is_wanted(id, false)));
        }
    }

    /// Reports the parts of other zones whose boxes may meet this part's.
    #[inline(always)]
    pub fn look_up<L: Lanes>(
        &self,
        state: &State,
        index: &Index,
        id: PartId,
        mut found: impl FnMut(PartId),
    ) {
        let bounds = &state.bounds[id];
        for &neighbour in &self.neighbours[bounds.zone.index()] {
            match neighbour {
                Neighbour::Zone(zone) => {
                    let seen = seen_from(state, zone, bounds.zone, &bounds.current);
                    index.query::<L>(zone, &seen, &mut found);
                }
                Neighbour::Part(other) => found(other),
            }
        }
    }
}

/// What to search `zone` for, to find all that a box of `owner` meets in the step.
#[inline]
fn seen_from(state: &State, zone: ZoneId, owner: ZoneId, aabb: &WorldAabb) -> Aabb {
    let (zone, owner) = (&state.zones[zone], &state.zones[owner]);
    zone.round(&zone.swept_by(aabb, owner, state.settings.time_step))
}
