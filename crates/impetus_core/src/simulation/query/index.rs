//! The BVHs that queries use. The first query after a change brings them up to date.
//!
//! The broad phase's trees will not do: they are a step behind, and miss later edits. These cost
//! nothing until a query is made, and then in proportion to the parts that moved.

use std::sync::{Mutex, OnceLock};

use crate::math::lanes::LANES;
use crate::math::{Aabb, DVec3, WorldAabb};
use crate::simulation::broad_phase::{PartBvh, WideAabb};
use crate::simulation::state::ZoneId;
use crate::simulation::storage::IdSet;
use crate::simulation::{PartId, State};

#[derive(Default)]
pub struct Index {
    fresh: OnceLock<Trees>,
    /// The trees wait here, from a change until the next query.
    stale: Mutex<Option<Trees>>,
}

#[derive(Default)]
pub struct Trees {
    /// The static and the sleeping parts.
    resting: PartBvh,
    awake: PartBvh,
    /// What each zone's boxes are relative to.
    origins: Vec<DVec3>,
    /// A coarse box around each zone's parts, relative to zero, while there are several zones.
    hulls: Vec<WideAabb>,
    /// The parts that changed since the trees were last up to date.
    missed: IdSet<PartId>,
}

impl Index {
    pub fn trees(&self, state: &State) -> &Trees {
        self.fresh.get_or_init(|| {
            let stale = self.stale.lock().ok().and_then(|mut trees| trees.take());
            let mut trees = stale.unwrap_or_else(|| Trees {
                missed: state.live_parts.clone(),
                ..Trees::default()
            });
            trees.catch_up(state);
            trees
        })
    }

    /// To be called when any part may have moved, come or gone.
    #[inline]
    pub fn outdate(&mut self) {
        if let Some(trees) = self.fresh.take() {
            self.stale = Mutex::new(Some(trees));
        }
    }

    /// Records the state's changed parts. To be called whenever the state clears that set.
    pub fn note(&mut self, changed: &IdSet<PartId>) {
        self.outdate();
        if let Ok(Some(trees)) = self.stale.get_mut() {
            trees.miss(changed);
        }
    }
}

impl Trees {
    /// Visits the parts whose boxes are at most `limit` away, which each visit may lower.
    /// `distances` gives the measure, for a query whose base is at some offset from the boxes' origin.
    #[inline]
    pub fn search<D: Fn(&WideAabb) -> [f32; LANES]>(
        &self,
        base: DVec3,
        distances: impl Fn(DVec3) -> D,
        limit: &mut f32,
        mut visit: impl FnMut(PartId, &mut f32),
    ) {
        let (in_world, mut gaps) = (distances(base), [0.0; LANES]);
        for (index, &origin) in self.origins.iter().enumerate() {
            if index % LANES == 0
                && let Some(hulls) = self.hulls.get(index / LANES)
            {
                gaps = in_world(hulls);
            }
            if gaps[index % LANES] <= limit.min(f32::MAX) {
                let own = (index > 0).then(|| distances(base - origin));
                for bvh in [&self.resting, &self.awake] {
                    let distances = own.as_ref().unwrap_or(&in_world);
                    bvh.search(ZoneId(index as u16), distances, limit, &mut visit);
                }
            }
        }
    }

    fn miss(&mut self, changed: &IdSet<PartId>) {
        changed.iter().for_each(|id| _ = self.missed.insert(id));
    }

    fn catch_up(&mut self, state: &State) {
        self.miss(&state.changed_parts);
        for id in self.missed.iter() {
            let is_awake = state.awake_parts.contains(id);
            if !is_awake {
                self.awake.remove(id);
            }
            let rests = !is_awake && state.live_parts.contains(id);
            self.resting.replace(id, rests.then(|| bounds(state, id)));
        }
        self.missed.clear();
        self.resting.build_pending();
        for id in state.awake_parts.iter() {
            let (zone, bounds) = bounds(state, id);
            self.awake.update(id, zone, bounds);
        }
        self.awake.refit();
        self.survey_zones(state);
    }

    fn survey_zones(&mut self, state: &State) {
        self.origins.clear();
        (self.origins).extend(state.zones.list.iter().map(|it| it.origin()));
        self.hulls.clear();
        if !state.zones.are_several() {
            return;
        }
        (self.hulls).resize(self.origins.len().div_ceil(LANES), WideAabb::EMPTY);
        for (id, zone) in state.zones.iter() {
            let hull = self.resting.hull(id).union(&self.awake.hull(id));
            if hull != Aabb::EMPTY {
                let hull = WorldAabb::at(zone.origin(), hull).relative_to(DVec3::ZERO);
                self.hulls[id.index() / LANES].set(id.index() % LANES, &with_rounding(hull));
            }
        }
    }
}

/// A part's zone, and its box there.
#[inline]
fn bounds(state: &State, id: PartId) -> (ZoneId, Aabb) {
    let (part, zone) = (&state.parts[id], state.bounds[id].zone);
    let tight = part.tight_bounds(state.bodies[part.body].frame);
    (
        zone,
        with_rounding(tight.relative_to(state.zones[zone].origin())),
    )
}

/// A little more than a box, since a query rounds differently in a part's own frame.
#[inline]
fn with_rounding(Aabb { min, max }: Aabb) -> Aabb {
    let rounding = 4.0 * f32::EPSILON * min.abs().max(max.abs());
    Aabb {
        min: min - rounding,
        max: max + rounding,
    }
}
