//! The read-only data that the narrow phase's threads share, and the two cheap tests that need no
//! more.

use super::motion_bounds::max_approach;
use crate::simulation::state::{Body, Bounds, Pair, Part, Zones};
use crate::simulation::storage::{IdSet, Table};
use crate::simulation::{BodyId, PairId, PartId, Settings};

/// The parts of the state that no thread writes during the narrow phase.
pub struct Inputs<'a> {
    pub settings: &'a Settings,
    pub bodies: &'a Table<BodyId, Body>,
    pub parts: &'a Table<PartId, Part>,
    pub bounds: &'a Table<PartId, Bounds>,
    /// `None` while no zone moves.
    pub moving_zones: Option<&'a Zones>,
    pub changed_parts: &'a IdSet<PartId>,
    pub awake_pairs: &'a IdSet<PairId>,
    pub touching_pairs: &'a IdSet<PairId>,
}

impl Inputs<'_> {
    /// Whether the pair's fat AABBs have ceased to overlap.
    #[inline(always)]
    pub fn is_lost(&self, pair: &Pair) -> bool {
        let [a, b] = pair.parts;
        if let Some(zones) = self.moving_zones
            && self.bounds[a].zone != self.bounds[b].zone
        {
            return !zones.boxes_meet(&self.bounds[a], &self.bounds[b], self.settings.time_step);
        }
        (self.changed_parts.contains(a) | self.changed_parts.contains(b))
            && !self.bounds[a].current.overlaps(&self.bounds[b].current)
    }

    /// For a pair that is apart: subtracts the last step's motion from its separation bound, and
    /// returns whether it may come within the contact margin, or touch, in this step.
    #[inline(always)]
    pub fn may_touch(&self, pair: &mut Pair) -> bool {
        let (a, b) = (&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]);
        pair.separation -= max_approach(pair, &a.displacement, &b.displacement);
        let ahead = max_approach(pair, &a.predicted, &b.predicted);
        (pair.separation <= pair.margin)
            | (pair.separation <= ahead)
            | pair.overlaps
            | pair.is_trimmed
    }
}
