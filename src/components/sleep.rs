//! Whether a body sleeps, and whether it may.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::{ChangeQueue, redefine};
use super::last_synced::LastSynced;

/// Marks a body that has come to rest and costs nothing until it is disturbed.
///
/// Bodies that touch or are joined sleep and wake together. Remove this to wake them, or insert it
/// to put them to sleep at the end of the next step.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(storage = "SparseSet", on_add = note_sleep::<true>, on_remove = note_sleep::<false>)]
// A clone is placed somewhere else, where nothing may support it.
#[component(clone_behavior = Ignore)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Sleeping;

/// The plugin updates [`LastSynced`] before it inserts or removes the marker, so only the game's changes are queued.
fn note_sleep<const ASLEEP: bool>(mut world: DeferredWorld, context: HookContext) {
    if world
        .get::<LastSynced>(context.entity)
        .is_some_and(|last_synced| last_synced.asleep != ASLEEP)
        && let Some(mut changes) = world.get_resource_mut::<ChangeQueue>()
    {
        changes.moved.push(context.entity);
    }
}

/// Keeps a body awake, and with it all that it touches.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct SleepingDisabled;

/// The speeds under which a body counts as resting. A negative one keeps it awake.
///
/// Without this, a body rests only if it stays in one place, however slowly it moves. With it, a slow roll or swing
/// is cut short.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct SleepThreshold {
    /// In metres per second. The default is 0.15.
    pub linear: f32,
    /// In radians per second. The default is 0.15.
    pub angular: f32,
}

impl Default for SleepThreshold {
    fn default() -> Self {
        Self {
            linear: 0.15,
            angular: 0.15,
        }
    }
}
