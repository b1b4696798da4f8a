//! Writes the components that a game adds in order to read something. A game with none pays a lookup for each.

use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::components::{CollidingEntities, JointForces};
use crate::simulation::manifolds::ManifoldView;
use crate::sync::in_use::is_in_use;
use crate::sync::run::run;
use crate::world::PhysicsWorlds;

/// Writes them in every world.
pub fn show_readings(world: &mut World) {
    if is_in_use::<JointForces>(world) {
        run(world, show_joint_forces);
    }
    if is_in_use::<CollidingEntities>(world) {
        run(world, show_colliding_entities);
    }
}

fn show_joint_forces(worlds: PhysicsWorlds, mut joints: Query<(Entity, &mut JointForces)>) {
    for (entity, mut forces) in &mut joints {
        let Some(physics) = worlds.of(entity) else {
            continue;
        };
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

fn show_colliding_entities(
    worlds: PhysicsWorlds,
    mut lists: Query<(Entity, &mut CollidingEntities), Allow<Disabled>>,
) {
    let mut listed = HashMap::<_, Vec<_>>::new();
    // The overlaps of sensors, and the contacts of characters, have no manifolds.
    for (world, physics) in worlds.iter() {
        for touch in physics
            .shown()
            .state
            .touches()
            .iter()
            .filter(|it| it.is_sensor || it.is_external)
        {
            for body in touch.bodies {
                listed
                    .entry((world, body))
                    .or_default()
                    .push((touch.bodies, touch.colliders));
            }
        }
    }
    for (entity, mut list) in &mut lists {
        let Some(physics) = worlds.of(entity) else {
            continue;
        };
        let simulation = physics.shown();
        let (own_body, own_collider) = (physics.body_id(entity), physics.collider_id(entity));
        let body = own_body.or(own_collider.map(|id| physics.registry.colliders[id].data.body));
        let views = body
            .into_iter()
            .flat_map(|body| simulation.manifolds_of(body));
        let views = views.filter_map(|key| simulation.manifold(key));
        let solid = views
            .filter(ManifoldView::is_touching)
            .map(|view| (view.bodies, view.colliders));
        let others = body
            .and_then(|body| listed.get(&(physics.id, body)))
            .into_iter()
            .flatten()
            .copied();
        let across = solid.chain(others).filter_map(|(bodies, colliders)| {
            let is_own = |&side: &usize| {
                Some(bodies[side]) == own_body || Some(colliders[side]) == own_collider
            };
            let other = colliders[1 - (0..2).find(is_own)?];
            // An id that was given out after the step names another collider.
            let was_stepped =
                physics.registry.colliders.get(other)?.since < physics.commands_stepped;
            physics.collider_entity(other).filter(|_| was_stepped)
        });
        list.set_if_neq(CollidingEntities(across.collect()));
    }
}
