//! Tells Tnua how each character moves, and what gravity it is under.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::data_for_backends::{
    TnuaGravity, TnuaRigidBodyTracker, TnuaToggle,
};
use bevy_tnua_physics_integration_layer::obstacle_radar::TnuaObstacleRadar;

use crate::validation::Quantity;
use crate::{
    AngularVelocity, BodyState, Gravity, GravityScale, LinearVelocity, PhysicsControl, Viewpoint,
    WorldResource, WorldView,
};

/// The same range as the world's gravity has.
pub const GRAVITY: Quantity = Quantity::signed("Tnua's gravity", 1e6);

/// A character's reference point is moved up once it is this many metres away: when the character is slow, and at the
/// latest.
const REFERENCE_RANGE: [f64; 2] = [1024.0, 8192.0];

/// Reads the components, since the simulation has not yet seen what the game changed for this step.
#[derive(SystemParam)]
pub struct Characters<'w, 's> {
    view: WorldView<'w, 's>,
    controls: WorldResource<'w, 's, PhysicsControl>,
    gravity: WorldResource<'w, 's, Gravity>,
    scales: Query<'w, 's, &'static GravityScale>,
    own_gravities: Query<'w, 's, &'static TnuaGravity>,
    toggles: Query<'w, 's, &'static TnuaToggle>,
}

impl Characters<'_, '_> {
    /// `None` unless it is simulated in a world that is stepping. Its points are relative to that world's origin.
    pub fn body(&self, entity: Entity) -> Option<BodyState> {
        let view = self.view.in_world_of(entity);
        view.bodies().get(entity).filter(|_| {
            self.controls
                .of(entity)
                .is_some_and(PhysicsControl::is_stepping)
        })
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
        let asked = (self.gravity.get(body.world)).and_then(|it| GRAVITY.check_each(it.0).ok());
        asked.map_or(body.gravity, |gravity| gravity * scale)
    }

    /// The gravity that the character feels. A bad `TnuaGravity` is left out.
    pub fn gravity(&self, body: &BodyState) -> Vec3 {
        let own = self.own_gravities.get(body.entity).ok();
        own.and_then(|own| GRAVITY.check_each(own.0).ok())
            .unwrap_or_else(|| self.simulated_gravity(body))
    }
}

/// Tnua remembers where a jump or a dash began. So it is told positions from a reference point that stays put when the
/// origin moves. But the points that a radar finds are also the game's, so with one they are all relative to the origin.
pub fn track(
    mut trackers: Query<(
        Entity,
        &mut TnuaRigidBodyTracker,
        (&LinearVelocity, &AngularVelocity),
        Has<TnuaObstacleRadar>,
    )>,
    characters: Characters,
    mut references: Local<EntityHashMap<DVec3>>,
) {
    references.retain(|&entity, _| trackers.contains(entity));
    for (entity, mut tracker, (linear, angular), has_radar) in &mut trackers {
        if let Some(body) = characters.sensing(entity) {
            let reference = references.entry(entity).or_default();
            let range = REFERENCE_RANGE[usize::from(linear.length() > 1.0)];
            if reference.distance(body.exact_position) > range {
                *reference = body.exact_position;
            }
            let base = if has_radar { body.base() } else { *reference };
            *tracker = TnuaRigidBodyTracker {
                translation: body.around(base).pose.position,
                rotation: body.pose.rotation.into(),
                velocity: linear.0,
                angvel: angular.0,
                gravity: characters.gravity(&body),
            };
        }
    }
}
