//! Runs a scene file on another engine, behind the interface of `impetus run`, and compares them all.

mod accuracy;
mod avian;
mod box3d;
mod casts;
mod compare;
mod draft;
mod engine;
mod outcome;
mod rapier;
mod report;
mod scene;

use std::{
    error::Error,
    io::{self, BufWriter, Write},
    num::{NonZeroU16, NonZeroU64},
    path::PathBuf,
    process::ExitCode,
    time::Instant,
};

use clap::{Args, Parser, Subcommand};

use report::{BodyState, Summary};
use scene::Scene;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// A scene, built in one engine.
trait Simulation {
    /// Advances by one step. All of this call is timed, and nothing else.
    fn step(&mut self);

    /// The state of the body at this place in the file.
    fn state(&self, body: usize) -> BodyState;
}

#[derive(Parser)]
#[command(about)]
enum Cli {
    /// Runs a scene on Box3D
    Box3d {
        /// Its documentation gives 4 as the usual value. More also stiffen its contacts and joints
        #[arg(long, default_value = "4")]
        substeps: NonZeroU16,
        #[command(subcommand)]
        command: Command,
    },
    /// Runs a scene on Rapier
    #[command(subcommand)]
    Rapier(Command),
    /// Runs a scene on Avian
    #[command(subcommand)]
    Avian(Command),
    /// Times bevy_impetus beside the others on the benchmark scenes
    Compare(compare::Compare),
    /// Measures bevy_impetus and the others on scenes whose outcome physics dictates
    Accuracy(accuracy::Accuracy),
    /// Times Rapier's casts in a scene
    Casts(casts::Casts),
}

#[derive(Subcommand)]
enum Command {
    /// Steps a scene and times it
    Run(Run),
}

#[derive(Args)]
struct Run {
    /// The scene file
    scene: PathBuf,
    /// How many steps to take
    #[arg(long, default_value = "600")]
    steps: u64,
    /// With --json, prints every K-th step besides the first and the last
    #[arg(long, value_name = "K", default_value = "1")]
    every: NonZeroU64,
    /// How many threads do physics [default: one a core]
    #[arg(long)]
    threads: Option<NonZeroU16>,
    /// Prints the bodies' states and the summary as lines of JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    fn execute<S: Simulation>(&self, build: impl Fn(&Scene, usize) -> Result<S>) -> Result<()> {
        let Self::Run(run) = self;
        let outcome = run.execute(build);
        outcome.map_err(|error| format!("{}: {error}", run.scene.display()).into())
    }
}

impl Run {
    fn execute<S: Simulation>(&self, build: impl Fn(&Scene, usize) -> Result<S>) -> Result<()> {
        let threads = match self.threads {
            Some(threads) => threads.get().into(),
            None => std::thread::available_parallelism()?.get(),
        };
        let scene = Scene::load(&self.scene)?;
        let mut simulation = build(&scene, threads)?;
        let mut out = BufWriter::new(io::stdout().lock());
        let mut times = Vec::new();
        for step in 0..=self.steps {
            if step > 0 {
                let start = Instant::now();
                simulation.step();
                times.push(start.elapsed());
            }
            if self.json && (step % self.every == 0 || step == self.steps) {
                report::write_frame(&mut out, step, &scene, &simulation)?;
            }
        }
        Summary::new(&times).write(&mut out, self.json)?;
        Ok(out.flush()?)
    }
}

fn main() -> ExitCode {
    let outcome = match Cli::parse() {
        Cli::Box3d { substeps, command } => command.execute(|scene, threads| {
            box3d::Box3d::new(scene.without_vehicles()?, threads, substeps.get())
        }),
        Cli::Rapier(command) => command.execute(rapier::Rapier::new),
        Cli::Avian(command) => {
            command.execute(|scene, threads| avian::Avian::new(scene.without_vehicles()?, threads))
        }
        Cli::Compare(compare) => compare.execute(),
        Cli::Accuracy(accuracy) => accuracy.execute(),
        Cli::Casts(casts) => casts.execute(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
