//! Updates components that changed for a reason other than a step: an edit, or a move through history.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use super::collider_readings::show_collider_readings;
use super::readings::show_readings;
use super::write_body::BodyComponents;
use crate::components::{
    ChangeQueue, ColliderAabb, ComputedAngularInertia, ComputedCenterOfMass, ComputedMass,
    ExactPosition, LastSynced, Movable,
};
use crate::math::Pose;
use crate::simulation::BodyId;
use crate::sync::ancestry::Hierarchy;
use crate::sync::change_scan::OwnWrites;
use crate::sync::in_use::is_in_use;
use crate::sync::run::run;
use crate::world::{BodyOutput, PhysicsWorld};

/// Rewrites every body's components, for example to show another state. Call it only after a sync in.
pub fn show_all_bodies(world: &mut World) {
    world.resource_mut::<PhysicsWorld>().registry.dirty = None;
    follow_moving_ancestors(world);
    run(
        world,
        |mut physics: ResMut<PhysicsWorld>, last_synced: Query<&LastSynced>| {
            let mut stale = std::mem::take(&mut physics.stale);
            for (id, record) in physics.registry.bodies.iter() {
                let body = physics.showing(id).state.body(id);
                let local = record.data.local_pose(body.pose()).position;
                let pose = body.pose().relative_to(physics.origin);
                let pose = (pose.position, pose.rotation.into());
                let has_moved = last_synced.get(record.entity).is_ok_and(|last_synced| {
                    (last_synced.position, last_synced.rotation) != pose
                        || (!body.is_static() && last_synced.exact_translation != local)
                });
                let follows_ancestor = body.is_static() && record.data.moving_ancestor.is_some();
                stale.body(id, !has_moved || follows_ancestor);
            }
            physics.stale = stale;
        },
    );
    refresh_stale(world);
    show_readings(world);
}

/// Updates what a restore does not put back, since it is only read.
pub fn show_restored(world: &mut World) {
    if world.component_id::<ColliderAabb>().is_some() {
        let physics = world.resource_mut::<PhysicsWorld>().into_inner();
        let state = &physics.live.state;
        let movable = state.body_ids().filter(|&id| !state.body(id).is_static());
        physics.stale.masses.extend(movable);
    }
    if is_in_use::<ExactPosition>(world) {
        run(world, list_exact_positions);
    }
    refresh_stale(world);
    show_readings(world);
}

fn list_exact_positions(
    mut physics: ResMut<PhysicsWorld>,
    bodies: Query<Entity, (With<ExactPosition>, With<Movable>)>,
) {
    let PhysicsWorld {
        registry, stale, ..
    } = &mut *physics;
    stale.bodies.extend(
        bodies
            .iter()
            .filter_map(|it| Some((registry.body(it)?, true))),
    );
}

pub fn refresh_stale(world: &mut World) {
    show_collider_readings(world);
    if !world.resource::<PhysicsWorld>().stale.is_empty() {
        run(world, show_refreshed_bodies);
        run(world, show_masses);
    }
}

fn show_refreshed_bodies(
    mut physics: ResMut<PhysicsWorld>,
    mut bodies: Query<BodyComponents, Allow<Disabled>>,
    mut changes: ResMut<ChangeQueue>,
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
    mut commands: Commands,
) {
    own.after_edits = ticks.this_run();
    let mut stale = std::mem::take(&mut physics.stale);
    let mut show = |entity, output: BodyOutput, moves: bool| {
        let body = bodies.get_mut(entity).ok();
        if let Some(mut follow_up) = body.and_then(|body| body.show(&output)) {
            // Only a moving body's velocities are synced in, so a static body's may differ permanently.
            follow_up.written &= moves;
            follow_up.carry_out(&mut changes, &mut commands);
        }
    };
    for (entity, output) in stale.removed.drain(..) {
        show(entity, output, false);
    }
    for (id, keep_transform) in stale.bodies.drain(..) {
        let record = &physics.registry.bodies[id];
        let state = &physics.showing(id).state;
        let mut output = physics.output(state, id);
        output.local = output.local.filter(|_| !keep_transform);
        let (entity, moves) = (record.entity, !state.body(id).is_static());
        show(entity, output, moves);
    }
    physics.stale = stale;
}

fn show_masses(
    mut physics: ResMut<PhysicsWorld>,
    mut bodies: Query<(
        &mut ComputedMass,
        &mut ComputedCenterOfMass,
        &mut ComputedAngularInertia,
    )>,
) {
    for &id in &physics.stale.masses {
        let Some(record) = physics.registry.bodies.get(id) else {
            continue;
        };
        let Ok((mut mass, mut center, mut inertia)) = bodies.get_mut(record.entity) else {
            continue;
        };
        let body = physics.showing(id).state.body(id);
        let has_mass = if body.is_static() { 0.0 } else { 1.0 };
        let Pose { position, rotation } = body.origin.inverse();
        mass.set_if_neq(ComputedMass(has_mass * body.mass));
        center.set_if_neq(ComputedCenterOfMass(position));
        inertia.set_if_neq(ComputedAngularInertia {
            principal: has_mass * body.inertia,
            local_frame: rotation.into(),
        });
    }
    physics.stale.masses.clear();
}

/// Updates the descendants of a body that has moved. A static one moves along with it. A moving one needs a new
/// `Transform` to stay where it is.
pub fn follow_moving_ancestors(world: &mut World) {
    if !world
        .resource::<PhysicsWorld>()
        .registry
        .nested_bodies
        .is_empty()
    {
        run(world, update_nested_bodies);
    }
}

fn update_nested_bodies(
    mut physics: ResMut<PhysicsWorld>,
    hierarchy: Hierarchy,
    mut changes: ResMut<ChangeQueue>,
    mut nested_bodies: Local<Vec<BodyId>>,
) {
    nested_bodies.extend(&physics.registry.nested_bodies);
    for id in nested_bodies.drain(..) {
        let record = &physics.registry.bodies[id];
        let (entity, old) = (record.entity, record.data);
        let new = hierarchy.parent_frame(entity, &physics, |id| {
            if physics.is_live() {
                return physics.moving_pose(id);
            }
            let body = physics.showing(id).state.body(id);
            (!body.is_static()).then(|| body.pose())
        });
        // A change of parent was made by the game, so leave it for the next sync in.
        let Some(new) = new.filter(|new| {
            *new != old && (new.parent, new.moving_ancestor) == (old.parent, old.moving_ancestor)
        }) else {
            continue;
        };
        if !physics.showing(id).state.body(id).is_static() {
            physics.registry.bodies[id].data = new;
            physics.stale.bodies.push((id, false));
        } else if physics.is_live() {
            changes.moved.push(entity);
        }
    }
}
