//! Looks at the step just taken for an [`Anomaly`].

use bevy::ecs::message::MessageCursor;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::energy_jump::StepStart;
use crate::components::LastSynced;
use crate::error::{PhysicsError, PhysicsProblem};
use crate::world::{Anomaly, PhysicsWorld, PhysicsWorlds, WorldId};

/// The thresholds at which [`AutoPause`](crate::AutoPause) and [`AutoRecord`](crate::AutoRecord) detect an
/// [`Anomaly`].
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct AnomalyLimits {
    /// Whether an infinite or NaN value counts, be it the game's input or a computed result.
    pub not_finite: bool,
    /// The most speed that a body may gain in one step, other than by a write to its velocity;
    /// 50 m/s by default.
    pub speed_spike: Option<f32>,
    /// The most that two bodies may overlap; 0.25 m by default.
    pub penetration: Option<f32>,
    /// The most that a joint may come apart; 0.1 m by default.
    pub joint_stretch: Option<f32>,
    /// The most energy that a body may gain from nowhere in one step, in joules per kilogram. 10 would lift it by a
    /// metre. Energy from the game, gravity, motors, springs, kinematic bodies and other bodies does not count. It is
    /// off by default, since it visits every body.
    #[reflect(default)]
    pub energy_jump: Option<f32>,
}

impl Default for AnomalyLimits {
    fn default() -> Self {
        Self {
            not_finite: true,
            speed_spike: Some(50.0),
            penetration: Some(0.25),
            joint_stretch: Some(0.1),
            energy_jump: None,
        }
    }
}

/// It runs before the step is written to the components, so [`LastSynced`] still holds the previous velocities.
#[derive(SystemParam)]
pub struct AnomalyDetector<'w, 's> {
    pub(super) physics: Res<'w, PhysicsWorld>,
    last_synced: Query<'w, 's, &'static LastSynced>,
    errors: Res<'w, Messages<PhysicsError>>,
    worlds: PhysicsWorlds<'w, 's>,
    seen: Local<'s, HashMap<WorldId, Seen>>,
}

/// What a detector remembers of one world.
#[derive(Default)]
struct Seen {
    errors: MessageCursor<PhysicsError>,
    lasting: [bool; 5],
}

impl AnomalyDetector<'_, '_> {
    /// An anomaly of a kind that first appeared in the step just taken.
    pub(super) fn new_anomaly(&mut self, limits: AnomalyLimits) -> Option<Anomaly> {
        let physics = &self.physics;
        if !self.seen.contains_key(&physics.id) {
            self.seen.retain(|&id, _| self.worlds.get(id).is_some());
        }
        let seen = self.seen.entry(physics.id).or_default();
        let is_here =
            |error: &&PhysicsError| error.entity.is_some_and(|it| self.worlds.is_here(it));
        let found = [
            (seen
                .errors
                .read(&self.errors)
                .filter(is_here)
                .filter_map(not_finite)
                .last())
            .filter(|_| limits.not_finite),
            (limits.speed_spike).and_then(|limit| speed_spike(physics, &self.last_synced, limit)),
            (limits.penetration).and_then(|limit| penetration(physics, limit)),
            (limits.joint_stretch).and_then(|limit| joint_stretch(physics, limit)),
            (limits.energy_jump)
                .and_then(|limit| physics.extensions.get::<StepStart>()?.jump(physics, limit)),
        ];
        let before = std::mem::replace(&mut seen.lasting, found.map(|it| it.is_some()));
        let mut troubles = found.into_iter().zip(before);
        troubles.find_map(|(anomaly, lasts)| anomaly.filter(|_| !lasts))
    }
}

fn not_finite(error: &PhysicsError) -> Option<Anomaly> {
    let is_not_finite = match error.problem {
        PhysicsProblem::Diverged | PhysicsProblem::NoDirection(_) => true,
        PhysicsProblem::OutOfRange { value, .. } => !value.is_finite(),
        _ => false,
    };
    error
        .entity
        .filter(|_| is_not_finite)
        .map(|entity| Anomaly::NotFinite { entity })
}

fn speed_spike(
    physics: &PhysicsWorld,
    last_synced: &Query<&LastSynced>,
    limit: f32,
) -> Option<Anomaly> {
    let speeds = physics
        .live
        .stepped_bodies()
        .iter()
        .map(|&id| (id, physics.live_body(id).linear_velocity.length()));
    let gains = speeds
        .filter(|&(_, speed)| speed > limit)
        .filter_map(|(id, speed)| {
            let body = physics.body_entity(id)?;
            Some((
                body,
                speed - last_synced.get(body).ok()?.linear_velocity.length(),
            ))
        });
    worst(gains, limit).map(|(body, gain)| Anomaly::SpeedSpike { body, gain })
}

fn penetration(physics: &PhysicsWorld, limit: f32) -> Option<Anomaly> {
    let ([first, second], depth) = physics
        .live
        .state
        .deepest_contact()
        .filter(|&(_, depth)| depth > limit)?;
    Some(Anomaly::Penetration {
        bodies: [physics.body_entity(first)?, physics.body_entity(second)?],
        depth,
    })
}

fn joint_stretch(physics: &PhysicsWorld, limit: f32) -> Option<Anomaly> {
    let joints = physics.registry.joints.iter();
    let joints = joints.filter(|&(id, _)| physics.live.state.has_joint(id));
    let errors = joints.map(|(id, record)| {
        (
            record.entity,
            physics.live.state.joint_reading(id).linear_error,
        )
    });
    worst(errors, limit).map(|(joint, error)| Anomaly::JointStretch { joint, error })
}

fn worst(amounts: impl Iterator<Item = (Entity, f32)>, limit: f32) -> Option<(Entity, f32)> {
    amounts
        .filter(|&(_, amount)| amount > limit)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}
