//! The types that most games use. Errors, recordings, tuning and less common result types are at the crate root.

use crate::components::{export, with_joints, with_properties};

#[cfg(feature = "ggrs")]
pub use crate::PhysicsRollbackPlugin;
#[cfg(feature = "gizmos")]
pub use crate::debug::PhysicsDebugPlugin;
#[cfg(feature = "inspector")]
pub use crate::debug::PhysicsInspectorPlugin;
pub use crate::scene::{PhysicsScene, PhysicsSceneRoot, SpawnedScene, UseSceneSettings};
#[cfg(feature = "gltf")]
pub use crate::{
    ColliderConstructor, ColliderConstructorHierarchy, ColliderConstructorHierarchyReady,
    ColliderConstructorReady,
};
#[cfg(feature = "picking")]
pub use crate::{
    PhysicsPickable, PhysicsPickingFilter, PhysicsPickingPlugin, PhysicsPickingSettings,
};
#[cfg(feature = "tnua")]
pub use crate::{TnuaImpetusPlugin, TnuaImpetusSensorShape, TnuaSpatialExtImpetus};

// The plugin, and the world as a whole.
pub use crate::{
    AutoPause, BodyEdit, Gravity, Integrator, PhysicsControl, PhysicsDiagnostics, PhysicsError,
    PhysicsHistory, PhysicsId, PhysicsPlugins, PhysicsSettings, PhysicsSnapshot, PhysicsSystems,
    PhysicsWorld, SnapshotApp, SubstepCount, TimeToSleep, physics_is_paused, physics_is_stepping,
    sync_physics,
};

// Large worlds, and several of them.
pub use crate::{
    ExactPosition, IgnoresOrigin, OriginMoved, PerWorld, PhysicsOrigin, PhysicsWorlds,
    SeparateWorld, WorldId, with_world,
};

// Bodies.
with_properties!(export! {});
pub use crate::{
    AngularVelocity, ComputedAngularInertia, ComputedCenterOfMass, ComputedMass, ForceField,
    Forces, LinearVelocity, MassPropertiesBundle, NoAutoTeleport, NoTransformEasing, Position,
    RigidBody, Rotation, Sleeping, SweptCcd, Teleport, TransformInterpolation,
};

// Colliders and their contacts.
pub use crate::{
    CoefficientCombine, Collider, ColliderDensity, CollisionEnd, CollisionEventsEnabled,
    CollisionLayers, CollisionStart, Collisions, ContactHook, ContactPair, Friction, LayerMask,
    PhysicsLayer, Restitution, RollingResistance, Sensor, why_not_colliding,
};
pub use crate::{
    ColliderAabb, ColliderDisabled, ColliderOf, CollidingEntities, CollisionMargin, ContactData,
    RigidBodyColliders,
};

// Shapes.
pub use crate::{
    DecompositionOptions, EditVoxels, IntoCollider, SubShape, SurfaceMaterial, Voxels,
};

// Joints.
with_joints!(export! {});
pub use crate::{
    JointBroken, JointCollisionDisabled, JointDamping, JointDisabled, JointForces, JointFreedom,
    JointMotor, JointSpring,
};

// Queries.
pub use crate::{
    MoveAndSlide, MoveAndSlideConfig, MoveAndSlideOutput, RayCaster, RayHitData, RayHits,
    ShapeCastConfig, ShapeCaster, ShapeHitData, ShapeHits, SpatialQuery, SpatialQueryFilter,
};

// Characters, ragdolls and ropes.
#[cfg(feature = "gltf")]
pub use crate::{
    BoneLimits, BoneMode, BoneRole, RagdollBone, SkinnedRagdoll, SpawnedSkinnedRagdoll,
};
pub use crate::{
    CharacterController, CharacterInput, CharacterState, Ragdoll, RagdollPart, Rope, RopeEnd,
    RopeWinch, SpawnedRagdoll, SpawnedRope,
};

// Vehicles.
pub use crate::{Differential, Vehicle, VehicleInput, VehicleState, Wheel, WheelVisual};
// Water.
pub use crate::Viewpoint;
pub use crate::{Fluid, Fluids, Immersion, Wave};
