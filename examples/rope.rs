//! Ropes that sag, swing, wrap round a post and are wound in and out.
//!
//! Edit `assets/rope.physics.ron` while this runs, and the scene starts again when you save.
//! Drag with the right button to orbit and with the middle one to pan; the wheel zooms.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::Viewer;

const RAISED: f32 = 1.0;
const LOWERED: f32 = 3.6;

fn main() -> AppExit {
    match Viewer::example("rope.physics.ron").into_app() {
        Ok(mut app) => app
            .add_systems(FixedUpdate, reverse_winches.before(PhysicsSystems::Prepare))
            .run(),
        Err(error) => {
            eprintln!("error: {error}");
            AppExit::error()
        }
    }
}

fn reverse_winches(mut winches: Query<(&SpawnedRope, &mut RopeWinch)>) {
    for (rope, mut winch) in &mut winches {
        if (rope.length() - winch.length).abs() < 0.001 {
            winch.length = if winch.length < LOWERED {
                LOWERED
            } else {
                RAISED
            };
        }
    }
}
