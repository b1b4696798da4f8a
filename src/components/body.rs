//! [`RigidBody`], which makes an entity a body.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::last_synced::LastSynced;
use super::loads::AppliedLoads;
use super::mass::{ComputedAngularInertia, ComputedCenterOfMass, ComputedMass};
use crate::simulation::BodyKind;

/// Makes an entity a rigid body. Its shape is made up of its own [`Collider`](super::Collider) and its descendants'
/// colliders. To change the body type, insert it again.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(immutable, on_insert = redefine_body, on_remove = redefine_body)]
#[require(LastSynced, ComputedMass, ComputedCenterOfMass, ComputedAngularInertia)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum RigidBody {
    /// Moved by gravity, forces, contacts and joints.
    #[default]
    Dynamic,
    /// Stays where it is put.
    Static,
    /// Moves by its velocities or by writes to its `Transform`, and pushes dynamic bodies aside.
    Kinematic,
}

impl RigidBody {
    /// Whether it is [`Self::Dynamic`].
    pub fn is_dynamic(&self) -> bool {
        *self == Self::Dynamic
    }

    /// Whether it is [`Self::Static`].
    pub fn is_static(&self) -> bool {
        *self == Self::Static
    }

    /// Whether it is [`Self::Kinematic`].
    pub fn is_kinematic(&self) -> bool {
        *self == Self::Kinematic
    }
}

/// Sets a body aside until this is removed. It stays where it is, other bodies pass through it, and its joints let
/// go. Its colliders act as sensors meanwhile, so queries and events still find them.
///
/// Its velocity components keep their values, and it goes on with them afterwards.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct RigidBodyDisabled;

impl From<RigidBody> for BodyKind {
    fn from(body: RigidBody) -> Self {
        match body {
            RigidBody::Dynamic => Self::Dynamic,
            RigidBody::Static => Self::Static,
            RigidBody::Kinematic => Self::Kinematic,
        }
    }
}

impl From<BodyKind> for RigidBody {
    fn from(kind: BodyKind) -> Self {
        match kind {
            BodyKind::Dynamic => Self::Dynamic,
            BodyKind::Static => Self::Static,
            BodyKind::Kinematic => Self::Kinematic,
        }
    }
}

/// Marks dynamic and kinematic bodies. This puts them in different ECS tables from static bodies, so most change
/// detection can skip the static ones.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
#[require(AppliedLoads)]
pub struct Movable;

/// The component hook of [`RigidBody`], which inserts or removes [`Movable`] to match.
fn redefine_body(mut world: DeferredWorld, context: HookContext) {
    let entity = context.entity;
    world.commands().queue(move |world: &mut World| {
        let Ok(mut entity) = world.get_entity_mut(entity) else {
            return;
        };
        let moves = entity
            .get::<RigidBody>()
            .is_some_and(|body| *body != RigidBody::Static);
        match (moves, entity.contains::<Movable>()) {
            (true, false) => _ = entity.insert(Movable),
            (false, true) => _ = entity.remove::<(Movable, AppliedLoads)>(),
            _ => {}
        }
    });
    redefine(world, context);
}
