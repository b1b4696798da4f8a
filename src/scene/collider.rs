//! Checks the extra colliders that a file's body has in addition to its own shape.

use super::fault::{Checked, Fault, number, optional};
use super::shape::{Colliders, pose};
use super::surface::Surface;
use super::{fluid, format};
use crate::math::Pose;
use crate::{Collider, ColliderDensity, validation};

/// A checked collider that becomes a child of its body.
#[derive(Clone, Debug)]
pub struct ChildCollider {
    pub collider: Collider,
    /// In the body's frame.
    pub pose: Pose,
    pub density: Option<ColliderDensity>,
    pub surface: Surface,
}

impl ChildCollider {
    /// `inherited` is the density of the body.
    pub fn check(
        entry: &format::Body,
        inherited: Option<f32>,
        colliders: &mut Colliders,
    ) -> Checked<Self> {
        if let Some(field) = field_of_a_body(entry) {
            let cause = format_args!("`{field}` belongs to the body, not to one of its colliders");
            return Err(Fault::of(field, cause));
        }
        let density = optional("density", entry.density, number(validation::DENSITY))?;
        let shape = entry
            .shape
            .as_ref()
            .ok_or_else(|| Fault::missing("shape"))?;
        let collider = colliders.weighing(shape, density.or(inherited))?;
        fluid::check_shape(entry, &collider)?;
        Ok(Self {
            collider,
            pose: pose(entry.position.map(|it| it.as_vec3()), entry.rotation)?,
            density: density.map(ColliderDensity),
            surface: Surface::check(entry)?,
        })
    }
}

/// The name of a body-only field that this entry sets. Colliders are parsed as bodies, since they share most fields.
fn field_of_a_body(entry: &format::Body) -> Option<&'static str> {
    macro_rules! first_given {
        (shared: $($shared:ident),*; own: $($field:ident),*) => {{
            let format::Body { $($shared: _,)* $($field,)* } = entry;
            None$(.or($field.as_ref().map(|_| stringify!($field))))*
        }};
    }
    first_given!(
        shared: shape, position, rotation, density, friction, static_friction, friction_combine,
            restitution, restitution_combine, rolling_resistance, sensor, events, layers,
            collides_with, one_way, conveyor, margin, collider_disabled, fluid;
        own: name, kind, vehicle, colliders, linear_velocity, angular_velocity, mass, lock_translation,
            lock_rotation, linear_damping, angular_damping, gravity_scale, force, torque, can_sleep,
            integrator, color, path, grid, center_of_mass, angular_inertia, inertia_rotation,
            max_linear_speed, max_angular_speed, dominance, sleep_threshold, disabled, local_force,
            local_torque, linear_acceleration, angular_acceleration, local_linear_acceleration,
            local_angular_acceleration
    )
}
