//! `impetus run`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::ecs::message::MessageCursor;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_impetus::prelude::*;
use bevy_impetus::{BroadPhaseMethod, PhysicsRecording, SimdMode};
use clap::{ValueEnum, value_parser};
use indicatif::{ProgressBar, ProgressStyle};

use crate::input::Input;
use crate::report::{self, Timings};
use crate::{Failure, complain};

#[derive(clap::Args)]
pub struct Flags {
    /// The scene file or the glTF file
    scene: PathBuf,
    /// How many steps to take
    #[arg(long, value_name = "N", default_value_t = 600)]
    steps: u64,
    /// With --json, print every K-th step as well as the first and the last
    #[arg(long, value_name = "K", value_parser = value_parser!(u64).range(1..))]
    every: Option<u64>,
    /// How many threads do physics, the calling one included; at most 32 are used [default: as in a game]
    #[arg(long, value_name = "T", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Print the bodies and a summary as lines of JSON
    #[arg(long)]
    json: bool,
    /// How candidate pairs are found; the result is the same
    #[arg(long, value_enum, default_value_t)]
    broad_phase: BroadPhase,
    /// Which vector instructions may be used; the result is the same
    #[arg(long, value_enum, default_value_t)]
    simd: Simd,
    /// Keep this many steps for rewinding: to measure what that costs, or to record only the end
    #[arg(long, value_name = "FRAMES", value_parser = value_parser!(u32).range(1..))]
    history: Option<u32>,
    /// Write a recording of the run, for `view` and `diff`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum BroadPhase {
    #[default]
    SweepAndPrune,
    BruteForce,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Simd {
    #[default]
    Auto,
    EightLanes,
    Baseline,
}

pub fn run(flags: &Flags) -> Result<(), Failure> {
    let scene = Input::read(&flags.scene)?;
    if let Some(file) = flags.record.as_deref().filter(|file| is_in_the_way(file)) {
        return Err(Failure::InTheWay(file.into()));
    }
    let mut app = headless_app(flags);
    let spawned = scene.spawn(app.world_mut(), &flags.scene)?;
    let contents = scene.contents(&spawned);
    drop(scene);
    let mut errors = MessageCursor::<PhysicsError>::default();

    let mut out = BufWriter::new(io::stdout().lock());
    let progress = progress_bar(flags);
    let mut timings = Timings::default();
    for step in 0..=flags.steps {
        if step > 0 {
            let start = Instant::now();
            app.update();
            timings.record(start.elapsed(), app.world().resource());
            progress.inc(1);
        }
        for error in errors.read(app.world().resource()) {
            progress.suspend(|| complain("warning", format_args!("step {step}: {error}")));
        }
        if flags.json
            && (step == flags.steps || step.is_multiple_of(flags.every.unwrap_or(u64::MAX)))
        {
            report::json_frame(&mut out, step, app.world(), &spawned)?;
        }
    }
    progress.finish_and_clear();
    if let Some(file) = &flags.record {
        save(app.world_mut(), file)?;
    }
    if flags.json {
        report::json_summary(&mut out, &timings, app.world())?;
    } else {
        writeln!(out, "{}: {contents}", flags.scene.display())?;
        report::plain_summary(&mut out, &timings, app.world())?;
    }
    Ok(out.flush()?)
}

fn is_in_the_way(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.len() > 0) && !PhysicsRecording::is_at(file)
}

fn save(world: &mut World, file: &Path) -> Result<(), Failure> {
    if world.resource::<PhysicsHistory>().is_shortened() {
        complain(
            "warning",
            "the steps outgrew history's memory budget, so only the last are recorded",
        );
    }
    Ok(PhysicsRecording::capture(world)?.write(file)?)
}

/// An app in which each update from now on is one step.
fn headless_app(flags: &Flags) -> App {
    let threads = flags.threads.map(usize::from);
    let mut pools = TaskPoolPlugin::default();
    if let Some(threads) = threads {
        let compute = &mut pools.task_pool_options.compute;
        compute.min_threads = (threads - 1).max(1);
        compute.max_threads = compute.min_threads;
    }
    let mut app = App::new();
    app.add_plugins((MinimalPlugins.set(pools), PhysicsPlugins::default()))
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));

    let whole_run = flags.record.is_some().then_some(flags.steps as usize);
    if let Some(frames) = flags.history.map(|it| it as usize).or(whole_run) {
        app.insert_resource(PhysicsHistory::new(frames));
    }

    let mut settings = app.world_mut().resource_mut::<PhysicsSettings>();
    settings.threads = threads;
    settings.broad_phase = match flags.broad_phase {
        BroadPhase::SweepAndPrune => BroadPhaseMethod::SweepAndPrune,
        BroadPhase::BruteForce => BroadPhaseMethod::BruteForce,
    };
    settings.simd = match flags.simd {
        Simd::Auto => SimdMode::Auto,
        Simd::EightLanes => SimdMode::EightLanes,
        Simd::Baseline => SimdMode::Baseline,
    };

    // There are no systems but ours, which share out their own work. Handing them to threads would only cost time.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }

    app.finish();
    app.cleanup();
    // No time passes in the first update.
    app.update();
    app
}

fn progress_bar(flags: &Flags) -> ProgressBar {
    if flags.json {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {eta} left");
    ProgressBar::new(flags.steps).with_style(style.expect("the template is valid"))
}
