//! The `impetus` command: runs, checks and shows scene files, glTF files and recordings.

mod check;
mod diff;
mod input;
mod report;
mod run;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use bevy_impetus::scene::ReadSceneError;
use bevy_impetus::{PhysicsError, RecordingFileError, SnapshotError};
use clap::Parser;

/// The exit status for a bad file. clap gives the same for a bad flag.
const BAD_INPUT: u8 = 2;

/// Runs, checks and shows bevy_impetus scene files and glTF files, and shows and compares recordings.
#[derive(Parser)]
#[command(name = "impetus", version)]
enum Command {
    /// Simulate a scene without a window
    Run(run::Flags),
    /// Check scene files without running them
    Check(check::Flags),
    /// Name the first step, body and field at which two recordings part
    Diff(diff::Flags),
    /// Show a recording in a window, or a scene, which starts again whenever its file is saved
    #[cfg(feature = "viewer")]
    View {
        /// The scene file, the glTF file or the recording
        #[arg(value_name = "FILE")]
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
    #[cfg(not(feature = "gltf"))]
    #[error(
        "{0}: reading glTF needs the `gltf` feature: install impetus with `--features cli,gltf`"
    )]
    NeedsGltf(PathBuf),
    #[error("{0}: {1}")]
    Refused(String, PhysicsError),
    #[error(transparent)]
    Recording(#[from] RecordingFileError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error("{0}: it is there already and is no recording, so it is not replaced")]
    InTheWay(PathBuf),
    #[error("the recordings have no step in common: {0}")]
    NothingInCommon(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(flags) => run::run(&flags).map(|()| ExitCode::SUCCESS),
        Command::Check(flags) => Ok(check::check(&flags)),
        Command::Diff(flags) => diff::diff(&flags),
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
            ExitCode::from(match failure {
                Failure::Output(_) | Failure::Recording(RecordingFileError::Write(..)) => 1,
                _ => BAD_INPUT,
            })
        }
    }
}

#[cfg(feature = "viewer")]
fn view(scene: PathBuf, screenshot: Option<PathBuf>, at_step: u32) -> ExitCode {
    let mut viewer = bevy_impetus::viewer::Viewer::new(scene);
    if let Some(file) = screenshot {
        viewer = viewer.with_screenshot(file, at_step);
    }
    std::process::Termination::report(viewer.run())
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
fn complain(level: &str, message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{level}: {message}");
}
