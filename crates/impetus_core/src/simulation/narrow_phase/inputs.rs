//! What every pair reads.

use super::motion_bounds::max_approach;
use crate::simulation::state::{Body, Bounds, Pair, Part};
use crate::simulation::storage::{IdSet, Table};
use crate::simulation::{BodyId, PairId, PartId, Settings};

/// What every pair reads.
pub struct Inputs<'a> {
    pub settings: &'a Settings,
    pub bodies: &'a Table<BodyId, Body>,
    pub parts: &'a Table<PartId, Part>,
    pub bounds: &'a Table<PartId, Bounds>,
    pub changed_parts: &'a IdSet<PartId>,
    pub awake_pairs: &'a IdSet<PairId>,
    pub touching_pairs: &'a IdSet<PairId>,
}

impl Inputs<'_> {
    #[inline]
    pub fn is_lost(&self, pair: &Pair) -> bool {
        let [a, b] = pair.parts;
        (self.changed_parts.contains(a) | self.changed_parts.contains(b))
            && !self.bounds[a].current.overlaps(&self.bounds[b].current)
    }

    /// Wears the clearance down by the last step's travel, and tells whether it may not last through this one.
    #[inline(always)]
    pub fn may_touch(&self, pair: &mut Pair) -> bool {
        let (a, b) = (&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]);
        pair.clearance -= max_approach(pair, &a.travelled, &b.travelled);
        let ahead = max_approach(pair, &a.predicted, &b.predicted);
        (pair.clearance <= pair.margin) | (pair.clearance <= ahead) | pair.overlaps
    }
}
