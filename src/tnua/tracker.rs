//! Tells Tnua how each character moves, and what gravity it is under.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::data_for_backends::{
    TnuaGravity, TnuaRigidBodyTracker, TnuaToggle,
};

use crate::validation::Quantity;
use crate::{AngularVelocity, BodyState, Gravity, GravityScale, LinearVelocity, PhysicsWorld};

/// The same range as the world's gravity has.
pub const GRAVITY: Quantity = Quantity::signed("Tnua's gravity", 1e6);

/// Reads the components, since the simulation has not yet seen what the game changed for this step.
#[derive(SystemParam)]
pub struct Characters<'w, 's> {
    physics: Res<'w, PhysicsWorld>,
    gravity: Res<'w, Gravity>,
    scales: Query<'w, 's, &'static GravityScale>,
    own_gravities: Query<'w, 's, &'static TnuaGravity>,
    toggles: Query<'w, 's, &'static TnuaToggle>,
}

impl Characters<'_, '_> {
    pub fn body(&self, entity: Entity) -> Option<BodyState> {
        self.physics.live_bodies().get(entity)
    }

    pub fn toggle(&self, entity: Entity) -> TnuaToggle {
        self.toggles.get(entity).copied().unwrap_or_default()
    }

    /// The body of a character whose senses are on.
    pub fn sensing(&self, entity: Entity) -> Option<BodyState> {
        self.body(entity)
            .filter(|_| self.toggle(entity) != TnuaToggle::Disabled)
    }

    /// The gravity that the simulation applies. If the setting is bad, that is the last good one.
    pub fn simulated_gravity(&self, body: &BodyState) -> Vec3 {
        let scale = self.scales.get(body.entity).map_or(1.0, |scale| scale.0);
        let asked = GRAVITY.check_each(self.gravity.0);
        asked.map_or(body.gravity, |gravity| gravity * scale)
    }

    /// The gravity that the character feels. A bad `TnuaGravity` is left out.
    pub fn gravity(&self, body: &BodyState) -> Vec3 {
        let own = self.own_gravities.get(body.entity).ok();
        own.and_then(|own| GRAVITY.check_each(own.0).ok())
            .unwrap_or_else(|| self.simulated_gravity(body))
    }
}

pub fn track(
    mut trackers: Query<(
        Entity,
        &mut TnuaRigidBodyTracker,
        &LinearVelocity,
        &AngularVelocity,
    )>,
    characters: Characters,
) {
    for (entity, mut tracker, linear, angular) in &mut trackers {
        if let Some(body) = characters.sensing(entity) {
            *tracker = TnuaRigidBodyTracker {
                translation: body.pose.position,
                rotation: body.pose.rotation.into(),
                velocity: linear.0,
                angvel: angular.0,
                gravity: characters.gravity(&body),
            };
        }
    }
}
