//! Towers and a pyramid that stand still, a run of dominoes, and a wall that a ball knocks down.
//!
//! Edit `assets/stacks.physics.ron` while this runs, and the scene starts again when you save.
//! Drag with the right button to orbit and with the middle one to pan; the wheel zooms.

use bevy::app::AppExit;
use bevy_impetus::viewer::Viewer;

fn main() -> AppExit {
    Viewer::example("stacks.physics.ron").run()
}
