//! The world poses and velocities of entities, whether or not they have been synced into the simulation.

use bevy::prelude::*;

use crate::{
    AngularVelocity, ComputedCenterOfMass, GlobalPose, LinearVelocity, PhysicsWorld, Pose,
    Position, Rotation,
};

/// A simulated body's `Transform` may be interpolated, so its exact pose is preferred.
pub fn body_pose(world: &World, body: Entity) -> Pose {
    let physics = world.get_resource::<PhysicsWorld>();
    match (world.get::<Position>(body), world.get::<Rotation>(body)) {
        (Some(position), Some(rotation)) if physics.is_some_and(|it| it.has_body(body)) => {
            Pose::new(position.0, rotation.0.into())
        }
        _ => GlobalPose::of(world, body).pose,
    }
}

/// A point, and how it moves.
#[derive(Clone, Copy, Debug)]
pub struct Knot {
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Knot {
    pub fn on(world: &World, body: Entity, anchor: Vec3) -> Self {
        let pose = body_pose(world, body);
        let linear: LinearVelocity = world.get(body).copied().unwrap_or_default();
        let angular: AngularVelocity = world.get(body).copied().unwrap_or_default();
        let centre: ComputedCenterOfMass = world.get(body).copied().unwrap_or_default();
        Self {
            position: pose * anchor,
            velocity: linear.0 + angular.0.cross(pose.rotation * (anchor - *centre)),
        }
    }

    /// Converts from an entity's local space to world space.
    pub fn to_world(self, space: &GlobalPose) -> Self {
        Self {
            position: space.point(self.position),
            velocity: space.pose.rotation * self.velocity,
        }
    }

    /// Interpolates towards another knot by this fraction.
    pub fn toward(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position + (other.position - self.position) * share,
            velocity: self.velocity + (other.velocity - self.velocity) * share,
        }
    }
}
