//! What games build on the bodies.

mod anywhere;
mod character;
#[cfg(feature = "gltf")]
mod levels;
mod queries;
mod queries_at_random;
mod ragdoll;
#[cfg(feature = "viewer")]
mod skinned;
mod step_commands;
mod viewpoints;

use bevy::ecs::system::SystemState;
use bevy::math::DVec3;
use bevy_impetus::prelude::*;

use crate::support::{Dice, Rig, box_mesh};

const ALL: &SpatialQueryFilter = &SpatialQueryFilter::DEFAULT;

fn ask<T>(rig: &mut Rig, question: impl FnOnce(SpatialQuery) -> T) -> T {
    let mut state = SystemState::<SpatialQuery>::new(rig.world_mut());
    question(state.get(rig.world()).unwrap())
}

/// An `f32` is 64 m coarse here.
const REMOTE: DVec3 = DVec3::new(1e9 + 0.25, -3e8, 7e8 - 0.125);

fn physics_in(rig: &Rig, world: impl Into<WorldId>) -> &PhysicsWorld {
    world.into().resource(rig.world()).unwrap()
}

/// Moves a world's origin at once.
fn move_origin(rig: &mut Rig, world: WorldId, place: DVec3) {
    with_world(rig.world_mut(), world, |world| {
        world.resource_mut::<PhysicsOrigin>().move_to(place);
        sync_physics(world);
    });
}
