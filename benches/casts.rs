//! Times ray and shape casts in a scene. `peers compare` runs it, and sets it beside Rapier.
//!
//! ```sh
//! cargo bench --no-default-features --bench casts -- SCENE RAYS
//! ```
//!
//! `RAYS` is a JSON list of origins and directions.

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::error::Error;
use std::time::Instant;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use serde_json::json;

const STEPS_FIRST: usize = 120;
const FARTHEST: f32 = 50.0;
const ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let [scene, rays] = &paths[..] else {
        println!("no scene and rays were named: see benches/peers/README.md");
        return Ok(());
    };
    let rays: Vec<[[f32; 3]; 2]> = serde_json::from_str(&std::fs::read_to_string(rays)?)?;
    let (mut app, scene) = (support::headless_app(), PhysicsScene::read(scene)?);
    let root = app.world_mut().spawn_empty().id();
    scene.apply_settings(app.world_mut());
    scene.spawn(app.world_mut(), root);
    (0..STEPS_FIRST).for_each(|_| app.update());

    let mut state = SystemState::<SpatialQuery>::new(app.world_mut());
    let (space, filter) = (state.get(app.world())?, SpatialQueryFilter::default());
    let tally = |name: &str, hits: &dyn Fn(Vec3, Dir3) -> bool| {
        let round = |_| {
            let start = Instant::now();
            let met =
                (rays.iter()).filter(|ray| hits(ray[0].into(), Dir3::new_unchecked(ray[1].into())));
            (met.count(), start.elapsed())
        };
        let (hits, time) = (0..ROUNDS).map(round).min().unwrap_or_default();
        let microseconds = 1e6 * time.as_secs_f64() / rays.len() as f64;
        json!({ "name": name, "microseconds": microseconds, "hits": hits })
    };
    let mut tallies = vec![tally("ray", &|origin, direction| {
        (space.cast_ray(origin, direction, FARTHEST, true, &filter)).is_some()
    })];
    for (name, shape) in [
        ("sphere", Collider::sphere(0.3)),
        ("capsule", Collider::capsule(0.3, 1.0)),
        ("cuboid", Collider::cuboid(0.6, 0.6, 0.6)),
    ] {
        let config = ShapeCastConfig::from_max_distance(FARTHEST);
        tallies.push(tally(name, &|origin, direction| {
            (space.cast_shape(&shape, origin, Quat::IDENTITY, direction, &config, &filter))
                .is_some()
        }));
    }
    println!("{}", json!(tallies));
    Ok(())
}
