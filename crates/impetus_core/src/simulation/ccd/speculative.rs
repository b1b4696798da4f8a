//! Before the solver: sweeps each fast pair along its predicted motion, and chooses between a
//! speculative contact and the time-of-impact queue.
//!
//! A speculative contact is a contact across a gap. With the separation s and the substep h, it
//! lets the bodies close that gap and no more (Catto 2013, "Continuous Collision"):
//!
//! ```text
//! normal velocity ≥ -s / h
//! ```
//!
//! Taken at the start of the step, its plane would also stop bodies that only pass each other,
//! which is known as a ghost collision. So here a sweep first shows that there is an impact, and
//! the points and the normal are taken at that time.

use super::moving_pair::MovingPair;
use super::trajectory::Trajectory;
use crate::math::{Rot, Vec3, WorldPose};
use crate::simulation::bounce::least_bounce_speed;
use crate::simulation::narrow_phase::{
    max_relative_motion, needs_ccd, resting_approach, rotational_motion,
};
use crate::simulation::state::{Body, Contact, ContactPoint, Pair, State, common_velocity};
use crate::simulation::tuning::{COLUMN_SPREAD, CONTACT_MARGIN, MAX_DEPTH_PER_INNER_RADIUS};
use crate::simulation::{BodyId, BodyKind, PairId};

/// What is to be done with a fast pair.
#[derive(Clone, Default)]
#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost an allocation for each impact"
)]
pub enum Handling {
    /// The parts do not meet in this step.
    Missed,
    /// The contact from the narrow phase will do.
    #[default]
    Unchanged,
    /// The solver gets this speculative contact, with so many points.
    Solver(Contact, u8),
    /// The pair is hidden from the solver. The bodies move freely, and the queue resolves any
    /// impact.
    Queue,
}

/// Sweeps a fast pair, and decides how it is handled.
pub fn classify(state: &State, id: PairId) -> Handling {
    let (pair, settings) = (&state.pairs[id], &state.settings);
    let (bodies, shapes) = (
        state.bodies_of(pair),
        pair.shape_pair().shapes(&state.parts),
    );
    let parts = [&*shapes[0], &*shapes[1]];
    if pair.is_sensor {
        return Handling::Queue;
    }
    let touches = pair.point_count > 0;
    let closing = if touches {
        let contact = &state.contacts[id];
        let points = &contact.points[..pair.point_count.into()];
        fastest_closing(contact, points, bodies, |body| body.frame)
    } else {
        max_relative_motion(pair, &bodies[0].predicted, &bodies[1].predicted)
    };
    if touches && !needs_ccd(parts, closing, pair.separation, settings) {
        return Handling::Unchanged;
    }
    let trajectories = bodies.map(|body| {
        Trajectory::over_step(
            body,
            body.fine_frame(),
            &body.predicted,
            body.acceleration(settings.gravity),
            settings,
        )
    });
    let moving = MovingPair::at(0.0, parts, trajectories, settings);

    if touches && pair.separation < -moving.allowed_penetration() {
        return Handling::Unchanged;
    }
    let time = if touches && pair.separation <= 0.0 {
        Some(0.0)
    } else {
        moving.time_of_touch(pair.axis, pair.separation)
    };
    let time = match time {
        Some(time) => time,
        // A near miss, which its contact points would deflect.
        None if touches => return Handling::Queue,
        None => return Handling::Missed,
    };
    let [a, b] = parts;
    let thinner = a.extent.inner_radius.min(b.extent.inner_radius);
    let resting = if touches {
        resting_approach(pair, bodies, settings)
    } else {
        0.0
    };
    // Whether it could pass through the thinner part in one step.
    let can_skip = closing > thinner.max(resting);
    let bounces = || {
        let least = least_bounce_speed(state, pair.bodies, pair.axis, pair.margin, 0.0);
        a.material.restitution_with(&b.material) > 0.0 && closing > least * settings.time_step
    };
    let flies =
        |side: usize| pair.kinds[side] != BodyKind::Dynamic || state.is_free(pair.bodies[side]);
    // A falling stack goes to the solver: one impact after another would never quite stop it.
    if flies(0)
        && flies(1)
        && (bounces() || (can_skip && falling_stack_momentum(state, pair) == 0.0))
    {
        Handling::Queue
    } else if touches {
        Handling::Unchanged
    } else {
        speculative_contact(
            &MovingPair::at(time, parts, trajectories, settings),
            pair,
            bodies,
        )
    }
}

/// If one of the pair is the bottom of a stack that is landing on something static or far heavier,
/// a measure of that stack's momentum. Otherwise zero.
pub fn falling_stack_momentum(state: &State, pair: &Pair) -> f32 {
    let [a, b] = state.bodies_of(pair);
    if b.is_static() || (pair.has_high_mass_ratio && b.mass > a.mass) {
        momentum_of_column(state, pair.bodies[0], pair.axis, common_velocity(a, b))
    } else if a.is_static() || pair.has_high_mass_ratio {
        momentum_of_column(state, pair.bodies[1], -pair.axis, common_velocity(b, a))
    } else {
        0.0
    }
}

/// Sums over the bodies that touch this one from behind and move along `direction` with it,
/// relative to the `ground`.
fn momentum_of_column(state: &State, id: BodyId, direction: Vec3, ground: Vec3) -> f32 {
    let body = &state.bodies[id];
    let speed_of = |body: &Body| (body.linear_velocity - ground).dot(direction);
    let speed = speed_of(body);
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
        let keeps_up = (speed_of(other) - speed).abs() < COLUMN_SPREAD * speed;
        if other.is_dynamic()
            && keeps_up
            && push.dot(direction) > 1.0 - COLUMN_SPREAD
            && state.contacts[pair_id].mixed_material.restitution == 0.0
        {
            momentum += (body.mass + other.mass) * speed;
        }
    }
    momentum
}

/// How far the fastest of a contact's points is predicted to approach in this step. `start` gives
/// each body's frame when the step begins.
pub fn fastest_closing(
    contact: &Contact,
    points: &[ContactPoint],
    bodies: [&Body; 2],
    start: impl Fn(&Body) -> WorldPose,
) -> f32 {
    let rotations = bodies.map(|body| start(body).rotation);
    let normal = rotations[1] * contact.normal;
    let turning = points
        .iter()
        .map(|point| closing_by_turn(normal, contact.arms(point), bodies, rotations))
        .fold(f32::MIN, f32::max);
    normal.dot(bodies[0].predicted.shift - bodies[1].predicted.shift) + turning
}

/// How far a point approaches along the normal in this step by the bodies' rotation alone.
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

/// The contact that the pair will have at its time of impact, rotated back to the bodies' frames at
/// the start of the step, which is where the solver reads it.
fn speculative_contact(impact: &MovingPair, pair: &Pair, bodies: [&Body; 2]) -> Handling {
    let share = impact.time() / impact.settings.time_step;
    let rotational = rotational_motion(pair, &bodies[0].predicted, &bodies[1].predicted);
    let (manifold, mut contact) = impact.contact(pair.margin + rotational * (1.0 - share));
    let rewind = [0, 1].map(|side| {
        bodies[side].frame.rotation.inverse() * impact.trajectories[side].frame.rotation
    });
    let normal = impact.trajectories[1].frame.rotation * contact.normal;
    let rotations = bodies.map(|body| body.frame.rotation);
    contact.normal = rewind[1] * contact.normal;
    for point in &mut contact.points[..manifold.count] {
        point.anchors = [rewind[0] * point.anchors[0], rewind[1] * point.anchors[1]];
        point.extra_gap = closing_by_turn(normal, point.anchors, bodies, rotations) * share;
    }
    contact.time_of_impact = Some(impact.time());
    Handling::Solver(contact, manifold.count as u8)
}
