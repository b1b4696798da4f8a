//! Writes the solver bodies back to the state, and flags the bodies that need a second look.

use super::schedule::{Group, Schedule};
use super::solver_bodies::{unpack_rotation, unpack_spatial};
use crate::math::{Vec3, WorldPose, is_in_world};
use crate::simulation::outcome::Outcome;
use crate::simulation::state::{Body, ContactForces, SleepTimer, State};
use crate::simulation::storage::Outboxes;
use crate::simulation::tuning::{INNER_SPHERE_PER_INNER_RADIUS, THIN_ASPECT_RATIO};
use crate::simulation::workers::{Workers, chunks};
use crate::simulation::{BodyId, JointForces, Settings};

/// Beyond this many metres, or metres a second, squares overflow.
const LARGEST: f32 = 1e15;

pub fn run(
    state: &mut State,
    schedule: &Schedule,
    outcomes: &mut Outboxes<(BodyId, Outcome)>,
    workers: Workers,
) {
    let State {
        settings,
        bodies,
        sleep_timers,
        awake_bodies,
        ..
    } = state;
    let stride = workers.stride();
    let blocks = (
        chunks(bodies.slots_to_write(awake_bodies), stride),
        chunks(sleep_timers.slots_to_write(awake_bodies), stride),
    );
    workers.collect(outcomes, blocks, |block, (bodies, timers), outcomes| {
        awake_bodies.in_block(block, stride).for_each(|(slot, id)| {
            let (group, solver_index) = schedule.place_of(id);
            let outcome = commit(
                &mut bodies[slot],
                &mut timers[slot],
                group,
                solver_index,
                settings,
            );
            outcomes.extend(outcome.map(|outcome| (id, outcome)));
        });
    });
    for (id, _) in outcomes
        .iter()
        .filter(|&(_, outcome)| outcome == Outcome::Diverged)
    {
        forget_forces(state, id);
    }
}

/// Writes back the position corrections of a projection that ran after the step.
pub fn corrections(state: &mut State, groups: &[Group]) {
    for group in groups.iter().filter(|group| !group.workloads.is_empty()) {
        for (index, id) in (0..)
            .zip(&group.bodies)
            .filter_map(|(index, id)| Some((index, (*id)?)))
        {
            let (shift, turn) = unpack_spatial(group.displacements[index]);
            let size = (shift.abs() + turn.abs()).element_sum();
            if size > 0.0 && size < LARGEST {
                let body = &mut state.bodies[id];
                body.frame = WorldPose::new(
                    body.frame.position + shift.as_dvec3(),
                    unpack_rotation(group.mass_frames[index]),
                );
                body.angular_velocity = unpack_spatial(group.velocities[index]).1;
                body.displacement.shift = body.previous.offset_to(body.frame.position);
                body.displacement.angle += turn.length();
            }
        }
    }
}

#[inline]
fn commit(
    body: &mut Body,
    timer: &mut SleepTimer,
    group: &Group,
    solver_index: usize,
    settings: &Settings,
) -> Option<Outcome> {
    let (linear, angular) = unpack_spatial(group.velocities[solver_index]);
    let (shift, turn) = unpack_spatial(group.displacements[solver_index]);
    let frame = WorldPose::new(
        body.frame.position + shift.as_dvec3(),
        unpack_rotation(group.mass_frames[solver_index]),
    );
    let magnitude = (linear.abs() + angular.abs()).element_sum();
    if !(magnitude < LARGEST
        && is_in_world(frame.position)
        && (body.cruise.is_none()
            || is_in_world(frame.position + body.reference() * f64::from(settings.time_step)))
        && frame.rotation.dot(frame.rotation) > 0.5)
    {
        body.stop();
        return Some(Outcome::Diverged);
    }
    let displacement = body.displacement_to(frame.rotation, shift, turn);
    let may_have_tipped = settings.ccd && may_have_tipped(body, shift, settings);
    // What a reference velocity adds is not known yet.
    let may_have_strayed = is_far(body, shift, displacement.angle) || body.cruise.is_some();
    body.displacement = displacement;
    body.strain_history.substeps = group.substeps as u16;
    body.previous = std::mem::replace(&mut body.frame, frame);
    (body.linear_velocity, body.angular_velocity) = (linear, angular);
    if body.turns_finely() {
        body.turn_finely(settings.time_step);
    }
    if body.has_locks() {
        body.obey_locks();
    }
    body.advance_sleep_timer(timer, settings);
    body.add_reference(timer, settings.time_step);

    if may_have_strayed && settings.ccd && has_strayed(body) {
        Some(Outcome::Strayed)
    } else {
        may_have_tipped.then_some(Outcome::Tipped)
    }
}

/// Whether a thin body that touches something has moved far enough for its centre to cross a surface. Thin
/// means for its length, or compared with one step's fall.
#[inline]
fn may_have_tipped(body: &Body, shift: Vec3, settings: &Settings) -> bool {
    let (inner_radius, step) = (body.extent.inner_radius, settings.time_step);
    let fall = || settings.gravity.length() * step * step;
    body.colours != 0
        && shift.length() > (1.0 - INNER_SPHERE_PER_INNER_RADIUS) * inner_radius
        && inner_radius < fall().max(body.extent.bounding_radius / THIN_ASPECT_RATIO)
}

/// Whether the solver has moved the body far enough off its predicted path to tunnel. The CCD swept only
/// that path.
#[inline]
fn has_strayed(body: &Body) -> bool {
    let (real, expected) = (body.displacement, body.predicted);
    is_far(body, real.shift, real.angle)
        && is_far(
            body,
            real.shift - expected.shift,
            real.turn.distance(expected.turn),
        )
        && body.is_dynamic()
}

#[inline(always)]
fn is_far(body: &Body, shift: Vec3, angle: f32) -> bool {
    shift.length() + angle * body.extent.rotation_radius > body.extent.inner_radius
}

/// So that a diverged body's forces do not warm-start its neighbours.
fn forget_forces(state: &mut State, id: BodyId) {
    for pair in state.pairs_of_body(id).collect::<Vec<_>>() {
        state.contact_forces[pair] = ContactForces::default();
    }
    for joint in state.joints_of_body.of(id) {
        state.joint_forces[joint] = JointForces::new(&state.joint(joint).kind);
    }
}
