//! Cost must follow the awake bodies and their contacts, not the size of the level.
//!
//! ```sh
//! cargo bench --no-default-features --bench cliffs
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::time::Instant;

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use support::{floor, headless_app, median, milliseconds, step_times};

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
    for cells in [32, 100, 316] {
        let (triangles, time) = (2 * cells * cells, slide_over(cells));
        println!("| step: a crate of 4 m slides over 40 m of {triangles} triangles | {time:.3} |");
    }
    for count in [1_000, 10_000] {
        println!(
            "| step: {count} bullets in crossfire | {:.3} |",
            crossfire(count)
        );
    }
    for count in [1_000, 10_000] {
        println!(
            "| slowest step: {count} balls spawned at one point | {:.1} |",
            heap(count)
        );
    }
    for links in [1_000, 10_000] {
        println!("| step: one chain of {links} links | {:.2} |", chain(links));
    }
    for (kind, name) in [
        (RigidBody::Static, "static"),
        (RigidBody::Dynamic, "dynamic"),
    ] {
        for side in [32, 128] {
            let [plain, dug] = [false, true].map(|digs| quarry(kind, side, digs));
            println!("| step: a {name} grid of {side}³ voxels | {plain:.3} |");
            println!("| step in which one of them is dug | {dug:.3} |");
        }
    }
    for speed in [0.0, 2000.0] {
        let [crates, sailors] =
            [(1000, 0), (0, 100)].map(|(crates, sailors)| aboard(speed, crates, sailors));
        println!("| step: 1000 stacked crates on a deck at {speed} m/s | {crates:.2} |");
        println!("| step: 100 characters walk on a deck at {speed} m/s | {sailors:.2} |");
    }
}

fn quarry(kind: RigidBody, side: i32, digs: bool) -> f64 {
    let mut app = headless_app();
    let mut grid = Voxels::from_boxes(Vec3::splat(0.25), [[IVec3::ZERO, IVec3::splat(side - 1)]]);
    let rock = (
        kind,
        Collider::from(grid.clone()),
        AngularVelocity(Vec3::Y * 0.1),
    );
    let rock = app
        .insert_resource(Gravity::ZERO)
        .world_mut()
        .spawn(rock)
        .id();
    let times = Vec::from_iter((0..side).map(|cell| {
        let start = Instant::now();
        if digs {
            grid.dig(IVec3::splat(cell));
            let collider = Collider::from(grid.clone());
            app.world_mut().entity_mut(rock).insert(collider);
        }
        app.update();
        start.elapsed()
    }));
    median(&times)
}

fn aboard(speed: f32, crates: u32, sailors: u32) -> f64 {
    let (mut app, velocity) = (headless_app(), LinearVelocity(Vec3::X * speed));
    let (world, cube) = (app.world_mut(), Collider::cuboid(1.0, 1.0, 1.0));
    world.spawn((
        RigidBody::Kinematic,
        Collider::cuboid(200.0, 1.0, 200.0),
        velocity,
    ));
    let place =
        |cell: u32, y: f32| Transform::from_xyz((cell % 10 * 3) as f32, y, (cell / 10 * 3) as f32);
    for index in 0..crates {
        let place = place(index / 5, 1.0 + (index % 5) as f32);
        world.spawn((RigidBody::Dynamic, cube.clone(), place, velocity));
    }
    for index in 0..sailors {
        let input = CharacterInput::walking(Vec3::Z * 2.0);
        world.spawn((CharacterController::default(), input, place(index, 1.5)));
    }
    median_step(&mut app)
}

/// It hangs from one end, and swings down from level.
fn chain(links: u32) -> f64 {
    let (mut app, shape) = (headless_app(), Collider::cuboid(0.3, 0.1, 0.1));
    let world = app.world_mut();
    let mut last = world.spawn(RigidBody::Static).id();
    for link in 1..=links {
        let place = Transform::from_xyz(0.4 * link as f32, 0.0, 0.0);
        let next = world.spawn((RigidBody::Dynamic, shape.clone(), place)).id();
        let joint = SphericalJoint::new(last, next).with_local_anchor1(Vec3::X * 0.2);
        world.spawn(joint.with_local_anchor2(Vec3::X * -0.2));
        last = next;
    }
    median_step(&mut app)
}

fn slide_over(cells: usize) -> f64 {
    let mut app = headless_app();
    let ground =
        Collider::heightfield(vec![vec![0.0; cells + 1]; cells + 1], vec3(40.0, 1.0, 40.0));
    app.world_mut()
        .spawn((RigidBody::Static, ground, Friction::ZERO));
    app.world_mut().spawn((
        RigidBody::Dynamic,
        Collider::cuboid(4.0, 1.0, 4.0),
        Friction::ZERO,
        Transform::from_xyz(-10.0, 0.5, -3.0),
        LinearVelocity(vec3(5.0, 0.0, 2.0)),
    ));
    median_step(&mut app)
}

/// Balls of 2 cm fly every way at 300 m/s, from all over a cube of 100 m.
fn crossfire(count: u32) -> f64 {
    // Steps of 1/φ, 1/φ² and 1/φ³, where φ⁴ = φ + 1, fill a cube evenly (Roberts's R₃ sequence).
    const STEPS: DVec3 = DVec3::new(0.8191725133961645, 0.6710436067037893, 0.5497004779019703);

    let scattered = |index: u32| (STEPS * f64::from(index)).fract().as_vec3() - 0.5;
    let (mut app, bullet) = (headless_app(), Collider::sphere(0.01));
    app.world_mut().spawn_batch((0..count).map(|index| {
        let place = Transform::from_translation(scattered(index) * 100.0);
        let velocity = LinearVelocity(scattered(index * index).normalize() * 300.0);
        (RigidBody::Dynamic, bullet.clone(), place, velocity)
    }));
    median(&step_times(&mut app, 7))
}

fn heap(count: u32) -> f64 {
    let mut app = headless_app();
    app.world_mut().spawn(floor());
    (0..count).for_each(|_| add_ball(&mut app, Vec3::Y, Vec3::ZERO));
    let slowest = step_times(&mut app, 300).into_iter().max();
    milliseconds(slowest.unwrap_or_default())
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
