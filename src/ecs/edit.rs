//! The edits that a debugger makes, which mean the same in the live state and in a past one.

use bevy::prelude::*;

use super::gate::{self, Checked};
use super::{PhysicsWorld, components};
use crate::math::{Pose, Rot};
use crate::simulation::{Body, BodyDef, BodyId, ColliderDef, Command};

/// A change to one body, for [`PhysicsControl::edit`](crate::PhysicsControl::edit) or
/// [`PhysicsWorld::predict`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BodyEdit {
    /// Teleports its origin to a point of the world.
    Position(Vec3),
    /// Turns it about its origin.
    Rotation(Quat),
    /// Sets its linear velocity.
    LinearVelocity(Vec3),
    /// Sets its angular velocity.
    AngularVelocity(Vec3),
    /// Sets its mass.
    Mass(f32),
    /// Sets the friction of all its colliders, both in sliding and at rest.
    Friction(f32),
    /// Sets their friction at rest alone.
    StaticFriction(f32),
    /// Sets their rolling resistance.
    RollingResistance(f32),
    /// Sets the restitution of all its colliders.
    Restitution(f32),
    /// Sets its kind.
    Kind(components::RigidBody),
    /// Gives it an integrator of its own, or takes that away.
    Integrator(Option<crate::Integrator>),
    /// Wakes it, or puts it to sleep at the end of the next step.
    Sleeping(bool),
}

impl BodyEdit {
    /// Whether it changes what the body is, which its components must then say, rather than its motion.
    pub(super) fn redefines(self) -> bool {
        matches!(
            self,
            Self::Mass(_)
                | Self::Friction(_)
                | Self::StaticFriction(_)
                | Self::RollingResistance(_)
                | Self::Restitution(_)
                | Self::Kind(_)
                | Self::Integrator(_)
        )
    }

    /// The commands that make the edit to a body that is shown or predicted, after earlier edits to it.
    pub(super) fn commands(
        self,
        physics: &PhysicsWorld,
        body: &Body,
        id: BodyId,
        earlier: &[Self],
    ) -> Checked<Vec<Command>> {
        self.check()?;
        let (Pose { position, rotation }, def) = (body.pose(), body.def);
        let command = match self {
            Self::Position(to) => Command::Teleport(id, Pose::new(to, rotation)),
            Self::Rotation(to) => {
                Command::Teleport(id, Pose::new(position, Rot::from(to).normalize()))
            }
            Self::LinearVelocity(to) => Command::SetLinearVelocity(id, to),
            Self::AngularVelocity(to) => Command::SetAngularVelocity(id, to),
            Self::Mass(to) => Command::EditBody(
                id,
                BodyDef {
                    mass: Some(to),
                    ..def
                },
            ),
            Self::Kind(to) => Command::EditBody(
                id,
                BodyDef {
                    kind: to.into(),
                    ..def
                },
            ),
            Self::Integrator(integrator) => Command::EditBody(id, BodyDef { integrator, ..def }),
            Self::Sleeping(true) => Command::Sleep(id),
            Self::Sleeping(false) => Command::Wake(id),
            Self::Friction(_)
            | Self::StaticFriction(_)
            | Self::RollingResistance(_)
            | Self::Restitution(_) => {
                return Ok(resurface(physics, id, &[earlier, &[self]].concat()));
            }
        };
        Ok(vec![command])
    }

    fn check(self) -> Checked<()> {
        match self {
            Self::Position(to) => gate::POSITION.check_each(to).map(drop),
            Self::Rotation(to) => gate::rotation("the rotation", to).map(drop),
            Self::LinearVelocity(to) => gate::LINEAR_VELOCITY.check_each(to).map(drop),
            Self::AngularVelocity(to) => gate::ANGULAR_VELOCITY.check_each(to).map(drop),
            Self::Mass(to) => gate::MASS.check(to).map(drop),
            Self::Friction(to) | Self::StaticFriction(to) => gate::FRICTION.check(to).map(drop),
            Self::RollingResistance(to) => gate::ROLLING_RESISTANCE.check(to).map(drop),
            Self::Restitution(to) => gate::RESTITUTION.check(to).map(drop),
            Self::Kind(_) | Self::Integrator(_) | Self::Sleeping(_) => Ok(()),
        }
    }
}

/// Sets a body's colliders as the game has them, but for these edits.
fn resurface(physics: &PhysicsWorld, body: BodyId, edits: &[BodyEdit]) -> Vec<Command> {
    let edited = |mut def: ColliderDef| {
        for &edit in edits {
            match edit {
                BodyEdit::Friction(to) => {
                    (def.material.friction, def.material.static_friction) = (to, to)
                }
                BodyEdit::StaticFriction(to) => def.material.static_friction = to,
                BodyEdit::RollingResistance(to) => def.material.rolling_resistance = to,
                BodyEdit::Restitution(to) => def.material.restitution = to,
                _ => {}
            }
        }
        def
    };
    let colliders = physics.registry.colliders.iter();
    let own = colliders.filter(|(_, record)| record.data.body == body && physics.shows(record));
    own.map(|(id, record)| Command::SetCollider(id, edited(record.data.clone())))
        .chain([Command::Weigh(body)])
        .collect()
}

/// Makes an edit in the components, as the game would.
pub(super) fn write(world: &mut World, body: Entity, edit: BodyEdit) {
    use components::*;
    let Ok(mut entity) = world.get_entity_mut(body) else {
        return;
    };
    match edit {
        BodyEdit::Position(position) => _ = entity.insert(Position(position)),
        BodyEdit::Rotation(rotation) => _ = entity.insert(Rotation(rotation)),
        BodyEdit::LinearVelocity(velocity) => _ = entity.insert(LinearVelocity(velocity)),
        BodyEdit::AngularVelocity(velocity) => _ = entity.insert(AngularVelocity(velocity)),
        BodyEdit::Mass(mass) => _ = entity.insert(Mass(mass)),
        BodyEdit::Kind(kind) => _ = entity.insert(kind),
        BodyEdit::Integrator(Some(own)) => _ = entity.insert(components::BodyIntegrator(own)),
        BodyEdit::Integrator(None) => _ = entity.remove::<components::BodyIntegrator>(),
        BodyEdit::Sleeping(true) => _ = entity.insert(Sleeping),
        BodyEdit::Sleeping(false) => _ = entity.remove::<Sleeping>(),
        BodyEdit::Friction(to) => write_surface(world, body, |old: Friction| {
            Friction::new(to).with_combine_rule(old.combine_rule)
        }),
        BodyEdit::StaticFriction(to) => {
            write_surface(world, body, |old: Friction| old.with_static_coefficient(to))
        }
        BodyEdit::RollingResistance(to) => write_surface(world, body, |_| RollingResistance(to)),
        BodyEdit::Restitution(to) => write_surface(world, body, |old: Restitution| {
            Restitution::new(to).with_combine_rule(old.combine_rule)
        }),
    }
}

/// Changes a value on the body, and on those of its colliders that would not inherit it.
fn write_surface<C: Component + Copy + Default>(
    world: &mut World,
    body: Entity,
    change: impl Fn(C) -> C,
) {
    let registry = &world.resource::<PhysicsWorld>().registry;
    let id = registry.body(body);
    let colliders = registry
        .colliders
        .iter()
        .filter(|(_, record)| Some(record.data.body) == id);
    let overriding = colliders.filter_map(|(_, it)| Some((it.entity, *world.get(it.entity)?)));
    let own = (body, world.get(body).copied().unwrap_or_default());
    let changed = overriding.chain([own]).map(|(it, old)| (it, change(old)));
    world.insert_batch(Vec::from_iter(changed));
}
