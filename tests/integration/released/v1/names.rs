//! The public names of release 0.1, and the type paths by which Bevy's own scene files hold its types.

#![allow(unused_imports, reason = "it is enough that they compile")]

use bevy::prelude::AppTypeRegistry;
#[cfg(feature = "ggrs")]
use bevy_impetus::PhysicsRollbackPlugin;
#[cfg(feature = "gizmos")]
use bevy_impetus::debug::{
    DebugDraw, DebugSelection, PhysicsDebugPlugin, PhysicsGizmos, PhysicsOverlayGizmos,
};
#[cfg(feature = "inspector")]
use bevy_impetus::debug::{InspectorKeys, InspectorTab, PhysicsInspector, PhysicsInspectorPlugin};
use bevy_impetus::scene::{
    BodyColor, PhysicsScene, PhysicsSceneRoot, ReadSceneError, SaveSceneError, SavedScene,
    SceneError, SpawnedScene, UseSceneSettings,
};
#[cfg(feature = "viewer")]
use bevy_impetus::viewer::{
    NoAdapter, OrbitCamera, RopeTube, RopeTubePlugin, Viewer, ViewerError, ViewerPlugin,
    render_plugin,
};
use bevy_impetus::{
    AngularDamping, AngularVelocity, Anomaly, AnomalyLimits, AutoPause, AutoRecord, BodyEdit,
    BodyIntegrator, BroadPhaseMethod, CharacterController, CharacterGround, CharacterInput,
    CharacterState, CoefficientCombine, Collider, ColliderDensity, ColliderLoading, ColliderShape,
    CollisionEnd, CollisionEventsEnabled, CollisionLayers, CollisionStart, Collisions,
    ComputedAngularInertia, ComputedCenterOfMass, ComputedMass, ConstantForce, ConstantTorque,
    ContactHook, ContactManifold, ContactPair, ContactPoint, DecodeError, DistanceJoint,
    FieldSample, FixedJoint, ForceField, Forces, ForcesItem, Friction, Gravity, GravityScale,
    HookedContact, Integrator, JointAnchor, JointBasis, JointBroken, JointDisabled, JointFrame,
    JointFreedom, JointMotor, JointReading, JointSpring, LayerMask, LinearDamping, LinearVelocity,
    LockedAxes, Mass, NarrowPhaseMethod, NoCollision, NoTransformEasing, OpenedRecording,
    PhysicsControl, PhysicsDiagnostics, PhysicsError, PhysicsHistory, PhysicsId, PhysicsLayer,
    PhysicsPlugins, PhysicsProblem, PhysicsRecording, PhysicsSettings, PhysicsSnapshot,
    PhysicsSystems, PhysicsWorld, PointProjection, Position, PredictedMotion, Prediction,
    PrismaticJoint, Ragdoll, RagdollPart, RayHitData, RecordingDifference, RecordingFileError,
    Restitution, Restored, RevoluteJoint, RigidBody, RollingResistance, Rope, RopeEnd, RopeWinch,
    Rotation, Sensor, ShapeCastConfig, ShapeContact, ShapeError, ShapeHitData, SimdMode, Sleeping,
    SleepingDisabled, SnapshotApp, SnapshotError, SpatialQuery, SpatialQueryFilter, SpawnedRagdoll,
    SpawnedRope, SphericalJoint, Teleport, physics_is_paused, physics_is_stepping, sync_physics,
    why_not_colliding,
};
#[cfg(feature = "gltf")]
use bevy_impetus::{
    ColliderConstructor, ColliderConstructorHierarchy, ColliderConstructorHierarchyReady,
    ColliderConstructorReady,
};

use crate::support::Rig;

const REFLECTED: &str = "
    AngularDamping AngularVelocity AnomalyLimits AutoPause BodyIntegrator BroadPhaseMethod
    CharacterController CharacterGround CharacterInput CharacterState CoefficientCombine Collider
    ColliderDensity ColliderLoading CollisionEventsEnabled CollisionLayers ComputedAngularInertia
    ComputedCenterOfMass ComputedMass ConstantForce ConstantTorque ContactHook DistanceJoint
    FixedJoint ForceField Friction Gravity GravityScale Integrator JointAnchor JointBasis
    JointDisabled JointFrame JointFreedom JointMotor JointSpring LayerMask LinearDamping
    LinearVelocity LockedAxes Mass NarrowPhaseMethod NoTransformEasing PhysicsDiagnostics PhysicsId
    PhysicsSettings Position PrismaticJoint Restitution RevoluteJoint RigidBody RollingResistance
    RopeWinch Rotation Sensor SimdMode Sleeping SleepingDisabled SpawnedRagdoll SpawnedRope
    SphericalJoint Teleport scene::BodyColor scene::PhysicsSceneRoot scene::SpawnedScene
    scene::UseSceneSettings";
const REFLECTED_WITH_GLTF: [&str; 2] = ["ColliderConstructor", "ColliderConstructorHierarchy"];

#[test]
fn every_reflected_type_is_registered_under_its_path() {
    let rig = Rig::new();
    let registry = rig.world().resource::<AppTypeRegistry>().read();
    let with_gltf = REFLECTED_WITH_GLTF
        .into_iter()
        .filter(|_| cfg!(feature = "gltf"));
    for name in REFLECTED.split_whitespace().chain(with_gltf) {
        let path = format!("bevy_impetus::{name}");
        assert!(registry.get_with_type_path(&path).is_some(), "{path}");
    }
}
