//! `impetus check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bevy::prelude::*;
use bevy_impetus::{PhysicsPlugins, is_gltf};

use crate::input::{Input, errors};
use crate::{BAD_INPUT, Failure, complain};

#[derive(clap::Args)]
pub struct Flags {
    /// The scene files or glTF files
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
}

/// Checks every file, whatever is wrong with those before it.
pub fn check(flags: &Flags) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in &flags.scenes {
        match contents_of(path) {
            // The verdict is the exit status, so it must outlive a closed pipe.
            Ok(contents) => drop(writeln!(io::stdout(), "{}: ok, {contents}", path.display())),
            Err(error) => {
                complain("error", error);
                status = ExitCode::from(BAD_INPUT);
            }
        }
    }
    status
}

fn contents_of(path: &Path) -> Result<String, Failure> {
    let input = Input::read(path)?;
    if !is_gltf(path) {
        return Ok(input.contents(&default()));
    }
    // The shapes of a glTF file are scaled, and so fully checked, only once they are on entities.
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
    let spawned = input.spawn(app.world_mut(), path)?;
    errors(app.world()).for_each(|warning| complain("warning", warning));
    Ok(input.contents(&spawned))
}
