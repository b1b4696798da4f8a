//! Before the solver: sweep each fast pair along its predicted motion, and decide who resolves it.

use super::flight::Flight;
use super::meeting::Meeting;
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::bounce::least_bounce_speed;
use crate::simulation::narrow_phase::{is_hard_hit, relative_travel, settling_way, swung};
use crate::simulation::state::{Body, Contact, ContactPoint, Pair, State};
use crate::simulation::tuning::{COLUMN_SPREAD, CONTACT_MARGIN, MAX_DEPTH_PER_INNER_RADIUS};
use crate::simulation::{BodyId, BodyKind, PairId};

#[derive(Clone, Default)]
#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost an allocation for each impact"
)]
pub enum Verdict {
    /// The parts are apart, and stay so.
    Missed,
    /// The pair's contact is right as it is.
    #[default]
    Unchanged,
    /// The solver gets these points, which let the bodies come as far as the impact and no further.
    Solver(Contact, u8),
    /// The solver must not see the pair: the bodies fly, and either miss or meet in the queue of impacts.
    Queue,
}

pub fn judge(state: &State, id: PairId) -> Verdict {
    let (pair, settings) = (&state.pairs[id], &state.settings);
    let (bodies, shapes) = (state.bodies_of(pair), pair.couple().shapes(&state.parts));
    let parts = [&*shapes[0], &*shapes[1]];
    if pair.is_sensor {
        return Verdict::Queue;
    }
    let flights = bodies.map(|body| {
        Flight::over_step(
            body,
            body.frame,
            &body.predicted,
            body.acceleration(settings.gravity),
            settings,
        )
    });
    let meeting = Meeting::at(0.0, parts, flights, settings);

    let touches = pair.point_count > 0;
    let closing = if touches {
        let contact = &state.contacts[id];
        let points = &contact.points[..pair.point_count.into()];
        fastest_closing(contact.normal, points, bodies, |body| body.frame)
    } else {
        relative_travel(pair, &bodies[0].predicted, &bodies[1].predicted)
    };
    if touches
        && (pair.clearance < -meeting.depth()
            || !is_hard_hit(parts, closing, pair.clearance, settings))
    {
        return Verdict::Unchanged;
    }
    let time = match meeting.when_gap_is(0.0) {
        Some(time) => time,
        // The points of a near miss would deflect it.
        None if touches => return Verdict::Queue,
        None => return Verdict::Missed,
    };
    let [a, b] = parts;
    let thinner = a.extent.inner_radius.min(b.extent.inner_radius);
    let resting = if touches {
        settling_way(pair, bodies, settings)
    } else {
        0.0
    };
    let can_skip = closing > thinner.max(resting);
    let bounces = || {
        let least = least_bounce_speed(state, pair.bodies, pair.axis, pair.margin, 0.0);
        a.material.restitution_with(&b.material) > 0.0 && closing > least * settings.time_step
    };
    let flies =
        |side: usize| pair.kinds[side] != BodyKind::Dynamic || state.is_free(pair.bodies[side]);
    // One impact after another would never quite stop a column.
    if flies(0) && flies(1) && (bounces() || (can_skip && column_behind(state, pair) == 0.0)) {
        Verdict::Queue
    } else if touches {
        Verdict::Unchanged
    } else {
        contact_ahead(&Meeting::at(time, parts, flights, settings), pair, bodies)
    }
}

/// The momentum of a column that is about to land on something firm: of a body that others touch from
/// behind and keep up with. It is zero for any other pair.
pub fn column_behind(state: &State, pair: &Pair) -> f32 {
    let [a, b] = state.bodies_of(pair);
    if b.is_static() || (pair.has_high_mass_ratio && b.mass > a.mass) {
        momentum_of_column(state, pair.bodies[0], pair.axis)
    } else if a.is_static() || pair.has_high_mass_ratio {
        momentum_of_column(state, pair.bodies[1], -pair.axis)
    } else {
        0.0
    }
}

fn momentum_of_column(state: &State, id: BodyId, way: Vec3) -> f32 {
    let body = &state.bodies[id];
    let speed = body.linear_velocity.dot(way);
    let is_fast = speed * state.settings.time_step
        > CONTACT_MARGIN.min(MAX_DEPTH_PER_INNER_RADIUS * body.extent.inner_radius);
    // Only a dynamic body with contacts has colours.
    if body.colours == 0 || !is_fast {
        return 0.0;
    }
    let mut momentum = 0.0;
    for pair_id in state
        .pairs_of_body(id)
        .filter(|&pair| state.touching_pairs.contains(pair))
    {
        let pair = &state.pairs[pair_id];
        let own = usize::from(pair.bodies[1] == id);
        let (other, push) = (
            &state.bodies[pair.bodies[1 - own]],
            pair.axis * [-1.0, 1.0][own],
        );
        let keeps_up = (other.linear_velocity.dot(way) - speed).abs() < COLUMN_SPREAD * speed;
        if other.is_dynamic()
            && keeps_up
            && push.dot(way) > 1.0 - COLUMN_SPREAD
            && state.contacts[pair_id].grip.restitution == 0.0
        {
            momentum += (body.mass + other.mass) * speed;
        }
    }
    momentum
}

/// How far the fastest of a contact's points is predicted to close in a step that begins at `start`.
pub fn fastest_closing(
    normal: Vec3,
    points: &[ContactPoint],
    bodies: [&Body; 2],
    start: impl Fn(&Body) -> Pose,
) -> f32 {
    let rotations = bodies.map(|body| start(body).rotation);
    let normal = rotations[1] * normal;
    let turning = points
        .iter()
        .map(|point| closing_by_turn(normal, point.anchors, bodies, rotations))
        .fold(f32::MIN, f32::max);
    normal.dot(bodies[0].predicted.shift - bodies[1].predicted.shift) + turning
}

fn closing_by_turn(
    normal: Vec3,
    anchors: [Vec3; 2],
    bodies: [&Body; 2],
    rotations: [Rot; 2],
) -> f32 {
    let [a, b] = [0, 1].map(|side| {
        let arm = rotations[side] * anchors[side];
        bodies[side].predicted.turn.cross(arm)
    });
    normal.dot(a - b)
}

/// The contact that the pair will have at its impact, told as the solver sees it from the step's start.
fn contact_ahead(impact: &Meeting, pair: &Pair, bodies: [&Body; 2]) -> Verdict {
    let share = impact.time() / impact.settings.time_step;
    let swing = swung(pair, &bodies[0].predicted, &bodies[1].predicted);
    let (manifold, mut contact) = impact.contact(pair.margin + swing * (1.0 - share));
    let rewind = [0, 1]
        .map(|side| bodies[side].frame.rotation.inverse() * impact.flights[side].frame.rotation);
    let normal = impact.flights[1].frame.rotation * contact.normal;
    let rotations = bodies.map(|body| body.frame.rotation);
    contact.normal = rewind[1] * contact.normal;
    for point in &mut contact.points[..manifold.count] {
        point.anchors = [rewind[0] * point.anchors[0], rewind[1] * point.anchors[1]];
        point.extra_gap = closing_by_turn(normal, point.anchors, bodies, rotations) * share;
    }
    contact.time_of_impact = Some(impact.time());
    Verdict::Solver(contact, manifold.count as u8)
}
