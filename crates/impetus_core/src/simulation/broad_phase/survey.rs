//! Measures how each zone's awake parts are spread out, for the layout of the sweep.
//!
//! That changes slowly and affects no result, so it is measured only now and then.

use super::grid::Spread;
use super::sweep_and_prune::rounded_bounds;
use crate::simulation::state::{State, ZoneId};
use crate::simulation::storage::Outboxes;
use crate::simulation::workers::{Count, Workers};

const STEPS_PER_SURVEY: u32 = 8;

#[derive(Default)]
pub struct Survey {
    /// By zone.
    spreads: Vec<Spread>,
    /// Partial sums from the threads.
    shares: Outboxes<(ZoneId, Spread)>,
    /// How many parts were awake, and how many steps ago that was.
    count: usize,
    age: u32,
}

impl Survey {
    /// It is due at once if the number of zones has changed, or that of awake parts by much.
    pub fn take_if_due(
        &mut self,
        state: &State,
        is_stale: bool,
        workers: Workers,
    ) -> Option<&[Spread]> {
        let (count, zones) = (state.awake_parts.len(), state.zones.list.len());
        self.age += 1;
        let is_due = is_stale
            || self.age >= STEPS_PER_SURVEY
            || self.spreads.len() != zones
            || count.abs_diff(self.count) > self.count / 8;
        is_due.then_some(())?;
        (self.count, self.age) = (count, 0);

        let stride = workers.stride();
        let blocks = Count(state.awake_parts.block_count(stride));
        workers.collect(&mut self.shares, blocks, |block, (), shares| {
            for (_, id) in state.awake_parts.in_block(block, stride) {
                let (zone, own) = (
                    state.bounds[id].zone,
                    Spread::of(&rounded_bounds(state, id)),
                );
                match shares.last_mut() {
                    Some((last, sum)) if *last == zone => *sum = sum.plus(own),
                    _ => shares.push((zone, own)),
                }
            }
        });
        self.spreads.clear();
        self.spreads.resize(zones, Spread::default());
        for (zone, share) in self.shares.iter() {
            self.spreads[zone.index()] = self.spreads[zone.index()].plus(share);
        }
        Some(&self.spreads)
    }
}
