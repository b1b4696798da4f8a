//! Carries out Tnua's changes of velocity, and its own gravity.

use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::data_for_backends::{TnuaGravity, TnuaMotor, TnuaToggle};

use super::tracker::{Characters, GRAVITY};
use crate::validation::{MAX_SPEED, Quantity};
use crate::{AngularVelocity, Forces, LinearVelocity, ProblemReporter, RigidBody};

const BOOST: Quantity = Quantity::signed("the boost of Tnua's motor", MAX_SPEED);
const ACCELERATION: Quantity = Quantity::signed("the acceleration of Tnua's motor", MAX_SPEED);

pub fn drive(
    motors: Query<(Entity, &TnuaMotor)>,
    mut bodies: ParamSet<(
        Query<(&mut LinearVelocity, &mut AngularVelocity)>,
        Query<Forces>,
    )>,
    characters: Characters,
    mut problems: ProblemReporter,
) {
    for (entity, motor) in &motors {
        let is_on = characters.toggle(entity) == TnuaToggle::Enabled;
        let body = characters.body(entity);
        let Some(body) = body.filter(|it| is_on && it.kind == RigidBody::Dynamic) else {
            problems.skip(entity);
            continue;
        };
        // A bad part is left out, and the rest still acts.
        let [boost, acceleration, spin] = [
            BOOST.check_each(motor.lin.boost),
            ACCELERATION.check_each(motor.lin.acceleration),
            BOOST.check_each(motor.ang.calc_boost(body.time_step)),
        ]
        .map(|checked| problems.check(entity, checked).unwrap_or_default());
        if let Ok((mut linear, mut angular)) = bodies.p0().get_mut(entity) {
            linear.set_if_neq(LinearVelocity(linear.0 + boost));
            angular.set_if_neq(AngularVelocity(angular.0 + spin));
        }
        // As a force it acts in every substep, so it cancels gravity all through the step.
        if let Ok(mut forces) = bodies.p1().get_mut(entity) {
            forces.apply_force(acceleration * body.mass);
        }
    }
}

/// Makes up the difference from the simulation's gravity, so the body's `GravityScale` stays the game's.
pub fn pull(
    mut bodies: Query<(Entity, &TnuaGravity, Forces)>,
    characters: Characters,
    mut problems: ProblemReporter,
) {
    for (entity, gravity, mut forces) in &mut bodies {
        let Some(body) = characters.body(entity) else {
            problems.skip(entity);
            continue;
        };
        if let Some(gravity) = problems.check(entity, GRAVITY.check_each(gravity.0)) {
            forces.apply_force((gravity - characters.simulated_gravity(&body)) * body.mass);
        }
    }
}
