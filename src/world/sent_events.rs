//! Distinguishes new events from those that a rewound simulation sends a second time.

use std::collections::BTreeSet;

use crate::simulation::{ColliderId, JointId};

/// How many events are remembered.
const MEMORY: usize = 1 << 16;

/// Identifies an event by simulation ids, which, unlike entities, are the same in a replay.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKey {
    Start([ColliderId; 2]),
    End([ColliderId; 2]),
    Break(JointId),
}

#[derive(Default)]
pub struct SentEvents(BTreeSet<(u64, EventKey)>);

impl SentEvents {
    /// Remembers an event, and says whether it has been sent before.
    pub fn is_replay(&mut self, step: u64, key: EventKey) -> bool {
        let is_new = self.0.insert((step, key));
        if self.0.len() > MEMORY {
            self.0.pop_first();
        }
        !is_new
    }
}
