//! The mass that a game gives a body, and the mass properties that it is simulated with.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::collider::Collider;
use super::primitives::IntoCollider;
use crate::geometry::MassProperties;
use crate::math::Rot;

/// A body's mass in kilograms. It overrides the mass computed from the colliders' densities, and their inertia is
/// rescaled to match.
#[derive(
    Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Serialize, Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Mass(pub f32);

/// A body's centre of mass, in metres from its origin along its own axes. It overrides the colliders' centre, and may
/// lie outside them. It does not change the inertia, and the `Transform`'s scale does not change it.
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
pub struct CenterOfMass(pub Vec3);

impl CenterOfMass {
    /// At the body's origin.
    pub const ZERO: Self = Self(Vec3::ZERO);

    /// At these coordinates.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self(Vec3::new(x, y, z))
    }
}

/// A body's inertia about its centre of mass. It overrides the colliders' inertia, and neither [`Mass`] nor the
/// `Transform`'s scale changes it.
///
/// A moment of zero or infinity locks its axis: a dynamic body has no spin about it. Unlike those of
/// [`LockedAxes`](crate::LockedAxes), that axis turns with the body.
///
/// Contacts cannot hold up a body whose corners turn too easily. So a moment is at least a thirtieth of the mass times
/// the squared distance from its axis to the colliders' corners. [`ComputedAngularInertia`] shows the result.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct AngularInertia {
    /// The principal moments, in kilogram square metres.
    pub principal: Vec3,
    /// The rotation from their axes to the body's.
    pub local_frame: Quat,
}

impl AngularInertia {
    /// Locks all three axes.
    pub const ZERO: Self = Self::new(Vec3::ZERO);

    /// These moments about the body's own axes.
    pub const fn new(principal: Vec3) -> Self {
        Self::new_with_local_frame(principal, Quat::IDENTITY)
    }

    /// These moments about rotated axes.
    pub const fn new_with_local_frame(principal: Vec3, local_frame: Quat) -> Self {
        Self {
            principal,
            local_frame,
        }
    }

    /// From a symmetric tensor in the body's own axes.
    pub fn from_tensor(tensor: Mat3) -> Self {
        if !tensor.is_finite() {
            return Self::new(Vec3::NAN);
        }
        Self::of(MassProperties::from_tensor(
            1.0,
            default(),
            tensor.as_dmat3(),
        ))
    }

    /// The same as [`Self::from_tensor`].
    pub fn from_mat3_unchecked(tensor: Mat3) -> Self {
        Self::from_tensor(tensor)
    }

    /// The tensor in the body's own axes.
    pub fn tensor(self) -> Mat3 {
        let axes = Rot::from(self.local_frame).to_mat3();
        axes * Mat3::from_diagonal(self.principal) * axes.transpose()
    }

    fn of(solid: MassProperties) -> Self {
        Self::new_with_local_frame(solid.inertia, solid.frame.rotation.into())
    }
}

/// All of a body's mass properties. A body that has them needs no collider.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// let weight = MassPropertiesBundle::from_shape(&Cuboid::new(1.0, 2.0, 3.0), 10.0);
/// assert_eq!(weight.mass, Mass(60.0));
/// # World::new().spawn((RigidBody::Dynamic, weight));
/// ```
#[derive(Bundle, Clone, Copy, Debug, PartialEq)]
pub struct MassPropertiesBundle {
    /// The mass.
    pub mass: Mass,
    /// The inertia about the centre of mass.
    pub angular_inertia: AngularInertia,
    /// The centre of mass.
    pub center_of_mass: CenterOfMass,
}

impl MassPropertiesBundle {
    /// Those of a [`Collider`] or one of Bevy's primitives, at a density in kilograms per cubic metre. An invalid
    /// shape gives a mass that is not a number, which is reported once a body has it.
    pub fn from_shape(shape: &impl IntoCollider, density: f32) -> Self {
        let invalid = MassProperties {
            mass: f32::NAN,
            ..default()
        };
        let solid = shape
            .collider()
            .solid()
            .map_or(invalid, |it| it.mass.scaled(density));
        Self {
            mass: Mass(solid.mass),
            angular_inertia: AngularInertia::of(solid),
            center_of_mass: CenterOfMass(solid.frame.position),
        }
    }
}

impl IntoCollider for Collider {
    fn collider(&self) -> Collider {
        self.clone()
    }
}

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

    /// One over the mass, or zero if there is none.
    pub fn inverse(self) -> f32 {
        if self.0 > 0.0 { self.0.recip() } else { 0.0 }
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
        AngularInertia::new_with_local_frame(self.principal, self.local_frame).tensor()
    }

    /// The inverse of the tensor, or zero if there is none.
    pub fn inverse(self) -> Mat3 {
        let inverse = Vec3::select(
            self.principal.cmpgt(Vec3::ZERO),
            self.principal.recip(),
            Vec3::ZERO,
        );
        AngularInertia::new_with_local_frame(inverse, self.local_frame).tensor()
    }

    /// The same inertia with its axes rotated. Given the body's rotation, its tensor is then in world axes.
    #[must_use]
    pub fn rotated(self, rotation: Quat) -> Self {
        let local_frame = (Rot::from(rotation) * Rot::from(self.local_frame)).into();
        Self {
            local_frame,
            ..self
        }
    }
}
