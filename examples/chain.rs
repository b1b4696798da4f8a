//! A wrecking ball on a chain, a bridge of hinged planks, and a pendulum of rods.
//!
//! Edit `assets/chain.physics.ron` while this runs, and the scene starts again when you save.
//! Drag with the right button to orbit and with the middle one to pan; the wheel zooms.

use bevy::app::AppExit;
use bevy_impetus::viewer::Viewer;

fn main() -> AppExit {
    Viewer::example("chain.physics.ron").run()
}
