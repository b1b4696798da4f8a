//! Aims each caster from its entity's pose, and casts it.

use bevy::prelude::*;

use super::caster::{Caster, CastersInUse};
use super::ray::RayCaster;
use super::shape::ShapeCaster;
use crate::error::PhysicsProblem;
use crate::math::Pose;
use crate::query::SpatialQuery;
use crate::reporter::ProblemReporter;
use crate::sync::{Hierarchy, run};
use crate::validation::Checked;
use crate::world::PhysicsWorld;

/// Casts against the state that is shown.
pub fn update_casters(world: &mut World) {
    if world.contains_resource::<CastersInUse>() {
        run(world, cast_all::<RayCaster>);
        run(world, cast_all::<ShapeCaster>);
    }
}

fn cast_all<C: Caster>(
    mut casters: Query<(Entity, &mut C, &mut C::Hits)>,
    space: SpatialQuery,
    hierarchy: Hierarchy,
    mut problems: ProblemReporter,
) {
    for (entity, mut caster, mut hits) in &mut casters {
        let aim = pose_of(entity, space.physics(), &hierarchy).and_then(|it| caster.aim_from(it));
        if let Some(&aim) = aim.as_ref().ok().filter(|&&aim| aim != caster.aim()) {
            caster.set_aim(aim);
        }
        let settings = caster.settings();
        let mut found = Vec::new();
        if settings.enabled && problems.check(entity, aim).is_some() && settings.max_hits > 0 {
            let mut filter = settings.filter.clone();
            if settings.ignore_self {
                // Excluding a body excludes all its colliders, and so the entity's own.
                filter.excluded_entities.insert(hierarchy.owner(entity));
            }
            found = caster.cast(&space, &filter);
        }
        if **hits != found {
            **hits = found;
        }
    }
}

/// A moving body's pose comes from the simulation, since its `Transform` may be interpolated or hold a target.
fn pose_of(entity: Entity, physics: &PhysicsWorld, hierarchy: &Hierarchy) -> Checked<Pose> {
    let moving_pose = |id| {
        let body = physics.showing(id).state.body(id);
        (!body.is_static()).then(|| body.pose())
    };
    if let Some(pose) = physics.registry.body(entity).and_then(moving_pose) {
        return Ok(pose);
    }
    hierarchy
        .depth(entity)
        .ok_or(PhysicsProblem::EndlessHierarchy)?;
    let local = hierarchy.local(entity)?;
    match hierarchy.parent_frame(entity, &physics.registry, moving_pose) {
        Some(parent) => Ok(parent.placement().to_world(local.pose)),
        None => Err(PhysicsProblem::InvalidAncestor),
    }
}
