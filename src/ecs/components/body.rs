use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::link::redefine_body;
use super::{ComputedAngularInertia, ComputedCenterOfMass, ComputedMass, Seen};
use crate::ecs::inbox::{Inbox, redefine};
use crate::simulation::BodyKind;

/// Makes an entity a body. Its shape is its own [`Collider`](super::Collider) and those of its
/// descendants. Insert it again to change the kind.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(immutable, on_insert = redefine_body, on_remove = redefine_body)]
#[require(Seen, ComputedMass, ComputedCenterOfMass, ComputedAngularInertia)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum RigidBody {
    /// Moved by gravity, forces, contacts and joints.
    #[default]
    Dynamic,
    /// Stays where it is put.
    Static,
    /// Moves by its velocities or by writes to its `Transform`, and pushes dynamic bodies aside.
    Kinematic,
}

impl From<RigidBody> for BodyKind {
    fn from(body: RigidBody) -> Self {
        match body {
            RigidBody::Dynamic => Self::Dynamic,
            RigidBody::Static => Self::Static,
            RigidBody::Kinematic => Self::Kinematic,
        }
    }
}

impl From<BodyKind> for RigidBody {
    fn from(kind: BodyKind) -> Self {
        match kind {
            BodyKind::Dynamic => Self::Dynamic,
            BodyKind::Static => Self::Static,
            BodyKind::Kinematic => Self::Kinematic,
        }
    }
}

/// Exactly where a body's origin is in the world. Writing it teleports a body of any kind, and wins
/// over a write to `Transform::translation`.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Position(pub Vec3);

/// Exactly how a body is turned in the world. Writing it turns a body of any kind at once, and wins
/// over a write to `Transform::rotation`.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Rotation(pub Quat);

/// Insert this along with a write to a `Transform`, and the kinematic bodies at or below the entity
/// jump to their new poses instead of moving there. It is removed once the write is taken in.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(storage = "SparseSet", on_add = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Teleport;

/// Has the kinematic bodies at or below this entity move to wherever their `Transform`s are put,
/// however far that is. Without it, a write that would speed one up by 30 m/s at once is a teleport.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct NoAutoTeleport;

/// Keeps a body's `Transform` at its exact pose, rather than between the last two steps.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct NoTransformEasing;

/// The velocity of a body's centre of mass, in world axes and metres per second.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct LinearVelocity(pub Vec3);

impl LinearVelocity {
    /// At rest.
    pub const ZERO: Self = Self(Vec3::ZERO);
}

/// A body's spin, in world axes and radians per second.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct AngularVelocity(pub Vec3);

impl AngularVelocity {
    /// Not turning.
    pub const ZERO: Self = Self(Vec3::ZERO);
}

/// Multiplies [`Gravity`](crate::Gravity) for one body.
#[derive(
    Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Serialize, Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct GravityScale(pub f32);

impl Default for GravityScale {
    fn default() -> Self {
        Self(1.0)
    }
}

/// The rate, per second, at which a dynamic body's [`LinearVelocity`] decays.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct LinearDamping(pub f32);

/// The rate, per second, at which a dynamic body's [`AngularVelocity`] decays.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct AngularDamping(pub f32);

/// Marks a body that has come to rest and costs nothing until it is disturbed.
///
/// Bodies that touch or are joined sleep and wake together. Remove this to wake them, or insert it
/// to put them to sleep at the end of the next step.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(storage = "SparseSet", on_add = note_sleep::<true>, on_remove = note_sleep::<false>)]
// A copy is put elsewhere, where nothing may bear it.
#[component(clone_behavior = Ignore)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Sleeping;

/// The plugin updates [`Seen`] before it moves the marker, so only the game's doing is noted.
fn note_sleep<const ASLEEP: bool>(mut world: DeferredWorld, context: HookContext) {
    if world
        .get::<Seen>(context.entity)
        .is_some_and(|seen| seen.asleep != ASLEEP)
        && let Some(mut inbox) = world.get_resource_mut::<Inbox>()
    {
        inbox.moved.push(context.entity);
    }
}

/// Keeps a body awake, and with it all that it touches.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct SleepingDisabled;
