//! Brings the simulation into line with the listed entities: bodies first, then colliders, then joints.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::colliders::Colliders;
use super::joints::Joints;
use super::pass::Round;
use super::read_body::Bodies;
use super::settings;
use super::work_list::Visits;
use crate::components::{Inbox, Teleport};
use crate::error::PhysicsProblem;
use crate::simulation::Command;
use crate::sync::ancestry::Hierarchy;
use crate::world::{PhysicsControl, PhysicsWorld, Subject};

pub fn reconcile(
    mut physics: ResMut<PhysicsWorld>,
    (visits, control, mut inbox): (Res<Visits>, Res<PhysicsControl>, ResMut<Inbox>),
    (hierarchy, fields): (Hierarchy, settings::Fields),
    mut bodies: Bodies,
    mut colliders: Colliders,
    mut joints: Joints,
    (teleports, mut commands): (Query<Entity, (With<Teleport>, Allow<Disabled>)>, Commands),
) {
    let mut round = Round {
        time_passes: physics.is_live() && control.time_passes(),
        physics: &mut physics,

        hierarchy: &hierarchy,
        carried: default(),
        steered: default(),
        teleported: default(),
        came_or_went: Vec::new(),
        refitted: Vec::new(),
        reshaped: default(),
        leaving: Vec::new(),
    };
    settings::take_fields(&fields, round.physics);
    for visit in visits.iter() {
        let shared = visit.shared_id.map(PhysicsProblem::SharedId);
        round
            .physics
            .faults
            .admit(visit.entity, Subject::Id, shared.map_or(Ok(()), Err));
        bodies.reconcile(&mut round, &mut colliders, visit);
    }
    for visit in visits.iter() {
        colliders.reconcile(&mut round, visit.entity);
    }
    colliders.tidy();
    for &body in &round.reshaped {
        round.physics.command(Command::Weigh(body));
    }
    // Velocities are those of the centre of mass, which the colliders have only now settled.
    for visit in visits.iter() {
        bodies.take_velocity_and_sleep(round.physics, visit.entity);
    }
    joints.reconcile(&mut round, &visits);
    round.remove_leaving_bodies();
    let placed = round.came_or_went.iter().chain(&round.teleported).copied();
    inbox
        .redefined
        .extend(round.physics.hold_and_release(placed));
    for visit in visits
        .iter()
        .filter(|visit| visit.redefined && visit.has_roles)
    {
        round
            .physics
            .note_birthplace(visit.entity, colliders.shape_of(visit.entity));
    }
    for visit in visits.iter().filter(|visit| !visit.has_roles) {
        let registry = &mut round.physics.registry;
        let roles = registry.roles.remove(&visit.entity).unwrap_or_default();
        if let Some(birthplace) = roles.birthplace.filter(|_| roles.is_scenery) {
            registry.scenery.note_removal(birthplace);
        }
        if !visit.is_tracked {
            round.physics.faults.forget(visit.entity);
        }
    }
    for entity in &teleports {
        commands.entity(entity).remove::<Teleport>();
    }
}
