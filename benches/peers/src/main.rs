//! Runs a scene file on another engine, behind the interface of `impetus run`.

mod avian;
mod box3d;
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

use clap::{Args, Parser, Subcommand, ValueEnum};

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
struct Cli {
    engine: Engine,
    #[command(subcommand)]
    command: Command,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Box3d,
    Rapier,
    Avian,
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

impl Engine {
    fn build(self, scene: &Scene, threads: usize) -> Result<Box<dyn Simulation>> {
        Ok(match self {
            Self::Box3d => Box::new(box3d::Box3d::new(scene, threads)?),
            Self::Rapier => Box::new(rapier::Rapier::new(scene, threads)?),
            Self::Avian => Box::new(avian::Avian::new(scene, threads)?),
        })
    }
}

impl Run {
    fn execute(&self, engine: Engine) -> Result<()> {
        let threads = match self.threads {
            Some(threads) => threads.get().into(),
            None => std::thread::available_parallelism()?.get(),
        };
        let scene = Scene::load(&self.scene)?;
        let mut simulation = engine.build(&scene, threads)?;
        let mut out = BufWriter::new(io::stdout().lock());
        let mut times = Vec::new();
        for step in 0..=self.steps {
            if step > 0 {
                let start = Instant::now();
                simulation.step();
                times.push(start.elapsed());
            }
            if self.json && (step % self.every == 0 || step == self.steps) {
                report::write_frame(&mut out, step, &scene, simulation.as_ref())?;
            }
        }
        Summary::new(&times).write(&mut out, self.json)?;
        Ok(out.flush()?)
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let Command::Run(run) = cli.command;
    match run.execute(cli.engine) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}: {error}", run.scene.display());
            ExitCode::from(2)
        }
    }
}
