//! Recordings as bytes.

use super::v1;
use super::v2::{StoredRecording, StoredReplayLog};
use crate::geometry::ColliderShape;
use crate::rewind::{PhysicsRecording, PhysicsSnapshot, ReplayLog};
use crate::simulation::archive::{self, DecodeError, Kind, ShapeTable};
use crate::simulation::{Command, Motion, State};

/// Colliders share shapes, so a few bytes could describe any number of parts. A file may have this many parts at a
/// time, or one per byte if that is more.
const PARTS_ALLOWED: usize = 1 << 20;

impl PhysicsRecording {
    /// The recording with a version and a checksum, as a file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        // A recording is worth having even without a component of the game's.
        let (end, refusals) = self.end.encode();
        refusals.first().inspect(|refusal| log::warn!("{refusal}"));
        let mut shapes = ShapeTable::default();
        let stored = StoredRecording {
            replay_log: StoredReplayLog::of(&self.replay_log, &mut shapes),
            end: end.into(),
            labels: self.labels.clone(),
            anomaly: self.anomaly.clone(),
        };
        archive::encode(Kind::Recording, &shapes, &stored)
    }

    /// Reads and checks what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let container = archive::open(Kind::Recording, bytes)?;
        let (shapes, stored) = match container.version {
            1 => v1::read_recording(&container)?,
            _ => container.read::<ColliderShape, _>()?,
        };
        let replay_log = stored
            .replay_log
            .into_log(&shapes)
            .map_err(DecodeError::Invalid)?;
        let end = PhysicsSnapshot::from_bytes(&stored.end);
        let end = end.map_err(|why| DecodeError::Invalid(why.to_string()))?;
        check(&replay_log, &end, bytes.len()).map_err(DecodeError::Invalid)?;
        Ok(Self {
            replay_log,
            end,
            labels: stored.labels,
            anomaly: stored.anomaly,
        })
    }
}

/// Checks that the steps can be replayed, and lead to the snapshot. Nothing is simulated: a step changes
/// what exists only by breaking joints, which the next commands then remove.
fn check(replay_log: &ReplayLog, end: &PhysicsSnapshot, bytes: usize) -> Result<(), String> {
    let first = end.steps().checked_sub(replay_log.steps.len() as u64);
    let first = first.ok_or("its steps are wrongly numbered")?;
    let (mut state, most_parts) = (replay_log.start.clone(), bytes.max(PARTS_ALLOWED));
    for (number, step) in (first + 1..).zip(&replay_log.steps) {
        apply(&mut state, &step.commands, most_parts)
            .and_then(|()| check_motions(&state, &step.motions))
            .map_err(|problem| format!("in step {number}, {problem}"))?;
    }
    apply(&mut state, &replay_log.pending, most_parts)?;
    if state.holds_the_same_as(end.state()) {
        Ok(())
    } else {
        Err("its steps do not lead to its last state".into())
    }
}

fn apply(state: &mut State, commands: &[Command], most_parts: usize) -> Result<(), String> {
    for command in commands {
        state.check_command(command)?;
        state.apply(command);
        if state.part_count() > most_parts {
            return Err(format!("the colliders have more than {most_parts} parts"));
        }
    }
    Ok(())
}

fn check_motions(state: &State, motions: &[Motion]) -> Result<(), String> {
    if !motions.is_sorted_by(|a, b| a.id < b.id) {
        return Err("the bodies are out of order".into());
    }
    motions.iter().try_for_each(|it| state.check_motion(it))
}
