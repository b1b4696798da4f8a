//! Boats, crates and a beach ball in a pool with waves.
//!
//! Edit `assets/water.physics.ron` while this runs, and the scene starts again when you save.
//! Click a body to see why it floats. Drag with the right button to orbit; the wheel zooms.

use bevy::prelude::*;
use bevy_impetus::viewer::Viewer;

fn main() -> AppExit {
    match Viewer::example("water.physics.ron").into_app() {
        Ok(mut app) => app.run(),
        Err(error) => {
            eprintln!("error: {error}");
            AppExit::error()
        }
    }
}
