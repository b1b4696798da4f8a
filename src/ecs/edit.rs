//! The edits that a debugger makes, which mean the same in the live state and in a past one.

use bevy::prelude::*;

use super::gate::{self, Checked};
use super::{PhysicsWorld, components};
use crate::math::Pose;
use crate::simulation::{BodyDef, BodyId, ColliderDef, Command, Material};

/// A change to one body, for [`PhysicsControl::edit`](crate::PhysicsControl::edit).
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
    /// Sets the friction of all its colliders.
    Friction(f32),
    /// Sets the restitution of all its colliders.
    Restitution(f32),
    /// Sets its kind.
    Kind(components::RigidBody),
    /// Wakes it, or puts it to sleep at the end of the next step.
    Sleeping(bool),
}

impl BodyEdit {
    /// Whether it changes what the body is, which its components must then say, rather than its motion.
    pub(super) fn redefines(self) -> bool {
        matches!(
            self,
            Self::Mass(_) | Self::Friction(_) | Self::Restitution(_) | Self::Kind(_)
        )
    }

    /// The commands that make the edit in the state that is shown.
    pub(super) fn commands(self, physics: &PhysicsWorld, id: BodyId) -> Checked<Vec<Command>> {
        let body = physics.shown().state.body(id);
        let (pose, def) = (body.pose(), body.def);
        let command = match self {
            Self::Position(to) => Command::Teleport(
                id,
                Pose {
                    position: gate::POSITION.check_each(to)?,
                    ..pose
                },
            ),
            Self::Rotation(to) => Command::Teleport(
                id,
                Pose {
                    rotation: gate::rotation("the rotation", to)?,
                    ..pose
                },
            ),
            Self::LinearVelocity(to) => {
                Command::SetLinearVelocity(id, gate::LINEAR_VELOCITY.check_each(to)?)
            }
            Self::AngularVelocity(to) => {
                Command::SetAngularVelocity(id, gate::ANGULAR_VELOCITY.check_each(to)?)
            }
            Self::Mass(to) => Command::EditBody(
                id,
                BodyDef {
                    mass: Some(gate::MASS.check(to)?),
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
            Self::Sleeping(true) => Command::Sleep(id),
            Self::Sleeping(false) => Command::Wake(id),
            Self::Friction(to) => {
                let friction = gate::FRICTION.check(to)?;
                return Ok(resurface(physics, id, |old| Material { friction, ..old }));
            }
            Self::Restitution(to) => {
                let restitution = gate::RESTITUTION.check(to)?;
                return Ok(resurface(physics, id, |old| Material {
                    restitution,
                    ..old
                }));
            }
        };
        Ok(vec![command])
    }
}

fn resurface(
    physics: &PhysicsWorld,
    body: BodyId,
    change: impl Fn(Material) -> Material,
) -> Vec<Command> {
    let colliders = physics
        .registry
        .colliders
        .iter()
        .filter(|(_, record)| record.data.body == body && physics.shows(record));
    let changed = |def: &ColliderDef| ColliderDef {
        material: change(def.material),
        ..def.clone()
    };
    colliders
        .map(|(id, record)| Command::SetCollider(id, changed(&record.data)))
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
        BodyEdit::Sleeping(true) => _ = entity.insert(Sleeping),
        BodyEdit::Sleeping(false) => _ = entity.remove::<Sleeping>(),
        BodyEdit::Friction(friction) => write_surface(world, body, Friction::new(friction)),
        BodyEdit::Restitution(restitution) => {
            write_surface(world, body, Restitution::new(restitution))
        }
    }
}

/// Sets a value on the body, and on those of its colliders that would not inherit it.
fn write_surface<C: Component + Copy>(world: &mut World, body: Entity, value: C) {
    let registry = &world.resource::<PhysicsWorld>().registry;
    let id = registry.body(body);
    let colliders = registry
        .colliders
        .iter()
        .filter(|(_, record)| Some(record.data.body) == id);
    let overriding = colliders
        .map(|(_, record)| record.entity)
        .filter(|&entity| world.get::<C>(entity).is_some());
    let entities: Vec<_> = overriding.chain([body]).collect();
    world.insert_batch(entities.into_iter().map(|entity| (entity, value)));
}
