//! A flat landing on several pieces at once, such as triangles or tiles, or with several feet.
//!
//! Taken one by one, each piece would strike off centre and send the body spinning.

use super::flight::Flight;
use super::impulse::Collision;
use super::meeting::Meeting;
use crate::geometry::{Manifold, ManifoldPoint};
use crate::math::Vec3;
use crate::simulation::BodyId;
use crate::simulation::state::{Couple, State};

/// The first of a couple's bodies that is dynamic.
pub fn striker_of(state: &State, couple: Couple) -> BodyId {
    let [a, b] = couple.parts.map(|id| state.parts[id].body);
    if state.bodies[a].is_dynamic() { a } else { b }
}

/// Spreads a collision's points over those of the couples `beside` it that touch now and push the same way.
pub fn widen(
    state: &State,
    collision: &mut Collision,
    main: Couple,
    beside: &[Couple],
    meeting: &Meeting,
) {
    let striker = striker_of(state, main);
    let side = usize::from(meeting.parts[0].body != striker);
    let normal = collision.normal * [1.0, -1.0][side];
    let mut arms = Vec::new();
    for &couple in beside.iter().filter(|&&couple| couple != main) {
        add_arms(state, couple, meeting, side, normal, &mut arms);
    }
    if arms.is_empty() {
        return;
    }
    arms.extend(
        collision.arms[..collision.point_count]
            .iter()
            .map(|arms| arms[side]),
    );
    let points = (0..).zip(arms).map(|(feature, on_a)| ManifoldPoint {
        on_a,
        separation: 0.0,
        feature,
    });
    let manifold = Manifold::from_points(normal, 0.0, &Vec::from_iter(points), meeting.touch());
    let between = meeting.flights[side].frame.position - meeting.flights[1 - side].frame.position;
    for (arms, point) in collision.arms.iter_mut().zip(manifold.points) {
        (arms[side], arms[1 - side]) = (point.on_a, point.on_a + between);
    }
    collision.point_count = manifold.count;
}

/// Adds the striker's arms to a couple's points. The striker is on `side` of the main meeting.
fn add_arms(
    state: &State,
    couple: Couple,
    main: &Meeting,
    side: usize,
    normal: Vec3,
    arms: &mut Vec<Vec3>,
) {
    let shapes = couple.shapes(&state.parts);
    let parts = [&*shapes[0], &*shapes[1]];
    let own = usize::from(parts[0].body != main.parts[side].body);
    let (target, main_target) = (parts[1 - own].body, main.parts[1 - side].body);
    let are_static = state.bodies[target].is_static() && state.bodies[main_target].is_static();
    if !(are_static || target == main_target) || parts.iter().any(|part| part.has_hook) {
        return;
    }
    let mut flights = [main.flights[1 - side]; 2];
    flights[own] = main.flights[side];
    if target != main_target {
        let mut frame = state.bodies[target].frame;
        frame.position = (frame.position - state.bodies[main_target].frame.position)
            + main.flights[1 - side].frame.position;
        flights[1 - own] = Flight::at_rest(0.0, frame);
    }
    let meeting = Meeting::at(main.time(), parts, flights, main.settings);
    let (manifold, contact) = meeting.contact(meeting.touch());
    let rotations = meeting.flights.map(|flight| flight.frame.rotation);
    let pushes = rotations[1] * contact.normal * [1.0, -1.0][own];
    if pushes.distance(normal) <= parts[own].flush_angle() {
        let points = contact.points[..manifold.count].iter();
        arms.extend(points.map(|point| rotations[own] * point.anchors[own]));
    }
}
