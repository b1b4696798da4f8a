//! The read-only data that the narrow phase's threads share, and the cheap tests that need no
//! more.

use std::hint::select_unpredictable;

use super::motion_bounds::{is_about_to_move, max_approach, max_relative_motion, measure_reuse};
use crate::simulation::state::{Body, Bounds, Contact, Pair, Part, Zones};
use crate::simulation::storage::{IdSet, Table};
use crate::simulation::tuning::FLUSH_PER_MARGIN;
use crate::simulation::{PairId, PartId, Settings};

/// The parts of the state that no thread writes during the narrow phase.
pub struct Inputs<'a> {
    pub settings: &'a Settings,
    pub bodies: &'a [Body],
    pub parts: &'a Table<PartId, Part>,
    pub bounds: &'a Table<PartId, Bounds>,
    /// `None` while no zone moves.
    pub moving_zones: Option<&'a Zones>,
    pub changed_parts: &'a IdSet<PartId>,
    pub awake_pairs: &'a IdSet<PairId>,
    pub touching_pairs: &'a IdSet<PairId>,
}

impl<'a> Inputs<'a> {
    #[inline(always)]
    pub fn bodies_of(&self, pair: &Pair) -> [&'a Body; 2] {
        let [a, b] = pair.bodies;
        [&self.bodies[usize::from(a)], &self.bodies[usize::from(b)]]
    }

    /// Whether the pair's fat AABBs may have moved relative to each other.
    #[inline(always)]
    pub fn may_be_lost(&self, pair: &Pair) -> bool {
        let [a, b] = pair.parts;
        self.changed_parts.contains(a)
            | self.changed_parts.contains(b)
            | self.moving_zones.is_some()
    }

    /// Whether they have ceased to overlap.
    #[inline(always)]
    pub fn is_lost(&self, pair: &Pair) -> bool {
        let [a, b] = [&self.bounds[pair.parts[0]], &self.bounds[pair.parts[1]]];
        match self.moving_zones {
            Some(zones) if a.zone != b.zone => !zones.boxes_meet(a, b, self.settings.time_step),
            _ => !a.current.overlaps(&b.current),
        }
    }

    /// For a pair with a manifold: takes the last step's motion from [`Pair::reuse_left`], and returns whether the
    /// next step's is too much for reuse. In a pile at rest, those two tell without reading the manifold.
    #[inline(always)]
    pub fn age_manifold(&self, pair: &mut Pair) -> bool {
        let bodies @ [a, b] = self.bodies_of(pair);
        pair.reuse_left -= max_relative_motion(pair, &a.displacement, &b.displacement);
        is_about_to_move(pair, bodies)
    }

    /// Measures [`Pair::reuse_left`] anew, and returns whether the manifold is too old to reuse.
    #[inline(always)]
    pub fn has_stale_points(&self, pair: &mut Pair, contact: Option<&Contact>) -> bool {
        // A closure would not inherit the instruction set.
        let left = match contact {
            Some(contact) => measure_reuse(pair, contact, self.bodies_of(pair)),
            None => None,
        };
        pair.reuse_left = left.unwrap_or(0.0) * f32::from(pair.is_faceted);
        left.is_none()
    }

    /// For a pair that is apart: subtracts the last step's motion from its separation bound, and returns whether it
    /// may come within the contact margin, or touch, in this step. A pair that is not `plain` is left alone.
    #[inline(always)]
    pub fn may_touch(&self, pair: &mut Pair, is_plain: bool) -> bool {
        let (separation, ahead) = self.advance(pair);
        pair.separation = select_unpredictable(is_plain, separation, pair.separation);
        let is_near = (separation <= pair.margin) | (separation <= ahead);
        is_plain & (is_near | pair.overlaps | pair.is_trimmed)
    }

    /// For a contact that is hidden as an internal edge: brings its bounds up to date, and returns whether it may
    /// touch in this step. It has no points, and so needs no margin. One that has left the margin counts too, so
    /// that its test makes it a plain pair again.
    #[inline(always)]
    pub fn may_need_edge(&self, pair: &mut Pair) -> bool {
        let (separation, ahead) = self.advance(pair);
        let reach = ahead.max(0.0) + FLUSH_PER_MARGIN * pair.margin;
        let is_clear = (separation > reach) & (separation <= pair.margin);
        pair.separation = separation;
        !is_clear | pair.is_trimmed | pair.is_hooked
    }

    /// The separation bound less the last step's approach, and a bound on the next step's.
    #[inline(always)]
    fn advance(&self, pair: &Pair) -> (f32, f32) {
        let [a, b] = self.bodies_of(pair);
        (
            pair.separation - max_approach(pair, &a.displacement, &b.displacement),
            max_approach(pair, &a.predicted, &b.predicted),
        )
    }
}
