//! The simulation as Bevy sees it: components, resources and the systems of a step.
//!
//! Components are the interface, and the [`Simulation`](crate::simulation::Simulation) in
//! [`PhysicsWorld`] is the working copy. `intake` turns what the game changed into commands, and
//! `writeback` shows the result in the components.

mod components;
mod diagnostics;
mod error;
mod inbox;
mod joints;
mod plugin;
mod settings;
mod world;

pub use api::*;
pub use plugin::SimulationPlugin;

/// The public part of this module.
pub mod api {
    pub use super::components::{
        AngularDamping, AngularVelocity, Collider, ColliderDensity, ComputedAngularInertia,
        ComputedCenterOfMass, ComputedMass, ConstantForce, ConstantTorque, Forces, ForcesItem,
        Friction, GravityScale, LinearDamping, LinearVelocity, Mass, Position, Restitution,
        RigidBody, Rotation, Sleeping, SleepingDisabled,
    };
    pub use super::diagnostics::PhysicsDiagnostics;
    pub use super::error::{PhysicsError, PhysicsProblem};
    pub use super::joints::{
        DistanceJoint, FixedJoint, JointAnchor, JointBasis, JointFrame, JointFreedom, JointMotor,
        JointReading, JointSpring, PrismaticJoint, RevoluteJoint, SphericalJoint,
    };
    pub use super::plugin::{PhysicsSystems, sync_physics};
    pub use super::settings::{Gravity, PhysicsSettings};
    pub use super::world::PhysicsWorld;
}
