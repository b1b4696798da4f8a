//! Reading and steering bodies within a step, once the game's changes have been taken in.
//!
//! Components would not do: they are written before the step and shown after it. This is not
//! public, since it trusts its numbers, and would be a second way to push and move bodies.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::hits::ShapeContact;
use super::spatial_query::SpatialQuery;
use crate::components::{Collider, RigidBody};
use crate::math::{Pose, Rot};
use crate::simulation::{BodyId, Command, ExternalContact, Push, Sample};
use crate::world::PhysicsWorld;

/// Where a body is, and how it sets out on the step that is under way.
#[derive(Clone, Copy)]
pub struct Trajectory {
    pub id: BodyId,
    pub kind: RigidBody,
    pub pose: Pose,
    /// Where its `Transform` says that it is. That differs only for a kinematic body that is moved so.
    pub intended_position: Vec3,
    /// Whether its angular velocity comes from a write to its `Transform`.
    pub is_turned: bool,
    pub center_of_mass: Vec3,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    /// With the body's own scale on it.
    pub gravity: Vec3,
    pub time_step: f32,
    pub mass: f32,
    /// From the centre of mass to its farthest point.
    pub reach: f32,
    pub is_asleep: bool,
    inverse_masses: Vec3,
    inverse_inertia: Mat3,
}

impl Trajectory {
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear_velocity + self.angular_velocity.cross(point - self.center_of_mass)
    }

    /// How far a point of the body goes in the step. Following its velocity would spiral outward.
    pub fn shift_at(&self, point: Vec3) -> Vec3 {
        let arm = point - self.center_of_mass;
        let turn = Rot::from_scaled_axis(self.angular_velocity * self.time_step);
        self.linear_velocity * self.time_step + (turn * arm - arm)
    }

    /// The speed that a point gains along a unit direction, per unit of impulse there.
    pub fn give(&self, point: Vec3, direction: Vec3) -> f32 {
        let lever = (point - self.center_of_mass).cross(direction);
        direction.dot(self.inverse_masses * direction) + lever.dot(self.inverse_inertia * lever)
    }
}

impl SpatialQuery<'_, '_> {
    pub(crate) fn trajectory(&self, body: Entity) -> Option<Trajectory> {
        self.physics.trajectory(body)
    }
}

impl PhysicsWorld {
    pub(crate) fn trajectory(&self, body: Entity) -> Option<Trajectory> {
        let id = self.registry.body(body)?;
        let (body, settings) = (self.live_body(id), self.live.state.settings());
        Some(Trajectory {
            id,
            kind: body.def.kind.into(),
            pose: body.pose(),
            intended_position: self.intended_pose(id).position,
            is_turned: self
                .registry
                .courses
                .get(id)
                .is_some_and(|course| course.is_turning()),
            center_of_mass: body.frame.position,
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
            gravity: settings.gravity * body.def.gravity_scale,
            time_step: settings.time_step,
            mass: body.mass,
            reach: body.extent.bounding_radius,
            is_asleep: self.live.state.is_asleep(id),
            inverse_masses: body.inverse_masses(),
            inverse_inertia: body.inverse_inertia_at(body.frame),
        })
    }

    /// An entity's collider at its size in the world, and how its body is scaled along its own axes.
    pub(crate) fn scaled_collider(&self, entity: Entity, scale: Vec3) -> Option<(Collider, Vec3)> {
        let roles = self.registry.roles(entity);
        let solid = self.registry.colliders[roles.collider?].data.solid.clone();
        let stretch = self.registry.bodies[roles.body?].data.placement().stretch;
        let inherited = Vec3::AXES.map(|axis| (stretch * axis).length());
        Some((
            Collider::of_solid(solid),
            scale.abs() * Vec3::from(inherited),
        ))
    }

    /// The force and the impulse on a kinematic body in this step, were it of this mass.
    pub(crate) fn loads_on(&self, trajectory: &Trajectory, velocity: Vec3, mass: f32) -> [Vec3; 2] {
        let push = self
            .kinematic_loads
            .get(&trajectory.id)
            .copied()
            .unwrap_or_default();
        let sample = Sample {
            tag: self.live_body(trajectory.id).def.tag,
            position: trajectory.center_of_mass,
            velocity,
            mass,
        };
        [
            push.force + self.live.state.force_of_fields(sample),
            push.impulse,
        ]
    }

    /// The dynamic bodies of which some point goes farther than this in the step.
    pub(crate) fn bodies_going(&self, distance: f32) -> Vec<(Entity, Trajectory)> {
        let step = self.live.state.settings().time_step;
        let fast = self.live.state.awake_ids().filter(|&id| {
            let body = self.live_body(id);
            let speed = body.linear_velocity.length()
                + body.angular_velocity.length() * body.extent.bounding_radius;
            body.is_dynamic() && speed * step > distance
        });
        let entities = fast.map(|id| self.registry.bodies[id].entity);
        entities
            .filter_map(|it| Some((it, self.trajectory(it)?)))
            .collect()
    }

    pub(crate) fn has_joints(&self, id: BodyId) -> bool {
        self.live.joints_of(id).next().is_some()
    }

    pub(crate) fn are_jointed(&self, a: BodyId, b: BodyId) -> bool {
        self.live
            .joints_of(a)
            .any(|joint| self.live.joint(joint).bodies.contains(&b))
    }

    /// Whether a body weighs more than this, together with the dynamic ones that are jointed to it.
    pub(crate) fn outweighs(&self, id: BodyId, mut mass: f32) -> bool {
        let (mut found, mut pending) = (BTreeSet::from([id]), vec![id]);
        while mass >= 0.0
            && let Some(id) = pending.pop()
        {
            mass -= self.live_body(id).mass;
            let jointed = self
                .live
                .joints_of(id)
                .flat_map(|joint| self.live.joint(joint).bodies);
            pending
                .extend(jointed.filter(|&it| self.live_body(it).is_dynamic() && found.insert(it)));
        }
        mass < 0.0
    }

    /// The entity of the body that a collider belongs to.
    pub(crate) fn owner_of(&self, collider: Entity) -> Option<Entity> {
        self.body_entity(self.registry.body_of_part(collider)?)
    }

    /// Has an entity's collider touch another in this step. `load` is the force with which it stands on that.
    pub(crate) fn touch(
        &mut self,
        collider: Entity,
        contact: ShapeContact,
        approach_speed: f32,
        impulse: f32,
        load: Option<Vec3>,
    ) {
        let colliders = [collider, contact.entity].map(|it| self.registry.roles(it).collider);
        if let [Some(a), Some(b)] = colliders {
            self.command(Command::Touch(ExternalContact {
                colliders: [a, b],
                point: contact.point,
                normal: -contact.normal,
                approach_speed,
                impulse,
                load,
            }));
        }
    }

    pub(crate) fn wake(&mut self, trajectory: &Trajectory) {
        self.command(Command::Wake(trajectory.id));
    }

    /// Has a kinematic body's origin set out from `position` and go by `shift`, as it turns.
    pub(crate) fn steer(
        &mut self,
        trajectory: &Trajectory,
        position: Vec3,
        shift: Vec3,
        angular: Vec3,
    ) {
        let arm = trajectory.center_of_mass - trajectory.pose.position;
        let turn = Rot::from_scaled_axis(angular * trajectory.time_step);
        let linear = (shift + (turn * arm - arm)) / trajectory.time_step;
        self.registry.courses.forget_position(trajectory.id);
        if position != trajectory.pose.position {
            let pose = Pose::new(position, trajectory.pose.rotation);
            self.command(Command::Teleport(trajectory.id, pose));
        }
        if linear != trajectory.linear_velocity {
            self.command(Command::SetLinearVelocity(trajectory.id, linear));
        }
        if angular != trajectory.angular_velocity {
            self.command(Command::SetAngularVelocity(trajectory.id, angular));
        }
    }

    /// Gives a dynamic body an impulse in this step, and alters its trajectory to match.
    pub(crate) fn strike(&mut self, trajectory: &mut Trajectory, impulse: Vec3, point: Vec3) {
        let angular_impulse = (point - trajectory.center_of_mass).cross(impulse);
        trajectory.linear_velocity += impulse * trajectory.inverse_masses;
        trajectory.angular_velocity += trajectory.inverse_inertia * angular_impulse;
        let push = Push {
            impulse,
            angular_impulse,
            ..default()
        };
        self.command(Command::Push(trajectory.id, push));
    }
}
