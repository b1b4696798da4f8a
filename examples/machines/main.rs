//! A cart on a plank bridge, a crane, a scissor lift and an engine.
//!
//! Tick *Joint loads* in the Draw tab to see what carries the weight, and open the Energy tab to see
//! the motors' work. Edit `assets/machines.physics.ron` while this runs, and the scene starts again
//! when you save. Drag with the right button to orbit and with the middle one to pan; the wheel zooms.

mod operator;

use bevy::prelude::*;
use bevy_impetus::viewer::Viewer;

fn main() -> AppExit {
    match Viewer::example("machines.physics.ron").into_app() {
        Ok(mut app) => app.add_plugins(operator::plugin).run(),
        Err(error) => {
            eprintln!("error: {error}");
            AppExit::error()
        }
    }
}
