//! The BVHs that queries use. The first query after a change brings them up to date.
//!
//! The broad phase's trees will not do: they are a step behind, and miss later edits. These cost
//! nothing until a query is made, and then in proportion to the parts that moved.

use std::sync::{Mutex, OnceLock};

use crate::math::{Aabb, DVec3};
use crate::simulation::broad_phase::PartBvh;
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
    pub resting: PartBvh,
    pub awake: PartBvh,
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
            let bounds = (!is_awake && state.live_parts.contains(id)).then(|| bounds(state, id));
            if bounds != self.resting.get(id) {
                self.resting.remove(id);
                if let Some(bounds) = bounds {
                    self.resting.insert(id, bounds);
                }
            }
        }
        self.missed.clear();
        self.resting.build_pending();
        for id in state.awake_parts.iter() {
            self.awake.update(id, bounds(state, id));
        }
        self.awake.refit();
    }
}

/// A little more than the part's box, since a query rounds differently in the part's own frame.
fn bounds(state: &State, id: PartId) -> Aabb {
    let part = &state.parts[id];
    let tight = part.tight_bounds(state.bodies[part.body].frame);
    let Aabb { min, max } = tight.relative_to(DVec3::ZERO);
    let rounding = 4.0 * f32::EPSILON * min.abs().max(max.abs());
    Aabb {
        min: min - rounding,
        max: max + rounding,
    }
}
