//! Validates a body's properties, and turns them into the simulation's definition of it.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::components::*;
use crate::simulation::{BodyDef, BodyKind, Push};
use crate::validation::{self, Checked};

macro_rules! definition {
    ($($field:ident: $Type:ident,)*) => {
        #[derive(QueryData)]
        pub struct Definition {
            entity: Entity,
            body: Option<&'static RigidBody>,
            $($field: Option<&'static $Type>,)*
        }
    };
}

with_properties!(definition! {});

impl DefinitionItem<'_, '_> {
    /// A dynamic body is held still while it waits for a collider.
    pub fn kind(&self, is_waiting: bool) -> BodyKind {
        match self.body {
            Some(RigidBody::Dynamic) if is_waiting => BodyKind::Static,
            Some(&body) => body.into(),
            None => BodyKind::Static,
        }
    }

    /// The body and its constant load.
    pub fn check(&self, kind: BodyKind) -> Checked<(BodyDef, Push)> {
        let Self {
            entity,
            body: _,
            mass,
            gravity_scale,
            linear_damping,
            angular_damping,
            locked_axes,
            constant_force,
            constant_torque,
            integrator,
            sleeping_disabled,
        } = *self;
        let def = BodyDef {
            kind,
            mass: mass
                .map(|mass| validation::MASS.check(mass.0))
                .transpose()?,
            gravity_scale: validation::GRAVITY_SCALE.check(*or_default(gravity_scale))?,
            linear_damping: validation::LINEAR_DAMPING.check(*or_default(linear_damping))?,
            angular_damping: validation::ANGULAR_DAMPING.check(*or_default(angular_damping))?,
            locks: or_default(locked_axes).into(),
            integrator: integrator.map(|own| own.0),
            tag: entity.to_bits(),
            can_sleep: sleeping_disabled.is_none(),
        };
        let force = validation::CONSTANT_FORCE.check_each(*or_default(constant_force))?;
        let torque = validation::CONSTANT_TORQUE.check_each(*or_default(constant_torque))?;
        Ok((
            def,
            Push {
                force,
                torque,
                ..default()
            },
        ))
    }
}

fn or_default<T: Copy + Default>(component: Option<&T>) -> T {
    component.copied().unwrap_or_default()
}
