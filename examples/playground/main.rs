//! A small game on a glTF level: collect the gems. One of them takes a crate to reach.

mod controls;
mod game;
mod level;
mod looks;

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_impetus::debug::PhysicsInspector;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::{ViewerPlugin, render_plugin};
use clap::Parser;

/// Collect the gems: WASD runs, Space jumps, C crouches, and Q and E turn the camera.
#[derive(Parser)]
struct Flags {
    /// Generate the level, save it and exit
    #[arg(long, value_name = "FILE.glb")]
    write_level: Option<PathBuf>,
}

fn main() -> AppExit {
    let outcome = match Flags::parse().write_level {
        Some(file) => write_level(file),
        None => play(),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn write_level(file: PathBuf) -> Result<AppExit, String> {
    std::fs::write(&file, level::generate())
        .map_err(|error| format!("{}: {error}", file.display()))?;
    Ok(AppExit::Success)
}

fn play() -> Result<AppExit, String> {
    let renderer = render_plugin().map_err(|error| error.to_string())?;
    let mut inspector = PhysicsInspector::default();
    inspector.open = false;
    Ok(App::new()
        .add_plugins((DefaultPlugins.set(renderer), PhysicsPlugins::default()))
        .add_plugins((ViewerPlugin, PhysicsInspectorPlugin))
        .insert_resource(inspector)
        .add_plugins((game::plugin, controls::plugin, looks::plugin))
        .run())
}
