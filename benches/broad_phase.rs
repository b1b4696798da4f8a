//! Sweep-and-prune against brute force, on the same steps.
//!
//! ```sh
//! cargo bench --no-default-features --bench broad_phase
//! cargo bench --no-default-features --bench broad_phase -- sparse 10000
//! ```

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use bevy::math::dvec3;
use bevy::prelude::*;
use bevy_impetus::BroadPhaseMethod;
use bevy_impetus::prelude::*;
use support::milliseconds;

const COUNTS: [u32; 3] = [100, 1_000, 10_000];
/// The first steps sort from nothing and find every pair at once.
const WARM_UP_STEPS: u32 = 10;
const TIMED_STEPS: u32 = 60;
const RADIUS: f32 = 0.5;
/// In a sparse cloud, each body has a cube this many metres wide to itself.
const SPARSE_SPACING: f32 = 7.0;
/// Along each axis, in metres per second.
const MOST_DRIFT: f32 = 5.0;

type Layout = fn(&mut World, Collider, u32);

/// Means over the timed steps, and the state after them.
#[derive(Default)]
struct Measurement {
    broad_phase_ms: f64,
    step_ms: f64,
    pairs: f64,
    hash: u64,
}

fn main() {
    let tips = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let diamond = Collider::convex_hull(tips.map(|tip| tip * RADIUS));
    let shapes = [("spheres", Collider::sphere(RADIUS)), ("diamonds", diamond)];
    let layouts: [(_, Layout); 2] = [("dense", drop_block), ("sparse", set_adrift)];

    println!("Means of {TIMED_STEPS} steps, in milliseconds.\n");
    println!("| Case | Pairs | Sweep-and-prune | Brute force | Ratio | Whole step with each |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (density, layout) in layouts {
        for (shape, collider) in &shapes {
            for count in COUNTS {
                let name = format!("{density} {shape} {count}");
                if support::is_chosen(&name) {
                    compare(&name, |world| layout(world, collider.clone(), count));
                }
            }
        }
    }
}

fn compare(name: &str, spawn: impl Fn(&mut World)) {
    let sweep = measure(BroadPhaseMethod::SweepAndPrune, &spawn);
    let brute = measure(BroadPhaseMethod::BruteForce, &spawn);
    assert_eq!(
        (sweep.pairs, sweep.hash),
        (brute.pairs, brute.hash),
        "the methods disagree on {name}"
    );
    println!(
        "| {name} | {:.0} | {:.3} | {:.3} | {:.1} | {:.2}, {:.2} |",
        sweep.pairs,
        sweep.broad_phase_ms,
        brute.broad_phase_ms,
        brute.broad_phase_ms / sweep.broad_phase_ms,
        sweep.step_ms,
        brute.step_ms,
    );
}

fn measure(method: BroadPhaseMethod, spawn: impl Fn(&mut World)) -> Measurement {
    let mut app = support::headless_app();
    let world = app.world_mut();
    world.resource_mut::<PhysicsSettings>().broad_phase = method;
    spawn(world);
    (0..WARM_UP_STEPS).for_each(|_| app.update());

    let (mut mean, steps) = (Measurement::default(), f64::from(TIMED_STEPS));
    for _ in 0..TIMED_STEPS {
        app.update();
        let step = app.world().resource::<PhysicsDiagnostics>();
        mean.broad_phase_ms += milliseconds(step.broad_phase) / steps;
        mean.step_ms += milliseconds(step.total()) / steps;
        mean.pairs += step.pairs as f64 / steps;
    }
    mean.hash = support::hash(&app);
    mean
}

/// A cube of bodies that almost touch, which collapses into a heap while it is timed.
fn drop_block(world: &mut World, collider: Collider, count: u32) {
    world.spawn(support::floor());
    world.spawn_batch((0..count).map(|index| {
        let position = (cell(index, count) * 2.1 + 0.1 * scatter(index) + Vec3::Y) * RADIUS;
        body(&collider, position, index)
    }));
}

/// A weightless cloud whose bodies seldom meet.
fn set_adrift(world: &mut World, collider: Collider, count: u32) {
    world.insert_resource(Gravity::ZERO);
    world.spawn_batch((0..count).map(|index| {
        let play = SPARSE_SPACING - 2.0 * RADIUS;
        let position = cell(index, count) * SPARSE_SPACING + scatter(index) * play;
        let drift = (2.0 * scatter(index * index) - 1.0) * MOST_DRIFT;
        (body(&collider, position, index), LinearVelocity(drift))
    }));
}

fn body(collider: &Collider, position: Vec3, index: u32) -> (RigidBody, Collider, Transform) {
    let rotation = Quat::from_scaled_axis(3.0 * scatter(index));
    let pose = Transform::from_translation(position).with_rotation(rotation);
    (RigidBody::Dynamic, collider.clone(), pose)
}

/// A place in a cubic grid that is filled from the bottom.
fn cell(index: u32, count: u32) -> Vec3 {
    let side = ops::cbrt(count as f32).ceil() as u32;
    uvec3(index % side, index / (side * side), index / side % side).as_vec3()
}

/// A point of the unit cube. Multiples of irrational numbers fill it evenly.
fn scatter(index: u32) -> Vec3 {
    let strides = dvec3(2.0, 3.0, 5.0).map(f64::sqrt);
    (strides * f64::from(index)).fract().as_vec3()
}
