//! Format 2, the newest, which is what today's types serialise to.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::rewind::{Entry, Globals, LoggedStep, MovingBodies, ReplayLog, Sources};
use crate::simulation::archive::{ShapeTable, StoredState};
use crate::simulation::{Command, Motion};

#[derive(Serialize, Deserialize)]
pub struct StoredSnapshot<'a> {
    pub state: StoredState,
    pub motion: MovingBodies,
    pub entries: Vec<Cow<'a, Entry>>,
    pub globals: Cow<'a, Globals>,
    pub sources: Sources,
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
