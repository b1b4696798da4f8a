//! Tests of the crate as a game uses it. They need no display or GPU.

#[cfg(feature = "cli")]
mod command;
mod sandbox;
mod scene_assets;
mod scene_errors;
mod scene_format;
mod support;
