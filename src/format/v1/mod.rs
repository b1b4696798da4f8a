//! Format 1, which release 0.1 wrote.
//!
//! The names and types of the stored fields and variants here never change. Only what they become does.

mod basics;
mod components;
mod extras;
mod joints;
mod recording;
mod simulation;
mod snapshot;

pub use recording::read_recording;
pub use snapshot::read_snapshot;
