//! The mass that a game gives a body, and the mass properties that it is simulated with.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use crate::math::Rot;

/// A body's mass in kilograms. It overrides the mass computed from the colliders' densities, and the inertia is
/// rescaled to match.
#[derive(
    Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Serialize, Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Mass(pub f32);

/// A collider's density, in kilograms per cubic metre. A collider without this component uses its body's, or else 1.
/// To change it, insert it again.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ColliderDensity(pub f32);

impl Default for ColliderDensity {
    fn default() -> Self {
        Self(1.0)
    }
}

/// The mass that a body is simulated with. It is zero for a static body, and until a new one has
/// been synced in.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ComputedMass(pub(crate) f32);

impl ComputedMass {
    /// In kilograms.
    pub fn value(self) -> f32 {
        self.0
    }
}

/// A body's centre of mass, in its own frame.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ComputedCenterOfMass(pub(crate) Vec3);

/// A body's inertia about its centre of mass, in kilogram square metres.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ComputedAngularInertia {
    pub(crate) principal: Vec3,
    pub(crate) local_frame: Quat,
}

impl ComputedAngularInertia {
    /// The principal moments, and the rotation from their axes to the body's.
    pub fn principal_angular_inertia_with_local_frame(self) -> (Vec3, Quat) {
        (self.principal, self.local_frame)
    }

    /// The tensor in the body's own axes.
    pub fn tensor(self) -> Mat3 {
        let axes = Rot::from(self.local_frame).to_mat3();
        axes * Mat3::from_diagonal(self.principal) * axes.transpose()
    }
}
