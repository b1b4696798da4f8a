//! Converts a [`BodyEdit`] into commands for a past or predicted state.

use bevy::prelude::*;

use crate::hierarchy::refine;
use crate::math::{Rot, WorldPose};
use crate::simulation::{Body, BodyDef, BodyId, ColliderDef, Command};
use crate::validation::{self, Checked};
use crate::world::{BodyEdit, PhysicsWorld};

impl BodyEdit {
    /// Whether it changes the body's definition rather than its motion. Such an edit must reach the components too.
    pub(crate) fn redefines(self) -> bool {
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

    /// The commands that apply the edit to a shown or predicted body, on top of the `earlier` edits to it.
    pub(crate) fn commands(
        self,
        physics: &PhysicsWorld,
        body: &Body,
        id: BodyId,
        earlier: &[Self],
    ) -> Checked<Vec<Command>> {
        self.check()?;
        let (WorldPose { position, rotation }, def) = (body.pose(), body.def);
        let teleport = |to| {
            let to = validation::exact_position(validation::EXACT_POSITION, to);
            to.map(|to| Command::Teleport(id, WorldPose::new(to, rotation)))
        };
        let command = match self {
            Self::Position(to) => teleport(refine(to, physics.origin, &[Some(position)]))?,
            Self::ExactPosition(to) => teleport(to)?,
            Self::Rotation(to) => {
                Command::Teleport(id, WorldPose::new(position, Rot::from(to).normalize()))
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
            Self::Position(to) => validation::POSITION.check_each(to).map(drop),
            Self::Rotation(to) => validation::rotation("the rotation", to).map(drop),
            Self::LinearVelocity(to) => validation::LINEAR_VELOCITY.check_each(to).map(drop),
            Self::AngularVelocity(to) => validation::ANGULAR_VELOCITY.check_each(to).map(drop),
            Self::Mass(to) => validation::MASS.check(to).map(drop),
            Self::Friction(to) | Self::StaticFriction(to) => {
                validation::FRICTION.check(to).map(drop)
            }
            Self::RollingResistance(to) => validation::ROLLING_RESISTANCE.check(to).map(drop),
            Self::Restitution(to) => validation::RESTITUTION.check(to).map(drop),
            Self::ExactPosition(_) | Self::Kind(_) | Self::Integrator(_) | Self::Sleeping(_) => {
                Ok(())
            }
        }
    }
}

/// The commands that set a body's colliders to the game's definitions, with these edits applied.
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
