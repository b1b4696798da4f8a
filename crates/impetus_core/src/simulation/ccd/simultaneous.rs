//! Merges simultaneous impacts into one, as when a body lands flat on several triangles or tiles,
//! or on several feet.
//!
//! Taken one by one, each would be off centre and would set the body spinning.

use super::impulse::ImpactConstraint;
use super::moving_pair::MovingPair;
use super::trajectory::Trajectory;
use crate::geometry::{Manifold, ManifoldPoint};
use crate::math::Vec3;
use crate::simulation::BodyId;
use crate::simulation::state::{ShapePair, State};

/// The first of a pair's bodies that is dynamic.
pub fn first_dynamic_body(state: &State, shape_pair: ShapePair) -> BodyId {
    let [a, b] = shape_pair.parts.map(|id| state.parts[id].body);
    if state.bodies[a].is_dynamic() { a } else { b }
}

/// Adds to an impact the points of those pairs `beside` it that touch at the same time with the
/// same normal, and reduces them all to four.
pub fn add_simultaneous_points(
    state: &State,
    constraint: &mut ImpactConstraint,
    main: ShapePair,
    beside: &[ShapePair],
    moving: &MovingPair,
) {
    let body = first_dynamic_body(state, main);
    let side = usize::from(moving.parts[0].body != body);
    let normal = constraint.normal * [1.0, -1.0][side];
    let mut arms = Vec::new();
    for &shape_pair in beside.iter().filter(|&&shape_pair| shape_pair != main) {
        add_arms(state, shape_pair, moving, side, normal, &mut arms);
    }
    if arms.is_empty() {
        return;
    }
    arms.extend(
        constraint.arms[..constraint.point_count]
            .iter()
            .map(|arms| arms[side]),
    );
    let points = (0..).zip(arms).map(|(feature, on_a)| ManifoldPoint {
        on_a,
        separation: 0.0,
        feature,
    });
    let manifold = Manifold::from_points(
        normal,
        0.0,
        &Vec::from_iter(points),
        moving.touch_distance(),
    );
    let between =
        (moving.trajectories[1 - side].frame).offset_to(moving.trajectories[side].frame.position);
    for (arms, point) in constraint.arms.iter_mut().zip(manifold.points) {
        (arms[side], arms[1 - side]) = (point.on_a, point.on_a + between);
    }
    constraint.point_count = manifold.count;
}

/// Adds the arms from the landing body's centre to another pair's points. That body is on `side` of
/// `main`.
fn add_arms(
    state: &State,
    shape_pair: ShapePair,
    main: &MovingPair,
    side: usize,
    normal: Vec3,
    arms: &mut Vec<Vec3>,
) {
    let shapes = shape_pair.shapes(&state.parts);
    let parts = [&*shapes[0], &*shapes[1]];
    let own = usize::from(parts[0].body != main.parts[side].body);
    let (target, main_target) = (parts[1 - own].body, main.parts[1 - side].body);
    let are_static = state.bodies[target].is_static() && state.bodies[main_target].is_static();
    if !(are_static || target == main_target) || parts.iter().any(|part| part.has_hook) {
        return;
    }
    let mut trajectories = [main.trajectories[1 - side]; 2];
    trajectories[own] = main.trajectories[side];
    if target != main_target {
        trajectories[1 - own] = Trajectory::at_rest(0.0, state.bodies[target].frame);
    }
    let moving = MovingPair::at(main.time(), parts, trajectories, main.settings);
    let (manifold, contact) = moving.contact(moving.touch_distance());
    let rotations = moving
        .trajectories
        .map(|trajectory| trajectory.frame.rotation);
    let pushes = rotations[1] * contact.normal * [1.0, -1.0][own];
    if pushes.distance(normal) <= parts[own].flush_angle() {
        let points = contact.points[..manifold.count].iter();
        arms.extend(points.map(|point| rotations[own] * contact.arms(point)[own]));
    }
}
