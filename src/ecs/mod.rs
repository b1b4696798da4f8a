//! The simulation as Bevy sees it: components, resources and the systems of a step.
//!
//! Components are the interface, and the [`Simulation`](crate::simulation::Simulation) in
//! [`PhysicsWorld`] is the working copy. [`intake`] turns what the game changed into commands, and
//! [`writeback`] shows the result in the components.

mod anomaly;
mod cloning;
mod collisions;
mod components;
mod control;
mod course;
mod diagnostics;
mod edit;
mod energy;
mod energy_jump;
mod error;
mod faults;
mod files;
mod frame_forces;
pub mod gate;
mod hierarchy;
mod history;
mod inbox;
mod intake;
mod interpolation;
mod joints;
mod loading;
mod placement;
mod plugin;
mod prediction;
pub(crate) mod query;
mod recording;
mod registry;
mod scenery;
mod settings;
mod snapshot;
mod step;
pub(crate) mod stored;
mod watch;
mod world;
mod writeback;

pub use api::*;
use bevy::prelude::{IntoSystem, World};
pub use cloning::{clone_list, finish_clones};
pub use files::write_atomically;
pub use hierarchy::DEEPEST;
pub use history::{Rewind, add_to_history};
pub use placement::Placement;
pub use plugin::{Intake, SimulationPlugin};

/// The public part of this module.
pub mod api {
    pub use super::anomaly::{Anomaly, AnomalyLimits, AutoPause};
    pub use super::collisions::api::*;
    pub use super::components::{
        AngularDamping, AngularVelocity, BodyIntegrator, CoefficientCombine, Collider,
        ColliderDensity, ColliderLoading, CollisionEventsEnabled, CollisionLayers,
        ComputedAngularInertia, ComputedCenterOfMass, ComputedMass, ConstantForce, ConstantTorque,
        ContactHook, FieldSample, ForceField, Forces, ForcesItem, Friction, GravityScale,
        HookedContact, LayerMask, LinearDamping, LinearVelocity, LockedAxes, Mass, NoAutoTeleport,
        NoTransformEasing, PhysicsId, PhysicsLayer, Position, Restitution, RigidBody,
        RollingResistance, Rotation, Sensor, Sleeping, SleepingDisabled, Teleport,
    };
    pub use super::control::{PhysicsControl, physics_is_paused, physics_is_stepping};
    pub use super::diagnostics::PhysicsDiagnostics;
    pub use super::edit::BodyEdit;
    pub use super::energy::PhysicsEnergy;
    pub use super::error::{PhysicsError, PhysicsProblem};
    pub use super::history::PhysicsHistory;
    pub use super::intake::sync_physics;
    pub use super::joints::{
        DistanceJoint, FixedJoint, JointAnchor, JointBasis, JointBroken, JointDisabled, JointFrame,
        JointFreedom, JointMotor, JointReading, JointSpring, PrismaticJoint, RevoluteJoint,
        SphericalJoint,
    };
    pub use super::plugin::PhysicsSystems;
    pub use super::prediction::{PredictedMotion, Prediction};
    pub use super::query::api::*;
    pub use super::recording::{
        AutoRecord, OpenedRecording, PhysicsRecording, RecordingDifference, RecordingFileError,
    };
    pub use super::settings::{Gravity, PhysicsSettings};
    pub use super::snapshot::{PhysicsSnapshot, Restored, SnapshotApp, SnapshotError};
    pub use super::world::PhysicsWorld;
}

/// The private types that snapshots and recordings hold, for `format` to build from older files.
pub mod saved {
    pub use super::collisions::events::Meeting;
    pub use super::components::{AppliedLoads, Load, Seen, StoredCollider, Tracked};
    pub use super::course::{Course, Courses, Goal};
    pub use super::hierarchy::Mount;
    pub use super::history::{Tape, TapedStep};
    pub use super::placement::Placement;
    pub use super::recording::StoredRecording;
    pub use super::registry::Roles;
    pub use super::snapshot::saved::*;
}

/// Runs a system from within an exclusive one. That spares the scheduler's cost for each, and lets
/// those with nothing to do be skipped by a plain `if`.
fn run<M>(world: &mut World, system: impl IntoSystem<(), (), M> + 'static) {
    if let Err(error) = world.run_system_cached(system) {
        log::error!("a physics system could not run: {error}");
    }
}
