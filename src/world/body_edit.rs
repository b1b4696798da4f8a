//! A debugger's change to one body, which means the same in the live state and in a past one.

use bevy::prelude::*;

use crate::components::RigidBody;
use crate::math::DVec3;
use crate::simulation::Integrator;

/// A change to one body, for [`PhysicsControl::edit`](crate::PhysicsControl::edit) or
/// [`PhysicsWorld::predict`](crate::PhysicsWorld::predict).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BodyEdit {
    /// Teleports its origin to a point, as writing its [`Position`](crate::Position) does.
    Position(Vec3),
    /// Teleports it to an exact place.
    ExactPosition(DVec3),
    /// Sets its rotation, keeping its origin in place.
    Rotation(Quat),
    /// Sets its linear velocity.
    LinearVelocity(Vec3),
    /// Sets its angular velocity.
    AngularVelocity(Vec3),
    /// Sets its mass.
    Mass(f32),
    /// Sets the static and dynamic friction of all its colliders.
    Friction(f32),
    /// Sets only their static friction.
    StaticFriction(f32),
    /// Sets their rolling resistance.
    RollingResistance(f32),
    /// Sets the restitution of all its colliders.
    Restitution(f32),
    /// Sets its kind.
    Kind(RigidBody),
    /// Sets or removes its own integrator.
    Integrator(Option<Integrator>),
    /// Wakes it, or puts it to sleep at the end of the next step.
    Sleeping(bool),
}
