//! Writing a recording when something looks wrong.

use std::path::PathBuf;

use bevy::prelude::*;

use super::detector::{AnomalyDetector, AnomalyLimits};
use crate::rewind::{PhysicsHistory, PhysicsRecording, label};
use crate::world::Anomaly;

/// Insert this resource to make physics write a recording, `anomaly-STEP.impetus`, after a step that looks wrong.
///
/// It does not pause, so it suits a server. It inserts a [`PhysicsHistory`] if there is none.
#[derive(Resource, Clone, Debug)]
pub struct AutoRecord {
    /// The folder for the files. It is created when the first one is written.
    pub folder: PathBuf,
    /// What counts as wrong.
    pub limits: AnomalyLimits,
    /// How many more files may be written, so that a lasting problem cannot fill the disk. It starts at 5.
    pub remaining: usize,
    due: Option<Anomaly>,
}

impl AutoRecord {
    /// Writes to this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            limits: default(),
            remaining: 5,
            due: None,
        }
    }
}

pub fn notice_anomaly(
    mut settings: ResMut<AutoRecord>,
    mut detector: AnomalyDetector,
    mut commands: Commands,
) {
    commands.init_resource::<PhysicsHistory>();
    if settings.remaining > 0 {
        settings.due = detector.new_anomaly(settings.limits);
    }
}

/// Writes the recording immediately, since the anomaly may be about to crash the game.
pub fn write_if_due(world: &mut World) {
    let Some(mut settings) = world.get_resource_mut::<AutoRecord>() else {
        return;
    };
    let Some(anomaly) = settings.due.take() else {
        return;
    };
    settings.remaining = settings.remaining.saturating_sub(1);
    let (folder, trouble) = (settings.folder.clone(), describe(world, anomaly));
    let written = PhysicsRecording::capture(world).map(|mut recording| {
        recording.anomaly = Some(trouble.clone());
        recording.write_new(folder, "anomaly")
    });
    match written {
        Ok(Ok(path)) => log::warn!("{trouble}; see {}", path.display()),
        Ok(Err(error)) => log::error!("{trouble}, but there is no recording: {error}"),
        Err(error) => log::error!("{trouble}, but there is no recording: {error}"),
    }
}

/// Describes an anomaly using names and ids, since `Entity` values mean nothing to the reader of a file.
fn describe(world: &World, anomaly: Anomaly) -> String {
    anomaly.describe(|entity| label(world, entity).unwrap_or_else(|| format!("entity {entity}")))
}
