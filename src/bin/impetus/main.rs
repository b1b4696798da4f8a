//! The `impetus` command: runs, checks and shows scene files.

mod check;
mod report;
mod run;

use std::io::{self, ErrorKind, Write};
#[cfg(feature = "viewer")]
use std::path::PathBuf;
use std::process::ExitCode;

use bevy_impetus::PhysicsError;
use bevy_impetus::scene::ReadSceneError;
use clap::Parser;

/// The exit status for a bad file. clap gives the same for a bad flag.
const BAD_INPUT: u8 = 2;

/// Runs, checks and shows bevy_impetus scene files.
#[derive(Parser)]
#[command(name = "impetus", version)]
enum Command {
    /// Simulate a scene without a window
    Run(run::Flags),
    /// Check scene files without running them
    Check(check::Flags),
    /// Show a scene in a window, and start it again whenever the file is saved
    #[cfg(feature = "viewer")]
    View {
        /// The scene file
        scene: PathBuf,
        /// Save a picture and exit
        #[arg(long, value_name = "FILE.png")]
        screenshot: Option<PathBuf>,
        /// The step to picture
        #[arg(long, value_name = "N", default_value_t = 0, requires = "screenshot")]
        at_step: u32,
    },
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Scene(#[from] ReadSceneError),
    #[error("{0}: {1}")]
    Refused(String, PhysicsError),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(flags) => run::run(&flags).map(|()| ExitCode::SUCCESS),
        Command::Check(flags) => Ok(check::check(&flags)),
        #[cfg(feature = "viewer")]
        Command::View {
            scene,
            screenshot,
            at_step,
        } => Ok(view(scene, screenshot, at_step)),
    };
    match outcome {
        Ok(status) => status,
        // The reader has all that it wants, as with `| head`.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            complain("error", &failure);
            ExitCode::from(if matches!(failure, Failure::Output(_)) {
                1
            } else {
                BAD_INPUT
            })
        }
    }
}

#[cfg(feature = "viewer")]
fn view(scene: PathBuf, screenshot: Option<PathBuf>, at_step: u32) -> ExitCode {
    let mut viewer = bevy_impetus::viewer::Viewer::new(scene);
    if let Some(file) = screenshot {
        viewer = viewer.screenshot(file, at_step);
    }
    std::process::Termination::report(viewer.run())
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
fn complain(level: &str, message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{level}: {message}");
}
