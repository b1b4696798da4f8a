//! What the benchmarks share.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_impetus::prelude::*;

/// An app in which each update is one step. Nothing sleeps, since what sleeps costs nothing.
pub fn headless_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PhysicsPlugins::default()))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.world_mut().resource_mut::<PhysicsSettings>().sleeping = false;
    app.finish();
    app.cleanup();
    // No time passes in the first update.
    app.update();
    app
}

/// Its top is at a height of zero.
pub fn floor() -> impl Bundle {
    (
        RigidBody::Static,
        Collider::cuboid(400.0, 1.0, 400.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    )
}

pub fn hash(app: &App) -> u64 {
    app.world().resource::<PhysicsWorld>().hash()
}

/// Whether a case's name holds every word that follows `cargo bench --`.
pub fn is_chosen(name: &str) -> bool {
    let mut words = std::env::args().skip(1);
    words.all(|word| word.starts_with('-') || name.split(' ').any(|own| own == word))
}

pub fn milliseconds(time: Duration) -> f64 {
    1e3 * time.as_secs_f64()
}

/// In milliseconds.
pub fn median(times: &[Duration]) -> f64 {
    let mut times = times.to_vec();
    times.sort_unstable();
    milliseconds(times[times.len() / 2])
}

pub fn step_times(app: &mut App, steps: usize) -> Vec<Duration> {
    let step = |_| {
        let start = Instant::now();
        app.update();
        start.elapsed()
    };
    (0..steps).map(step).collect()
}
