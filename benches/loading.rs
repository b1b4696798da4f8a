//! The time to load a scene file must be in proportion to its bodies.
//!
//! ```sh
//! cargo bench --no-default-features --bench loading
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::time::Instant;

use bevy_impetus::prelude::*;
use bevy_impetus::scene::SavedScene;
use support::{headless_app, milliseconds};

fn main() {
    println!("| Bodies | Read, ms | Spawn, ms | Save, ms | Refuse, ms |");
    println!("| --- | --- | --- | --- | --- |");
    for count in [10_000, 100_000] {
        let (text, mut app) = (scene(count, "crate 0"), headless_app());
        let world = app.world_mut();
        let (read, reading) = timed(|| text.parse::<PhysicsScene>().unwrap());
        let ((), spawning) = timed(|| {
            let root = world.spawn_empty().id();
            read.spawn(world, root);
            sync_physics(world);
        });
        let (_, saving) = timed(|| SavedScene::capture(world).unwrap());
        let faulty = scene(count, "crat 0");
        let (_, refusing) = timed(|| faulty.parse::<PhysicsScene>().unwrap_err());
        println!("| {count} | {reading:.0} | {spawning:.0} | {saving:.0} | {refusing:.0} |");
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), milliseconds(start.elapsed()))
}

/// Named boxes of a thousand sizes, each written out, and joined in twos. The last joint names `last`.
fn scene(count: usize, last: &str) -> String {
    let mut text = "(\nbodies: [\n".to_owned();
    for i in 0..count {
        let (size, x, z) = (0.5 + (i % 1000) as f32 * 1e-4, i % 300, i / 300);
        text += &format!(
            "(name: \"crate {i}\", shape: Cuboid(size: ({size}, 0.5, 0.5)), position: ({x}, 0, {z})),\n"
        );
    }
    text += "],\njoints: [\n";
    let joint = |a: &str, b: usize| {
        format!(
            "Distance(a: \"{a}\", b: \"crate {b}\", anchor_a: (0, 0, 0), anchor_b: (1, 0, 0)),\n"
        )
    };
    text.extend(
        (2..count)
            .step_by(2)
            .map(|i| joint(&format!("crate {i}"), i + 1)),
    );
    text + &joint(last, 1) + "],\n)\n"
}
