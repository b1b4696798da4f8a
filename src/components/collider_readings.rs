//! What the plugin tells a game about its colliders. Writing to these has no effect on the simulation.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;

use crate::math::Aabb;

/// The [`RigidBody`](super::RigidBody) that a collider belongs to. A collider with no body has none.
///
/// Just query it. The plugin adds it at its next sync, once any system or query has named the type.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ColliderOf {
    /// It may be the collider's own entity.
    #[entities]
    pub body: Entity,
}

/// The colliders of a [`RigidBody`](super::RigidBody) that has any. It is added as [`ColliderOf`] is.
#[derive(Component, Reflect, Clone, Debug, Default, Deref, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct RigidBodyColliders(#[entities] pub(crate) Vec<Entity>);

impl<'a> IntoIterator for &'a RigidBodyColliders {
    type Item = Entity;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Entity>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.as_slice().iter().copied()
    }
}

/// Add this to a collider or a body, and it lists the colliders that touch it after each step.
#[derive(Component, Reflect, Clone, Debug, Default, Deref, DerefMut, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct CollidingEntities(pub EntityHashSet);

/// A box in world axes around a collider and its margin, as of the last step. It is added as [`ColliderOf`] is.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[component(clone_behavior = Ignore)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ColliderAabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The opposite corner.
    pub max: Vec3,
}

impl Default for ColliderAabb {
    fn default() -> Self {
        Self::INVALID
    }
}

impl ColliderAabb {
    /// The box that holds nothing. Merging it with another gives that one.
    pub const INVALID: Self = Self::from_min_max(Vec3::INFINITY, Vec3::NEG_INFINITY);

    pub(crate) fn of(aabb: Option<Aabb>) -> Self {
        aabb.map_or(Self::INVALID, |it| Self::from_min_max(it.min, it.max))
    }

    /// From its middle and half its size.
    pub fn new(center: Vec3, half_size: Vec3) -> Self {
        Self::from_min_max(center, center).grow(half_size)
    }

    /// From two opposite corners.
    pub const fn from_min_max(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// Its middle.
    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The lengths of its edges.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The smallest box around both.
    pub fn merged(self, other: Self) -> Self {
        Self::from_min_max(self.min.min(other.min), self.max.max(other.max))
    }

    /// With each face moved outward by this much.
    pub fn grow(&self, amount: Vec3) -> Self {
        Self::from_min_max(self.min - amount, self.max + amount)
    }

    /// With each face moved inward by this much.
    pub fn shrink(&self, amount: Vec3) -> Self {
        self.grow(-amount)
    }

    /// Whether the two share a point.
    pub fn intersects(&self, other: &Self) -> bool {
        self.min.max(other.min).cmple(self.max.min(other.max)).all()
    }

    /// Whether all of the other is inside this one.
    pub fn contains(&self, other: &Self) -> bool {
        self.merged(*other) == *self
    }
}
