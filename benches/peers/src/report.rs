//! What a run prints.

use std::{io::Write, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{Result, Simulation, scene::Scene};

/// The pose of a body's origin, and the velocities of its centre of mass.
#[derive(Serialize, Deserialize)]
pub struct BodyState {
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub linear_velocity: [f32; 3],
    pub angular_velocity: [f32; 3],
    pub sleeping: bool,
}

#[derive(Serialize)]
struct NamedState<'a> {
    name: Option<&'a str>,
    #[serde(flatten)]
    state: BodyState,
}

#[derive(Serialize)]
struct Frame<'a> {
    step: u64,
    bodies: Vec<NamedState<'a>>,
}

pub fn write_frame(
    out: &mut impl Write,
    step: u64,
    scene: &Scene,
    simulation: &dyn Simulation,
) -> Result<()> {
    let named = scene
        .bodies
        .iter()
        .enumerate()
        .map(|(index, body)| NamedState {
            name: body.name.as_deref(),
            state: simulation.state(index),
        });
    let bodies = named.collect();
    serde_json::to_writer(&mut *out, &Frame { step, bodies })?;
    Ok(writeln!(out)?)
}

/// The mean and the maximum leave out the first step, in which engines set themselves up.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    steps: usize,
    first_step_ms: f64,
    pub mean_step_ms: f64,
    max_step_ms: f64,
}

impl Summary {
    pub fn new(times: &[Duration]) -> Self {
        let ms = |time: &Duration| time.as_secs_f64() * 1000.0;
        let later = times.get(1..).unwrap_or_default();
        Self {
            steps: times.len(),
            first_step_ms: times.first().map_or(0.0, ms),
            mean_step_ms: ms(&later.iter().sum()) / later.len().max(1) as f64,
            max_step_ms: later.iter().max().map_or(0.0, ms),
        }
    }

    pub fn write(&self, out: &mut impl Write, json: bool) -> Result<()> {
        if json {
            writeln!(out, "{}", serde_json::json!({ "summary": self }))?;
        } else {
            writeln!(
                out,
                "{} steps: the first {:.3} ms, then {:.3} ms on average and {:.3} ms at most",
                self.steps, self.first_step_ms, self.mean_step_ms, self.max_step_ms
            )?;
        }
        Ok(())
    }
}
