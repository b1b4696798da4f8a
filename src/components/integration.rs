//! A body's own integrator, and forces that depend on a body's state.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use crate::simulation::{Field, Integrator, Sample};

/// Moves this body by another [`Integrator`] than that of [`PhysicsSettings`](crate::PhysicsSettings).
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct BodyIntegrator(pub Integrator);

/// A force on every dynamic body, as a function of its place and velocity. Put it on any entity.
/// Inserting or removing one wakes all bodies.
///
/// The function must depend on nothing but the sample and the values that it was made with: an
/// [`Integrator`] asks it about states between the steps, and history asks it again. A force that is
/// not finite counts as none.
///
/// ```
/// # use bevy_impetus::prelude::*;
/// let planet = ForceField::new(|body| -body.position.normalize() * body.mass * 400.0 / body.position.length_squared());
/// let air = ForceField::new(|body| -0.02 * body.velocity * body.velocity.length());
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ForceField(pub(crate) Field);

/// The state of a body that a [`ForceField`] is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FieldSample {
    /// The body.
    pub entity: Entity,
    /// Of its centre of mass, in the world.
    pub position: Vec3,
    /// Of its centre of mass.
    pub velocity: Vec3,
    /// In kilograms.
    pub mass: f32,
}

impl ForceField {
    /// `force` gives newtons, which act at the centre of mass.
    pub fn new(force: impl Fn(FieldSample) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Field::new(move |sample: Sample| {
            force(FieldSample {
                entity: Entity::try_from_bits(sample.tag).unwrap_or(Entity::PLACEHOLDER),
                position: sample.position,
                velocity: sample.velocity,
                mass: sample.mass,
            })
        }))
    }
}
