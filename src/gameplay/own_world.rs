//! The physics world that an entity is in, for the systems that work on a whole `World`.

use bevy::prelude::*;

use crate::{Gravity, PhysicsWorld, WorldId};

pub fn physics_of(world: &World, entity: Entity) -> Option<&PhysicsWorld> {
    WorldId::of(world, entity).resource(world)
}

pub fn gravity_of(world: &World, entity: Entity) -> Option<Vec3> {
    let gravity = WorldId::of(world, entity).resource::<Gravity>(world);
    gravity.map(|it| it.0)
}
