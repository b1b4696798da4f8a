//! Three ragdolls, whose joints have swing, twist and hinge limits.
//!
//! Edit `assets/ragdoll.physics.ron` while this runs, and the scene starts again when you save.
//! Drag with the right button to orbit and with the middle one to pan; the wheel zooms.

use bevy::app::AppExit;
use bevy_impetus::viewer::Viewer;

fn main() -> AppExit {
    Viewer::example("ragdoll.physics.ron").run()
}
