//! One body's pose, velocity and mass, as the simulation has them.

use bevy::math::DVec3;
use bevy::prelude::*;

use crate::components::RigidBody;
use crate::math::{Pose, Rot, WorldPose};
use crate::simulation::{BodyId, State};
use crate::world::WorldId;

/// A copy of a body's pose, velocity and mass at the start of the current step, in world axes. It comes from
/// [`LiveBodies::get`](crate::LiveBodies::get).
///
/// Its `Vec3` points, and those that its methods take, are relative to its [`base`](Self::base).
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    /// The body's entity.
    pub entity: Entity,
    /// The world that it is in.
    pub world: WorldId,
    /// The type that it is simulated as. A body that is waiting for a collider to load is static.
    pub kind: RigidBody,
    /// The pose of its origin.
    pub pose: Pose,
    /// The position that its `Transform` gives. It differs from the pose only for a kinematic body that is still
    /// moving there.
    pub target_position: Vec3,
    /// Whether its angular velocity comes from a write to its `Transform`.
    pub has_target_rotation: bool,
    /// Its centre of mass.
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
    /// The exact place of its origin.
    pub exact_position: DVec3,
    /// The exact place that its `Transform` gives.
    pub exact_target_position: DVec3,
    /// The exact place of its centre of mass.
    pub exact_center_of_mass: DVec3,
    base: DVec3,
    frame_velocity: Vec3,
    pub(super) id: BodyId,
    pub(super) inverse_masses: Vec3,
    pub(super) inverse_inertia: Mat3,
}

impl BodyState {
    /// With no kinematic target.
    pub(super) fn new(
        (entity, world): (Entity, WorldId),
        state: &State,
        id: BodyId,
        base: DVec3,
    ) -> Self {
        let (body, settings) = (state.body(id), state.settings());
        let exact = body.pose();
        let pose = exact.relative_to(base);
        Self {
            entity,
            world,
            kind: body.def.kind.into(),
            pose,
            target_position: pose.position,
            has_target_rotation: false,
            center_of_mass: (body.frame.position - base).as_vec3(),
            exact_position: exact.position,
            exact_target_position: exact.position,
            exact_center_of_mass: body.frame.position,
            base,
            frame_velocity: Vec3::ZERO,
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
            inverse_inertia: body.inverse_inertia_at(body.frame.rotation),
        }
    }

    /// Its index in the simulation. Process bodies in this order, so results do not depend on Bevy's query order.
    pub fn index(&self) -> usize {
        self.id.into()
    }

    /// The exact place that its points are relative to. By default that is the origin of its world.
    pub fn base(&self) -> DVec3 {
        self.base
    }

    /// The velocity that its own is relative to. By default that is zero.
    pub fn frame_velocity(&self) -> Vec3 {
        self.frame_velocity
    }

    /// The exact pose of its origin.
    pub fn exact_pose(&self) -> WorldPose {
        WorldPose::new(self.exact_position, self.pose.rotation)
    }

    /// The same body, with its points relative to another place.
    #[must_use]
    pub fn around(self, base: DVec3) -> Self {
        Self {
            pose: self.exact_pose().relative_to(base),
            target_position: (self.exact_target_position - base).as_vec3(),
            center_of_mass: (self.exact_center_of_mass - base).as_vec3(),
            base,
            ..self
        }
    }

    /// The same body, with its velocity relative to another.
    #[must_use]
    pub fn moving_at(self, velocity: Vec3) -> Self {
        Self {
            linear_velocity: self.linear_velocity + (self.frame_velocity - velocity),
            frame_velocity: velocity,
            ..self
        }
    }

    /// The vector from its centre of mass to an exact place.
    pub fn arm_to(&self, place: DVec3) -> Vec3 {
        (place - self.exact_center_of_mass).as_vec3()
    }

    /// The body's velocity at a point: `v + ω × r`.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear_velocity + self.angular_velocity.cross(point - self.center_of_mass)
    }

    /// The displacement of a point on the body over the step. It follows the arc, since extrapolating the point's
    /// velocity would spiral outward.
    pub fn shift_at(&self, point: Vec3) -> Vec3 {
        self.linear_velocity * self.time_step + self.swing_of(point)
    }

    /// That displacement, divided by the length of the step.
    pub fn mean_velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear_velocity + self.swing_of(point) / self.time_step
    }

    /// `turn * arm - arm`, in a form that stays precise on an arm as long as a planet's radius.
    fn swing_of(&self, point: Vec3) -> Vec3 {
        let turn = Rot::from_scaled_axis(self.angular_velocity * self.time_step);
        let across = 2.0 * turn.xyz.cross(point - self.center_of_mass);
        across * turn.w + turn.xyz.cross(across)
    }

    /// The speed that a point gains along a unit direction `n`, per unit of impulse there. This is the
    /// inverse effective mass, `1/m + (r × n)ᵀ I⁻¹ (r × n)`.
    pub fn inverse_mass_at(&self, point: Vec3, direction: Vec3) -> f32 {
        let lever = (point - self.center_of_mass).cross(direction);
        direction.dot(self.inverse_masses * direction) + lever.dot(self.inverse_inertia * lever)
    }
}
