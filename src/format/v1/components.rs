//! The components of one entity, but for its extras.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::{ChildOf, Name, Transform};
use glam::{Quat, Vec3};
use serde::Deserialize;

use super::basics::Entity;
use super::joints::{DistanceJoint, FixedJoint, PrismaticJoint, RevoluteJoint, SphericalJoint};
use super::simulation::{Function, Hook, Integrator, Shape};
use crate::format::upgrade::Upgrade;

type Maybe<T> = Option<Box<T>>;

structs! {
    Components => crate::rewind::Components {
        name: Maybe<String>,
        parent: Maybe<Entity>,
        transform: Maybe<(Vec3, Quat, Vec3)>,
        disabled: Maybe<bool>,
        tracked: Maybe<Marker>,
        id: Maybe<u64>,
        position: Maybe<Vec3>,
        rotation: Maybe<Quat>,
        linear_velocity: Maybe<Vec3>,
        angular_velocity: Maybe<Vec3>,
        #[serde(rename = "seen")]
        last_synced: Maybe<LastSynced>,
        sleeping: Maybe<Marker>,
        teleport: Maybe<Marker>,
        mass: Maybe<f32>,
        gravity_scale: Maybe<f32>,
        linear_damping: Maybe<f32>,
        angular_damping: Maybe<f32>,
        locked_axes: Maybe<LockedAxes>,
        integrator: Maybe<Integrator>,
        sleeping_disabled: Maybe<Marker>,
        constant_force: Maybe<Vec3>,
        constant_torque: Maybe<Vec3>,
        density: Maybe<f32>,
        friction: Maybe<Friction>,
        restitution: Maybe<Restitution>,
        rolling_resistance: Maybe<f32>,
        layers: Maybe<CollisionLayers>,
        sensor: Maybe<Marker>,
        events_enabled: Maybe<Marker>,
        loading: Maybe<Marker>,
        hook: Maybe<Hook>,
        field: Maybe<Function>,
        #[serde(rename = "collider")]
        stored_collider: Maybe<Collider>,
        computed_mass: Maybe<f32>,
        computed_center: Maybe<Vec3>,
        computed_inertia: Maybe<AngularInertia>,
        body: Maybe<RigidBody>,
        joint_disabled: Maybe<Marker>,
        distance_joint: Maybe<DistanceJoint>,
        spherical_joint: Maybe<SphericalJoint>,
        revolute_joint: Maybe<RevoluteJoint>,
        prismatic_joint: Maybe<PrismaticJoint>,
        fixed_joint: Maybe<FixedJoint>,
    } ..(Default::default())
    LockedAxes => crate::LockedAxes { translation: [bool; 3], rotation: [bool; 3] }
    Friction => crate::Friction {
        dynamic_coefficient: f32,
        static_coefficient: f32,
        combine_rule: CoefficientCombine,
    }
    Restitution => crate::Restitution { coefficient: f32, combine_rule: CoefficientCombine }
    CollisionLayers => crate::CollisionLayers { memberships: u32, filters: u32 }
    AngularInertia => crate::ComputedAngularInertia { principal: Vec3, local_frame: Quat }
}

enums! {
    RigidBody => crate::RigidBody { Dynamic, Static, Kinematic }
    CoefficientCombine => crate::CoefficientCombine { Average, GeometricMean, Min, Multiply, Max }
    Collider => crate::rewind::StoredCollider { Sound(index: u32), Refused(shape: Shape) }
}

newtypes! {
    Entity => ChildOf;
    u32 => crate::LayerMask;
    u64 => crate::PhysicsId;
    f32 => crate::Mass, crate::GravityScale, crate::LinearDamping, crate::AngularDamping,
        crate::ColliderDensity, crate::RollingResistance, crate::ComputedMass;
    Vec3 => crate::Position, crate::LinearVelocity, crate::AngularVelocity, crate::ConstantForce,
        crate::ConstantTorque, crate::ComputedCenterOfMass;
    Quat => crate::Rotation;
    Integrator => crate::BodyIntegrator;
    Hook => crate::ContactHook;
    Function => crate::ForceField;
}

/// A component with no fields.
#[derive(Deserialize)]
pub struct Marker;

macro_rules! markers {
    ($($today:path),* $(,)?) => {$(
        impl Upgrade<$today> for Marker {
            fn upgrade(self) -> $today {
                $today
            }
        }
    )*};
}

markers!(
    crate::components::Tracked,
    crate::Sleeping,
    crate::Teleport,
    crate::SleepingDisabled,
    crate::Sensor,
    crate::CollisionEventsEnabled,
    crate::ColliderLoading,
    crate::JointDisabled,
    crate::NoTransformEasing,
    crate::gameplay::rope::RopePart,
);

impl Upgrade<Name> for String {
    fn upgrade(self) -> Name {
        self.into()
    }
}

impl Upgrade<Transform> for (Vec3, Quat, Vec3) {
    fn upgrade(self) -> Transform {
        let (translation, rotation, scale) = self;
        Transform {
            translation,
            rotation,
            scale,
        }
    }
}

impl Upgrade<Disabled> for bool {
    fn upgrade(self) -> Disabled {
        Disabled
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LastSynced {
    position: Vec3,
    linear_velocity: Vec3,
    angular_velocity: Vec3,
    local_translation: Vec3,
    rotation: Quat,
    local_rotation: Quat,
    local_scale: Vec3,
    asleep: bool,
    #[serde(rename = "is_far")]
    _was_warned: bool,
    id: u32,
}

impl Upgrade<crate::components::LastSynced> for LastSynced {
    fn upgrade(self) -> crate::components::LastSynced {
        crate::components::LastSynced {
            position: self.position,
            linear_velocity: self.linear_velocity,
            angular_velocity: self.angular_velocity,
            local_translation: self.local_translation,
            exact_translation: self.local_translation.upgrade(),
            rotation: self.rotation,
            local_rotation: self.local_rotation,
            local_scale: self.local_scale,
            asleep: self.asleep,
            id: self.id.upgrade(),
        }
    }
}
