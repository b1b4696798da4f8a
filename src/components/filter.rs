//! Collision filtering: layers, sensors, and which colliders send events.

use std::ops::{BitAnd, BitOr, Not};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;

/// Makes a collider detect overlaps instead of colliding. A sensor has no mass, and always sends
/// [`CollisionStart`](crate::CollisionStart) and [`CollisionEnd`](crate::CollisionEnd).
///
/// On a body with no collider on its own entity, it turns all the body's colliders into sensors.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Sensor;

/// Enables [`CollisionStart`](crate::CollisionStart) and [`CollisionEnd`](crate::CollisionEnd) for a collider, or for
/// all of a body's colliders.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct CollisionEventsEnabled;

/// Decides which colliders interact. Two colliders interact only if each is a member of a layer in the other's
/// filters. A collider without this component uses its body's. If neither has one, it is in the first layer and
/// interacts with all layers. To change it, insert it again.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct CollisionLayers {
    /// The layers that it is in.
    pub memberships: LayerMask,
    /// The layers that it interacts with.
    pub filters: LayerMask,
}

impl CollisionLayers {
    /// In the first layer, and interacts with all layers.
    pub const DEFAULT: Self = Self::from_bits(LayerMask::DEFAULT.0, u32::MAX);
    /// In all layers, and interacts with all layers.
    pub const ALL: Self = Self::from_bits(u32::MAX, u32::MAX);
    /// In no layer, and interacts with nothing.
    pub const NONE: Self = Self::from_bits(0, 0);

    /// Each argument can be a bit mask, a [`PhysicsLayer`], or an array of either.
    pub fn new(memberships: impl Into<LayerMask>, filters: impl Into<LayerMask>) -> Self {
        Self::from_bits(memberships.into().0, filters.into().0)
    }

    /// Each argument is a bit mask, with one bit per layer.
    pub const fn from_bits(memberships: u32, filters: u32) -> Self {
        Self {
            memberships: LayerMask(memberships),
            filters: LayerMask(filters),
        }
    }

    /// Whether colliders with these two sets of layers interact.
    pub fn interacts_with(self, other: Self) -> bool {
        self.memberships & other.filters != LayerMask::NONE
            && other.memberships & self.filters != LayerMask::NONE
    }
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A set of the 32 layers, with a bit for each.
#[derive(
    Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash, Deref, DerefMut, Serialize, Deserialize,
)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct LayerMask(pub u32);

impl LayerMask {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);
    /// The first layer, which colliders are in by default.
    pub const DEFAULT: Self = Self(1);
}

/// Lets a game name its layers.
///
/// ```
/// # use bevy_impetus::prelude::*;
/// #[derive(Clone, Copy)]
/// enum Layer { Level, Player, Enemy }
///
/// impl PhysicsLayer for Layer {
///     fn to_bits(&self) -> u32 { 1 << *self as u32 }
/// }
///
/// let player = CollisionLayers::new(Layer::Player, [Layer::Level, Layer::Enemy]);
/// assert!(player.interacts_with(CollisionLayers::default()) && !player.interacts_with(player));
/// ```
pub trait PhysicsLayer {
    /// The layer's bit.
    fn to_bits(&self) -> u32;
}

impl From<u32> for LayerMask {
    fn from(bits: u32) -> Self {
        Self(bits)
    }
}

impl From<LayerMask> for u32 {
    fn from(mask: LayerMask) -> Self {
        mask.0
    }
}

impl<L: PhysicsLayer> From<L> for LayerMask {
    fn from(layer: L) -> Self {
        Self(layer.to_bits())
    }
}

impl<L: Into<Self>, const N: usize> From<[L; N]> for LayerMask {
    fn from(layers: [L; N]) -> Self {
        layers.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl<L: Into<Self>> BitOr<L> for LayerMask {
    type Output = Self;

    fn bitor(self, other: L) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<L: Into<Self>> BitAnd<L> for LayerMask {
    type Output = Self;

    fn bitand(self, other: L) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl Not for LayerMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
