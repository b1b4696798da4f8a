//! The read-only data that the narrow phase's threads share, and the cheap tests that need no
//! more.

use super::motion_bounds::{is_about_to_move, max_approach, max_relative_motion, measure_reuse};
use crate::simulation::state::{Body, Bounds, Contact, Pair, Part, Zones};
use crate::simulation::storage::{IdSet, Page, Table};
use crate::simulation::tuning::FLUSH_PER_MARGIN;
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

    /// For a pair with a manifold: brings [`Pair::reuse_left`] up to date, and returns whether the manifold is too
    /// old to reuse. In a pile at rest, that bound tells without reading the manifold.
    #[inline(always)]
    pub fn has_stale_points(&self, pair: &mut Pair, contacts: &Page<Contact>, slot: usize) -> bool {
        if pair.has_sphere() {
            return true;
        }
        let bodies @ [a, b] = [&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]];
        if pair.reuse_left > 0.0 {
            pair.reuse_left -= max_relative_motion(pair, &a.displacement, &b.displacement);
            if pair.reuse_left > 0.0 {
                return is_about_to_move(pair, bodies);
            }
        }
        // A closure would not inherit the instruction set.
        let left = match contacts.get(slot) {
            Some(contact) => measure_reuse(pair, contact, bodies),
            None => None,
        };
        pair.reuse_left = left.unwrap_or(0.0) * f32::from(pair.is_faceted);
        left.is_none()
    }

    /// For a pair that is apart: subtracts the last step's motion from its separation bound, and
    /// returns whether it may come within the contact margin, or touch, in this step.
    #[inline(always)]
    pub fn may_touch(&self, pair: &mut Pair) -> bool {
        let ahead = self.advance(pair);
        (pair.separation <= pair.margin)
            | (pair.separation <= ahead)
            | pair.overlaps
            | pair.is_trimmed
    }

    /// For a contact that is hidden as an internal edge: brings its bounds up to date, and returns whether it may
    /// touch in this step. It has no points, and so needs no margin. One that has left the margin counts too, so
    /// that its test makes it a plain pair again.
    #[inline(always)]
    pub fn may_need_edge(&self, pair: &mut Pair) -> bool {
        let reach = self.advance(pair).max(0.0) + FLUSH_PER_MARGIN * pair.margin;
        let is_clear = pair.separation > reach && pair.separation <= pair.margin;
        pair.reuse_left = 0.0;
        !is_clear | pair.is_trimmed | pair.is_hooked
    }

    /// Takes the last step's approach from the separation bound, and returns a bound on the next step's.
    #[inline(always)]
    fn advance(&self, pair: &mut Pair) -> f32 {
        let (a, b) = (&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]);
        pair.separation -= max_approach(pair, &a.displacement, &b.displacement);
        max_approach(pair, &a.predicted, &b.predicted)
    }
}
