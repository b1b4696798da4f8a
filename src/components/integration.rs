//! A body's own integrator, and forces that depend on a body's state.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::last_synced::Tracked;
use crate::math::DVec3;
use crate::simulation::{Field, Integrator, Sample};

/// Overrides the [`Integrator`] in [`PhysicsSettings`](crate::PhysicsSettings) for this body.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct BodyIntegrator(pub Integrator);

/// A force on every dynamic body, as a function of its position and velocity. Put it on any entity of their
/// world. Inserting or removing one wakes them all.
///
/// The function must depend only on the sample and the values that it captured. An [`Integrator`] calls it for states
/// between steps, and history calls it again in a replay. An infinite or NaN force is treated as zero.
///
/// ```
/// # use bevy_impetus::prelude::*;
/// let planet = ForceField::new(|body| -body.position.normalize() * body.mass * 400.0 / body.position.length_squared());
/// let air = ForceField::new(|body| -0.02 * body.velocity * body.velocity.length());
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[require(Tracked)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ForceField(pub(crate) Field);

/// The body state that is passed to a [`ForceField`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FieldSample {
    /// The body.
    pub entity: Entity,
    /// [`Self::exact_position`], rounded. It is not relative to the [origin](crate::PhysicsOrigin), so moving that
    /// changes no force.
    pub position: Vec3,
    /// The place of its centre of mass in the world.
    pub exact_position: DVec3,
    /// The velocity of its centre of mass.
    pub velocity: Vec3,
    /// Its mass, in kilograms.
    pub mass: f32,
}

impl ForceField {
    /// `force` returns the force in newtons. It is applied at the centre of mass.
    pub fn new(force: impl Fn(FieldSample) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Field::new(move |sample: Sample| {
            force(FieldSample {
                entity: Entity::try_from_bits(sample.tag).unwrap_or(Entity::PLACEHOLDER),
                position: sample.position.as_vec3(),
                exact_position: sample.position,
                velocity: sample.velocity,
                mass: sample.mass,
            })
        }))
    }
}
