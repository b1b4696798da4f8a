//! What the command prints about a run.

use std::io::{self, Write};
use std::time::Duration;

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use serde::Serialize;
use serde_json::json;

/// Step times. All but `first` leave out the first step, which finds every contact anew.
#[derive(Default)]
pub struct Timings {
    steps: u64,
    first: Duration,
    total: Duration,
    max: Duration,
    serial: Duration,
    stages: Vec<(&'static str, Duration)>,
}

impl Timings {
    pub fn record(&mut self, time: Duration, diagnostics: &PhysicsDiagnostics) {
        self.steps += 1;
        if self.steps == 1 {
            self.first = time;
            self.stages = diagnostics
                .stages()
                .map(|(name, _)| (name, Duration::ZERO))
                .collect();
            return;
        }
        self.total += time;
        self.serial += diagnostics.serial;
        self.max = self.max.max(time);
        for ((_, sum), (_, time)) in self.stages.iter_mut().zip(diagnostics.stages()) {
            *sum += time;
        }
    }

    fn mean_ms(&self, sum: Duration) -> f64 {
        ms(sum) / (self.steps.max(2) - 1) as f64
    }

    fn stage_means_ms(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.stages
            .iter()
            .map(|&(name, sum)| (name, self.mean_ms(sum)))
    }
}

fn ms(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

#[derive(Serialize)]
struct Frame<'a> {
    step: u64,
    bodies: Vec<BodyState<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ropes: Vec<RopeState<'a>>,
}

#[derive(Serialize)]
struct RopeState<'a> {
    name: Option<&'a str>,
    length: f32,
    segments: Vec<BodyState<'a>>,
}

#[derive(Serialize)]
struct BodyState<'a> {
    name: Option<&'a str>,
    position: Option<DVec3>,
    rotation: Option<Quat>,
    linear_velocity: Option<Vec3>,
    angular_velocity: Option<Vec3>,
    sleeping: bool,
}

impl<'a> BodyState<'a> {
    fn of(body: EntityRef<'a>, physics: &PhysicsWorld) -> Self {
        Self {
            name: body.get().map(Name::as_str),
            position: physics.exact_position(body.id()),
            rotation: body.get().map(|Rotation(rotation)| *rotation),
            linear_velocity: body.get().map(|LinearVelocity(velocity)| *velocity),
            angular_velocity: body.get().map(|AngularVelocity(velocity)| *velocity),
            sleeping: body.contains::<Sleeping>(),
        }
    }
}

/// A skinned ragdoll that is fitted again has new bodies, which then come last.
fn present_bodies(world: &World, scene: &SpawnedScene) -> Vec<Entity> {
    let exists = |body: &Entity| world.get_entity(*body).is_ok();
    let kept = Vec::from_iter(scene.bodies.iter().copied().filter(exists));
    #[cfg(feature = "gltf")]
    if kept.len() < scene.bodies.len()
        && let Some(mut ragdolls) = world.try_query::<&bevy_impetus::SpawnedSkinnedRagdoll>()
    {
        let parts = ragdolls
            .iter(world)
            .flat_map(|it| it.parts().map(|it| it.1.body));
        let new = parts.filter(|it| exists(it) && !kept.contains(it));
        return kept.iter().copied().chain(new).collect();
    }
    kept
}

pub fn json_frame(
    out: &mut impl Write,
    step: u64,
    world: &World,
    scene: &SpawnedScene,
) -> io::Result<()> {
    let state = |body: Entity| BodyState::of(world.entity(body), world.resource());
    let rope = |&root: &Entity| {
        let rope = world.get::<SpawnedRope>(root)?;
        Some(RopeState {
            name: world.get(root).map(Name::as_str),
            length: rope.length(),
            segments: rope.segments().map(state).collect(),
        })
    };
    let frame = Frame {
        step,
        bodies: present_bodies(world, scene)
            .into_iter()
            .map(state)
            .collect(),
        ropes: scene.ropes.iter().filter_map(rope).collect(),
    };
    serde_json::to_writer(&mut *out, &frame)?;
    writeln!(out)?;
    out.flush()
}

pub fn json_summary(out: &mut impl Write, timings: &Timings, world: &World) -> io::Result<()> {
    let counts = world.resource::<PhysicsDiagnostics>();
    let mut summary = json!({
        "steps": timings.steps,
        "first_step_ms": ms(timings.first),
        "mean_step_ms": timings.mean_ms(timings.total),
        "max_step_ms": ms(timings.max),
        "stages_ms": serde_json::Value::from_iter(timings.stage_means_ms()),
        "serial_ms": timings.mean_ms(timings.serial),
        "hash": hash(world),
        "awake_bodies": counts.awake_bodies,
        "pairs": counts.pairs,
        "manifolds": counts.manifolds,
        "islands": counts.islands,
        "overloaded": counts.overloaded,
    });
    if let Some((frames, bytes)) = history(world) {
        summary["history_frames"] = frames.into();
        summary["history_bytes"] = bytes.into();
    }
    writeln!(out, "{}", json!({ "summary": summary }))
}

pub fn plain_summary(out: &mut impl Write, timings: &Timings, world: &World) -> io::Result<()> {
    let seconds = timings.steps as f64 * world.resource::<Time<Fixed>>().timestep().as_secs_f64();
    let (mean, max, first) = (
        timings.mean_ms(timings.total),
        ms(timings.max),
        ms(timings.first),
    );
    writeln!(
        out,
        "steps: {}, which is {seconds:.2} s of simulated time",
        timings.steps
    )?;
    writeln!(
        out,
        "a step: mean {mean:.3} ms, worst {max:.3} ms, first {first:.3} ms"
    )?;
    for (name, time) in timings.stage_means_ms() {
        writeln!(out, "  {name:<13}{time:9.3} ms")?;
    }
    let serial = timings.mean_ms(timings.serial);
    writeln!(
        out,
        "of integrate to solve, {serial:.3} ms ran on one thread"
    )?;
    if let Some((frames, bytes)) = history(world) {
        writeln!(
            out,
            "history: {frames} frames in {:.1} MB",
            bytes as f64 / 1e6
        )?;
    }
    let counts = world.resource::<PhysicsDiagnostics>();
    let (awake, touching) = (counts.awake_bodies, counts.manifolds);
    writeln!(
        out,
        "at the end: {awake} awake, {touching} touching, {} overloaded, hash {}",
        counts.overloaded,
        hash(world)
    )
}

/// Such as "1 body and 0 joints".
pub fn contents(bodies: usize, joints: usize, rope_segments: Vec<usize>) -> String {
    let count = |n, one, many| format!("{n} {}", if n == 1 { one } else { many });
    let bodies = count(bodies, "body", "bodies");
    let joints = count(joints, "joint", "joints");
    let segments = count(rope_segments.iter().sum(), "segment", "segments");
    match rope_segments.len() {
        0 => format!("{bodies} and {joints}"),
        ropes => format!(
            "{bodies}, {joints} and {} of {segments}",
            count(ropes, "rope", "ropes")
        ),
    }
}

/// The frames that can be gone back to and their bytes, if any are recorded.
fn history(world: &World) -> Option<(usize, usize)> {
    let history = world.get_resource::<PhysicsHistory>()?;
    Some((
        history.steps().map_or(0, Iterator::count),
        history.memory_bytes(),
    ))
}

fn hash(world: &World) -> String {
    format!("{:016x}", world.resource::<PhysicsWorld>().hash())
}
