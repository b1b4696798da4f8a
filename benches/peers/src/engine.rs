//! The commands that run a scene file on each engine.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde::Deserialize;

use crate::Result;

/// The least features with which the library has its command.
const HEADLESS: [&str; 3] = ["--no-default-features", "--features", "cli"];

#[derive(Clone)]
pub struct Engine {
    program: PathBuf,
    /// Those before `run`.
    arguments: Vec<String>,
}

impl Engine {
    /// Builds `impetus` from this checkout, unless one is given.
    pub fn ours(given: Option<&Path>) -> Result<Self> {
        Ok(Self {
            program: given.map_or_else(build_impetus, |path| Ok(path.into()))?,
            arguments: Vec::new(),
        })
    }

    /// `box3d:8` is Box3D with 8 substeps.
    pub fn peer(name: &str) -> Result<Self> {
        let arguments = match name.split_once(':') {
            Some((engine, substeps)) => vec![engine.into(), "--substeps".into(), substeps.into()],
            None => vec![name.into()],
        };
        Ok(Self {
            program: env::current_exe()?,
            arguments,
        })
    }

    pub fn is_peer(&self) -> bool {
        !self.arguments.is_empty()
    }

    pub fn run(&self, scene: &Path, steps: u32, every: u32, threads: u16) -> Command {
        let flags = format!("--steps {steps} --every {every} --threads {threads} --json");
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .arg("run")
            .arg(scene)
            .args(flags.split(' '));
        command
    }
}

fn build_impetus() -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        executable: PathBuf,
    }

    let mut build = cargo(&["build", "--release", "--bin", "impetus"]);
    let messages = output(build.arg("--message-format=json-render-diagnostics"))?;
    let built = messages
        .lines()
        .find_map(|line| serde_json::from_str::<Artifact>(line).ok());
    Ok(built.ok_or("cargo did not build impetus")?.executable)
}

/// Cargo in the library's folder.
pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or(OsString::from("cargo")));
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    command.args(arguments).args(HEADLESS);
    command
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
