//! Collision filtering: layers, sensors, and which colliders send events.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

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
    /// In all layers, but interacts with nothing. Queries still find it.
    pub const ALL_MEMBERSHIPS: Self = Self::from_bits(u32::MAX, 0);
    /// In no layer, with all layers in its filters.
    pub const ALL_FILTERS: Self = Self::from_bits(0, u32::MAX);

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
    Reflect,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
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

    /// Puts these layers in the set.
    pub fn add(&mut self, layers: impl Into<Self>) {
        *self |= layers;
    }

    /// Takes these layers out of the set.
    pub fn remove(&mut self, layers: impl Into<Self>) {
        *self &= !layers.into();
    }

    /// Whether every one of these layers is in the set.
    pub fn has_all(self, layers: impl Into<Self>) -> bool {
        layers.into().0 & !self.0 == 0
    }
}

/// Lets a game name its layers. Derive it for an enum of up to 32 variants.
///
/// ```
/// # use bevy_impetus::prelude::*;
/// #[derive(PhysicsLayer, Default)]
/// enum Layer { #[default] Level, Player, Enemy }
///
/// let player = CollisionLayers::new(Layer::Player, [Layer::Level, Layer::Enemy]);
/// assert!(player.interacts_with(CollisionLayers::default()) && !player.interacts_with(player));
/// ```
///
/// The derive refuses a variant with fields:
///
/// ```compile_fail
/// # use bevy_impetus::prelude::*;
/// #[derive(PhysicsLayer)]
/// enum Layer { Level, Team(u8) }
/// ```
pub trait PhysicsLayer {
    /// The layer's bit.
    fn to_bits(&self) -> u32;

    /// The bits of all the type's layers. Unless it is derived or overridden, that is all 32.
    fn all_bits() -> u32
    where
        Self: Sized,
    {
        u32::MAX
    }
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

// One impl for all that converts to a mask would replace the derived one, which constants need to be patterns.
impl PartialEq<u32> for LayerMask {
    fn eq(&self, bits: &u32) -> bool {
        self.0 == *bits
    }
}

impl<L: PhysicsLayer> PartialEq<L> for LayerMask {
    fn eq(&self, layer: &L) -> bool {
        self.0 == layer.to_bits()
    }
}

impl<L: Into<Self> + Copy, const N: usize> PartialEq<[L; N]> for LayerMask {
    fn eq(&self, layers: &[L; N]) -> bool {
        self.0 == Self::from(*layers).0
    }
}

/// Implements an operator and its assigning form, with anything that converts to a mask on the right.
macro_rules! bitwise {
    ($Operator:ident::$operator:ident, $Assign:ident::$assign:ident) => {
        impl<L: Into<Self>> $Operator<L> for LayerMask {
            type Output = Self;

            fn $operator(self, other: L) -> Self {
                Self(self.0.$operator(other.into().0))
            }
        }

        impl<L: Into<Self>> $Assign<L> for LayerMask {
            fn $assign(&mut self, other: L) {
                self.0.$assign(other.into().0);
            }
        }
    };
}

bitwise!(BitOr::bitor, BitOrAssign::bitor_assign);
bitwise!(BitAnd::bitand, BitAndAssign::bitand_assign);
bitwise!(BitXor::bitxor, BitXorAssign::bitxor_assign);

impl Not for LayerMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
