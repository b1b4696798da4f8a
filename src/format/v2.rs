//! Format 2, the newest, which is what today's types serialise to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::rewind::{Entry, Globals, LoggedStep, MovingBodies, ReplayLog, Sources};
use crate::simulation::archive::{ShapeTable, StoredState};
use crate::simulation::{BodyId, ColliderId, Command, Motion, State, WheelConstraint};

#[derive(Serialize, Deserialize)]
pub struct StoredSnapshot<'a> {
    pub state: StoredState,
    /// For a release that cannot use the state's exact copy.
    pub wheels: StoredWheels,
    pub motion: MovingBodies,
    pub entries: Vec<Cow<'a, Entry>>,
    pub globals: Cow<'a, Globals>,
    pub sources: Sources,
}

/// The wheels of each body that has some. Without them, a vehicle loses its gear and its wheels' spin.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredWheels(Vec<(BodyId, Arc<[(Option<ColliderId>, WheelConstraint)]>)>);

impl StoredWheels {
    pub fn of(state: &State) -> Self {
        let of_body = |body| {
            let mut wheels = state.wheels_of(body).peekable();
            wheels.peek()?;
            let wheels = wheels.map(|it| (it.ground.map(|it| it.0), it.constraint));
            Some((body, wheels.collect()))
        };
        Self(state.body_ids().filter_map(of_body).collect())
    }

    /// Gives them to a state that was rebuilt from its definitions.
    pub fn put(&self, state: &mut State) -> Result<(), String> {
        (self.0.iter()).try_for_each(|(body, wheels)| state.restore_wheels(*body, wheels))
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredRecording {
    pub replay_log: StoredReplayLog,
    /// A snapshot, in a container of its own.
    pub end: ByteBuf,
    pub labels: BTreeMap<u64, String>,
    pub anomaly: Option<String>,
}

/// A [`ReplayLog`] whose shapes are indices in the container's table.
#[derive(Serialize, Deserialize)]
pub struct StoredReplayLog {
    pub start: StoredState,
    pub steps: Vec<StoredStep>,
    pub pending: Vec<Command<u32>>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredStep {
    pub commands: Vec<Command<u32>>,
    #[serde(with = "crate::simulation::motion::packed")]
    pub motions: Vec<Motion>,
}

impl StoredReplayLog {
    pub fn of(replay_log: &ReplayLog, shapes: &mut ShapeTable) -> Self {
        let start = StoredState::of(&replay_log.start, shapes);
        let mut store = |commands: &[Command]| -> Vec<Command<u32>> {
            commands.iter().map(|it| shapes.store_command(it)).collect()
        };
        let steps = replay_log.steps.iter().map(|step| StoredStep {
            commands: store(&step.commands),
            motions: step.motions.clone(),
        });
        let steps = steps.collect();
        Self {
            start,
            steps,
            pending: store(&replay_log.pending),
        }
    }

    pub fn into_log(self, shapes: &ShapeTable) -> Result<ReplayLog, String> {
        let load = |commands: &[Command<u32>]| -> Result<Vec<Command>, String> {
            commands.iter().map(|it| shapes.load_command(it)).collect()
        };
        let steps = self.steps.into_iter().map(|step| {
            Ok(LoggedStep {
                commands: load(&step.commands)?,
                motions: step.motions,
            })
        });
        Ok(ReplayLog {
            start: self.start.into_state(shapes)?,
            steps: steps.collect::<Result<_, String>>()?,
            pending: load(&self.pending)?,
        })
    }
}
