//! A position in full precision.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::math::DVec3;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// An entity's place in its world, in `f64`, wherever the [origin](crate::PhysicsOrigin) is. Add it to the entities
/// that need it.
///
/// ```
/// # use bevy::{math::dvec3, prelude::*};
/// # use bevy_impetus::prelude::*;
/// # let mut world = World::new();
/// world.spawn((RigidBody::Dynamic, Collider::sphere(0.5), ExactPosition(dvec3(3.844e8, 0.25, 0.0))));
/// ```
///
/// Inserting or writing it teleports a body, and overrides a write to [`Position`](crate::Position) or
/// `Transform::translation`. Each step updates it. On an entity that is not a body, it sets the translation, and
/// follows writes to that.
#[derive(
    Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Serialize, Deserialize,
)]
#[component(on_discard = forget)]
#[require(LastExactPosition, Transform)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ExactPosition(pub DVec3);

impl From<DVec3> for ExactPosition {
    fn from(position: DVec3) -> Self {
        Self(position)
    }
}

/// The [`ExactPosition`] when the plugin last read or wrote it. Any difference is a change by the game.
#[derive(Component, Reflect, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct LastExactPosition(pub Option<DVec3>);

impl LastExactPosition {
    pub fn of(position: &ExactPosition) -> Self {
        Self(Some(position.0))
    }
}

/// So that inserting it again counts as a write, even with the same value.
fn forget(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut last) = world.get_mut::<LastExactPosition>(context.entity) {
        last.0 = None;
    }
}
