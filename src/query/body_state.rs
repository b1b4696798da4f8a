//! One body's pose, velocity and mass, as the simulation has them.

use bevy::prelude::*;

use crate::components::RigidBody;
use crate::math::{Pose, Rot};
use crate::simulation::{BodyId, State};

/// A copy of a body's pose, velocity and mass at the start of the current step, in world axes. It comes from
/// [`LiveBodies::get`](crate::LiveBodies::get).
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    /// The body's entity.
    pub entity: Entity,
    /// The type that it is simulated as. A body that is waiting for a collider to load is static.
    pub kind: RigidBody,
    /// The pose of its origin.
    pub pose: Pose,
    /// The world position that its `Transform` gives. It differs from the pose only for a kinematic body that is still
    /// moving there.
    pub target_position: Vec3,
    /// Whether its angular velocity comes from a write to its `Transform`.
    pub has_target_rotation: bool,
    /// Its centre of mass, in world space.
    pub center_of_mass: Vec3,
    /// The same, in its own frame.
    pub local_center_of_mass: Vec3,
    /// The velocity of its centre of mass, in metres per second.
    pub linear_velocity: Vec3,
    /// In radians per second.
    pub angular_velocity: Vec3,
    /// Gravity, multiplied by the body's [`GravityScale`](crate::GravityScale).
    pub gravity: Vec3,
    /// The length of the step, in seconds.
    pub time_step: f32,
    /// In kilograms.
    pub mass: f32,
    /// The distance from the centre of mass to the body's farthest point.
    pub bounding_radius: f32,
    /// Whether it sleeps.
    pub is_asleep: bool,
    pub(super) id: BodyId,
    pub(super) inverse_masses: Vec3,
    pub(super) inverse_inertia: Mat3,
}

impl BodyState {
    /// With no kinematic target.
    pub(super) fn new(entity: Entity, state: &State, id: BodyId) -> Self {
        let (body, settings) = (state.body(id), state.settings());
        let pose = body.pose();
        Self {
            entity,
            kind: body.def.kind.into(),
            pose,
            target_position: pose.position,
            has_target_rotation: false,
            center_of_mass: body.frame.position,
            local_center_of_mass: body.origin.inverse().position,
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
            gravity: settings.gravity * body.def.gravity_scale,
            time_step: settings.time_step,
            mass: body.mass,
            bounding_radius: body.extent.bounding_radius,
            is_asleep: state.is_asleep(id),
            id,
            inverse_masses: body.inverse_masses(),
            inverse_inertia: body.inverse_inertia_at(body.frame),
        }
    }

    /// Its index in the simulation. Process bodies in this order, so results do not depend on Bevy's query order.
    pub fn index(&self) -> usize {
        self.id.into()
    }

    /// The body's velocity at a point in world space: `v + ω × r`.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear_velocity + self.angular_velocity.cross(point - self.center_of_mass)
    }

    /// The displacement of a point on the body over the step. It follows the arc, since extrapolating the point's
    /// velocity would spiral outward.
    pub fn shift_at(&self, point: Vec3) -> Vec3 {
        let arm = point - self.center_of_mass;
        let turn = Rot::from_scaled_axis(self.angular_velocity * self.time_step);
        self.linear_velocity * self.time_step + (turn * arm - arm)
    }

    /// The speed that a point gains along a unit direction `n`, per unit of impulse there. This is the
    /// inverse effective mass, `1/m + (r × n)ᵀ I⁻¹ (r × n)`.
    pub fn inverse_mass_at(&self, point: Vec3, direction: Vec3) -> f32 {
        let lever = (point - self.center_of_mass).cross(direction);
        direction.dot(self.inverse_masses * direction) + lever.dot(self.inverse_inertia * lever)
    }
}
