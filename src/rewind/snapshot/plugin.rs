//! Adds the snapshots' resources to an app.

use bevy::prelude::*;

use super::extras::{self, SnapshotApp};
use super::ticks;
use crate::components::{NoAutoTeleport, NoTransformEasing};

pub fn add_snapshots(app: &mut App) {
    app.init_resource::<extras::ExtraTypes>()
        .init_resource::<ticks::LastCheck>()
        .add_observer(ticks::follow_ticks)
        .add_to_snapshots::<NoAutoTeleport>("impetus::NoAutoTeleport")
        .add_to_snapshots::<NoTransformEasing>("impetus::NoTransformEasing");
}
