//! [`LockedAxes`], which keeps a body from moving along or turning about some axes.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use crate::simulation::AxisLocks;

/// The world axes that a dynamic body cannot move along or turn about.
///
/// ```
/// # use bevy_impetus::prelude::*;
/// let upright = LockedAxes::new().lock_rotation_x().lock_rotation_z();
/// assert_eq!(upright, LockedAxes::ROTATION_LOCKED.unlock_rotation_y());
/// ```
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct LockedAxes {
    pub(crate) translation: [bool; 3],
    pub(crate) rotation: [bool; 3],
}

/// Adds the three methods of each axis.
macro_rules! axes {
    ($($field:ident[$index:literal], $motion:literal: $lock:ident $unlock:ident $is_locked:ident;)*) => {$(
        #[doc = concat!("Forbids ", $motion, ".")]
        pub const fn $lock(mut self) -> Self {
            self.$field[$index] = true;
            self
        }

        #[doc = concat!("Allows ", $motion, ".")]
        pub const fn $unlock(mut self) -> Self {
            self.$field[$index] = false;
            self
        }

        #[doc = concat!("Whether ", $motion, " is forbidden.")]
        pub const fn $is_locked(&self) -> bool {
            self.$field[$index]
        }
    )*};
}

impl LockedAxes {
    /// It can only turn.
    pub const TRANSLATION_LOCKED: Self = Self::whole(true, false);
    /// It cannot turn.
    pub const ROTATION_LOCKED: Self = Self::whole(false, true);
    /// It cannot move at all.
    pub const ALL_LOCKED: Self = Self::whole(true, true);

    /// Nothing is locked.
    pub const fn new() -> Self {
        Self::whole(false, false)
    }

    const fn whole(translation: bool, rotation: bool) -> Self {
        Self {
            translation: [translation; 3],
            rotation: [rotation; 3],
        }
    }

    axes! {
        translation[0], "moving along X": lock_translation_x unlock_translation_x is_translation_x_locked;
        translation[1], "moving along Y": lock_translation_y unlock_translation_y is_translation_y_locked;
        translation[2], "moving along Z": lock_translation_z unlock_translation_z is_translation_z_locked;
        rotation[0], "turning about X": lock_rotation_x unlock_rotation_x is_rotation_x_locked;
        rotation[1], "turning about Y": lock_rotation_y unlock_rotation_y is_rotation_y_locked;
        rotation[2], "turning about Z": lock_rotation_z unlock_rotation_z is_rotation_z_locked;
    }
}

impl From<LockedAxes> for AxisLocks {
    fn from(locked: LockedAxes) -> Self {
        Self {
            translation: locked.translation,
            rotation: locked.rotation,
        }
    }
}
