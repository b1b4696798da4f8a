//! Cones, rounded shapes, segments, triangles, voxels and materials, as a game uses them.

mod concave;
mod contact_data;
mod files;
mod margins;
mod materials;
mod primitives;
mod readings;
mod voxels;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{PhysicsProblem, ShapeError};

use crate::support::*;

const ALL: &SpatialQueryFilter = &SpatialQueryFilter::DEFAULT;

fn ask<T>(rig: &mut Rig, question: impl FnOnce(SpatialQuery) -> T) -> T {
    sync_physics(rig.world_mut());
    let mut state = SystemState::<SpatialQuery>::new(rig.world_mut());
    question(state.get(rig.world()).unwrap())
}

/// Another world, restored from the bytes of a snapshot. `prepare` spawns what it has beforehand.
fn copy_of(rig: &mut Rig, prepare: impl FnOnce(&mut Rig)) -> Rig {
    let bytes = PhysicsSnapshot::save(rig.world_mut())
        .unwrap()
        .to_bytes()
        .unwrap();
    let mut copy = Rig::new();
    prepare(&mut copy);
    PhysicsSnapshot::from_bytes(&bytes)
        .unwrap()
        .restore(copy.world_mut())
        .unwrap();
    copy
}

/// What a ray hits from high above a spot.
fn from_above(rig: &mut Rig, x: f32, z: f32) -> Option<RayHitData> {
    sync_physics(rig.world_mut());
    rig.ray(vec3(x, 20.0, z), Dir3::NEG_Y)
}

/// The one error that was reported, which must name this entity.
#[track_caller]
fn shape_error(rig: &mut Rig, entity: Entity) -> ShapeError {
    let errors = rig.errors();
    match &errors[..] {
        [
            PhysicsError {
                entity: named,
                problem: PhysicsProblem::Shape(error),
                ..
            },
        ] if *named == Some(entity) => error.clone(),
        _ => panic!("{errors:?}"),
    }
}
