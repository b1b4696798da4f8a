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
mod visits;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
pub use loads::take_loads;
pub use settings::Clock;
pub use visits::Visits;

use super::faults::{self, Faults};
use super::hierarchy::Hierarchy;
use super::inbox::Inbox;
use super::writeback::{self, Refresh};
use super::{PhysicsWorld, run};
use crate::simulation::{BodyId, Command};

/// Takes in the game's changes now, without stepping: new bodies get their [`Position`](crate::Position)
/// and mass, and faults are reported. Each step begins with this, and each frame of a pause.
pub fn sync_physics(world: &mut World) {
    run(world, search::search);
    if !world.resource::<Inbox>().is_empty() {
        run(world, visits::plan);
        run(world, reconcile);
    }
    writeback::refresh(world);
    faults::report(world);
}

/// Takes in what was changed since the last step, before the game's fixed systems change more.
///
/// A pause takes changes in at this point, and ids depend on which changes arrive together. So a run
/// that is not paused must do the same, or the two would part.
pub fn sync_between_ticks(world: &mut World) {
    run(world, search::glance);
    if !world.resource::<Inbox>().is_empty() {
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
    /// The entities that became or ceased to be bodies, which their joints must learn.
    came_or_went: Vec<Entity>,
    /// The bodies to remove, once their colliders and joints have gone.
    leaving: Vec<BodyId>,
}

fn reconcile(
    (mut physics, mut faults, mut refresh): (ResMut<PhysicsWorld>, ResMut<Faults>, ResMut<Refresh>),
    visits: Res<Visits>,
    hierarchy: Hierarchy,
    mut bodies: bodies::Bodies,
    colliders: colliders::Colliders,
    mut joints: joints::Joints,
) {
    let mut round = Round {
        physics: &mut physics,
        faults: &mut faults,
        refresh: &mut refresh,
        hierarchy: &hierarchy,
        carried: default(),
        came_or_went: Vec::new(),
        leaving: Vec::new(),
    };
    for visit in visits.iter() {
        bodies.reconcile(&mut round, &colliders, visit);
    }
    for visit in visits.iter() {
        colliders.reconcile(&mut round, visit.entity);
    }
    // Velocities are those of the centre of mass, which the colliders have only now settled.
    for visit in visits.iter() {
        bodies.take_velocity_and_sleep(round.physics, visit.entity);
    }
    joints.reconcile(&mut round, &visits);
    round.remove_leaving_bodies();
    for visit in visits.iter().filter(|visit| !visit.has_roles) {
        round.physics.registry.roles.remove(&visit.entity);
        if !visit.is_tracked {
            round.faults.forget(visit.entity);
        }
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
