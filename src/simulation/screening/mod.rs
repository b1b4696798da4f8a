//! Between finding a contact and solving it: decide whether it is to be believed.

mod hooks;

pub use hooks::{Sight, consult_hooks};

use super::PairId;
use super::state::State;

/// Screens these pairs' points, and then tells the graph who touches.
pub fn run(state: &mut State, unsettled: &mut Vec<PairId>) {
    unsettled.sort_unstable();
    unsettled.dedup();
    for id in unsettled.drain(..) {
        if state.pairs[id].is_hooked && state.pairs[id].point_count > 0 {
            hooks::screen(state, id);
        }
        state.update_touch(id);
    }
}
