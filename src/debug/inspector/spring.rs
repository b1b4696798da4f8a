//! The spring that drags a body while physics runs.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::mouse::{Drag, Mouse, Spring};
use crate::simulation::Body;
use crate::{Forces, PhysicsControl, PhysicsWorld};

/// Critically damped. A lone body hangs 1.6 cm below the pointer, whatever its mass.
const HERTZ: f32 = 4.0;
/// In metres per second squared: enough to lift a ragdoll by a hand, and no more.
const MOST_ACCELERATION: f32 = 1000.0;
/// Per second. Without it, a body that is held by a corner would swing for ever.
const SPIN_DAMPING: f32 = 4.0;

pub fn pull(
    mouse: Res<Mouse>,
    (physics, control): (Res<PhysicsWorld>, Res<PhysicsControl>),
    mut bodies: Query<Forces>,
) {
    let Some((
        entity,
        Drag::Spring(Spring {
            anchor,
            target: Some(target),
            ..
        }),
    )) = mouse.held()
    else {
        return;
    };
    let (Some(id), Ok(mut forces)) = (physics.body_id(entity), bodies.get_mut(entity)) else {
        return;
    };
    let state = &physics.shown().state;
    let (body, step) = (state.body(id), state.settings().time_step);
    if body.is_dynamic() && control.is_stepping() {
        let point = body.pose() * anchor;
        let arm = (point - body.frame.position).as_vec3();
        let force = force(body, arm, (target - point).as_vec3(), step);
        forces.apply_force(force);
        forces.apply_torque(arm.cross(force));
        let rotation = body.frame.rotation;
        let momentum = rotation * (body.inertia * (rotation.inverse() * body.angular_velocity));
        forces.apply_torque(-momentum * SPIN_DAMPING.min(0.5 / step));
    }
}

/// The spring is integrated implicitly, and scaled by the effective mass at the point, so it is stable for any body
/// and any time step.
fn force(body: &Body, arm: Vec3, stretch: Vec3, step: f32) -> Vec3 {
    let velocity = body.linear_velocity + body.angular_velocity.cross(arm);
    let omega = TAU * HERTZ;
    let drag = omega * (2.0 + omega * step);
    let acceleration = (omega * omega * stretch - drag * velocity) / (1.0 + drag * step);

    let turning = body.inverse_inertia_at(body.frame.rotation);
    let [x, y, z] =
        Vec3::AXES.map(|push| push + (turning * arm.cross(push)).cross(arm) * body.mass);
    Mat3::from_cols(x, y, z).inverse()
        * acceleration.clamp_length_max(MOST_ACCELERATION)
        * body.mass
}
