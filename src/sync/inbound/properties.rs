//! Validates a body's properties, and turns them into the simulation's definition of it.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::components::*;
use crate::math::Rot;
use crate::simulation::{BodyDef, BodyKind};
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
    /// A dynamic body is held still while it waits for a collider, and any body while it is disabled.
    pub fn kind(&self, is_waiting: bool) -> BodyKind {
        match self.body {
            _ if self.body_disabled.is_some() => BodyKind::Static,
            Some(RigidBody::Dynamic) if is_waiting => BodyKind::Static,
            Some(&body) => body.into(),
            None => BodyKind::Static,
        }
    }

    /// The body and its constant loads.
    pub fn check(&self, kind: BodyKind) -> Checked<(BodyDef, ConstantLoads)> {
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
            body_disabled,
            center_of_mass,
            angular_inertia,
            max_linear_speed,
            max_angular_speed,
            dominance,
            sleep_threshold,
            local_force,
            local_torque,
            linear_acceleration,
            angular_acceleration,
            local_linear_acceleration,
            local_angular_acceleration,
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
            is_disabled: body_disabled.is_some(),
            center_of_mass: center_of_mass
                .map(|it| validation::CENTER_OF_MASS.check_each(it.0))
                .transpose()?,
            inertia: angular_inertia.map(check_inertia).transpose()?,
            max_speeds: [
                validation::MAX_LINEAR_SPEED.check(*or_default(max_linear_speed))?,
                validation::MAX_ANGULAR_SPEED.check(*or_default(max_angular_speed))?,
            ],
            dominance: *or_default(dominance),
            sleep_threshold: sleep_threshold.map(check_threshold).transpose()?,
        };
        let loads = [
            Load::Central(validation::CONSTANT_FORCE.check_each(*or_default(constant_force))?),
            Load::Turning(validation::CONSTANT_TORQUE.check_each(*or_default(constant_torque))?),
            Load::LocalCentral(validation::CONSTANT_FORCE.check_each(*or_default(local_force))?),
            Load::LocalTurning(validation::CONSTANT_TORQUE.check_each(*or_default(local_torque))?),
            Load::Linear(
                validation::CONSTANT_ACCELERATION.check_each(*or_default(linear_acceleration))?,
            ),
            Load::Angular(
                validation::CONSTANT_ACCELERATION.check_each(*or_default(angular_acceleration))?,
            ),
            Load::LocalLinear(
                validation::CONSTANT_ACCELERATION
                    .check_each(*or_default(local_linear_acceleration))?,
            ),
            Load::LocalAngular(
                validation::CONSTANT_ACCELERATION
                    .check_each(*or_default(local_angular_acceleration))?,
            ),
        ];
        Ok((def, ConstantLoads::new(loads)))
    }
}

fn check_inertia(inertia: &AngularInertia) -> Checked<(Vec3, Rot)> {
    Ok((
        validation::moments(inertia.principal)?,
        validation::rotation("the inertia's frame", inertia.local_frame)?,
    ))
}

fn check_threshold(threshold: &SleepThreshold) -> Checked<[f32; 2]> {
    let check = |speed| validation::SLEEP_THRESHOLD.check(speed);
    Ok([check(threshold.linear)?, check(threshold.angular)?])
}

fn or_default<T: Copy + Default>(component: Option<&T>) -> T {
    component.copied().unwrap_or_default()
}
