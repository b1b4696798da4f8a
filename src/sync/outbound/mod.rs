//! Sync out: writes the simulation's results to the components.
//!
//! A value that differs from `LastSynced` was written by the game since the last sync in. It is left for the next one,
//! so a system may write a body between any two stages.

mod body_runs;
mod collider_readings;
mod readings;
mod refresh;
mod stepped;
mod write_body;

pub use collider_readings::has_collider_readings;
pub use refresh::{follow_moving_ancestors, refresh_stale, show_all_bodies, show_restored};
pub use stepped::show_steps;
