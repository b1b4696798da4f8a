//! `peers casts`: times Rapier's ray and shape casts, as the library's `casts` benchmark times ours.

use std::{fs, path::PathBuf, time::Instant};

use clap::Args;
use rapier3d::{parry::query::ShapeCastOptions, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{Result, Simulation, rapier::Rapier, scene::Scene};

const STEPS_FIRST: usize = 120;
const FARTHEST: f32 = 50.0;
const ROUNDS: usize = 5;

#[derive(Args)]
pub struct Casts {
    /// The scene file
    scene: PathBuf,
    /// A JSON list of origins and unit directions
    rays: PathBuf,
}

/// One kind of cast: the mean time of one in the fastest round, and how many hit.
#[derive(Serialize, Deserialize)]
pub struct Tally {
    pub name: String,
    pub microseconds: f64,
    pub hits: usize,
}

impl Casts {
    pub fn execute(&self) -> Result<()> {
        let rays: Vec<[[f32; 3]; 2]> = serde_json::from_str(&fs::read_to_string(&self.rays)?)?;
        let mut rapier = Rapier::new(&Scene::load(&self.scene)?, 1)?;
        (0..STEPS_FIRST).for_each(|_| rapier.step());
        let space = rapier.world.query_pipeline();
        let tally = |name: &str, hits: &dyn Fn(Vector, Vector) -> bool| {
            let round = |_| {
                let start = Instant::now();
                let met = rays.iter().filter(|ray| hits(ray[0].into(), ray[1].into()));
                (met.count(), start.elapsed())
            };
            let (hits, time) = (0..ROUNDS).map(round).min().unwrap_or_default();
            Tally {
                name: name.into(),
                microseconds: 1e6 * time.as_secs_f64() / rays.len() as f64,
                hits,
            }
        };
        let mut tallies = vec![tally("ray", &|origin, direction| {
            let ray = Ray::new(origin, direction);
            (space.cast_ray_and_get_normal(&ray, FARTHEST, true)).is_some()
        })];
        for (name, shape) in [
            ("sphere", SharedShape::ball(0.3)),
            ("capsule", SharedShape::capsule_y(0.5, 0.3)),
            ("cuboid", SharedShape::cuboid(0.3, 0.3, 0.3)),
        ] {
            let options = ShapeCastOptions::with_max_time_of_impact(FARTHEST);
            tallies.push(tally(name, &|origin, direction| {
                let start = Pose::from_translation(origin);
                (space.cast_shape(&start, direction, &*shape, options)).is_some()
            }));
        }
        println!("{}", serde_json::to_string(&tallies)?);
        Ok(())
    }
}
