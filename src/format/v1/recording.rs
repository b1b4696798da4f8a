//! A recording: a first state, each step's commands and motion, and a snapshot of the end.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::basics::{Pose, Rot};
use super::simulation::{Command, Shape, State};
use crate::format::upgrade::Upgrade;
use crate::format::v2;
use crate::simulation::Motion;
use crate::simulation::archive::{Container, DecodeError, ShapeTable};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recording {
    #[serde(rename = "tape")]
    replay_log: ReplayLog,
    /// In a container of its own.
    end: ByteBuf,
    labels: BTreeMap<u64, String>,
    anomaly: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReplayLog {
    start: State,
    steps: Vec<Step>,
    pending: Vec<Command>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    commands: Vec<Command>,
    motions: ByteBuf,
}

pub fn read_recording(
    container: &Container,
) -> Result<(ShapeTable, v2::StoredRecording), DecodeError> {
    let (shapes, recording) = container.read::<Shape, Recording>()?;
    let steps = recording.replay_log.steps.into_iter().map(|step| {
        Ok(v2::StoredStep {
            commands: step.commands.upgrade(),
            motions: motions(&step.motions)?,
        })
    });
    let replay_log = v2::StoredReplayLog {
        // Recorded steps send no events, so they need no touches.
        start: recording.replay_log.start.with_touches(Vec::new()),
        steps: steps.collect::<Result<_, DecodeError>>()?,
        pending: recording.replay_log.pending.upgrade(),
    };

    let stored = v2::StoredRecording {
        replay_log,
        end: recording.end,
        labels: recording.labels,
        anomaly: recording.anomaly,
    };
    Ok((shapes, stored))
}

/// Each is 14 little-endian words: the body, position, rotation, and linear and angular velocity.
fn motions(bytes: &[u8]) -> Result<Vec<Motion>, DecodeError> {
    let (motions, []) = bytes.as_chunks::<{ 4 * 14 }>() else {
        return Err(DecodeError::Invalid("a body's motion is cut short".into()));
    };
    let motions = motions.iter().map(|bytes| {
        let (words, _) = bytes.as_chunks();
        let number = |place: usize| f32::from_le_bytes(words[place]);
        let vector = |first: usize| Vec3::new(number(first), number(first + 1), number(first + 2));
        let (position, xyz, w) = (vector(1), vector(4), number(7));
        let rotation = Rot { xyz, w };
        Motion {
            id: u32::from_le_bytes(words[0]).upgrade(),
            pose: Pose { position, rotation }.upgrade(),
            linear_velocity: vector(8),
            angular_velocity: vector(11),
        }
    });
    Ok(motions.collect())
}
