//! Moves the origin. Only components change: each `f32` point is rounded anew from an exact value, so no error builds
//! up however often the origin moves.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::change_scan::OwnWrites;
use super::outbound::refresh_stale;
use crate::components::*;
use crate::hierarchy::{MAX_HIERARCHY_DEPTH, PreciseTranslation};
use crate::math::DVec3;
use crate::validation;
use crate::world::{
    GlobalPose, IgnoresOrigin, OriginMoved, PhysicsOrigin, PhysicsWorld, Subject, WorldId,
    exact_translation, parent_within_world, with_world,
};

/// Where the game wants the origin, if that is not where it is. A bad request is dropped and reported.
pub fn wanted_origin(world: &mut World) -> Option<DVec3> {
    let now = world.resource::<PhysicsWorld>().origin;
    let mut origin = world.resource_mut::<PhysicsOrigin>();
    origin
        .reborrow()
        .map_unchanged(|it| &mut it.position)
        .set_if_neq(now);
    let origin = *origin;
    if let Some(requested) = origin.requested {
        let checked = validation::exact_position("a coordinate of the origin", requested);
        let faults = &mut world.resource_mut::<PhysicsWorld>().into_inner().faults;
        let wanted = faults
            .record(None, Subject::Origin, checked)
            .filter(|&it| it != now);
        world.resource_mut::<PhysicsOrigin>().requested = wanted;
        return wanted;
    }
    let followed = origin
        .followed()
        .filter(|&it| moves_with_origin(world, it))?;
    let place = GlobalPose::of(world, followed).exact.position;
    let is_far = place.distance(now) > f64::from(origin.follow_distance);
    // A shift by whole metres leaves most `f32` points unrounded.
    let wanted = validation::exact_position("", place.round()).ok();
    wanted.filter(|&it| is_far && it != now)
}

/// If it did not, following it would never catch up.
fn moves_with_origin(world: &World, entity: Entity) -> bool {
    let lineage = std::iter::successors(Some(entity), |&it| parent_within_world(world, it));
    let root = lineage
        .take(MAX_HIERARCHY_DEPTH)
        .last()
        .and_then(|it| world.get_entity(it).ok());
    root.is_some_and(|it| !it.contains::<IgnoresOrigin>() || it.contains::<Tracked>())
        && WorldId::of(world, entity) == WorldId::current(world)
}

/// No `Transform` may be interpolated, and the game's writes must just have been found.
pub fn move_origin(world: &mut World, new: DVec3) {
    let mut physics = world.resource_mut::<PhysicsWorld>();
    let (id, old) = (physics.id, std::mem::replace(&mut physics.origin, new));
    let mut origin = world.resource_mut::<PhysicsOrigin>();
    origin.position = new;
    origin.requested.take_if(|it| *it == new);

    let roots = roots_of(world, id);
    for &root in &roots {
        shift_transform(world, root, old, new);
    }
    shift_global_transforms(world, id, roots, (old - new).as_vec3());
    let registry = &world.resource::<PhysicsWorld>().registry;
    for entity in Vec::from_iter(registry.handles.keys().copied()) {
        shift_points(world, entity, old, new);
    }
    let PhysicsWorld {
        registry, stale, ..
    } = world.resource_mut::<PhysicsWorld>().into_inner();
    registry.dirty = None;
    stale
        .masses
        .extend(registry.bodies.iter().map(|(id, _)| id));
    refresh_stale(world);
    world.resource_mut::<OwnWrites>().searched = world.increment_change_tick();

    let moved = OriginMoved {
        world: id,
        shift: new - old,
    };
    world.write_message(moved);
    with_world(world, WorldId::Main, |world| {
        world.trigger(moved);
        world.flush();
    });
}

fn roots_of(world: &mut World, id: WorldId) -> Vec<Entity> {
    type Shifts = (
        With<Transform>,
        Or<(Without<IgnoresOrigin>, With<Tracked>)>,
        Allow<Disabled>,
    );
    let Some(entity) = id.entity() else {
        return world
            .query_filtered::<Entity, (Shifts, Without<ChildOf>)>()
            .iter(world)
            .collect();
    };
    let mut shifting = world.query_filtered::<Entity, Shifts>();
    shifting
        .iter_many(world, world.get::<Children>(entity).into_iter().flatten())
        .collect()
}

fn shift_transform(world: &mut World, root: Entity, old: DVec3, new: DVec3) {
    let exact = exact_translation(world.entity(root), old);
    let shifted = (exact - new).as_vec3();
    let mut root = world.entity_mut(root);
    let shown = root
        .get_mut::<Transform>()
        .map(|mut it| std::mem::replace(&mut it.translation, shifted));
    let mut is_remembered = false;
    if let Some(mut last) = root.get_mut::<LastSynced>() {
        is_remembered = shown == Some(last.local_translation);
        if is_remembered {
            last.exact_translation = exact;
        }
        last.local_translation = (last.exact_translation - new).as_vec3();
    }
    // A sync reads an ancestor's exact place only from this component.
    if !is_remembered || root.contains::<Children>() || root.contains::<PreciseTranslation>() {
        root.insert(PreciseTranslation(exact));
    }
}

/// Bevy computes these again only at the end of the frame, and a game reads them before then.
fn shift_global_transforms(world: &mut World, id: WorldId, mut pending: Vec<Entity>, offset: Vec3) {
    let space = id.entity().and_then(|it| world.get::<GlobalTransform>(it));
    let offset = space.map_or(offset, |it| it.affine().transform_vector3(offset));
    let shift = GlobalTransform::from(Affine3A::from_translation(offset));
    while let Some(entity) = pending.pop() {
        if let Some(mut global) = world.get_mut::<GlobalTransform>(entity) {
            *global = shift * *global;
        }
        // A world that is its own ancestor would be met again.
        let children = world.get::<Children>(entity).into_iter().flatten();
        pending.extend(children.filter(|&&it| Some(it) != id.entity()));
    }
}

/// Shifts an entity's `Position`, and the points of any loads and joint that still wait for their turn.
fn shift_points(world: &mut World, entity: Entity, old: DVec3, new: DVec3) {
    let physics = world.resource::<PhysicsWorld>();
    let body = physics
        .registry
        .body(entity)
        .map(|id| physics.showing(id).state.body(id));
    let (exact, center) = body
        .map(|it| (it.pose().position, it.frame.position))
        .unzip();
    let waits_for_bodies = physics.registry.handles(entity).joint.is_none();
    let shifted = |point: Vec3| (point.as_dvec3() + old - new).as_vec3();
    let Ok(mut entity) = world.get_entity_mut(entity) else {
        return;
    };
    if let Some(mut last) = entity.get_mut::<LastSynced>() {
        let before = last.position;
        let after = exact.map_or_else(|| shifted(before), |it| (it - new).as_vec3());
        last.position = after;
        if let Some(mut position) = entity.get_mut::<Position>() {
            position.0 = if position.0 == before {
                after
            } else {
                shifted(position.0)
            };
        }
    }
    if let Some((mut loads, center)) = entity.get_mut::<AppliedLoads>().zip(center) {
        loads
            .bypass_change_detection()
            .resolve_points((center - old).as_vec3());
    }
    if waits_for_bodies {
        for frame in joint_frames_mut(&mut entity).into_iter().flatten() {
            if let JointAnchor::FromGlobal(point) = &mut frame.anchor {
                *point = shifted(*point);
            }
        }
    }
}
