//! 3D rigid-body physics for Bevy.
//!
//! Add [`PhysicsPlugins`], then give entities a [`RigidBody`], a [`Collider`] and a `Transform`:
//!
//! ```
//! use bevy::{prelude::*, time::TimeUpdateStrategy};
//! use bevy_impetus::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, PhysicsPlugins::default()))
//!     .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//!
//! let world = app.world_mut();
//! world.spawn((RigidBody::Static, Collider::cuboid(10.0, 1.0, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)));
//! let ball = world.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 3.0, 0.0))).id();
//!
//! for _ in 0..200 {
//!     app.update();
//! }
//! let height = app.world().get::<Transform>(ball).unwrap().translation.y;
//! assert!((height - 0.5).abs() < 0.01);
//! ```
//!
//! Units are metres, kilograms, seconds and radians.
//!
//! | To | See |
//! | --- | --- |
//! | move a body | [`LinearVelocity`], [`AngularVelocity`], [`Forces`], [`ConstantForce`], [`ForceField`], [`Position`] |
//! | set its mass and material | [`Mass`], [`CenterOfMass`], [`AngularInertia`], [`ColliderDensity`], [`Friction`], [`Restitution`] |
//! | limit what it does | [`LockedAxes`], [`MaxLinearSpeed`], [`Dominance`], [`CollisionLayers`], [`Sensor`], [`ContactHook`] |
//! | learn what touches | [`CollisionStart`], [`CollisionEnd`], [`Collisions`], [`why_not_colliding`] |
//! | join two bodies | [`RevoluteJoint`], [`SphericalJoint`], [`PrismaticJoint`], [`DistanceJoint`], [`FixedJoint`], [`SixAxisJoint`] |
//! | tie one motion to another | [`GearJoint`], [`RackAndPinionJoint`], [`PulleyJoint`], [`CustomJoint`] |
//! | cast rays and shapes | [`SpatialQuery`], [`RayCaster`], [`ShapeCaster`] |
//! | add people | [`CharacterController`], [`MoveAndSlide`], [`Ragdoll`] |
//! | drive | [`Vehicle`], [`VehicleInput`], [`VehicleState`] |
//! | hang a rope and wind it | [`Rope`], [`RopeWinch`] |
//! | make things float | [`Fluid`], [`Fluids`], [`Immersion`] |
//! | load bodies from a file | [`scene`] |
//! | tune and measure | [`Gravity`], [`PhysicsSettings`], [`PhysicsDiagnostics`], [`PhysicsWorld`], [`PhysicsEnergy`] |
//! | go far from the origin | [`PhysicsOrigin`], [`ExactPosition`] |
//! | run several worlds | [`SeparateWorld`], [`PerWorld`], [`with_world`] |
//! | order systems around a step | [`PhysicsSystems`] |
//! | pause, slow down and rewind | [`PhysicsControl`], [`PhysicsHistory`], [`AutoPause`] |
//! | save, restore and roll back | [`PhysicsSnapshot`], [`PhysicsId`] |
//! | write a controller or a vehicle | [`LiveBodies`], [`StepCommands`], [`slide`], [`wheels`], [`Rewind`], [`validation`], [`ProblemReporter`] |
//! | learn what was invalid | [`PhysicsError`] |

mod anomaly;
#[cfg(feature = "dx12")]
mod backend;
mod casters;
mod components;
#[cfg(feature = "gizmos")]
pub mod debug;
mod digging;
mod error;
mod files;
mod format;
mod gameplay;
#[cfg(feature = "gltf")]
mod gltf_file;
#[cfg(feature = "gltf")]
mod gltf_physics;
mod hierarchy;
#[cfg(feature = "gltf")]
mod levels;
#[cfg(doctest)]
mod manual;
pub mod math;
#[cfg(feature = "picking")]
mod picking;
mod plugins;
pub mod prelude;
mod query;
mod reporter;
mod rewind;
#[cfg(feature = "ggrs")]
mod rollback;
pub mod scene;
mod schedule;
mod step;
mod sync;
#[cfg(feature = "tnua")]
mod tnua;
pub mod validation;
#[cfg(feature = "viewer")]
pub mod viewer;
mod world;

use components::{export, with_joints, with_properties};
use impetus_core::{geometry, simulation};

pub use anomaly::{AnomalyLimits, AutoPause, AutoRecord};
#[cfg(feature = "dx12")]
pub use backend::{NoAdapter, render_plugin};
pub use casters::{RayCaster, RayHits, ShapeCaster, ShapeHits};
pub use components::{
    AngularVelocity, CoefficientCombine, Collider, ColliderDensity, ColliderLoading,
    CollisionEventsEnabled, CollisionLayers, ComputedAngularInertia, ComputedCenterOfMass,
    ComputedMass, ContactHook, FieldSample, ForceField, Forces, ForcesItem, Friction,
    HookedContact, IntoCollider, JointAnchor, JointBasis, JointCollisionDisabled, JointCompliance,
    JointDamping, JointDisabled, JointForces, JointFrame, JointFreedom, JointMotor, JointReading,
    JointSpring, LayerMask, LinearVelocity, MassPropertiesBundle, NoAutoTeleport,
    NoTransformEasing, NonWakingForcesItem, PhysicsId, PhysicsLayer, Position, Restitution,
    RigidBody, RollingResistance, Rotation, Sensor, SharedConstraint, Sleeping, SweptCcd, Teleport,
    TransformInterpolation,
};
pub use components::{
    ColliderAabb, ColliderDisabled, ColliderOf, CollidingEntities, CollisionMargin, ContactData,
    ContactSide, ContactValue, RigidBodyColliders,
};
pub use components::{ExactPosition, Submerged};
pub use digging::EditVoxels;
pub use error::{PhysicsError, PhysicsProblem};
pub use files::is_gltf;
pub use format::RecordingFileError;
#[cfg(feature = "gltf")]
pub use gameplay::skinned::{
    BoneLimits, BoneMode, BoneRole, BoneSettings, RagdollBone, SkinnedPart, SkinnedRagdoll,
    SpawnedSkinnedRagdoll,
};
pub use gameplay::{
    CharacterController, CharacterGround, CharacterHit, CharacterInput, CharacterState, Ragdoll,
    RagdollPart, Rope, RopeEnd, RopeWinch, SpawnedRagdoll, SpawnedRope,
};
pub use gameplay::{
    Differential, Fluid, FluidClock, FluidDiagnostics, FluidSample, FluidSurface, Fluids,
    Immersion, Vehicle, VehicleInput, VehicleState, Wave, Wheel, WheelGround, WheelState,
    WheelVisual,
};
pub use geometry::decomposition::DecompositionOptions;
pub use geometry::{
    ColliderShape, NarrowPhaseMethod, ShapeError, SubShape, SurfaceMaterial, Voxels,
};
#[cfg(feature = "gltf")]
pub use gltf_physics::GltfPhysics;
pub use hierarchy::{
    MAX_HIERARCHY_DEPTH, Placement, PreciseTranslation, clone_descendant_list, finish_clones,
};
pub use impetus_core::math::{Pose, Rot, WorldPose};
pub use impetus_derive::PhysicsLayer;
#[cfg(feature = "gltf")]
pub use levels::{
    ColliderConstructor, ColliderConstructorHierarchy, ColliderConstructorHierarchyReady,
    ColliderConstructorReady,
};
#[cfg(feature = "picking")]
pub use picking::{
    PhysicsPickable, PhysicsPickingFilter, PhysicsPickingPlugin, PhysicsPickingSettings,
};
pub use plugins::PhysicsPlugins;
pub use query::{
    BodyState, Collisions, ContactManifold, ContactPair, ContactPoint, ControllerContact,
    LiveBodies, MoveAndSlide, MoveAndSlideConfig, MoveAndSlideOutput, NoCollision, PointProjection,
    RayHitData, ShapeCastConfig, ShapeContact, ShapeHitData, SpatialQuery, SpatialQueryFilter,
    StepCommands, why_not_colliding,
};
pub use query::{
    LiveConstraint, LiveRow, PlacedCollider, RowBounds, StepLoad, Viewpoint, WorldView,
};
pub use reporter::ProblemReporter;
pub use rewind::{
    HistoryApp, OpenedRecording, PhysicsHistory, PhysicsRecording, PhysicsSnapshot,
    PredictedMotion, Prediction, RecordingDifference, Restored, Rewind, SnapshotApp, SnapshotError,
};
#[cfg(feature = "ggrs")]
pub use rollback::PhysicsRollbackPlugin;
pub use schedule::{ControllerSystems, PhysicsSystems, PrepareSystems};
pub use simulation::archive::DecodeError;
pub use simulation::{
    BroadPhaseMethod, Constraint, ConstraintRow, ConstraintRows, Integrator, SimdMode,
};
pub use sync::{CollisionEnd, CollisionStart, JointBroken, sync_physics};
#[cfg(feature = "tnua")]
pub use tnua::{TnuaImpetusPlugin, TnuaImpetusSensorShape, TnuaSpatialExtImpetus};
pub use world::{
    Anomaly, BodyEdit, Gravity, PhysicsControl, PhysicsDiagnostics, PhysicsEnergy, PhysicsSettings,
    PhysicsWorld, SubstepCount, TimeToSleep, physics_is_paused, physics_is_stepping,
};
pub use world::{GlobalPose, IgnoresOrigin, OriginMoved, PhysicsOrigin};
pub use world::{
    PerWorld, PerWorldApp, PhysicsWorlds, SeparateWorld, WorldFinder, WorldId, WorldResource,
    WorldResourceMut, any_world_is_stepping, with_world,
};

with_joints!(export! {});
with_properties!(export! {});

/// Cutting a collider's [boundaries](Collider::boundaries) with planes, for more than [`Collider::submerged`] gives.
pub mod clipping {
    pub use crate::geometry::{Boundary, ClipPlane, Clipped, Patch};
}

/// The parts of collide and slide, for a controller that needs more than [`MoveAndSlide`].
pub mod slide {
    pub use crate::query::{ContactSurface, Mover, Peer, Peers, Plane, Slide, WALL_SINE, nearest};
}

/// Wheels as the solver takes them, for a vehicle that needs more than [`Vehicle`]. Give them to a body with
/// [`StepCommands::set_wheels`].
pub mod wheels {
    pub use crate::simulation::{Suspension, Tyre, WheelConstraint, WheelMotion};
}
