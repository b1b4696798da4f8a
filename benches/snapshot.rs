//! What saving and restoring cost, beside a step.
//!
//! ```sh
//! cargo bench --no-default-features --bench snapshot
//! cargo bench --no-default-features --bench snapshot -- pyramids
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use support::median;

const BODIES: u32 = 1000;
/// How many steps each rollback goes back, and so how many snapshots are kept.
const WINDOW: usize = 8;
const ROLLBACKS: usize = 40;
const SETTLING_STEPS: usize = 120;

fn main() {
    println!("{BODIES} awake bodies. Times are medians, in milliseconds.\n");
    println!(
        "| Scene | Pairs | Step | Save | Restore | Step after a restore | Bytes | To bytes | From bytes |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- | --- |");
    let scenes: [(&str, fn(&mut World)); 4] = [
        ("pyramids", pyramids),
        ("balls in a box", balls_in_a_box),
        ("balls on a floor", balls_on_a_floor),
        ("pyramids on 10000 tiles", pyramids_on_tiles),
    ];
    for (name, spawn) in scenes.into_iter().filter(|it| support::is_chosen(it.0)) {
        let mut app = support::headless_app();
        spawn(app.world_mut());
        (0..SETTLING_STEPS).for_each(|_| app.update());
        measure(name, &mut app);
    }
    if support::is_chosen("level") {
        roll_back_in_a_level();
    }
}

/// As a rollback library does: it saves before each step, goes back, and saves and steps again.
fn measure(name: &str, app: &mut App) {
    let [mut steps, mut saves, mut restores, mut first_steps] = [const { Vec::new() }; 4];
    let mut window = Vec::new();
    for _ in 0..ROLLBACKS {
        for _ in 0..WINDOW {
            window.push(timed(&mut saves, || save(app)));
            timed(&mut steps, || app.update());
        }
        let expected = window[2].hash();
        timed(&mut restores, || window[1].restore(app.world_mut())).expect("it is between steps");
        timed(&mut first_steps, || app.update());
        assert_eq!(support::hash(app), expected, "the replay differs");
        window.clear();
    }

    let (snapshot, [mut writes, mut reads]) = (save(app), [const { Vec::new() }; 2]);
    let mut bytes = Vec::new();
    for _ in 0..5 {
        bytes = timed(&mut writes, || snapshot.to_bytes().unwrap());
        timed(&mut reads, || PhysicsSnapshot::from_bytes(&bytes)).expect("they are whole");
    }
    let [step, save, restore, first_step, write, read] =
        [steps, saves, restores, first_steps, writes, reads].map(|times| median(&times));
    let share = |time: f64| format!("{time:.3} ({:.0} %)", 100.0 * time / step);
    println!(
        "| {name} | {} | {step:.3} | {} | {} | {first_step:.3} | {:.1} MB | {write:.1} | {read:.1} |",
        app.world().resource::<PhysicsDiagnostics>().pairs,
        share(save),
        share(restore),
        bytes.len() as f64 / 1e6,
    );
}

/// A game that goes back in every frame: one restore, and then the steps again.
fn roll_back_in_a_level() {
    let mut app = support::headless_app();
    let world = app.world_mut();
    world.spawn(support::floor());
    for index in 0..50_000 {
        let place = uvec3(index % 250, 0, index / 250).as_vec3() * 1.5 - vec3(187.0, -0.1, 150.0);
        world.spawn((
            Collider::cuboid(0.3, 0.2, 0.3),
            Transform::from_translation(place),
        ));
    }
    for index in 0..200 {
        let place = uvec3(index % 10, index / 100, index / 10 % 10).as_vec3() * 1.3 + Vec3::Y;
        world.spawn((
            RigidBody::Dynamic,
            Collider::default(),
            Transform::from_translation(place),
        ));
    }
    support::step_times(&mut app, SETTLING_STEPS);
    let [mut plain, mut replays] = [const { Vec::new() }; 2];
    for _ in 0..ROLLBACKS {
        let snapshot = save(&mut app);
        timed(&mut plain, || (0..WINDOW).for_each(|_| app.update()));
        let expected = support::hash(&app);
        timed(&mut replays, || {
            snapshot
                .restore(app.world_mut())
                .expect("it is between steps");
            (0..WINDOW).for_each(|_| app.update());
        });
        assert_eq!(support::hash(&app), expected, "the replay differs");
    }
    let (step, replay) = (median(&plain) / WINDOW as f64, median(&replays));
    println!(
        "\n200 bodies among 50000 colliders: a step takes {step:.3}. Going back and replaying {WINDOW} takes {replay:.3}, or {:.1} steps.",
        replay / step
    );
}

fn save(app: &mut App) -> PhysicsSnapshot {
    PhysicsSnapshot::save(app.world_mut()).expect("it is between steps")
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times.push(start.elapsed());
    result
}

fn spawn_all(world: &mut World, shape: Collider, places: impl Iterator<Item = Vec3>) {
    for place in places.take(BODIES as usize) {
        let place = Transform::from_translation(place);
        world.spawn((RigidBody::Dynamic, shape.clone(), place));
    }
}

fn pyramids(world: &mut World) {
    world.spawn(support::floor());
    stack_pyramids(world);
}

/// Flat ones, ten cubes wide.
fn stack_pyramids(world: &mut World) {
    let cubes = || (0..10).flat_map(|row| (row..10).map(move |cube| (row as f32, cube as f32)));
    let places = (0..).flat_map(|pyramid| {
        cubes().map(move |(row, cube)| vec3(cube - 0.5 * row, row + 0.5, 3.0 * pyramid as f32))
    });
    spawn_all(world, Collider::default(), places);
}

fn pyramids_on_tiles(world: &mut World) {
    let tile = Collider::cuboid(4.0, 1.0, 4.0);
    for index in 0..10_000 {
        let place = uvec3(index % 100, 0, index / 100).as_vec3() * 4.0 - vec3(200.0, 0.5, 200.0);
        world.spawn((tile.clone(), Transform::from_translation(place)));
    }
    stack_pyramids(world);
}

fn balls_in_a_box(world: &mut World) {
    world.spawn(support::floor());
    for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let place = Transform::from_translation(-5.3 * normal);
        world.spawn((Collider::half_space(normal), place));
    }
    let places = (0..).map(|index| {
        let stagger = 0.2 * (index / 100 % 2) as f32 - 4.6;
        uvec3(index % 10, index / 100, index / 10 % 10).as_vec3() + vec3(stagger, 0.5, stagger)
    });
    spawn_all(world, Collider::sphere(0.5), places);
}

fn balls_on_a_floor(world: &mut World) {
    world.spawn(support::floor());
    let places = (0..).map(|index| uvec3(index % 32, 0, index / 32).as_vec3() * 2.0 + 0.5);
    spawn_all(world, Collider::sphere(0.5), places);
}
