//! History in a file: its steps as a [`Tape`], and a snapshot of the world that they led to.

mod automatic;
mod check;
mod difference;
mod file;
mod functions;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub use automatic::{AutoRecord, notice_anomaly, write_if_due};
use bevy::prelude::*;
pub use difference::RecordingDifference;
pub use file::RecordingFileError;
use serde::{Deserialize, Serialize};

use super::history::Tape;
use super::{
    PhysicsControl, PhysicsHistory, PhysicsId, PhysicsSnapshot, PhysicsWorld, Restored,
    SnapshotError,
};
use crate::simulation::archive::{self, DecodeError, Kind};

/// The steps that a [`PhysicsHistory`] held, with all that is needed to open them in another app.
///
/// ```no_run
/// # use bevy::prelude::*;
/// use bevy_impetus::PhysicsRecording;
///
/// fn report_a_bug(world: &mut World) -> Result {
///     PhysicsRecording::capture(world)?.write("bug.impetus")?;
///     Ok(())
/// }
/// ```
#[derive(Clone)]
pub struct PhysicsRecording(StoredRecording);

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredRecording {
    pub tape: Tape,
    #[serde(serialize_with = "PhysicsSnapshot::serialize_for_replay")]
    pub end: PhysicsSnapshot,
    /// What to call each body that has a name or an id, by its tag.
    pub labels: BTreeMap<u64, String>,
    pub anomaly: Option<String>,
}

/// What came of [`PhysicsRecording::open`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenedRecording {
    /// What became of the recorded entities.
    pub restored: Restored,
    /// The first step that this app does not simulate as it was recorded: it lacks a hook or a field
    /// of the game's, or is another release. Scrubbing still shows the recorded motion.
    pub departs_at: Option<u64>,
}

impl PhysicsRecording {
    /// Copies the world's history, up to the live state. It has no effect on the run.
    /// Without a [`PhysicsHistory`], the recording has that state and no steps.
    pub fn capture(world: &mut World) -> Result<Self, SnapshotError> {
        let end = PhysicsSnapshot::save(world)?;
        let physics = world.resource::<PhysicsWorld>();
        let tape = Tape::of(
            world.get_resource().unwrap_or(&PhysicsHistory::default()),
            physics,
        );
        let bodies = physics.registry.bodies.iter().map(|(_, it)| it.entity);
        let labels = bodies.filter_map(|body| Some((body.to_bits(), label(world, body)?)));
        Ok(Self(StoredRecording {
            tape,
            end,
            labels: labels.collect(),
            anomaly: None,
        }))
    }

    /// Restores the recording's last state as a [`PhysicsSnapshot`] would, makes its steps the world's
    /// [`PhysicsHistory`], and pauses. It takes as long as simulating those steps.
    ///
    /// Components that this app has not added to snapshots, or cannot read, are left out.
    pub fn open(&self, world: &mut World) -> Result<OpenedRecording, SnapshotError> {
        let restored = self.0.end.restore_for_replay(world)?;
        let mut tape = self.0.tape.clone();
        functions::adopt(
            &mut tape,
            &restored,
            &world.resource::<PhysicsWorld>().live.state,
        );
        let departs_at = tape.install(world);
        world.resource_mut::<PhysicsControl>().pause();
        Ok(OpenedRecording {
            restored,
            departs_at,
        })
    }

    /// The steps that it holds, numbered as [`PhysicsHistory::steps`] has them.
    pub fn steps(&self) -> Option<RangeInclusive<u64>> {
        let (count, last) = (self.0.tape.steps.len() as u64, self.0.end.steps());
        (count > 0).then(|| last - count + 1..=last)
    }

    /// What went wrong in its last step, if [`AutoRecord`] wrote it.
    pub fn anomaly(&self) -> Option<&str> {
        self.0.anomaly.as_deref()
    }

    /// The recording with a version and a checksum, as a file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        archive::encode(Kind::Recording, &self.0)
    }

    /// `bytes` is the length of the file, which bounds what it may ask for.
    pub(crate) fn checked(stored: StoredRecording, bytes: usize) -> Result<Self, DecodeError> {
        check::check(&stored.tape, &stored.end, bytes).map_err(DecodeError::Invalid)?;
        Ok(Self(stored))
    }
}

impl std::fmt::Debug for PhysicsRecording {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("PhysicsRecording")
            .field("steps", &self.steps())
            .finish_non_exhaustive()
    }
}

fn label(world: &World, entity: Entity) -> Option<String> {
    let name = world
        .get::<Name>(entity)
        .map(|name| format!("{:?}", name.as_str()));
    name.or_else(|| Some(format!("{:?}", world.get::<PhysicsId>(entity)?)))
}
