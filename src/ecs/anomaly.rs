//! Pausing when something looks wrong, while history still holds the cause.

use std::fmt;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::components::Seen;
use super::energy_jump::StepStart;
use super::{AutoRecord, PhysicsControl, PhysicsError, PhysicsProblem, PhysicsWorld};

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

/// What [`AutoPause`] and [`AutoRecord`](crate::AutoRecord) take for an [`Anomaly`].
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct AnomalyLimits {
    /// Whether it counts when a number that is not finite is given or computed.
    pub not_finite: bool,
    /// The most speed that a body may gain in one step, other than by a write to its velocity;
    /// 50 m/s by default.
    pub speed_spike: Option<f32>,
    /// The most that two bodies may overlap; 0.25 m by default.
    pub penetration: Option<f32>,
    /// The most that a joint may come apart; 0.1 m by default.
    pub joint_stretch: Option<f32>,
    /// The most energy that a body may gain from nowhere in one step, in joules for each of its
    /// kilograms; 10 would lift it by a metre. What the game, gravity, motors, springs, kinematic bodies
    /// and other bodies give it does not count. It is off by default, since it visits every body.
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

/// Why [`AutoPause`] paused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Anomaly {
    /// A number was not finite.
    #[error("entity {entity} has a number that is not finite")]
    NotFinite {
        /// The entity that it belongs to.
        entity: Entity,
    },
    /// A body sped up suddenly.
    #[error("body {body} gained {gain:.1} m/s in one step")]
    SpeedSpike {
        /// The body that gained most.
        body: Entity,
        /// In metres per second.
        gain: f32,
    },
    /// Two bodies were deep in each other.
    #[error("bodies {} and {} overlap by {depth:.3} m", bodies[0], bodies[1])]
    Penetration {
        /// The bodies that overlapped most.
        bodies: [Entity; 2],
        /// In metres.
        depth: f32,
    },
    /// A joint came apart.
    #[error("joint {joint} is stretched by {error:.3} m")]
    JointStretch {
        /// The joint that came farthest apart.
        joint: Entity,
        /// In metres.
        error: f32,
    },
    /// A body gained energy that nothing gave it.
    #[error("body {body} gained {} J from nowhere in one step", Joules(*gain))]
    EnergyJump {
        /// The body that gained most.
        body: Entity,
        /// In joules.
        gain: f32,
    },
}

impl Anomaly {
    /// In words, with the caller's names for entities.
    pub(crate) fn describe(self, name: impl Fn(Entity) -> String) -> String {
        match self {
            Self::NotFinite { entity } => {
                format!("{} has a number that is not finite", name(entity))
            }
            Self::SpeedSpike { body, gain } => {
                format!("{} gained {gain:.1} m/s in one step", name(body))
            }
            Self::Penetration {
                bodies: [a, b],
                depth,
            } => format!("{} is {depth:.3} m deep in {}", name(a), name(b)),
            Self::JointStretch { joint, error } => {
                format!("{} is stretched by {error:.3} m", name(joint))
            }
            Self::EnergyJump { body, gain } => {
                format!(
                    "{} gained {} J from nowhere in one step",
                    name(body),
                    Joules(gain)
                )
            }
        }
    }
}

/// A bead's energy needs its decimals, and a lorry's does not.
struct Joules(f32);

impl fmt::Display for Joules {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            joules if (1.0..1e7).contains(&joules) => write!(f, "{joules:.0}"),
            joules => write!(f, "{joules:.1e}"),
        }
    }
}

/// Keeps what an energy jump is measured from, but only while one is looked for.
pub(super) fn note_step_start(world: &mut World) {
    let pause = world.get_resource::<AutoPause>().map(|it| it.limits);
    let record = world
        .get_resource::<AutoRecord>()
        .filter(|it| it.remaining > 0)
        .map(|it| it.limits);
    if pause
        .into_iter()
        .chain(record)
        .any(|it| it.energy_jump.is_some())
    {
        world.init_resource::<StepStart>();
        world.resource_scope(|world, mut start: Mut<StepStart>| {
            start.note(&world.resource::<PhysicsWorld>().live);
        });
    } else if world.contains_resource::<StepStart>() {
        world.remove_resource::<StepStart>();
    }
}

/// It is used before the components show the step, so [`Seen`] still holds the velocities from before it.
#[derive(SystemParam)]
pub struct Lookout<'w, 's> {
    physics: Res<'w, PhysicsWorld>,
    seen: Query<'w, 's, &'static Seen>,
    errors: MessageReader<'w, 's, PhysicsError>,
    start: Option<Res<'w, StepStart>>,
    lasting: Local<'s, [bool; 5]>,
}

impl Lookout<'_, '_> {
    /// A kind of trouble that began in the step just taken.
    pub(super) fn new_trouble(&mut self, limits: AnomalyLimits) -> Option<Anomaly> {
        let physics = &self.physics;
        let found = [
            (self.errors.read().filter_map(not_finite).last()).filter(|_| limits.not_finite),
            (limits.speed_spike).and_then(|limit| speed_spike(physics, &self.seen, limit)),
            (limits.penetration).and_then(|limit| penetration(physics, limit)),
            (limits.joint_stretch).and_then(|limit| joint_stretch(physics, limit)),
            (limits.energy_jump).and_then(|limit| self.start.as_ref()?.jump(physics, limit)),
        ];
        let before = std::mem::replace(&mut *self.lasting, found.map(|it| it.is_some()));
        let mut troubles = found.into_iter().zip(before);
        troubles.find_map(|(anomaly, lasts)| anomaly.filter(|_| !lasts))
    }
}

pub(super) fn pause_on_anomaly(
    wish: Res<AutoPause>,
    mut lookout: Lookout,
    mut control: ResMut<PhysicsControl>,
) {
    if let Some(anomaly) = lookout.new_trouble(wish.limits) {
        let step = lookout.physics.live_steps;
        log::warn!("physics paused after step {step}: {anomaly}");
        control.pause_for(anomaly);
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

fn speed_spike(physics: &PhysicsWorld, seen: &Query<&Seen>, limit: f32) -> Option<Anomaly> {
    let speeds = physics
        .live
        .stepped_bodies()
        .iter()
        .map(|&id| (id, physics.live_body(id).linear_velocity.length()));
    let gains = speeds
        .filter(|&(_, speed)| speed > limit)
        .filter_map(|(id, speed)| {
            let body = physics.body_entity(id)?;
            Some((body, speed - seen.get(body).ok()?.linear_velocity.length()))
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
