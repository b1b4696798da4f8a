//! [`PhysicsRecording`]: capturing history, and opening it in another app.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use bevy::prelude::*;

use super::functions;
use crate::components::PhysicsId;
use crate::rewind::history::{PhysicsHistory, ReplayLog};
use crate::rewind::snapshot::{PhysicsSnapshot, Restored, SnapshotError};
use crate::world::{PhysicsControl, PhysicsWorld};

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
pub struct PhysicsRecording {
    pub(crate) replay_log: ReplayLog,
    pub(crate) end: PhysicsSnapshot,
    /// A label for each body that has a name or an id, keyed by its tag.
    pub(crate) labels: BTreeMap<u64, String>,
    pub(crate) anomaly: Option<String>,
}

/// The result of [`PhysicsRecording::open`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenedRecording {
    /// What the restore did with the recorded entities.
    pub restored: Restored,
    /// The first step that this app simulates differently from the recording, because it lacks one of the game's hooks
    /// or fields, or is a different release. Scrubbing still shows the recorded motion.
    pub departs_at: Option<u64>,
}

impl PhysicsRecording {
    /// Copies the world's history, up to the live state. It has no effect on the run.
    /// Without a [`PhysicsHistory`], the recording has that state and no steps.
    pub fn capture(world: &mut World) -> Result<Self, SnapshotError> {
        let end = PhysicsSnapshot::save(world)?;
        let physics = world.resource::<PhysicsWorld>();
        let replay_log = ReplayLog::of(
            world.get_resource().unwrap_or(&PhysicsHistory::default()),
            physics,
        );
        let bodies = physics.registry.bodies.iter().map(|(_, it)| it.entity);
        let labels = bodies.filter_map(|body| Some((body.to_bits(), label(world, body)?)));
        Ok(Self {
            replay_log,
            end,
            labels: labels.collect(),
            anomaly: None,
        })
    }

    /// Restores the recording's last state as a [`PhysicsSnapshot`] would, makes its steps the world's
    /// [`PhysicsHistory`], and pauses. It takes as long as simulating those steps.
    ///
    /// Components that this app has not added to snapshots, or cannot read, are left out.
    pub fn open(&self, world: &mut World) -> Result<OpenedRecording, SnapshotError> {
        let restored = self.end.restore_for_replay(world)?;
        let mut replay_log = self.replay_log.clone();
        functions::adopt(
            &mut replay_log,
            &restored,
            &world.resource::<PhysicsWorld>().live.state,
        );
        let departs_at = replay_log.install(world);
        world.resource_mut::<PhysicsControl>().pause();
        Ok(OpenedRecording {
            restored,
            departs_at,
        })
    }

    /// The steps that it contains, numbered as in [`PhysicsHistory::steps`].
    pub fn steps(&self) -> Option<RangeInclusive<u64>> {
        let (count, last) = (self.replay_log.steps.len() as u64, self.end.steps());
        (count > 0).then(|| last - count + 1..=last)
    }

    /// What went wrong in its last step, if [`AutoRecord`](crate::AutoRecord) wrote it.
    pub fn anomaly(&self) -> Option<&str> {
        self.anomaly.as_deref()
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

pub fn label(world: &World, entity: Entity) -> Option<String> {
    let name = world
        .get::<Name>(entity)
        .map(|name| format!("{:?}", name.as_str()));
    name.or_else(|| Some(format!("{:?}", world.get::<PhysicsId>(entity)?)))
}
