//! The last steps, and scrubbing through them.
//!
//! A run is a state plus its commands, so any recorded step can be reached by replaying from a keyframe. The live
//! simulation is never rewound. The past is a second simulation, which the components show temporarily. That is why
//! resuming loses nothing.

mod branch;
mod physics_history;
mod replay_log;
mod rewound_components;
mod scrubbing;
mod timeline;

pub use physics_history::{PhysicsHistory, record_step, restart_history};
pub use replay_log::{LoggedStep, ReplayLog};
pub use rewound_components::{HistoryApp, Rewind, RewoundTypes};
pub use scrubbing::{
    continue_from_here, edit_past, history_has_changed, scrub_to, show_all, start_or_stop_history,
    step_past,
};
