//! Brings the simulation into line with the listed entities: bodies first, then colliders, then joints.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::colliders::Colliders;
use super::joints::Joints;
use super::pass::Pass;
use super::read_body::Bodies;
use super::settings;
use super::work_list::WorkList;
use crate::components::Teleport;
use crate::error::PhysicsProblem;
use crate::simulation::Command;
use crate::sync::ancestry::Hierarchy;
use crate::world::{PhysicsControl, PhysicsWorld, Subject, WorldFinder};

pub fn reconcile(
    mut physics: ResMut<PhysicsWorld>,
    (mut items, control): (ResMut<WorkList>, Res<PhysicsControl>),
    (hierarchy, worlds, fields): (Hierarchy, WorldFinder, settings::Fields),
    mut bodies: Bodies,
    mut colliders: Colliders,
    mut joints: Joints,
    (teleports, mut commands): (Query<Entity, (With<Teleport>, Allow<Disabled>)>, Commands),
) {
    let mut pass = Pass {
        time_passes: physics.is_live() && control.time_passes(),
        physics: &mut physics,
        hierarchy: &hierarchy,
        worlds: &worlds,
        carried: default(),
        steered: default(),
        teleported: default(),
        added_or_removed: Vec::new(),
        refitted: Vec::new(),
        reshaped: default(),
        leaving: Vec::new(),
    };
    settings::sync_fields(&fields, &worlds, pass.physics);
    colliders.decompose_meshes(&mut pass, &items);
    for item in items.iter() {
        let shared = item.shared_id.map(PhysicsProblem::SharedId);
        pass.physics
            .faults
            .record(item.entity, Subject::Id, shared.map_or(Ok(()), Err));
        bodies.reconcile(&mut pass, &mut colliders, item);
    }
    for item in items.iter() {
        colliders.reconcile(&mut pass, item.entity);
    }
    colliders.tidy();
    for &body in &pass.reshaped {
        pass.physics.command(Command::Weigh(body));
    }
    // Velocities refer to the centre of mass, which is only known now that the colliders are in.
    for item in items.iter() {
        bodies.sync_velocity_and_sleep(pass.physics, item.entity);
    }
    joints.reconcile(&mut pass, &items);
    pass.remove_leaving_bodies();
    let placed = pass
        .added_or_removed
        .iter()
        .chain(&pass.teleported)
        .copied();
    let waiters = pass.physics.hold_and_release(placed);
    pass.physics.changes.redefined.extend(waiters);
    for item in items
        .iter()
        .filter(|item| item.redefined && item.has_physics)
    {
        pass.physics
            .note_spawn_point(item.entity, colliders.shape_of(item.entity));
    }
    for item in items.iter().filter(|item| !item.has_physics) {
        let registry = &mut pass.physics.registry;
        registry.immigrants.remove(&item.entity);
        let handles = registry.handles.remove(&item.entity).unwrap_or_default();
        if let Some(spawn_point) = handles.spawn_point.filter(|_| handles.is_scenery) {
            registry.scenery.note_removal(spawn_point);
        }
        if !item.is_tracked {
            pass.physics.faults.forget(item.entity);
        }
    }
    for entity in teleports.iter().filter(|&it| worlds.is_here(it)) {
        commands.entity(entity).remove::<Teleport>();
    }
    items.clear();
}
