//! Play in the joints of a loop.
//!
//! The redundant rows of a loop never quite agree: two hinges of a door are a millimetre out of line. In
//! theory that locks the door. A real hinge has clearance, and so the door swings.
//!
//! The rows' disagreement is what a solve leaves unmet. Each lock remembers its share, and does not ask for
//! it again:
//!
//! ```text
//! velocity   J v = rate          |rate| ≤ clearance · how fast the joint turns
//! position   C = offset          |offset| ≤ clearance
//! ```
//!
//! Both change only while the joint moves, and both fade. So a loop at rest is as rigid as any other joint.
//! A row that keeps its rate acts as a flywheel, which may hold a little energy but never makes any.

use crate::simulation::tuning::{MAX_PLAY, PLAY_FADE_RATE, PLAY_UPTAKE_PER_RADIAN};

/// What one lock of a loop is allowed.
#[derive(Clone, Copy, Default)]
pub struct Play {
    pub offset: f32,
    pub rate: f32,
}

impl Play {
    /// Whether it is more than rounding. The rate counts too, since the offset passes through zero.
    #[inline(always)]
    pub fn exceeds(&self, slop: f32) -> bool {
        self.offset.abs() > slop || self.rate.abs() > slop * PLAY_FADE_RATE
    }

    /// After a solve that left the row with this `rate` and this `error`. `turn` is how far its joint moved,
    /// in radians or in radii of its larger body. `size` is that radius, or one for an angular row.
    pub fn update(&mut self, [rate, error]: [f32; 2], size: f32, turn: f32, substep: f32) {
        let clearance = MAX_PLAY * size;
        let within = |value: f32, most: f32| value.min(most).max(-most);
        let rate = rate / (1.0 + PLAY_FADE_RATE * substep);
        self.rate = within(rate, clearance * turn / substep);
        let uptake = within(error, PLAY_UPTAKE_PER_RADIAN * clearance * turn);
        self.offset = within(self.offset / (1.0 + turn) + uptake, clearance);
    }
}
