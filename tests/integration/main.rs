//! Tests of the crate as a game uses it. They need no display or GPU.

mod bad_input;
mod bodies;
#[cfg(feature = "cli")]
mod command;
mod control;
#[cfg(feature = "inspector")]
mod debugger;
mod edit_order;
mod forces;
mod hierarchy;
mod history;
mod interpolation;
mod joint_components;
mod kinematic;
mod play;
mod sandbox;
mod scale;
mod scene_assets;
mod scene_errors;
mod scene_format;
mod support;
mod waking;
