//! What games build on the bodies.

mod character;
#[cfg(feature = "gltf")]
mod levels;
mod queries;
mod queries_at_random;
mod ragdoll;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{Dice, Rig};

const ALL: &SpatialQueryFilter = &SpatialQueryFilter::DEFAULT;

fn ask<T>(rig: &mut Rig, question: impl FnOnce(SpatialQuery) -> T) -> T {
    let mut state = SystemState::<SpatialQuery>::new(rig.world_mut());
    question(state.get(rig.world()).unwrap())
}

/// A box as twelve triangles.
fn box_mesh(size: Vec3) -> Collider {
    let corners = (0..8).map(|i| (IVec3::new(i & 1, i >> 1 & 1, i >> 2).as_vec3() - 0.5) * size);
    let faces = [
        [0, 4, 6, 2],
        [1, 3, 7, 5],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 2, 3, 1],
        [4, 5, 7, 6],
    ];
    let triangles = faces
        .iter()
        .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Collider::trimesh(corners.collect(), triangles.collect())
}
