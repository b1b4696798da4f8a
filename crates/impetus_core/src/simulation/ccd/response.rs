//! How a body goes on from an impact.
//!
//! A thin thing that lands can strike ever more often, and a step must end. So when a body's impacts
//! are used up it slides along what it hits, and when its slides are too it stops. Either way it gains
//! no speed that it does not move by.

use super::body_path::{BodyPath, LAST_IMPACT, LAST_RIDE};
use super::impact::ImpactResult;
use super::trajectory::Trajectory;
use crate::math::Vec3;
use crate::simulation::contact_filter::SupportPlane;
use crate::simulation::state::State;
use crate::simulation::tuning::{LEAST_CREEP, MAX_IMPACTS_PER_BODY};

#[derive(Clone, Copy, PartialEq)]
enum Response {
    Free,
    Slides,
    Stops,
    /// It takes the impulse but keeps its path, as a truck in a hail of bullets may.
    KeepsPath,
}

fn response_of(
    state: &State,
    result: &ImpactResult,
    paths: [BodyPath; 2],
    side: usize,
) -> Response {
    let [own, other] = [side, 1 - side].map(|side| &state.bodies[result.impact.bodies[side]]);
    let other_yields = other.is_dynamic()
        && !paths[1 - side].has_stopped()
        && (other.mass, 1 - side) < (own.mass, side);
    match paths[side].impacts {
        ..MAX_IMPACTS_PER_BODY => Response::Free,
        _ if other_yields || !paths[side].yields_to(other.def.kind) => Response::KeepsPath,
        MAX_IMPACTS_PER_BODY..LAST_IMPACT => Response::Slides,
        _ => Response::Stops,
    }
}

/// Gives the dynamic body on one side of a blow its new velocity and its place at the step's end.
/// Tells its new course, if that has changed.
pub fn redirect(
    state: &mut State,
    result: &ImpactResult,
    paths: [BodyPath; 2],
    side: usize,
) -> Option<BodyPath> {
    let (impact, response) = (&result.impact, response_of(state, result, paths, side));
    let (id, direction) = (impact.bodies[side], impact.normal * [1.0, -1.0][side]);
    let other_is_immovable = !state.bodies[impact.bodies[1 - side]].is_dynamic();
    let [old, other] =
        [side, 1 - side].map(|it| paths[it].trajectory.advanced_to(impact.time, Vec3::ZERO));
    let free = state.bodies[id].locks().free_translation();
    let closing = |velocity: Vec3| direction.dot(velocity - other.velocity_at(impact.point));
    let along_surface =
        old.acceleration - direction * free * direction.dot(old.acceleration).max(0.0);
    let (mut velocity, mut spin) = result.velocities[side];

    let mut path = old;
    match response {
        // A limb cannot fly off at its own speed. It keeps its path, but for what led into the other.
        Response::Free if state.has_joints(id) => {
            path.velocity -= direction * free * closing(old.velocity).max(0.0);
        }
        Response::Free => {
            path = old.spinning(&state.bodies[id], spin);
            path.velocity = velocity;
        }
        Response::Slides => {
            path = Trajectory::at_rest(old.since, old.frame);
            path.velocity = velocity - direction * free * closing(velocity);
            path.acceleration = along_surface;
        }
        Response::Stops => {
            path = Trajectory::at_rest(old.since, old.frame);
            if other_is_immovable {
                path.velocity = other.velocity_at(impact.point) * free;
            }
        }
        Response::KeepsPath => {}
    }
    // With its middle at the surface, it has no farther to fall.
    if response == Response::Free
        && result.is_of_inner_sphere
        && other_is_immovable
        && !result.bounces
    {
        path.acceleration = along_surface;
    }
    // What rattles in a narrow gap does keep its speed and its place.
    if matches!(response, Response::Slides | Response::Stops)
        && other_is_immovable
        && !result.bounces
    {
        (velocity, spin) = (path.velocity, Vec3::ZERO);
    }

    let body = &state.bodies[id];
    let speed = velocity.length() + spin.length() * body.extent.bounding_radius;
    // The guard stops a squashed card in every step, which must not keep it awake.
    if state.is_asleep(id) || !result.is_of_inner_sphere || speed > LEAST_CREEP {
        state.wake(id);
    }
    let (body, settings) = (&mut state.bodies[id], &state.settings);
    let left = settings.time_step - impact.time;
    if response != Response::KeepsPath {
        body.frame = path.advanced_to(settings.time_step, Vec3::ZERO).frame;
        body.travelled.shift = body.frame.position - body.previous.position;
        body.travelled.angle += path.turn_rate() * left;
    }
    body.linear_velocity = velocity + path.acceleration * (left - 0.5 * settings.substep());
    body.angular_velocity =
        body.frame.rotation * path.spin_after(body, old.frame.rotation.inverse() * spin, left);
    body.obey_locks();
    // Between a piston and the floor, the floor has the last word.
    let is_pinned =
        response == Response::Stops && other_is_immovable && path.velocity == Vec3::ZERO;
    (response != Response::KeepsPath).then(|| BodyPath {
        trajectory: path,
        impacts: if is_pinned {
            LAST_RIDE
        } else {
            paths[side].impacts + 1
        },
        support: other_is_immovable.then_some(SupportPlane {
            point: impact.point,
            normal: -direction,
        }),
    })
}
