//! How a body goes on from an impact.
//!
//! A thin thing that lands can strike ever more often, and a step must end. So when a body's impacts
//! are used up it slides along what it hits, and when its slides are too it stops. Either way it gains
//! no speed that it does not move by.

use super::course::{Course, LAST_IMPACT, LAST_RIDE};
use super::flight::Flight;
use super::strike::Blow;
use crate::math::Vec3;
use crate::simulation::screening::Support;
use crate::simulation::state::State;
use crate::simulation::tuning::{LEAST_CREEP, MAX_IMPACTS_PER_BODY};

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Flies,
    Slides,
    Stops,
    /// It takes the impulse but keeps its path, as a truck in a hail of bullets may.
    Ploughs,
}

fn fate(state: &State, blow: &Blow, courses: [Course; 2], side: usize) -> Fate {
    let [own, other] = [side, 1 - side].map(|side| &state.bodies[blow.impact.bodies[side]]);
    let other_yields = other.is_dynamic()
        && !courses[1 - side].has_stopped()
        && (other.mass, 1 - side) < (own.mass, side);
    match courses[side].impacts {
        ..MAX_IMPACTS_PER_BODY => Fate::Flies,
        _ if other_yields || !courses[side].yields_to(other.def.kind) => Fate::Ploughs,
        MAX_IMPACTS_PER_BODY..LAST_IMPACT => Fate::Slides,
        _ => Fate::Stops,
    }
}

/// Gives the dynamic body on one side of a blow its new velocity and its place at the step's end.
/// Tells its new course, if that has changed.
pub fn redirect(
    state: &mut State,
    blow: &Blow,
    courses: [Course; 2],
    side: usize,
) -> Option<Course> {
    let (impact, fate) = (&blow.impact, fate(state, blow, courses, side));
    let (id, way) = (impact.bodies[side], impact.normal * [1.0, -1.0][side]);
    let meets_firm = !state.bodies[impact.bodies[1 - side]].is_dynamic();
    let [old, other] = [side, 1 - side].map(|it| courses[it].flight.from(impact.time, Vec3::ZERO));
    let free = state.bodies[id].locks().free_translation();
    let closing = |velocity: Vec3| way.dot(velocity - other.velocity_at(impact.point));
    let along_surface = old.acceleration - way * free * way.dot(old.acceleration).max(0.0);
    let (mut velocity, mut spin) = blow.velocities[side];

    let mut path = old;
    match fate {
        // A limb cannot fly off at its own speed. It keeps its path, but for what led into the other.
        Fate::Flies if state.has_joints(id) => {
            path.velocity -= way * free * closing(old.velocity).max(0.0);
        }
        Fate::Flies => {
            path = old.spinning(&state.bodies[id], spin);
            path.velocity = velocity;
        }
        Fate::Slides => {
            path = Flight::at_rest(old.since, old.frame);
            path.velocity = velocity - way * free * closing(velocity);
            path.acceleration = along_surface;
        }
        Fate::Stops => {
            path = Flight::at_rest(old.since, old.frame);
            if meets_firm {
                path.velocity = other.velocity_at(impact.point) * free;
            }
        }
        Fate::Ploughs => {}
    }
    // With its middle at the surface, it has no farther to fall.
    if fate == Fate::Flies && blow.is_of_core && meets_firm && !blow.bounces {
        path.acceleration = along_surface;
    }
    // What rattles in a narrow gap does keep its speed and its place.
    if matches!(fate, Fate::Slides | Fate::Stops) && meets_firm && !blow.bounces {
        (velocity, spin) = (path.velocity, Vec3::ZERO);
    }

    let body = &state.bodies[id];
    let speed = velocity.length() + spin.length() * body.extent.bounding_radius;
    // The guard stops a squashed card in every step, which must not keep it awake.
    if state.is_asleep(id) || !blow.is_of_core || speed > LEAST_CREEP {
        state.wake(id);
    }
    let (body, settings) = (&mut state.bodies[id], &state.settings);
    let left = settings.time_step - impact.time;
    if fate != Fate::Ploughs {
        body.frame = path.from(settings.time_step, Vec3::ZERO).frame;
        body.travelled.shift = body.frame.position - body.previous.position;
        body.travelled.angle += path.turn_rate() * left;
    }
    body.linear_velocity = velocity + path.acceleration * (left - 0.5 * settings.substep());
    body.angular_velocity =
        body.frame.rotation * path.spin_after(body, old.frame.rotation.inverse() * spin, left);
    body.obey_locks();
    // Between a piston and the floor, the floor has the last word.
    let is_pinned = fate == Fate::Stops && meets_firm && path.velocity == Vec3::ZERO;
    (fate != Fate::Ploughs).then(|| Course {
        flight: path,
        impacts: if is_pinned {
            LAST_RIDE
        } else {
            courses[side].impacts + 1
        },
        support: meets_firm.then_some(Support {
            point: impact.point,
            normal: -way,
        }),
    })
}
