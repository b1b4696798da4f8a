//! Turns a checked scene into entities.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::PhysicsScene;
use super::body::Body;
use super::insert::insert_some;
use super::joint::{place_joint, scale_joint, scaled_point};
use super::shuttle::Shuttle;
use super::space::{Space, transform};
use super::surface::Surface;
use crate::hierarchy::Placement;
use crate::math::Pose;
use crate::{
    AngularVelocity, CollisionEventsEnabled, Gravity, LinearVelocity, PhysicsSettings,
    PhysicsWorld, PreciseTranslation, Sensor, WorldId, clone_descendant_list, finish_clones,
};

/// The entities of a spawned scene. It is inserted on their root, and saved in snapshots.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus::scene"]
#[non_exhaustive]
#[component(clone_behavior = Custom(clone_descendant_list::<Self>))]
pub struct SpawnedScene {
    /// In the order of the file, and then the ragdolls' parts.
    #[entities]
    pub bodies: Vec<Entity>,
    /// In the order of the file, and then the ragdolls' joints.
    #[entities]
    pub joints: Vec<Entity>,
    /// The ropes' roots, in the order of the file.
    #[entities]
    pub ropes: Vec<Entity>,
}

impl PhysicsScene {
    /// Spawns the bodies and joints as children of `root`, replacing any scene spawned there before. The root's
    /// `Transform` places and scales the scene, and rotates its velocities with it. That is relative to the origin, so
    /// give the root an [`ExactPosition`](crate::ExactPosition) of zero to keep the file's own coordinates.
    ///
    /// If `root` does not exist, nothing is spawned.
    pub fn spawn(&self, world: &mut World, root: Entity) -> SpawnedScene {
        finish_clones(world);
        let entity = world.get_entity_mut(root).ok();
        let old = entity.and_then(|mut entity| entity.take::<SpawnedScene>());
        old.unwrap_or_default().despawn(world);
        let Ok(mut entity) = world.get_entity_mut(root) else {
            log::error!("cannot spawn a physics scene under {root}, which does not exist");
            return default();
        };
        entity.insert_if_new(Transform::default());

        let space = Space::of(world, root);
        let scale = Placement::new(Pose::IDENTITY, space.scale);
        let is_scaled = scale != Placement::IDENTITY && !scale.is_flat();
        let pose_of = |index: usize| self.bodies[index].pose;
        let mut bodies = Vec::with_capacity(self.bodies.len());
        for body in &self.bodies {
            let place = match body.parent {
                None => space.child(body.pose, Vec3::ONE),
                Some(index) => {
                    let local = pose_of(index).to_local(body.pose);
                    (
                        transform(local),
                        PreciseTranslation(local.position.as_dvec3()),
                        ChildOf(bodies[index]),
                    )
                }
            };
            bodies.push(spawn_body(world, body, place, &space));
        }
        let joints = self.joints.iter().map(|joint| {
            let mut entity = world.spawn(ChildOf(root));
            joint.insert(&mut entity, &bodies);
            if is_scaled {
                scale_joint(&mut entity, scale, joint.bodies.map(pose_of));
            }
            place_joint(&mut entity, &space, pose_of(joint.bodies[0]).position);
            entity.id()
        });
        let spawned = SpawnedScene {
            joints: joints.collect(),
            ropes: self
                .ropes
                .iter()
                .map(|rope| {
                    if is_scaled {
                        rope.scaled(scale, |it| pose_of(it).rotation)
                            .spawn(world, &space, &bodies)
                    } else {
                        rope.spawn(world, &space, &bodies)
                    }
                })
                .collect(),
            bodies,
        };
        #[cfg(feature = "gltf")]
        let spawned = self.spawn_figures(world, &space, spawned);
        world.entity_mut(root).insert(spawned.clone());
        spawned
    }

    /// Applies the scene's gravity, step rate, integrator and sleeping setting to the world. Inside
    /// [`with_world`](crate::with_world) they go to that world, except for the step rate, which all worlds share.
    pub fn apply_settings(&self, world: &mut World) {
        world.insert_resource(Gravity(self.gravity));
        let mut settings = world.get_resource_or_init::<PhysicsSettings>();
        (settings.sleeping, settings.integrator) = (self.sleeping, self.integrator);
        if WorldId::current(world) == WorldId::Main {
            let mut clock = world.get_resource_or_init::<Time<Fixed>>();
            clock.set_timestep_hz(self.steps_per_second.into());
        }
    }
}

impl SpawnedScene {
    pub(super) fn despawn(self, world: &mut World) {
        // Last first, since a parent searches its children from the end.
        for entity in self
            .bodies
            .into_iter()
            .chain(self.joints)
            .chain(self.ropes)
            .rev()
        {
            if let Ok(entity) = world.get_entity_mut(entity) {
                entity.despawn();
            }
        }
    }
}

fn spawn_body(
    world: &mut World,
    body: &Body,
    place: (Transform, PreciseTranslation, ChildOf),
    space: &Space,
) -> Entity {
    let (turn, scale) = (space.rotation(), space.scale);
    let first_step = space.world.resource(world).map_or(0, PhysicsWorld::steps);
    let shuttle = body.path.map(|path| Shuttle {
        offset: turn * (scale * path.offset),
        period: path.period,
        first_step,
        head_start: path.elapsed.unwrap_or(0.0).into(),
    });
    let mut entity = world.spawn((
        body.kind,
        LinearVelocity(turn * body.linear_velocity),
        AngularVelocity(turn * body.angular_velocity),
        place,
    ));
    insert_some(&mut entity, body.collider.clone());
    insert_some(&mut entity, body.name.clone());
    insert_some(&mut entity, body.density);
    let mut properties = body.properties;
    let in_scene_axes = [
        properties.constant_force.as_deref_mut(),
        properties.constant_torque.as_deref_mut(),
        properties.linear_acceleration.as_deref_mut(),
        properties.angular_acceleration.as_deref_mut(),
    ];
    for load in in_scene_axes.into_iter().flatten() {
        *load = turn * *load;
    }
    if scale != Vec3::ONE {
        let stretch = Placement::new(Pose::IDENTITY, scale);
        if let Some(center) = properties.center_of_mass.as_deref_mut() {
            *center = scaled_point(stretch, body.pose.rotation, *center);
        }
        if let Some(inertia) = &mut properties.angular_inertia {
            inertia.local_frame = stretch.rotation_to_world(inertia.local_frame.into()).into();
        }
    }
    properties.insert(&mut entity);
    insert_some(&mut entity, body.color);
    insert_some(&mut entity, shuttle);
    if let Some(vehicle) = body.vehicle.as_deref() {
        entity.insert(vehicle.clone());
    }
    insert_surface(&mut entity, &body.surface);
    #[cfg(feature = "inspector")]
    if !body.children.is_empty() {
        // Its children may be drawn, though it has no shape of its own.
        entity.insert_if_new(Visibility::default());
    }
    let id = entity.id();
    for child in &body.children {
        let mut entity = world.spawn((child.collider.clone(), transform(child.pose), ChildOf(id)));
        insert_some(&mut entity, child.density);
        insert_some(&mut entity, body.color);
        insert_surface(&mut entity, &child.surface);
    }
    id
}

fn insert_surface(entity: &mut EntityWorldMut, surface: &Surface) {
    insert_some(entity, surface.friction);
    insert_some(entity, surface.restitution);
    insert_some(entity, surface.rolling_resistance);
    insert_some(entity, surface.layers);
    insert_some(entity, surface.margin);
    insert_some(
        entity,
        surface.is_disabled.then_some(crate::ColliderDisabled),
    );
    insert_some(entity, surface.hook.clone());
    if let Some(fluid) = &surface.fluid {
        entity.insert((fluid.clone(), crate::FluidClock::starting_at(0.0)));
    }
    insert_some(entity, surface.is_sensor.then_some(Sensor));
    insert_some(
        entity,
        surface.sends_events.then_some(CollisionEventsEnabled),
    );
}
