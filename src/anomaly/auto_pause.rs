//! Pausing when something looks wrong, while history still holds the cause.

use bevy::prelude::*;

use super::detector::{AnomalyDetector, AnomalyLimits};
use crate::world::PhysicsControl;

/// Insert this resource to make physics pause itself after a step that looks wrong.
///
/// It pauses only when a kind of anomaly first appears, so you can resume the game while it lasts.
/// [`PhysicsControl::anomaly`] says what it was.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct AutoPause {
    /// What counts as wrong.
    pub limits: AnomalyLimits,
}

pub fn pause_on_anomaly(
    settings: Res<AutoPause>,
    mut detector: AnomalyDetector,
    mut control: ResMut<PhysicsControl>,
) {
    if let Some(anomaly) = detector.new_anomaly(settings.limits) {
        let step = detector.physics.live.steps;
        log::warn!("physics paused after step {step}: {anomaly}");
        control.pause_for(anomaly);
    }
}
