//! Draws an entity precisely although it is far from its parent, as the bodies of a far scene are from its root.
//!
//! Its `Transform` is then a large `f32`, which its parent's all but cancels. So its `GlobalTransform` is set again
//! from the exact place, and its descendants follow.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::transform::systems::{propagate_parent_transforms, sync_simple_transforms};

use super::ancestry::Hierarchy;
use crate::components::{LastSynced, NoTransformEasing};
use crate::hierarchy::PreciseTranslation;
use crate::math::DVec3;
use crate::world::PhysicsWorlds;

/// Nearer to its parent than this, in metres, a `Transform` is right to 30 µm.
const PRECISE_REACH: f32 = 1024.0;

pub fn draw_far_children(app: &mut App) {
    let correct = correct
        .in_set(TransformSystems::Propagate)
        .after(propagate_parent_transforms)
        .after(sync_simple_transforms);
    app.add_systems(PostUpdate, correct);
}

type HasExactPlace = (
    With<ChildOf>,
    Or<(With<LastSynced>, With<PreciseTranslation>)>,
);

fn correct(
    (worlds, hierarchy): (PhysicsWorlds, Hierarchy),
    candidates: Query<
        (
            Entity,
            &Transform,
            Option<&LastSynced>,
            Has<NoTransformEasing>,
        ),
        HasExactPlace,
    >,
    mut drawn: Query<(&mut GlobalTransform, &Transform, Option<&Children>)>,
) {
    // With no origin moved, what is far from its parent gains nothing.
    if worlds
        .iter()
        .all(|(_, physics)| physics.origin() == DVec3::ZERO)
    {
        return;
    }
    let far = candidates
        .iter()
        .filter(|it| it.1.translation.abs().max_element() > PRECISE_REACH);
    let places = far.filter_map(|(entity, transform, last_synced, is_exempt)| {
        let physics = worlds.of(entity)?;
        let pose_of = |id, is_eased| match physics.is_live() {
            true => physics.drawn_pose(id, is_eased),
            false => physics.showing(id).state.body(id).pose(),
        };
        let is_synced = last_synced.is_some_and(|it| it.local_translation == transform.translation);
        let pose = match physics.registry.body(entity).filter(|_| is_synced) {
            Some(id) => pose_of(id, !is_exempt),
            None => {
                let moving = |id| physics.moving_pose(id).map(|_| pose_of(id, true));
                hierarchy.world_pose(entity, physics, moving).ok()?
            }
        };
        let point = pose.relative_to(physics.origin()).position;
        let stage = physics.id().entity().and_then(|it| drawn.get(it).ok());
        Some((
            entity,
            stage.map_or(point, |it| it.0.transform_point(point)),
        ))
    });
    let places = EntityHashMap::from_iter(places);

    let mut pending = Vec::new();
    for (&far, &place) in &places {
        let Ok((global, ..)) = drawn.get(far) else {
            continue;
        };
        let mut affine = global.affine();
        affine.translation = place.into();
        pending.push((far, GlobalTransform::from(affine)));
        while let Some((entity, new)) = pending.pop() {
            if let Ok((mut global, ..)) = drawn.get_mut(entity)
                && global.set_if_neq(new)
                && let Ok((.., Some(children))) = drawn.get(entity)
            {
                let near = children.iter().filter(|it| !places.contains_key(it));
                pending.extend(near.filter_map(|it| Some((it, new * *drawn.get(it).ok()?.1))));
            }
        }
    }
}
