//! Where entities are in the world and how they move, whether or not physics has taken them in.

use std::iter::successors;

use bevy::prelude::*;

use crate::hierarchy::DEEPEST;
use crate::math::Pose;
use crate::{
    AngularVelocity, ComputedCenterOfMass, LinearVelocity, PhysicsWorld, Position, Rotation,
};

/// An entity's pose and scale by the `Transform`s: `GlobalTransform` is stale, or the identity on a
/// new entity.
pub struct Space {
    pub pose: Pose,
    pub scale: Vec3,
}

impl Space {
    pub fn of(world: &World, entity: Entity) -> Self {
        let (mut pose, mut scale) = (Pose::IDENTITY, Vec3::ONE);
        let lineage = successors(Some(entity), |&child| world.get(child).map(ChildOf::parent));
        for outer in lineage.take(DEEPEST) {
            let outer = world.get::<Transform>(outer).copied().unwrap_or_default();
            pose.position *= outer.scale;
            pose = Pose::new(outer.translation, outer.rotation.into()) * pose;
            scale *= outer.scale;
        }
        Self { pose, scale }
    }

    pub fn point(&self, local: Vec3) -> Vec3 {
        self.pose * (local * self.scale)
    }

    pub fn knot(&self, local: Knot) -> Knot {
        Knot {
            position: self.point(local.position),
            velocity: self.pose.rotation * local.velocity,
        }
    }

    /// What puts a child at this pose in the world, at its true size.
    pub fn transform_for(&self, pose: Pose) -> Transform {
        let local = self.pose.to_local(pose);
        Transform {
            translation: local.position / self.scale,
            rotation: local.rotation.into(),
            scale: self.scale.recip(),
        }
    }
}

/// A simulated body's `Transform` may be interpolated, so its exact pose is preferred.
pub fn body_pose(world: &World, body: Entity) -> Pose {
    let physics = world.get_resource::<PhysicsWorld>();
    match (world.get::<Position>(body), world.get::<Rotation>(body)) {
        (Some(position), Some(rotation)) if physics.is_some_and(|it| it.has_body(body)) => {
            Pose::new(position.0, rotation.0.into())
        }
        _ => Space::of(world, body).pose,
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

    /// This share of the way to another.
    pub fn toward(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position + (other.position - self.position) * share,
            velocity: self.velocity + (other.velocity - self.velocity) * share,
        }
    }
}
