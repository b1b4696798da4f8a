//! `impetus check`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use bevy_impetus::scene::PhysicsScene;

use crate::report::contents;
use crate::{BAD_INPUT, complain};

#[derive(clap::Args)]
pub struct Flags {
    /// The scene files
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
}

/// Checks every file, whatever is wrong with those before it.
pub fn check(flags: &Flags) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in &flags.scenes {
        match PhysicsScene::read(path) {
            // The verdict is the exit status, so it must outlive a closed pipe.
            Ok(scene) => drop(writeln!(
                io::stdout(),
                "{}: ok, {}",
                path.display(),
                contents(&scene)
            )),
            Err(error) => {
                complain("error", error);
                status = ExitCode::from(BAD_INPUT);
            }
        }
    }
    status
}
