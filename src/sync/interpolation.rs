//! Transform interpolation: draws moving bodies between the last two steps (Fiedler 2004, "Fix Your Timestep!"). With
//! `α` the fraction of a step that has passed since the last one:
//!
//! ```text
//! centre of mass   x = x₀ + α (x₁ - x₀)
//! rotation         q = normalise((1 - α) q₀ + α q₁)      (nlerp, by the shorter way)
//! ```
//!
//! The `Transform`s are interpolated after each frame's fixed ticks and made exact again before the
//! next, and before any sync in. So neither physics nor a game's fixed systems ever see a drawn pose.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use super::change_scan::OwnWrites;
use super::run::run;
use crate::components::{ChangeQueue, LastSynced, NoTransformEasing};
use crate::math::{Pose, Rot};
use crate::simulation::BodyId;
use crate::world::{ParentFrame, PhysicsControl, PhysicsSettings, PhysicsWorld};

pub fn apply_interpolation(world: &mut World) {
    if let Some(share) = share_of_step(world) {
        let outcome = world.run_system_cached_with(interpolate, share);
        outcome.unwrap_or_else(|error| log::error!("bodies could not be interpolated: {error}"));
    }
}

/// Returns whether any `Transform` was interpolated.
pub fn undo_interpolation(world: &mut World) -> bool {
    let is_needed = !world.resource::<PhysicsWorld>().exact_transforms.is_empty();
    if is_needed {
        run(world, restore);
    }
    is_needed
}

/// How far through the last step to draw; `None` to draw its end.
fn share_of_step(world: &World) -> Option<f32> {
    let (fixed, control) = (
        world.resource::<Time<Fixed>>(),
        world.resource::<PhysicsControl>(),
    );
    let frame = world.resource::<Time<Virtual>>().delta();
    // Frames that line up exactly with the steps are already smooth, so they need not lag.
    let in_lockstep = control.speed() == 1.0
        && fixed.overstep().is_zero()
        && frame.as_nanos().is_multiple_of(fixed.timestep().as_nanos());
    (world.resource::<PhysicsSettings>().interpolation && !in_lockstep)
        .then(|| control.share_of_step(fixed.overstep_fraction()))
}

fn interpolate(
    In(share): In<f32>,
    mut physics: ResMut<PhysicsWorld>,
    mut bodies: Query<(&mut Transform, &mut LastSynced)>,
    exempt: Query<(), With<NoTransformEasing>>,
    mut changes: ResMut<ChangeQueue>,
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
) {
    own.interpolation = ticks.this_run();
    let mut exact = std::mem::take(&mut physics.exact_transforms);
    let registry = &physics.registry;
    let drawn = |id| {
        if exempt.contains(registry.bodies[id].entity) {
            physics.intended_pose(id)
        } else {
            drawn_pose(&physics, id, share)
        }
    };
    // A sleeping body under a moving one needs a new `Transform` to be drawn in the same place.
    let stepped = physics.live.stepped_bodies();
    let nested_bodies = registry.nested_bodies.iter();
    let resting = nested_bodies.filter(|id| stepped.binary_search(id).is_err());
    for &id in stepped.iter().chain(resting) {
        let Some(record) = registry.bodies.get(id) else {
            continue;
        };
        let (entity, parent_frame) = (record.entity, &record.data);
        let body = physics.live_body(id);
        let is_still = body.previous == body.frame || exempt.contains(entity);
        if body.is_static() || (is_still && parent_frame.moving_ancestor.is_none()) {
            continue;
        }
        let Ok((mut transform, mut last_synced)) = bodies.get_mut(entity) else {
            continue;
        };
        let mut local = to_local(&physics, parent_frame, drawn(id), drawn);
        if let Some(target) = registry.kinematic_targets.get(id) {
            local = target.mix(target.shown(local), local);
        }
        exact.push((
            entity,
            last_synced.local_translation,
            last_synced.local_rotation,
        ));
        if show(
            &mut transform,
            &mut last_synced,
            local.position,
            local.rotation.into(),
        ) {
            changes.moved.push(entity);
        }
    }
    physics.exact_transforms = exact;
}

fn restore(
    mut bodies: Query<(&mut Transform, &mut LastSynced), Allow<Disabled>>,
    (mut physics, mut changes): (ResMut<PhysicsWorld>, ResMut<ChangeQueue>),
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
) {
    own.interpolation = ticks.this_run();
    for (entity, translation, rotation) in physics.exact_transforms.drain(..) {
        if let Ok((mut transform, mut last_synced)) = bodies.get_mut(entity)
            && show(&mut transform, &mut last_synced, translation, rotation)
        {
            changes.moved.push(entity);
        }
    }
}

/// Writes each coordinate, and the rotation, unless the game has written it. Returns whether the game wrote anything,
/// because our change tick now hides that from change detection.
fn show(
    transform: &mut Transform,
    last_synced: &mut LastSynced,
    translation: Vec3,
    rotation: Quat,
) -> bool {
    let is_ours = transform.translation.cmpeq(last_synced.local_translation);
    transform.translation = Vec3::select(is_ours, translation, transform.translation);
    last_synced.local_translation = translation;
    let turn_is_ours = transform.rotation == last_synced.local_rotation;
    if turn_is_ours {
        transform.rotation = rotation;
    }
    last_synced.local_rotation = rotation;
    !(is_ours.all() && turn_is_ours && transform.scale == last_synced.local_scale)
}

/// The interpolated pose. A body rotates about its centre of mass, so that is the point that moves in a line.
fn drawn_pose(physics: &PhysicsWorld, id: BodyId, share: f32) -> Pose {
    let body = physics.live_body(id);
    let (from, to) = (body.previous, body.frame);
    let frame = Pose::new(
        from.position + (to.position - from.position) * share,
        blend(from.rotation, to.rotation, share),
    );
    let pose = frame * body.origin;
    let target = physics.registry.kinematic_targets.get(id);
    target.map_or(pose, |target| target.mix(target.destination(pose), pose))
}

fn blend(from: Rot, to: Rot, share: f32) -> Rot {
    let (kept, taken) = (1.0 - share, share.copysign(from.dot(to)));
    Rot {
        xyz: from.xyz * kept + to.xyz * taken,
        w: from.w * kept + to.w * taken,
    }
    .normalize()
}

/// Converts a world pose to be relative to the parent's interpolated pose.
fn to_local(
    physics: &PhysicsWorld,
    parent_frame: &ParentFrame,
    pose: Pose,
    drawn: impl Fn(BodyId) -> Pose,
) -> Pose {
    let moving_ancestor = parent_frame
        .moving_ancestor
        .and_then(|it| physics.registry.body(it));
    let pose = moving_ancestor.map_or(pose, |id| {
        physics.intended_pose(id) * drawn(id).to_local(pose)
    });
    parent_frame
        .placement
        .map_or(pose, |parent| parent.to_local(pose))
}
