//! Stops Tnua's timers for the characters of a paused world, while other worlds step.

use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::data_for_backends::{TnuaRigidBodyTracker, TnuaToggle};

use crate::{PhysicsControl, WorldResource};

/// The characters that are switched off for this run of Tnua, each with the toggle that the game gave it.
#[derive(Resource, Default)]
pub struct Suspended(Vec<(Entity, TnuaToggle)>);

pub fn suspend(
    mut characters: Query<(Entity, Option<&mut TnuaToggle>), With<TnuaRigidBodyTracker>>,
    controls: WorldResource<PhysicsControl>,
    mut suspended: ResMut<Suspended>,
    mut commands: Commands,
) {
    for (entity, toggle) in &mut characters {
        if controls.of(entity).is_some_and(PhysicsControl::is_stepping) {
            continue;
        }
        suspended
            .0
            .push((entity, toggle.as_deref().copied().unwrap_or_default()));
        match toggle {
            Some(mut toggle) => *toggle.bypass_change_detection() = TnuaToggle::Disabled,
            None => _ = commands.entity(entity).try_insert(TnuaToggle::Disabled),
        }
    }
}

pub fn release(mut toggles: Query<&mut TnuaToggle>, mut suspended: ResMut<Suspended>) {
    for (entity, own) in suspended.0.drain(..) {
        if let Ok(mut toggle) = toggles.get_mut(entity) {
            *toggle.bypass_change_detection() = own;
        }
    }
}
