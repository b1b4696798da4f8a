//! What games build on the bodies.

mod character;
#[cfg(feature = "gltf")]
mod levels;
mod queries;
mod queries_at_random;
mod ragdoll;
#[cfg(feature = "viewer")]
mod skinned;
mod step_commands;

use bevy::ecs::system::SystemState;
use bevy_impetus::prelude::*;

use crate::support::{Dice, Rig, box_mesh};

const ALL: &SpatialQueryFilter = &SpatialQueryFilter::DEFAULT;

fn ask<T>(rig: &mut Rig, question: impl FnOnce(SpatialQuery) -> T) -> T {
    let mut state = SystemState::<SpatialQuery>::new(rig.world_mut());
    question(state.get(rig.world()).unwrap())
}
