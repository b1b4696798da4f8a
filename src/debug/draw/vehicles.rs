//! Each vehicle's wheels, and the forces on its tyres.

use bevy::prelude::*;

use super::palette;
use super::pen::{Pen, axes_of};
use super::subject::Subject;
use crate::math::{Pose, Rot};
use crate::simulation::{BodyId, WheelConstraint};
use crate::{VehicleState, WheelState};

/// The length of the arrow for a wheel's even share of the load, in radii.
const ARROW_PER_RADIUS: f32 = 1.5;

pub type Vehicles<'w, 's> = Query<'w, 's, (Entity, &'static VehicleState)>;

/// The selected vehicle is drawn even if the others are not.
pub fn draw(subject: &Subject, vehicles: &Vehicles, pen: &mut Pen) {
    let shown = vehicles.iter().filter_map(|(entity, state)| {
        let id = subject.physics.body_id(entity)?;
        (subject.settings.vehicles || subject.selected == Some(id)).then_some((id, state))
    });
    for (id, state) in subject.nearest(shown, |&(id, _)| (subject.center_of(id), 0.0)) {
        vehicle(subject, id, state, pen);
    }
}

fn vehicle(subject: &Subject, id: BodyId, state: &VehicleState, pen: &mut Pen) {
    let shown = &subject.simulation.state;
    let body = shown.body(id);
    let share = body.mass * shown.settings().gravity.length().max(1.0) / state.wheels.len() as f32;
    for (wheel, solved) in state.wheels.iter().zip(shown.wheels_of(id)) {
        let solved = &solved.constraint;
        suspension(subject.body_pose(id), wheel, solved, pen);
        if solved.motion.load > 0.0 {
            forces(
                subject.body_pose(id),
                solved,
                ARROW_PER_RADIUS * wheel.size.x / share,
                wheel.skid,
                pen,
            );
        }
    }
}

/// The tyre with one spoke, and its centre's travel up to the bump stop.
fn suspension(body: Pose, wheel: &WheelState, solved: &WheelConstraint, pen: &mut Pen) {
    let (radius, up) = (wheel.size.x, body.rotation * solved.up);
    let center = body * wheel.center;
    let [axle, spoke, across] = axes_of(Pose::new(
        center,
        body.rotation * Rot::from(wheel.rotation()),
    ));
    pen.color(palette::WHEEL);
    for side in [-0.5, 0.5] {
        pen.circle(
            center + axle * (side * wheel.size.y),
            [spoke * radius, across * radius],
        );
    }
    pen.line(center, center + spoke * radius);
    let relaxed = center - up * solved.motion.compression;
    let stop = relaxed + up * solved.suspension.travel;
    pen.line(relaxed, stop);
    pen.color(palette::LIMIT)
        .line(stop - axle * (0.5 * radius), stop + axle * (0.5 * radius));
}

/// The load, and the force of friction inside the ellipse that bounds it.
fn forces(body: Pose, solved: &WheelConstraint, metres_per_newton: f32, skid: f32, pen: &mut Pen) {
    let (motion, normal) = (solved.motion, solved.normal);
    let point = body * (solved.contact + solved.up * motion.compression);
    let [along, across] = solved
        .tread_axes(body.rotation)
        .map(|it| it * metres_per_newton);
    pen.color(palette::NORMAL)
        .arrow(point, normal * (motion.load * metres_per_newton));
    let most = solved.tyre.friction * motion.load;
    pen.color(palette::GRIPPING.mix(&palette::SKIDDING, skid * skid));
    pen.circle(point, [along * most.x, across * most.y]);
    pen.arrow(point, along * motion.force.x + across * motion.force.y);
}
