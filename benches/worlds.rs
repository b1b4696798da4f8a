//! What separate worlds cost: the same bodies in many worlds and in one, and the memory of an empty one.
//!
//! ```sh
//! cargo bench --no-default-features --bench worlds
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use bevy::prelude::*;
use bevy_impetus::prelude::*;

const WORLDS: usize = 64;
const BODIES: usize = 100;
/// The two apps take turns, and the fastest round of each counts: noise only ever adds time.
const ROUNDS: usize = 7;

fn main() {
    println!(
        "An empty world takes {:.1} KB.\n",
        empty_world_bytes() / 1e3
    );
    println!("| {WORLDS} times {BODIES} | Threads | One world | {WORLDS} worlds | Ratio |");
    println!("| --- | --- | --- | --- | --- |");
    let piles = [
        ("stacked cubes", Collider::cuboid(1.0, 1.0, 1.0), 5),
        ("loose balls", Collider::sphere(0.4), 10),
    ];
    for (name, shape, width) in piles {
        for threads in [Some(1), None] {
            let mut apps =
                [false, true].map(|are_separate| scene(&shape, width, are_separate, threads));
            let mut best = [f64::INFINITY; 2];
            for _ in 0..ROUNDS {
                for (app, best) in apps.iter_mut().zip(&mut best) {
                    *best = best.min(support::median(&support::step_times(app, 40)));
                }
            }
            let (threads, [one, many]) = (threads.map_or("all", |_| "1"), best);
            println!(
                "| {name} | {threads} | {one:.2} ms | {many:.2} ms | {:.2} |",
                many / one
            );
        }
    }
}

/// Each match has a floor and a pile of its own, `width` bodies square.
fn scene(shape: &Collider, width: usize, are_separate: bool, threads: Option<usize>) -> App {
    let mut app = support::headless_app();
    let world = app.world_mut();
    world.resource_mut::<PhysicsSettings>().threads = threads;
    let settings = *world.resource::<PhysicsSettings>();
    for index in 0..WORLDS {
        let mut root = world.spawn(Transform::IDENTITY);
        let mut corner = vec3((index % 8) as f32, 0.0, (index / 8) as f32) * 40.0;
        if are_separate {
            root.insert((SeparateWorld, PerWorld(settings)));
            corner = Vec3::ZERO;
        }
        root.with_child((
            Collider::cuboid(30.0, 1.0, 30.0),
            Transform::from_translation(corner - 0.5 * Vec3::Y),
        ));
        for body in 0..BODIES {
            let [x, z, y] =
                [body % width, body / width % width, body / (width * width)].map(|it| it as f32);
            let place = Transform::from_translation(corner + vec3(1.2 * x, 0.5 + y, 1.2 * z));
            root.with_child((RigidBody::Dynamic, shape.clone(), place));
        }
    }
    support::step_times(&mut app, 30);
    app
}

/// The growth of the process for each of a thousand worlds that have stepped.
fn empty_world_bytes() -> f64 {
    const COUNT: usize = 1000;
    let memory = || memory_stats::memory_stats().map_or(0, |it| it.physical_mem);
    let mut app = support::headless_app();
    support::step_times(&mut app, 10);
    let before = memory();
    app.world_mut().spawn_batch([SeparateWorld; COUNT]);
    support::step_times(&mut app, 10);
    (memory() - before) as f64 / COUNT as f64
}
