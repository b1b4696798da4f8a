//! Cost must follow the awake bodies and their contacts, not the size of the level.
//!
//! ```sh
//! cargo bench --no-default-features --bench cliffs
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::time::Instant;

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use support::{headless_app, median, milliseconds, step_times};

fn main() {
    println!("| Case | Milliseconds |\n| --- | --- |");
    for (side, is_wall) in [(10, false), (100, false), (316, false), (316, true)] {
        let layout = if is_wall { "a wall" } else { "a floor" };
        println!(
            "| step: 10 balls, {layout} of {side} by {side} cubes | {:.3} |",
            among_tiles(side, is_wall)
        );
    }
    for count in [20_000, 200_000] {
        let [spawning, despawning] = come_and_go(count);
        println!("| frame that spawns {count} static cubes | {spawning:.1} |");
        println!("| frame that despawns them | {despawning:.1} |");
    }
    for count in [1_000, 10_000] {
        let [spawning, despawning] = launch_and_scrap(count);
        println!("| frame that spawns a dynamic body of {count} cubes | {spawning:.1} |");
        println!("| frame that despawns it | {despawning:.1} |");
    }
    for (name, ground, depth) in [
        ("half-space", Collider::half_space(Vec3::Y), 0.0),
        ("10 km box", Collider::cuboid(1e4, 1.0, 1e4), 0.5),
        ("100 m box", Collider::cuboid(100.0, 1.0, 100.0), 0.5),
    ] {
        let mut app = headless_app();
        app.world_mut().spawn((
            RigidBody::Static,
            ground,
            Transform::from_xyz(0.0, -depth, 0.0),
        ));
        for index in 0..1000 {
            add_ball(
                &mut app,
                vec3((index / 32) as f32, 0.2, (index % 32) as f32) * 2.5 - vec3(40.0, 0.0, 40.0),
                Vec3::X * 0.2,
            );
        }
        println!(
            "| step: 1,000 balls on a {name} | {:.3} |",
            median_step(&mut app)
        );
    }
}

fn add_ball(app: &mut App, place: Vec3, velocity: Vec3) {
    let motion = (Transform::from_translation(place), LinearVelocity(velocity));
    app.world_mut()
        .spawn((RigidBody::Dynamic, Collider::sphere(0.5), motion));
}

fn add_cubes(app: &mut App, places: impl Iterator<Item = Vec3>) -> Vec<Entity> {
    let cube = Collider::cuboid(1.0, 1.0, 1.0);
    let cubes = places.map(|place| {
        (
            RigidBody::Static,
            cube.clone(),
            Transform::from_translation(place),
        )
    });
    app.world_mut().spawn_batch(cubes).collect()
}

fn among_tiles(side: u32, is_wall: bool) -> f64 {
    let mut app = headless_app();
    let turn = |point: Vec3| if is_wall { point.yxz() } else { point };
    app.insert_resource(Gravity(turn(Gravity::default().0)));
    let tiles = (0..side * side)
        .map(|index| turn(vec3((index / side) as f32, -0.5, (index % side) as f32)));
    add_cubes(&mut app, tiles);
    for lane in 0..10 {
        add_ball(
            &mut app,
            turn(vec3((lane % 2) as f32, 0.5, 0.9 * lane as f32)),
            turn(Vec3::X),
        );
    }
    median_step(&mut app)
}

fn come_and_go(count: u32) -> [f64; 2] {
    let mut app = headless_app();
    let start = Instant::now();
    let cubes = add_cubes(
        &mut app,
        (0..count).map(|index| uvec3(index % 60, index / 3600, index / 60 % 60).as_vec3() * 2.0),
    );
    app.update();
    let (spawning, start) = (start.elapsed(), Instant::now());
    for cube in cubes {
        app.world_mut().despawn(cube);
    }
    app.update();
    [spawning, start.elapsed()].map(milliseconds)
}

/// Each cube is a child entity with a collider of its own.
fn launch_and_scrap(count: u32) -> [f64; 2] {
    let mut app = headless_app();
    app.update();
    let (cube, start) = (Collider::cuboid(1.0, 1.0, 1.0), Instant::now());
    let ship = app.world_mut().spawn(RigidBody::Dynamic).id();
    app.world_mut().spawn_batch((0..count).map(|index| {
        let place = uvec3(index % 20, index / 400, index / 20 % 20).as_vec3();
        (
            ChildOf(ship),
            cube.clone(),
            Transform::from_translation(place),
        )
    }));
    app.update();
    let (spawning, start) = (start.elapsed(), Instant::now());
    app.world_mut().despawn(ship);
    app.update();
    [spawning, start.elapsed()].map(milliseconds)
}

fn median_step(app: &mut App) -> f64 {
    median(&step_times(app, 200))
}
