//! How time and memory grow with the bodies and fall with the threads, and what idle bodies cost.
//!
//! ```sh
//! cargo bench --no-default-features --bench scaling               # or one of: -- size, threads, idle, drawing
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::env;
use std::error::Error;
use std::process::Command;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_impetus::prelude::*;
use support::{headless_app, is_chosen, median, milliseconds, step_times};

/// A pile has landed after so many steps.
const WARM_UP: usize = 60;
const TIMED: usize = 60;
/// A step is compared with so many on each side of it.
const NEIGHBOURS: usize = 5;

/// Each case of `size` gets a process of its own, so that it finds no memory left by another.
const ONE_CASE: &str = "--case";

fn main() -> Result<(), Box<dyn Error>> {
    if let [_, flag, layout, count] = &Vec::from_iter(env::args())[..]
        && flag == ONE_CASE
    {
        return one_size(layout, count.parse()?);
    }
    if is_chosen("size") {
        println!(
            "\n| Bodies | Step | Resident memory | For each body | Worst step over its neighbours |"
        );
        println!("| --- | --- | --- | --- | --- |");
        for layout in ["dense", "sparse"] {
            for count in ["10000", "100000"] {
                Command::new(env::current_exe()?)
                    .args([ONE_CASE, layout, count])
                    .status()?;
            }
        }
    }
    if is_chosen("threads") {
        by_threads();
    }
    if is_chosen("idle") {
        by_idle_bodies();
    }
    if is_chosen("drawing") {
        by_interpolation();
    }
    Ok(())
}

fn one_size(layout: &str, count: u32) -> Result<(), Box<dyn Error>> {
    let resident = || {
        memory_stats::memory_stats()
            .map(|it| it.physical_mem as f64)
            .ok_or("this system does not tell its memory")
    };
    let (mut app, before) = (headless_app(), resident()?);
    let fill = if layout == "dense" { pile } else { drift };
    fill(&mut app, count);
    let times = step_times(&mut app, WARM_UP + TIMED);
    let bytes = resident()? - before;
    println!(
        "| {layout} {count} | {:.2} | {:.1} MB | {:.1} KB | {:.1} |",
        median(&times[WARM_UP..]),
        bytes / 1e6,
        bytes / 1e3 / f64::from(count),
        worst_spike(&times[1..]),
    );
    Ok(())
}

fn by_threads() {
    println!(
        "\n| Threads, dense 10000 | Step | Speed-up | Serial share |\n| --- | --- | --- | --- |"
    );
    // The median step of the fastest round, and the share of the simulation's stages that was serial in it.
    let step = |threads| {
        let round = |_| {
            let mut app = headless_app();
            app.world_mut().resource_mut::<PhysicsSettings>().threads = threads;
            pile(&mut app, 10_000);
            step_times(&mut app, WARM_UP);
            let (mut times, [mut serial, mut all]) = (Vec::new(), [Duration::ZERO; 2]);
            for _ in 0..TIMED {
                times.extend(step_times(&mut app, 1));
                let stages = app.world().resource::<PhysicsDiagnostics>();
                serial += stages.serial;
                all += stages.total() - stages.prepare - stages.writeback;
            }
            (median(&times), serial.div_duration_f64(all))
        };
        let fastest = (0..5).map(round).min_by(|a, b| a.0.total_cmp(&b.0));
        fastest.expect("there are rounds")
    };
    let (alone, _) = step(Some(1));
    println!("| 1 | {alone:.2} | | |");
    let most = bevy::tasks::ComputeTaskPool::get().thread_num() + 1;
    let powers = (1..)
        .map(|power| 1 << power)
        .take_while(|&threads| threads < most);
    for threads in powers.map(Some).chain([None]) {
        let ((time, serial), count) = (step(threads), threads.unwrap_or(most));
        let pools = threads.map_or(", Bevy's default pools", |_| "");
        println!(
            "| {count}{pools} | {time:.2} | {:.2} | {:.0} % |",
            alone / time,
            100.0 * serial
        );
    }
}

fn by_idle_bodies() {
    println!("\n| Beside 100 rolling balls | Step |\n| --- | --- |");
    for (statics, sleepers) in [(0, 0), (100_000, 10_000)] {
        let mut app = headless_app();
        app.world_mut().resource_mut::<PhysicsSettings>().sleeping = true;
        ground(&mut app);
        let cube = Collider::cuboid(1.0, 1.0, 1.0);
        let idle = (0..statics + sleepers).map(|index| {
            let kind = if index < statics {
                RigidBody::Static
            } else {
                RigidBody::Dynamic
            };
            let place = vec3((index % 330) as f32, 0.25, (index / 330 + 10) as f32) * 2.0;
            (kind, cube.clone(), Transform::from_translation(place))
        });
        app.world_mut().spawn_batch(idle);
        app.world_mut().spawn_batch((0..100).map(|lane| {
            let place = Transform::from_xyz(2.0 * lane as f32, 0.5, 0.0);
            (
                RigidBody::Dynamic,
                Collider::sphere(0.5),
                place,
                LinearVelocity(Vec3::NEG_Z * 3.0),
            )
        }));
        let time = median(&step_times(&mut app, 600)[200..]);
        assert_eq!(
            app.world().resource::<PhysicsDiagnostics>().awake_bodies,
            100
        );
        println!("| {statics} static and {sleepers} sleeping bodies | {time:.3} |");
    }
}

/// Frames a little longer than a step never keep time with it, so each is interpolated.
fn by_interpolation() {
    println!("\n| Interpolation, sparse 10000 | Frame |\n| --- | --- |");
    let mut app = headless_app();
    let step = app.world().resource::<Time<Fixed>>().timestep();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(step.mul_f64(1.001)));
    drift(&mut app, 10_000);
    // They take turns, so that both meet the same noise.
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..100 {
        app.world_mut()
            .resource_mut::<PhysicsSettings>()
            .interpolation = turn % 2 == 1;
        times[turn % 2].extend(&step_times(&mut app, 12)[2..]);
    }
    let [off, on] = times.map(|times| median(&times));
    println!(
        "| off | {off:.2} |\n| on | {on:.2} ({:+.0} %) |",
        100.0 * (on / off - 1.0)
    );
}

fn ground(app: &mut App) {
    app.world_mut()
        .spawn((RigidBody::Static, Collider::half_space(Vec3::Y)));
}

/// Ten layers of balls between four walls, so that a larger pile is a wider one.
fn pile(app: &mut App, count: u32) {
    ground(app);
    let side = (count / 10).isqrt();
    let far = 1.1 * side as f32;
    for (normal, offset) in [
        (Vec3::X, -0.6),
        (Vec3::Z, -0.6),
        (Vec3::NEG_X, -far),
        (Vec3::NEG_Z, -far),
    ] {
        let place = Transform::from_translation(normal * offset);
        app.world_mut()
            .spawn((RigidBody::Static, Collider::half_space(normal), place));
    }
    let ball = Collider::sphere(0.5);
    app.world_mut().spawn_batch((0..count).map(|index| {
        let layer = index / side / side;
        let cell = uvec3(index % side, layer, index / side % side).as_vec3();
        let stagger = vec3(0.5, 0.0, 0.5) * (layer % 2) as f32 + scatter(index) * 0.02;
        let place = cell * vec3(1.1, 0.8, 1.1) + Vec3::Y * 0.6 + stagger;
        (
            RigidBody::Dynamic,
            ball.clone(),
            Transform::from_translation(place),
        )
    }));
}

/// One ball adrift for each 400 cubic metres.
fn drift(app: &mut App, count: u32) {
    let (ball, reach) = (Collider::sphere(0.5), 0.5 * ops::cbrt(400.0 * count as f32));
    app.insert_resource(Gravity(Vec3::ZERO));
    app.world_mut().spawn_batch((0..count).map(|index| {
        let place = Transform::from_translation(scatter(index) * reach);
        (
            RigidBody::Dynamic,
            ball.clone(),
            place,
            LinearVelocity(scatter(!index) * 5.0),
        )
    }));
}

/// A point of the cube from -1 to 1, with no pattern from one seed to the next.
fn scatter(seed: u32) -> Vec3 {
    let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = mix(mix(mix(u64::from(seed) + 1)));
    Vec3::from([16, 32, 48].map(|shift| f32::from((bits >> shift) as i16) / 32_768.0))
}

fn worst_spike(times: &[Duration]) -> f64 {
    let runs = times.windows(2 * NEIGHBOURS + 1);
    runs.map(|run| milliseconds(run[NEIGHBOURS]) / median(run))
        .fold(0.0, f64::max)
}
