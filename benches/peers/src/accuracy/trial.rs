//! Runs a case's scenes on one engine. Each run is a process, so that a crash or a hang ends only that case.

use std::{
    cell::Cell,
    fmt::{self, Display, Formatter},
    fs,
    io::{self, Read},
    path::Path,
    process::{Command, Stdio},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::column::Column;
use crate::{Result, draft::Draft, outcome::Outcome, scene::Scene};

pub enum Failure {
    /// The scene has something that the peers' reader lacks.
    Unreadable(String),
    /// The engine crashed, hung or printed nonsense.
    Run(String),
    /// What should have happened, and did not.
    Expected(String),
}

impl Display for Failure {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Unreadable(reason) => write!(out, "not run: {reason}"),
            Self::Run(reason) => write!(out, "{reason}"),
            Self::Expected(what) => write!(out, "expected {what}"),
        }
    }
}

/// A case's error, unless it says otherwise.
pub type Measured<T = f32> = Result<T, Failure>;

/// Keeps an engine from holding a case by doing nothing.
pub fn expect(happened: bool, what: &str) -> Measured<()> {
    if happened {
        Ok(())
    } else {
        Err(Failure::Expected(what.into()))
    }
}

pub struct Trial<'a> {
    column: &'a Column,
    folder: &'a Path,
    name: String,
    timeout: Duration,
    runs: Cell<u32>,
}

impl<'a> Trial<'a> {
    pub fn new(column: &'a Column, folder: &'a Path, name: &str, timeout: Duration) -> Self {
        Self {
            column,
            folder,
            name: name.into(),
            timeout,
            runs: Cell::new(0),
        }
    }

    /// Steps a second.
    pub fn rate(&self) -> u32 {
        self.column.rate
    }

    /// The frames are `every` steps apart.
    pub fn run(&self, draft: &Draft, seconds: u32, every: u32) -> Measured<Outcome> {
        self.steps(draft, seconds * self.rate(), every)
    }

    pub fn steps(&self, draft: &Draft, steps: u32, every: u32) -> Measured<Outcome> {
        self.runs.set(self.runs.get() + 1);
        let file = format!(
            "{}-{}hz-{}.physics.ron",
            self.name,
            self.rate(),
            self.runs.get()
        );
        let (path, engine) = (self.folder.join(file), &self.column.engine);
        fs::write(&path, draft.text(self.rate()))
            .map_err(|error| Failure::Run(format!("{}: {error}", path.display())))?;
        if engine.is_peer() {
            Scene::load(&path).map_err(|error| Failure::Unreadable(error.to_string()))?;
        }
        let outcome = output_within(&mut engine.run(&path, steps, every, 1), self.timeout)
            .and_then(|output| Outcome::parse(&output))
            .map_err(|error| Failure::Run(error.to_string()))?;
        let frames = &outcome.frames;
        expect(
            frames.len() == steps.div_ceil(every) as usize + 1,
            "every frame",
        )?;
        let bodies = outcome.first().bodies.len().max(draft.shapes.len());
        expect(
            frames.iter().all(|frame| frame.bodies.len() == bodies),
            "every body",
        )?;
        let slept = draft
            .movers
            .iter()
            .any(|&body| outcome.last()[body].sleeping);
        expect(draft.sleeping || !slept, "nothing to sleep")?;
        Ok(outcome)
    }
}

fn output_within(command: &mut Command, timeout: Duration) -> Result<String> {
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child =
        child.map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    // A child whose pipe is full would wait for ever.
    let (output, complaints) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > timeout {
            child.kill()?;
            child.wait()?;
            return Err(format!("stopped after {} s", timeout.as_secs()).into());
        }
        thread::sleep(Duration::from_millis(5));
    };
    let text = |reader: JoinHandle<_>| reader.join().map_err(|_| "a pipe could not be read");
    if !status.success() {
        let complaints = text(complaints)??;
        let start: Vec<_> = complaints.trim().lines().take(2).collect();
        return Err(format!("{status}. {}", start.join(" ")).into());
    }
    Ok(text(output)??)
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<io::Result<String>> {
    thread::spawn(|| pipe.map_or(Ok(String::new()), io::read_to_string))
}
