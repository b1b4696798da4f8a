//! What the stages of one sync in share.

use std::collections::BTreeSet;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;

use crate::simulation::{BodyId, Command};
use crate::sync::ancestry::Hierarchy;
use crate::world::{PhysicsWorld, WorldFinder};

/// The world, and the results of the body stage that the collider and joint stages need.
pub struct Pass<'a, 'w, 's> {
    pub physics: &'a mut PhysicsWorld,
    pub hierarchy: &'a Hierarchy<'w, 's>,
    pub worlds: &'a WorldFinder<'w, 's>,
    /// The moving bodies that went along with their parent.
    pub carried: EntityHashSet,
    /// The kinematic bodies that the game moved.
    pub steered: EntityHashSet,
    /// The bodies that jumped to another pose.
    pub teleported: EntityHashSet,
    /// Whether a step is coming in which a kinematic body can reach its target.
    pub time_passes: bool,
    /// The entities that started or stopped being bodies. Their joints must be updated.
    pub added_or_removed: Vec<Entity>,
    /// The colliders that joints refer to, and that were added, removed or moved on their bodies.
    pub refitted: Vec<Entity>,
    /// The bodies whose colliders changed.
    pub reshaped: BTreeSet<BodyId>,
    /// The bodies to remove, once their colliders and joints have gone.
    pub leaving: Vec<BodyId>,
}

impl Pass<'_, '_, '_> {
    pub fn remove_leaving_bodies(&mut self) {
        for id in self.leaving.drain(..) {
            self.physics.command(Command::RemoveBody(id));
            let registry = &mut self.physics.registry;
            registry.bodies.remove(id);
            registry.nested_bodies.remove(&id);
            registry.constant_loads.remove(&id);
        }
    }
}
