//! Takes in what the game changed.
//!
//! Nothing here follows events. Hooks and change ticks only say which entities to look at; each is
//! then compared with what the simulation holds, and the differences become commands. So the order
//! of spawning, inserting, removing and despawning does not matter.

mod bodies;
mod colliders;
mod joints;
mod loads;
mod motion;
mod search;
mod settings;
mod stretched;
mod surfaces;
mod visits;

use std::collections::BTreeSet;

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
pub use joints::set_joint;
pub use loads::{check_load, take_loads};
pub use search::{Definitions, Poses};
pub use settings::Clock;
pub use visits::Visits;

use super::components::{Movable, Seen};
use super::faults::{self, Faults, Subject};
use super::hierarchy::Hierarchy;
use super::inbox::Inbox;
use super::writeback::{self, Refresh};
use super::{
    PhysicsControl, PhysicsProblem, PhysicsWorld, RigidBody, Teleport, finish_clones,
    interpolation, run,
};
use crate::simulation::{BodyId, Command};

/// Takes in the game's changes now, without stepping: new bodies get their [`Position`](crate::Position)
/// and mass, and faults are reported. Each step begins with this, and each frame of a pause.
///
/// Between two of the [`PhysicsSystems`](crate::PhysicsSystems) it does nothing.
pub fn sync_physics(world: &mut World) {
    if !world.resource::<PhysicsWorld>().is_mid_step {
        take_in(world);
    }
}

pub fn take_in(world: &mut World) {
    let was_interpolated = interpolation::undo(world);
    finish_clones(world);
    run(world, search::search);
    if !world.resource::<Inbox>().is_empty() {
        run(world, visits::plan);
        run(world, reconcile);
        // Which bodies must wait for a level is known only once they and all the colliders are in.
        if world
            .resource_mut::<PhysicsWorld>()
            .registry
            .loading
            .take_news()
        {
            run(world, visits::plan);
            run(world, reconcile);
        }
    }
    writeback::refresh(world);
    faults::report(world);
    if was_interpolated {
        interpolation::apply(world);
    }
}

/// Takes in what was changed since the last step, before the game's fixed systems change more.
///
/// A pause takes changes in at this point, and ids depend on which changes arrive together. So a run
/// that is not paused must do the same, or the two would part.
pub fn sync_between_ticks(world: &mut World) {
    run(world, search::glance::<With<Seen>>);
    if !world.resource::<Inbox>().is_empty() {
        sync_physics(world);
    }
}

/// Takes in a tick's writes after its step if they may have moved a kinematic body, which would
/// otherwise be taken to move from frame to frame.
pub fn sync_after_tick(world: &mut World) {
    let known = world.resource::<Inbox>().moved.len();
    run(world, search::glance::<With<Movable>>);
    let is_dynamic = |&entity: &Entity| world.get(entity) == Some(&RigidBody::Dynamic);
    if !world.resource::<Inbox>().moved[known..]
        .iter()
        .all(is_dynamic)
    {
        sync_physics(world);
    }
}

/// What one round of reconciliation works on.
struct Round<'a, 'w, 's> {
    physics: &'a mut PhysicsWorld,
    faults: &'a mut Faults,
    refresh: &'a mut Refresh,
    hierarchy: &'a Hierarchy<'w, 's>,
    /// The moving bodies that went along with their parent.
    carried: EntityHashSet,
    /// The kinematic bodies that the game moved.
    steered: EntityHashSet,
    /// The bodies that jumped to another pose.
    teleported: EntityHashSet,
    /// Whether a step is to come, in which a kinematic body can get to where it is put.
    time_passes: bool,
    /// The entities that became or ceased to be bodies, which their joints must learn.
    came_or_went: Vec<Entity>,
    /// The colliders that joints name, and that came, went or moved on their bodies.
    refitted: Vec<Entity>,
    /// The bodies whose colliders changed.
    reshaped: BTreeSet<BodyId>,
    /// The bodies to remove, once their colliders and joints have gone.
    leaving: Vec<BodyId>,
}

fn reconcile(
    (mut physics, mut faults, mut refresh): (ResMut<PhysicsWorld>, ResMut<Faults>, ResMut<Refresh>),
    (visits, control, mut inbox): (Res<Visits>, Res<PhysicsControl>, ResMut<Inbox>),
    (hierarchy, fields): (Hierarchy, settings::Fields),
    mut bodies: bodies::Bodies,
    mut colliders: colliders::Colliders,
    mut joints: joints::Joints,
    (teleports, mut commands): (Query<Entity, (With<Teleport>, Allow<Disabled>)>, Commands),
) {
    let mut round = Round {
        time_passes: physics.is_live() && control.time_passes(),
        physics: &mut physics,
        faults: &mut faults,
        refresh: &mut refresh,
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
        (round.faults).admit(visit.entity, Subject::Id, shared.map_or(Ok(()), Err));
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
            round.faults.forget(visit.entity);
        }
    }
    for entity in &teleports {
        commands.entity(entity).remove::<Teleport>();
    }
}

impl Round<'_, '_, '_> {
    fn remove_leaving_bodies(&mut self) {
        for id in self.leaving.drain(..) {
            self.physics.command(Command::RemoveBody(id));
            let registry = &mut self.physics.registry;
            registry.bodies.remove(id);
            registry.riders.remove(&id);
            registry.constant_loads.remove(&id);
        }
    }
}
