//! What recording costs in time and memory, and how long scrubbing takes.
//!
//! ```sh
//! cargo bench --no-default-features --bench history
//! cargo bench --no-default-features --bench history -- many_pyramids
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use support::milliseconds;

const FRAMES: u32 = 120;
/// The two runs take turns, and the fastest round of each counts: noise only ever adds time.
const ROUNDS: u32 = 5;
/// More than lie between two copies of the state, so that the worst scrub is among them.
const SCRUBS: u64 = 16;
/// Their names, how many pyramids they have, and how many cubes wide those are.
const SCENES: [(&str, u32, u32); 3] = [
    ("small_pyramid", 1, 10),
    ("pyramid", 1, 60),
    ("many_pyramids", 100, 10),
];

fn main() {
    println!("Times are in milliseconds, and memory is the most that {FRAMES} frames took.\n");
    println!("| Scene | Bodies | Step | Recorded step | Added | Memory | Slowest scrub |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for (name, count, base) in SCENES {
        if support::is_chosen(name) {
            compare(name, || pyramids(count, base));
        }
    }
}

fn compare(name: &str, scene: impl Fn() -> App) {
    let (mut plain, mut recorded) = (scene(), scene());
    recorded.insert_resource(PhysicsHistory::new(FRAMES as usize));
    // Recording is timed with a full window, when it forgets as much as it keeps.
    for app in [&mut plain, &mut recorded] {
        round(app);
    }
    let (mut step, mut recorded_step, mut bytes) = (f64::INFINITY, f64::INFINITY, 0);
    for _ in 0..ROUNDS {
        step = step.min(round(&mut plain).0);
        let (time, memory) = round(&mut recorded);
        (recorded_step, bytes) = (recorded_step.min(time), bytes.max(memory));
    }
    assert_eq!(
        support::hash(&plain),
        support::hash(&recorded),
        "recording changed the run"
    );
    assert!(!recorded.world().resource::<PhysicsHistory>().is_shortened());
    println!(
        "| {name} | {} | {step:.3} | {recorded_step:.3} | {:.1} % | {:.1} MB | {:.1} |",
        plain.world().resource::<PhysicsDiagnostics>().bodies,
        100.0 * (recorded_step / step - 1.0),
        bytes as f64 / 1e6,
        milliseconds(slowest_scrub(&mut recorded)),
    );
}

/// The mean milliseconds of a window's worth of steps, and the most bytes that history held.
fn round(app: &mut App) -> (f64, usize) {
    let (mut time, mut bytes) = (Duration::ZERO, 0);
    for _ in 0..FRAMES {
        time += timed_update(app);
        let history = app.world().get_resource::<PhysicsHistory>();
        bytes = bytes.max(history.map_or(0, PhysicsHistory::memory_bytes));
    }
    (milliseconds(time / FRAMES), bytes)
}

/// Backwards, one frame at a time, which is the costly way.
fn slowest_scrub(app: &mut App) -> Duration {
    let newest = app.world().resource::<PhysicsWorld>().steps();
    let times = (newest - SCRUBS..newest).rev().map(|step| {
        let mut control = app.world_mut().resource_mut::<PhysicsControl>();
        control.scrub_to(step);
        let time = timed_update(app);
        assert_eq!(app.world().resource::<PhysicsWorld>().steps(), step);
        time
    });
    times.max().unwrap_or_default()
}

fn timed_update(app: &mut App) -> Duration {
    let start = Instant::now();
    app.update();
    start.elapsed()
}

/// Flat pyramids of unit cubes, ten to a row.
fn pyramids(count: u32, base: u32) -> App {
    let mut app = support::headless_app();
    let world = app.world_mut();
    world.spawn(support::floor());
    for pyramid in 0..count {
        let place = uvec3(pyramid % 10 * (base + 2), 0, pyramid / 10 * 4).as_vec3();
        let corner = place + vec3(-60.0, 0.5, -20.0);
        for (row, cube) in (0..base).flat_map(|row| (row..base).map(move |cube| (row, cube))) {
            let offset = vec3(cube as f32 - 0.5 * row as f32, row as f32, 0.0);
            world.spawn((
                RigidBody::Dynamic,
                Collider::cuboid(1.0, 1.0, 1.0),
                Transform::from_translation(corner + offset),
            ));
        }
    }
    app
}
