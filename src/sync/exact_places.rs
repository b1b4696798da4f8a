//! Turns an [`ExactPosition`] into a `Transform`, for the entities that no step moves, and for new bodies.
//!
//! A body also reads it for itself in the sync. But the bodies below it find their places from its `Transform`.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::in_use::is_in_use;
use crate::components::{
    Collider, ExactPosition, LastExactPosition, LastSynced, Movable, RigidBody,
};
use crate::error::PhysicsError;
use crate::hierarchy::{MAX_HIERARCHY_DEPTH, PreciseTranslation};
use crate::math::DVec3;
use crate::validation;
use crate::world::{GlobalPose, PhysicsWorld, WorldId, parent_within_world};

pub fn place_exactly(world: &mut World) {
    if !is_in_use::<ExactPosition>(world) {
        return;
    }
    let (mut written, moved) = world.run_system_cached(find_writes).unwrap_or_default();
    written.sort_by_cached_key(|&(entity, _)| {
        let lineage = std::iter::successors(Some(entity), |&it| parent_within_world(world, it));
        lineage.take(MAX_HIERARCHY_DEPTH).count()
    });
    for (entity, place) in written {
        set_translation(world, entity, place);
    }
    for entity in moved {
        let place = GlobalPose::of(world, entity).exact.position;
        if let Some(mut position) = world
            .get_mut::<ExactPosition>(entity)
            .filter(|_| place.is_finite())
        {
            position.set_if_neq(ExactPosition(place));
            world
                .entity_mut(entity)
                .insert(LastExactPosition(Some(place)));
        }
    }
}

type Written = (Changed<ExactPosition>, Allow<Disabled>);
type NoBody = Or<(Without<LastSynced>, (Without<RigidBody>, Without<Collider>))>;
type Moved = (Changed<Transform>, NoBody, Allow<Disabled>);

/// The entities whose `ExactPosition` was written, and those that are no bodies and whose `Transform` was.
fn find_writes(
    written: Query<(Entity, &ExactPosition, &LastExactPosition, Has<Movable>), Written>,
    moved: Query<(Entity, &ExactPosition, &LastExactPosition), Moved>,
) -> (Vec<(Entity, DVec3)>, Vec<Entity>) {
    let written = written.iter().filter(|&(_, position, last, moves)| {
        last.0.is_none_or(|last| !moves && last != position.0)
    });
    let moved = moved
        .iter()
        .filter(|(_, position, last)| last.0 == Some(position.0));
    (
        written.map(|it| (it.0, it.1.0)).collect(),
        moved.map(|it| it.0).collect(),
    )
}

fn set_translation(world: &mut World, entity: Entity, place: DVec3) {
    let has_shape =
        world.get::<Collider>(entity).is_some() && world.get::<LastSynced>(entity).is_some();
    let is_body = has_shape || world.get::<RigidBody>(entity).is_some();
    if let Err(problem) = validation::exact_position(validation::EXACT_POSITION, place) {
        // The sync reports a body.
        if !is_body {
            PhysicsError::report(world, entity, problem);
        }
        return;
    }
    let physics = WorldId::above(world, entity).resource::<PhysicsWorld>(world);
    let (local, base) = match parent_within_world(world, entity) {
        Some(parent) => (
            GlobalPose::of(world, parent).local_point(place),
            DVec3::ZERO,
        ),
        None => (place, physics.map_or(DVec3::ZERO, PhysicsWorld::origin)),
    };
    let Some(mut transform) = world
        .get_mut::<Transform>(entity)
        .filter(|_| local.is_finite())
    else {
        return;
    };
    transform.translation = (local - base).as_vec3();
    let mut entity = world.entity_mut(entity);
    entity.insert(PreciseTranslation(local));
    if !is_body {
        entity.insert(LastExactPosition(Some(place)));
    }
}
