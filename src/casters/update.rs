//! Aims each caster from its entity's pose, and casts it.

use bevy::prelude::*;

use super::caster::{Aim, Caster, CastersInUse};
use super::ray::RayCaster;
use super::shape::ShapeCaster;
use crate::math::WorldPose;
use crate::query::{SpatialQuery, Viewpoint};
use crate::reporter::ProblemReporter;
use crate::sync::{Hierarchy, run};
use crate::validation::Checked;
use crate::world::PhysicsWorld;

/// Casts against the state that is shown, in every world.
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
        let space = space.in_world_of(entity);
        let pose = pose_of(entity, space.physics(), &hierarchy);
        let place = pose.as_ref().map_or(default(), |it| it.position);
        let aim = pose.and_then(|it| caster.aim_from(it.rotation));
        let offset = place - space.physics().origin();
        let shown = |point: Vec3| (offset + point.as_dvec3()).as_vec3();
        if let Ok(aim) = aim {
            let origin = shown(aim.origin);
            if caster.aim() != (Aim { origin, ..aim }) {
                caster.set_aim(Aim { origin, ..aim });
            }
        }
        let settings = caster.settings();
        let mut found = Vec::new();
        if settings.enabled
            && let Some(aim) = problems.check(entity, aim)
            && settings.max_hits > 0
        {
            let mut filter = settings.filter.clone();
            if settings.ignore_self {
                // Excluding a body excludes all its colliders, and so the entity's own.
                filter.excluded_entities.insert(hierarchy.owner(entity));
            }
            found = caster.cast(&space.around(place), aim, &filter);
            (found.iter_mut().flat_map(C::points_of)).for_each(|it| *it = shown(*it));
        }
        if **hits != found {
            **hits = found;
        }
    }
}

/// A moving body's pose comes from the simulation, since its `Transform` may be interpolated or hold a target.
fn pose_of(entity: Entity, physics: &PhysicsWorld, hierarchy: &Hierarchy) -> Checked<WorldPose> {
    let moving_pose = |id| {
        let body = physics.showing(id).state.body(id);
        (!body.is_static()).then(|| body.pose())
    };
    match physics.registry.body(entity).and_then(moving_pose) {
        Some(pose) => Ok(pose),
        None => hierarchy.world_pose(entity, physics, moving_pose),
    }
}
