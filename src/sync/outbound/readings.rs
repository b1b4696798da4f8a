//! Writes the components that a game adds in order to read something. A game with none pays a lookup for each.

use bevy::prelude::*;

use crate::components::JointForces;
use crate::sync::run::run;
use crate::world::PhysicsWorld;

pub fn show_readings(world: &mut World) {
    if is_in_use::<JointForces>(world) {
        run(world, show_joint_forces);
    }
}

/// Whether any entity has ever had the component.
fn is_in_use<C: Component>(world: &World) -> bool {
    let id = world.component_id::<C>();
    id.is_some_and(|id| world.archetypes().component_index().contains_key(&id))
}

fn show_joint_forces(physics: Res<PhysicsWorld>, mut joints: Query<(Entity, &mut JointForces)>) {
    for (entity, mut forces) in &mut joints {
        let reading = physics
            .joint_id(entity)
            .map(|id| physics.shown().state.joint_reading(id));
        forces.set_if_neq(
            reading.map_or_else(JointForces::new, |reading| JointForces {
                force: -reading.force,
                torque: -reading.torque,
                motor_force: reading.motor_force,
            }),
        );
    }
}
