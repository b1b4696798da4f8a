//! Registers the reflected types. Bevy does so by itself only with its `reflect_auto_register` feature.

use bevy::prelude::*;

use crate::anomaly::AutoPause;
use crate::casters::{RayCaster, RayHits, ShapeCaster, ShapeHits};
use crate::components::*;
use crate::hierarchy::PreciseTranslation;
use crate::world::{
    Gravity, IgnoresOrigin, PerWorld, PhysicsDiagnostics, PhysicsOrigin, PhysicsSettings,
    SeparateWorld, SubstepCount, TimeToSleep,
};

pub fn register_types(app: &mut App) {
    macro_rules! register {
        ($($field:ident: $Type:ident,)*) => { $(app.register_type::<$Type>();)* };
        ($($Type:ident),*) => { $(app.register_type::<$Type>();)* };
    }
    register!(
        RigidBody,
        PhysicsId,
        Position,
        Rotation,
        LinearVelocity,
        AngularVelocity,
        Sleeping,
        Teleport,
        NoAutoTeleport,
        NoTransformEasing,
        LastSynced
    );
    with_properties!(register! {});
    register!(
        Collider,
        ColliderDensity,
        ColliderLoading,
        Friction,
        Restitution,
        RollingResistance,
        Sensor,
        CollisionLayers,
        CollisionEventsEnabled,
        ContactHook
    );
    register!(ColliderDisabled, CollisionMargin, ContactData);
    register!(
        ColliderAabb,
        ColliderOf,
        RigidBodyColliders,
        CollidingEntities
    );
    register!(ComputedMass, ComputedCenterOfMass, ComputedAngularInertia);
    with_joints!(register! {});
    register!(
        JointDisabled,
        JointCollisionDisabled,
        JointDamping,
        JointForces
    );
    register!(ForceField);
    register!(
        ExactPosition,
        LastExactPosition,
        PreciseTranslation,
        PhysicsOrigin,
        IgnoresOrigin,
        SeparateWorld
    );
    macro_rules! register_per_world {
        ($($Type:ident),*) => { $(app.register_type::<PerWorld<$Type>>();)* };
    }
    register_per_world!(Gravity, PhysicsSettings, SubstepCount, TimeToSleep);
    register!(SweptCcd, TransformInterpolation, SubstepCount, TimeToSleep);
    register!(RayCaster, RayHits, ShapeCaster, ShapeHits);
    register!(Gravity, PhysicsSettings, PhysicsDiagnostics, AutoPause);
}
