//! [`PhysicsError`], which says what could not be simulated as it was given.

use std::fmt;

use bevy::prelude::*;

use crate::components::PhysicsId;
use crate::geometry::ShapeError;

/// A message sent when something could not be simulated as it was given. It is logged too.
///
/// An invalid body, collider or joint is left out while the rest keeps running, and comes back once it is corrected.
/// An invalid setting keeps its last valid value. Each problem is reported once, however long it lasts.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhysicsError {
    /// The entity at fault; for a setting, the [`SeparateWorld`](crate::SeparateWorld), or `None` in the main one.
    pub entity: Option<Entity>,
    /// The entity's name, if it has one.
    pub name: Option<Name>,
    /// What is wrong.
    pub problem: PhysicsProblem,
}

impl PhysicsError {
    /// Logs a problem with an entity and sends it as a message, as the plugin does with its own. The caller must make
    /// sure that a lasting problem is reported only once.
    pub fn report(world: &mut World, entity: Entity, problem: PhysicsProblem) {
        let error = Self {
            entity: Some(entity),
            name: world.get(entity).cloned(),
            problem,
        };
        error.log();
        world.write_message(error);
    }

    pub(crate) fn log(&self) {
        let level = if self.problem.is_warning() {
            log::Level::Warn
        } else {
            log::Level::Error
        };
        log::log!(level, "{self}");
    }
}

impl fmt::Display for PhysicsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.entity, &self.name) {
            // The file and the node say more than the entity.
            _ if matches!(
                self.problem,
                PhysicsProblem::Gltf(_) | PhysicsProblem::GltfApproximated(_)
            ) =>
            {
                return write!(f, "{}", self.problem);
            }
            (Some(entity), Some(name)) => write!(f, "\"{name}\" (entity {entity})")?,
            (Some(entity), None) => write!(f, "entity {entity}")?,
            (None, _) => write!(f, "physics settings")?,
        }
        write!(f, ": {}", self.problem)
    }
}

impl std::error::Error for PhysicsError {}

/// What a [`PhysicsError`] is about.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PhysicsProblem {
    /// A number is outside its range, or is not a number.
    #[error("{quantity} is {value:?}, but must be from {min:?} to {max:?}")]
    OutOfRange {
        /// What the number stands for.
        quantity: &'static str,
        /// The number, or the first faulty component of a vector.
        value: f32,
        /// The minimum allowed value.
        min: f32,
        /// The maximum allowed value.
        max: f32,
    },
    /// The named quaternion or axis is zero or not finite, so it cannot be normalised.
    #[error("{0} is zero or not finite")]
    NoDirection(&'static str),
    /// A collider's shape cannot be used.
    #[error("the collider cannot be used: {0}")]
    Shape(ShapeError),
    /// A value in a [`ContactData`](crate::ContactData) cannot be serialised and read back.
    #[error("the contact data cannot be stored: {0}")]
    UnstorableData(String),
    /// A joint connects a body to itself.
    #[error("the joint joins a body to itself")]
    JoinedToItself,
    /// A joint's two bodies are in different [worlds](crate::SeparateWorld).
    #[error("the joint's bodies are in different physics worlds")]
    JoinedAcrossWorlds,
    /// An entity has more than one joint component.
    #[error("it has several joints, and each needs an entity of its own")]
    SeveralJoints,
    /// A joint's motor or spring, or a wheel, has fields that do not go together.
    #[error("{0}")]
    ConflictingFields(&'static str),
    /// The rows of a [`CustomJoint`](crate::CustomJoint) cannot be used.
    #[error("the joint's constraint {0}")]
    BadConstraint(&'static str),
    /// A rope cannot reach from its start to its end.
    #[error("the rope is {length} m long, but its ends are {gap} m apart")]
    RopeTooShort {
        /// In metres.
        length: f32,
        /// The distance between its ends.
        gap: f32,
    },
    /// A rope's end is tied to this entity, which was despawned or has no `RigidBody`.
    #[error("the rope is tied to entity {0}, which is not a body")]
    RopeTiedToNoBody(Entity),
    /// A [`Fluid`](crate::Fluid) is on a collider that is [flat](crate::Collider::is_flat).
    #[error(
        "a fluid cannot fill a flat shape: use one with volume, such as a cuboid or a half-space"
    )]
    FlatFluid,
    /// A skinned ragdoll cannot be fitted to its character. The text says why, and names any bone at fault.
    #[error("the ragdoll cannot be made: {0}")]
    Ragdoll(String),
    /// An entity is its own ancestor.
    #[error("its chain of parents does not end")]
    EndlessHierarchy,
    /// The entity has no pose, because a `Transform` above it holds a bad number.
    #[error("an ancestor's `Transform` is out of range or not finite")]
    InvalidAncestor,
    /// A body's motion became infinite or NaN, or took it out of the world. It was stopped at its last valid pose.
    #[error(
        "its motion stopped being finite or left the world, so it was stopped at its last good pose"
    )]
    Diverged,
    /// The entity's `Transform`, or an ancestor's, has a scale of zero along some axis.
    #[error("its scale or an ancestor's is zero along an axis, which leaves it no volume")]
    Flattened,
    /// The entity is one of this many dynamic bodies that overlap deeply in the same place. This is only a warning:
    /// they move apart, and pass through each other until they have room.
    #[error(
        "it is one of {0} dynamic bodies in the same place, which will pass through each other until \
         they have moved apart: give each a position of its own, as with a `Transform`"
    )]
    Heaped(usize),
    /// Another entity has the same [`PhysicsId`]. This is only a warning.
    #[error("another entity has its id {}, so the results depend on which was spawned first", .0.0)]
    SharedId(PhysicsId),
    /// A snapshot read from bytes gave the entity the named component, but this app did not supply its function.
    #[error(
        "its {0} does nothing, since bytes cannot hold a function: before restoring, give one to \
         an entity with the same `PhysicsId` or name"
    )]
    MissingFunction(&'static str),
    /// Some of a glTF file's physics is invalid or unsupported, and is left out. The text names the file and the node.
    #[error("{0}")]
    Gltf(String),
    /// Some of a glTF file's physics is not simulated exactly as it is written. This is only a warning.
    #[error("{0}")]
    GltfApproximated(String),
}

impl PhysicsProblem {
    /// Whether this is only a warning, so everything is still simulated.
    pub fn is_warning(&self) -> bool {
        matches!(
            self,
            Self::Heaped(_) | Self::SharedId(_) | Self::GltfApproximated(_)
        )
    }
}
