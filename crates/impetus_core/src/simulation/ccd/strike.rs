//! One impact of the queue: whether it counts, and where it sends the two bodies.

use super::course::Course;
use super::flight::Flight;
use super::guard::{core_of, is_pressed};
use super::impulse::{Collision, Striker};
use super::landing::widen;
use super::meeting::Meeting;
use crate::geometry::Roundness;
use crate::math::Vec3;
use crate::simulation::bounce::least_bounce_speed;
use crate::simulation::screening::{Sight, consult_hooks, supports_of};
use crate::simulation::state::{Contact, Couple, Part, State};
use crate::simulation::tuning::{FACE_ANGLE, FLUSH_PER_MARGIN, ROLLING_FLUSH_ANGLE};
use crate::simulation::{BodyId, ColliderId, PartId};

/// An impact that was resolved at its own time within the last step, or an entry into a sensor.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// Seconds into the step.
    pub time: f32,
    pub parts: [PartId; 2],
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    /// Each body's centre of mass at that time.
    pub centers: [Vec3; 2],
    pub point: Vec3,
    /// From the first body to the second.
    pub normal: Vec3,
    pub approach_speed: f32,
    /// Zero for a sensor.
    pub impulse: f32,
    /// Along the surface.
    pub friction_impulse: f32,
}

/// An impact, and what it does to the two bodies.
pub struct Blow {
    pub impact: Impact,
    /// Each body's velocity and angular velocity after it.
    pub velocities: [(Vec3, Vec3); 2],
    pub bounces: bool,
    pub is_of_core: bool,
}

/// The impact of two shapes at `time`, unless it is none after all. With `core`, a ball of that radius
/// stands in for the first. Those of the couples `beside` that touch by then take part.
pub fn strike(
    state: &State,
    couple: Couple,
    beside: &[Couple],
    core: Option<f32>,
    courses: [Course; 2],
    time: f32,
) -> Option<Blow> {
    let shapes = couple.shapes(&state.parts);
    let parts @ [a, b] = [&*shapes[0], &*shapes[1]];
    let whole = Meeting::at(
        time,
        parts,
        courses.map(|course| course.flight),
        &state.settings,
    );
    let core = core.map(|radius| core_of(a, radius));
    let meeting = Meeting {
        parts: [core.as_ref().unwrap_or(a), b],
        ..whole
    };
    let (manifold, mut contact) = meeting.contact(meeting.touch());
    let mut collision = collision(state, &meeting, &contact, manifold.count);

    let flights = courses.map(|course| course.flight.from(time, Vec3::ZERO));
    let is_sensor = a.filter.is_sensor || b.filter.is_sensor;
    if !is_sensor
        && let Some(normal) =
            normal_over_seam(state, couple, parts, courses, flights, collision.normal)
 // A ball meets no seam side on.
 && (core.is_none() || normal.dot(collision.normal) > FACE_ANGLE)
    {
        collision.normal = normal;
        roll_on(&mut collision, meeting.parts, flights);
        let matters = match core {
            Some(ref core) => meeting.closing_ahead(normal) > 0.1 * core.size,
            None => is_hard(state, &meeting, &collision, &contact),
        };
        matters.then_some(())?;
    }
    if !is_sensor && core.is_none() {
        widen(state, &mut collision, couple, beside, &meeting);
    }
    let centers = flights.map(|flight| flight.frame.position);
    let arms = collision.arms[..collision.point_count]
        .iter()
        .map(|arms| arms[0]);
    let mut impact = Impact {
        time,
        parts: couple.parts,
        colliders: [a.collider, b.collider],
        bodies: [a.body, b.body],
        centers,
        point: centers[0] + arms.sum::<Vec3>() / collision.point_count.max(1) as f32,
        normal: collision.normal,
        approach_speed: collision.approach(),
        impulse: 0.0,
        friction_impulse: 0.0,
    };
    if !is_sensor && (a.has_hook || b.has_hook || state.is_loaded_externally(impact.colliders)) {
        let sight = Sight {
            parts,
            frames: flights.map(|flight| flight.frame),
            point: impact.point,
            normal: impact.normal,
            depth: -whole.contact(0.0).0.separation,
            was_kept: is_pressed(state, couple),
        };
        consult_hooks(state, &sight, &mut contact.grip).then_some(())?;
    }
    let bounces = bounces(state, &meeting, &collision, &contact);
    if !bounces {
        contact.grip.restitution = 0.0;
    }
    if !is_sensor {
        (impact.impulse, impact.friction_impulse) = collision.resolve(contact.grip);
    }
    collision.is_sound().then(|| Blow {
        impact,
        velocities: collision
            .strikers
            .map(|it| (it.velocity, it.angular_velocity)),
        bounces,
        is_of_core: core.is_some(),
    })
}

/// Whether parts that touch close fast enough to bounce, or to sink too deep within a step.
pub fn is_hard(state: &State, meeting: &Meeting, collision: &Collision, contact: &Contact) -> bool {
    collision.approach() * state.settings.time_step > meeting.depth()
        || bounces(state, meeting, collision, contact)
}

fn bounces(state: &State, meeting: &Meeting, collision: &Collision, contact: &Contact) -> bool {
    let [a, b] = meeting.parts;
    let (bodies, margin) = ([a.body, b.body], a.margin().min(b.margin()));
    contact.grip.restitution > 0.0
        && collision.approach() > least_bounce_speed(state, bodies, collision.normal, margin, 0.0)
}

/// If the impact is with a piece that is flush with the plane on which the body has just landed or
/// glided, the normal that that plane has.
fn normal_over_seam(
    state: &State,
    couple: Couple,
    parts: [&Part; 2],
    courses: [Course; 2],
    flights: [Flight; 2],
    normal: Vec3,
) -> Option<Vec3> {
    let piece = (0..2).find(|&side| !state.bodies[parts[side].body].is_dynamic())?;
    let (mover, sign) = (1 - piece, [1.0, -1.0][piece]);
    let tolerance = FLUSH_PER_MARGIN * parts[mover].margin();
    let frame = flights[piece].frame;
    let mut planes = courses[mover]
        .support
        .into_iter()
        .chain(supports_of(state, couple.parts[mover]));
    let plane = planes.find(|plane| {
        // A triangle has two sides, so the plane of what presses the body onto it may be flush too.
        plane.normal.dot(normal * sign) > -0.5
            && plane.normal.distance(normal * sign) > ROLLING_FLUSH_ANGLE
            && plane.is_flush_with(parts[piece], frame, tolerance)
    })?;
    Some(plane.normal * sign)
}

/// Moves the points from a seam to where a round part meets the plane. Ahead of that, its rim is coming down.
fn roll_on(collision: &mut Collision, parts: [&Part; 2], flights: [Flight; 2]) {
    for side in 0..2 {
        let (frame, normal) = (flights[side].frame, collision.normal);
        let pose = parts[side].pose_in(frame);
        let across = normal.cross(pose.rotation * Vec3::Y);
        for arms in &mut collision.arms[..collision.point_count] {
            let arm = arms[side] - (pose.position - frame.position);
            let ahead = match parts[side].shape.roundness() {
                Roundness::Spherical { .. } => arm.reject_from_normalized(normal),
                Roundness::Axial { .. } if across.length() > FACE_ANGLE => arm.project_onto(across),
                Roundness::Axial { .. } | Roundness::Faceted => Vec3::ZERO,
            };
            *arms = arms.map(|arm| arm - ahead);
        }
    }
}

/// The two bodies as they are at a meeting, with their true velocities rather than their paths'.
pub fn collision(
    state: &State,
    meeting: &Meeting,
    contact: &Contact,
    point_count: usize,
) -> Collision {
    // Each substep speeds a body up before it moves it, so its path is half a substep ahead of its velocity.
    let lead = 0.5 * state.settings.substep() - (state.settings.time_step - meeting.time());
    let strikers = [0, 1].map(|side| {
        let (body, flight) = (
            &state.bodies[meeting.parts[side].body],
            &meeting.flights[side],
        );
        // The body's spin is that of the step's end.
        let (own, early) = (
            body.frame.rotation.inverse() * body.angular_velocity,
            meeting.time() - state.settings.time_step,
        );
        let spin = flight.frame.rotation * flight.spin_after(body, own, early);
        Striker {
            velocity: body.linear_velocity + flight.acceleration * lead,
            angular_velocity: spin * body.locks().free_rotation(),
            inverse_mass: body.inverse_masses(),
            inverse_inertia: body.inverse_inertia_at(flight.frame),
        }
    });
    let [a, b] = meeting.flights.map(|flight| flight.frame.rotation);
    let arms = contact
        .points
        .map(|point| [a * point.anchors[0], b * point.anchors[1]]);
    Collision {
        strikers,
        normal: b * contact.normal,
        arms,
        point_count,
    }
}
