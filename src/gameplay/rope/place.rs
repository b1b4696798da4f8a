//! The world poses and velocities of entities, whether or not they have been synced into the simulation.

use bevy::math::DVec3;
use bevy::prelude::*;

use crate::gameplay::own_world::physics_of;
use crate::{
    AngularVelocity, ComputedCenterOfMass, ExactPosition, GlobalPose, LinearVelocity, Position,
    Rotation, WorldPose,
};

/// A simulated body's `Transform` may be interpolated, so its pose is the simulation's, or what the game has written.
pub fn body_pose(world: &World, body: Entity) -> WorldPose {
    let simulated = || {
        let physics = physics_of(world, body)?;
        let (exact, origin) = (physics.exact_position(body)?, physics.origin());
        let (position, rotation) = (
            world.get::<Position>(body)?.0,
            world.get::<Rotation>(body)?.0,
        );
        let place = match world.get::<ExactPosition>(body) {
            Some(written) if written.0 != exact => written.0,
            _ if position != (exact - origin).as_vec3() => origin + position.as_dvec3(),
            _ => exact,
        };
        Some(WorldPose::new(place, rotation.into()))
    };
    simulated().unwrap_or_else(|| GlobalPose::of(world, body).exact)
}

/// A point, and how it moves. In the world, it is relative to a `base`: an exact place on the rope.
#[derive(Clone, Copy, Debug)]
pub struct Knot {
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Knot {
    pub fn on(world: &World, body: Entity, anchor: Vec3, base: DVec3) -> Self {
        let pose = body_pose(world, body).relative_to(base);
        let linear: LinearVelocity = world.get(body).copied().unwrap_or_default();
        let angular: AngularVelocity = world.get(body).copied().unwrap_or_default();
        let centre: ComputedCenterOfMass = world.get(body).copied().unwrap_or_default();
        Self {
            position: pose * anchor,
            velocity: linear.0 + angular.0.cross(pose.rotation * (anchor - *centre)),
        }
    }

    /// Converts from an entity's local space to world space.
    pub fn to_world(self, space: &GlobalPose, base: DVec3) -> Self {
        Self {
            position: (space.exact_point(self.position.as_dvec3()) - base).as_vec3(),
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
