//! Pausing when something looks wrong, while history still holds the cause.

use bevy::prelude::*;

use super::detector::{AnomalyLimits, Lookout};
use crate::world::PhysicsControl;

/// Insert this resource to have physics pause itself after a step that looks wrong.
///
/// It pauses when a kind of trouble begins, so the game can be resumed while that lasts.
/// [`PhysicsControl::anomaly`] tells what it was.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct AutoPause {
    /// What counts as wrong.
    pub limits: AnomalyLimits,
}

pub fn pause_on_anomaly(
    wish: Res<AutoPause>,
    mut lookout: Lookout,
    mut control: ResMut<PhysicsControl>,
) {
    if let Some(anomaly) = lookout.new_trouble(wish.limits) {
        let step = lookout.physics.live.steps;
        log::warn!("physics paused after step {step}: {anomaly}");
        control.pause_for(anomaly);
    }
}
