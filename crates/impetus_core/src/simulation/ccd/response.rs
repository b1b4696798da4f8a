//! Gives a body its new path after an impact.
//!
//! A thin body that lands can hit ever more often (the Zeno problem), but a step must end. So once
//! a body has used up its impacts it slides along what it hits, and once it has used up its slides
//! it stops. In both cases its velocity is made to match how it really moves. This scheme is the
//! project's own.

use super::body_path::{BodyPath, LAST_IMPACT, LAST_RIDE};
use super::impact::ImpactResult;
use super::trajectory::Trajectory;
use crate::math::Vec3;
use crate::simulation::BodyKind;
use crate::simulation::contact_filter::SupportPlane;
use crate::simulation::state::{State, common_velocity};
use crate::simulation::tuning::{MAX_IMPACTS_PER_BODY, MIN_CREEP};

/// How a body goes on from an impact.
#[derive(Clone, Copy, PartialEq)]
enum Response {
    /// It leaves with the velocity that the impulse gave it.
    Free,
    /// It moves along the surface, without rotating.
    Slides,
    /// It stays where it is, or rides on the kinematic or fast body that it hit.
    Stops,
    /// It takes the impulse but keeps its path, like a truck in a hail of bullets.
    KeepsPath,
}

/// Chooses by how many impacts the body has had in this step.
fn response_of(
    state: &State,
    result: &ImpactResult,
    paths: [BodyPath; 2],
    side: usize,
) -> Response {
    let [own, other] = [side, 1 - side].map(|side| &state.bodies[result.impact.bodies[side]]);
    let kind = if other.dominates(own) {
        BodyKind::Kinematic
    } else {
        other.def.kind
    };
    let other_yields = kind == BodyKind::Dynamic
        && !paths[1 - side].has_stopped()
        && (other.mass, 1 - side) < (own.mass, side);
    match paths[side].impacts {
        ..MAX_IMPACTS_PER_BODY => Response::Free,
        _ if other_yields || !paths[side].yields_to(kind) => Response::KeepsPath,
        MAX_IMPACTS_PER_BODY..LAST_IMPACT => Response::Slides,
        _ => Response::Stops,
    }
}

/// Gives the dynamic body on one side of an impact its new velocity, and its pose at the step's
/// end. Returns its new path, if that has changed.
pub fn redirect(
    state: &mut State,
    result: &ImpactResult,
    paths: [BodyPath; 2],
    side: usize,
) -> Option<BodyPath> {
    let (impact, response) = (&result.impact, response_of(state, result, paths, side));
    let (id, direction) = (impact.bodies[side], impact.normal * [1.0, -1.0][side]);
    let [own, opposite] = [side, 1 - side].map(|it| &state.bodies[impact.bodies[it]]);
    if own.dominates(opposite) {
        return None;
    }
    let other_is_immovable = !opposite.is_dynamic() || opposite.dominates(own);
    let common = common_velocity(own, opposite);
    let is_carrier = own.cruise.is_some() && !opposite.is_dynamic() && !opposite.drives(own);
    let [old, other] = [side, 1 - side].map(|it| paths[it].trajectory.advanced_to(impact.time));
    let free = state.bodies[id].locks().free_translation();
    let closing = |velocity: Vec3| direction.dot(velocity - other.velocity_at(impact.point));
    let along_surface =
        old.acceleration - direction * free * direction.dot(old.acceleration).max(0.0);
    let (mut velocity, mut spin) = result.velocities[side];

    let mut path = old;
    match response {
        // A jointed body cannot fly off alone. It keeps its path, less the approach along the
        // normal.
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
            path.velocity = if other_is_immovable {
                other.velocity_at(impact.point) * free
            } else {
                common * free
            };
        }
        Response::KeepsPath => {}
    }
    // Its inner sphere is at the surface, so it must not fall any farther.
    if response == Response::Free
        && result.is_of_inner_sphere
        && other_is_immovable
        && !result.bounces
    {
        path.acceleration = along_surface;
    }
    // A body that bounces to and fro in a narrow gap keeps its speed, though it stays in place.
    if matches!(response, Response::Slides | Response::Stops)
        && other_is_immovable
        && !result.bounces
    {
        (velocity, spin) = (path.velocity, Vec3::ZERO);
    }

    let body = &state.bodies[id];
    let speed = velocity.distance(common) + spin.length() * body.extent.bounding_radius;
    // A squashed card's inner sphere is stopped in every step, which must not keep it awake.
    if state.is_idle(id) || !result.is_of_inner_sphere || speed > MIN_CREEP {
        state.wake(id);
    }
    let (body, settings) = (&mut state.bodies[id], &state.settings);
    let left = settings.time_step - impact.time;
    if response != Response::KeepsPath {
        body.frame = path.advanced_to(settings.time_step).frame;
        body.displacement.shift = body.previous.offset_to(body.frame.position);
        body.displacement.angle += path.turn_rate() * left;
    }
    body.linear_velocity = velocity + path.acceleration * (left - 0.5 * settings.substep());
    body.angular_velocity =
        body.frame.rotation * path.spin_after(body, old.frame.rotation.inverse() * spin, left);
    body.obey_locks();
    // Between a piston and the floor, the floor wins.
    let is_pinned = response == Response::Stops
        && other_is_immovable
        && (path.velocity == Vec3::ZERO || is_carrier);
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
