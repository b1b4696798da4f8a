//! Puts a scene's physics on the entities of one instance. Components that the game has put there are kept.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::convert::{Blueprint, NodePhysics};
use super::joint::{Joint, Mounting, Part};
use super::schema::{Connection, Motion};
use crate::gltf_file::compose;
use crate::hierarchy::{MAX_HIERARCHY_DEPTH, Placement};
use crate::math::Pose;
use crate::scene::SpawnedScene;
use crate::{
    AngularInertia, AngularVelocity, CenterOfMass, Collider, GravityScale, LinearVelocity,
    LockedAxes, Mass, PhysicsError, RigidBody, Sensor, SeparateWorld,
};

/// Marks a collider of a scene that has meshes of its own.
#[derive(Component, Reflect, Clone)]
#[reflect(Component, Clone)]
#[type_path = "bevy_impetus"]
pub struct DrawnByGltf;

/// The entity, its parent, and so on up to its world.
pub fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&child: &Entity| world.get(child).map(ChildOf::parent);
    let all = std::iter::successors(Some(entity), parent).take(MAX_HIERARCHY_DEPTH);
    all.take_while(|&it| world.get::<SeparateWorld>(it).is_none())
}

fn placement(world: &World, entity: Entity) -> Placement {
    compose(lineage(world, entity).filter_map(|it| world.get(it).copied()))
}

/// A node's pose in the frame of a body that it is part of. The body and its ancestors count without their
/// translations, which cancel out and would only cost precision.
fn pose_on(world: &World, body: Entity, node: Entity) -> Pose {
    let transform = |entity| world.get::<Transform>(entity).copied();
    let outer = || {
        lineage(world, body)
            .filter_map(transform)
            .map(|it| it.with_translation(Vec3::ZERO))
    };
    let inner = lineage(world, node)
        .take_while(|&it| it != body)
        .filter_map(transform);
    compose(outer())
        .pose
        .to_local(compose(inner.chain(outer())).pose)
}

impl Blueprint {
    /// `entities` has each node's entity, which is below `root`.
    pub fn insert(
        &self,
        world: &mut World,
        root: Entity,
        entities: &BTreeMap<usize, Entity>,
    ) -> SpawnedScene {
        // The game's observers may despawn anything at any time.
        let find = |world: &World, node: usize| {
            let entity = entities.get(&node).copied();
            entity.filter(|&it| world.get_entity(it).is_ok())
        };
        let each = |world: &mut World, act: &mut dyn FnMut(&mut World, Entity, &NodePhysics)| {
            for (&node, physics) in &self.nodes {
                if let Some(entity) = find(world, node) {
                    act(world, entity, physics);
                }
            }
        };
        each(world, &mut |world, entity, physics| {
            if let Some(motion) = &physics.motion {
                insert_motion(world, entity, motion);
            }
        });
        // Each static collider is a body of its own, so that a joint to it stops collisions with it alone.
        let mut fixed = Vec::new();
        each(world, &mut |world, entity, physics| {
            let has_shape = physics.collider.is_some() || physics.trigger.is_some();
            fixed.extend((has_shape && body_of(world, entity).is_none()).then_some(entity));
        });
        for entity in fixed {
            put(world, entity, RigidBody::Static);
        }
        each(world, &mut |world, entity, physics| {
            self.insert_shapes(world, entity, physics)
        });

        let mut spawned = SpawnedScene::default();
        each(world, &mut |world, entity, _| {
            spawned
                .bodies
                .extend(world.get::<RigidBody>(entity).map(|_| entity));
        });
        let scale = placement(world, root);
        each(world, &mut |world, entity, physics| {
            if let Some((connection, joint)) = &physics.joint
                && let Some(other) = find(world, connection.connected_node)
            {
                let joints = spawn_joint(world, [entity, other], connection, joint, scale);
                spawned.joints.extend(joints);
            }
        });
        for (node, problem) in &self.problems {
            let entity = node.and_then(|node| find(world, node)).unwrap_or(root);
            PhysicsError::report(world, entity, problem.clone());
        }
        put(world, root, spawned.clone());
        spawned
    }

    fn insert_shapes(&self, world: &mut World, entity: Entity, physics: &NodePhysics) {
        let mut holders = Vec::new();
        if let Some(solid) = &physics.collider {
            holders.push(entity);
            put(world, entity, solid.clone());
        }
        if let Some(trigger) = &physics.trigger {
            // An entity has one collider.
            let holder = match world.get::<Collider>(entity) {
                Some(_) => spawn_beside(world, entity),
                None => entity,
            };
            holders.push(holder);
            put(world, holder, (trigger.clone(), Sensor));
        }
        for holder in holders.into_iter().filter(|_| self.has_meshes) {
            put(world, holder, DrawnByGltf);
        }
    }
}

fn put(world: &mut World, entity: Entity, bundle: impl Bundle) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.insert_if_new(bundle);
    }
}

/// Spawns a child with the same name, for what the node's own entity has no room for.
fn spawn_beside(world: &mut World, node: Entity) -> Entity {
    let name = world.get::<Name>(node).cloned().unwrap_or_default();
    world.spawn((ChildOf(node), name)).id()
}

fn body_of(world: &World, entity: Entity) -> Option<Entity> {
    lineage(world, entity).find(|&it| world.get::<RigidBody>(it).is_some())
}

fn insert_motion(world: &mut World, entity: Entity, motion: &Motion) {
    let place = placement(world, entity);
    // A spin is mirrored the opposite way to a velocity.
    let spin = motion.angular_velocity * place.signs * place.signs.element_product();
    let velocities = (
        LinearVelocity(place.pose.rotation * (motion.linear_velocity * place.signs)),
        AngularVelocity(place.pose.rotation * spin),
    );
    put(world, entity, velocities);
    if let Some(center) = motion.center_of_mass {
        put(world, entity, CenterOfMass(place.stretch * center));
    }
    if motion.is_kinematic {
        return put(world, entity, RigidBody::Kinematic);
    }
    match motion.mass {
        // Zero stands for infinity.
        Some(0.0) => put(world, entity, LockedAxes::TRANSLATION_LOCKED),
        Some(mass) => put(world, entity, Mass(mass)),
        None => {}
    }
    // A moment of zero locks its axis, in glTF as in the component.
    if let Some(principal) = motion.inertia_diagonal {
        let axes = motion.inertia_orientation.unwrap_or_default();
        let axes = place.at(Pose::IDENTITY).rotation_to_world(axes.into());
        put(
            world,
            entity,
            AngularInertia::new_with_local_frame(principal, axes.into()),
        );
    }
    if let Some(factor) = motion.gravity_factor {
        put(world, entity, GravityScale(factor));
    }
    put(world, entity, RigidBody::Dynamic);
}

/// Returns the joint's entities. The first is the first node's own.
fn spawn_joint(
    world: &mut World,
    nodes: [Entity; 2],
    connection: &Connection,
    joint: &Joint,
    scale: Placement,
) -> Vec<Entity> {
    let bodies = nodes.map(|node| {
        body_of(world, node).unwrap_or_else(|| {
            put(world, node, RigidBody::Static);
            node
        })
    });
    let frame = |side: usize| pose_on(world, bodies[side], nodes[side]);
    let mounting = Mounting {
        bodies,
        frames: [0, 1].map(frame),
        collide: connection.enable_collision,
        factors: [
            scale.signs * scale.stretch.diagonal().abs().max_element(),
            scale.signs * scale.signs.element_product(),
        ],
    };
    let parts = joint.parts(&mounting).into_iter().enumerate();
    let entities = parts.map(|(index, part)| {
        let entity = if index == 0 {
            nodes[0]
        } else {
            spawn_beside(world, nodes[0])
        };
        match part {
            Part::SixAxis(joint) => put(world, entity, *joint),
            Part::Distance(joint) => put(world, entity, *joint),
            Part::Round(joint) => put(world, entity, *joint),
        }
        entity
    });
    entities.collect()
}
