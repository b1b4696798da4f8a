//! The first stage: applies impulses, turns forces into accelerations, predicts where each awake
//! body would go if it hit nothing, and keeps a fat AABB around that motion.
//!
//! Nothing moves yet: the solver integrates, by semi-implicit Euler. Over a step Δt in substeps of
//! h, that gives
//!
//! ```text
//! Δx = (v + a (Δt + h) / 2) Δt
//! ```
//!
//! A fat AABB is padded, and stretched along the motion, so that it and its pairs last for several
//! steps, as in Box2D.

use glam::Vec3A;

use super::state::{Body, Displacement, Part, State};
use super::tuning::{BOUNDS_LOOKAHEAD_STEPS, BOUNDS_PADDING_PER_RADIUS, MAX_BOUNDS_PADDING};
use super::workers::{Workers, chunks};
use super::{Push, Settings};
use crate::math::{Aabb, WorldAabb};

pub fn run(state: &mut State, workers: Workers) {
    let given = state.pushes.len();
    apply_pushes(state, 0);
    if !state.fields.is_empty() {
        state.push_by_fields();
        apply_pushes(state, given);
    }
    let State {
        settings,
        bodies,
        awake_bodies,
        parts,
        bounds,
        awake_parts,
        ..
    } = state;
    let stride = workers.stride();
    workers.for_each(chunks(bodies.slots_mut(), stride), |block, bodies| {
        for (slot, _) in awake_bodies.in_block(block, stride) {
            bodies[slot].predicted = predict(&bodies[slot], settings);
        }
    });
    workers.for_each(chunks(bounds.slots_mut(), stride), |block, bounds| {
        for (slot, id) in awake_parts.in_block(block, stride) {
            refit(
                &mut bounds[slot].current,
                &parts[id],
                &bodies[parts[id].body],
                settings,
            );
        }
    });
    for id in state.changed_parts.intersection(&state.live_parts) {
        let body = &bodies[parts[id].body];
        if body.is_static() {
            bounds[id].current = parts[id].resting_bounds(body.frame);
        }
    }
}

fn apply_pushes(state: &mut State, first: usize) {
    for &(id, push) in &state.pushes[first..] {
        apply_push(&mut state.bodies[id], push);
    }
}

fn apply_push(body: &mut Body, push: Push) {
    let inverse_inertia = body.inverse_inertia_at(body.frame.rotation);
    body.linear_velocity += push.impulse * body.inverse_masses();
    body.angular_velocity += inverse_inertia * push.angular_impulse;
    body.linear_acceleration += push.force * body.inverse_masses();
    body.angular_acceleration += inverse_inertia * push.torque;
    if body.has_speed_limit() {
        body.obey_limits();
    }
}

fn predict(body: &Body, settings: &Settings) -> Displacement {
    // Each substep updates the velocity before the position, so the mean velocity is half a substep
    // ahead.
    let (step, lead) = (
        settings.time_step,
        0.5 * (settings.time_step + settings.substep()),
    );
    let (velocity, spin) = body.limited(
        body.linear_velocity + body.acceleration(settings.gravity) * lead,
        body.angular_velocity + body.angular_acceleration * lead,
    );
    body.displacement_by(velocity * step, spin * step)
}

/// Makes a new fat AABB, unless the old one still covers the step and is not far too large.
fn refit(bounds: &mut WorldAabb, part: &Part, body: &Body, settings: &Settings) {
    let Displacement { shift, angle, .. } = body.predicted;
    let start = part.turning_bounds(body.frame.rotation, angle);
    // A parabola lies between its chord and its first tangent.
    let [chord, tangent] = [shift, body.linear_velocity * settings.time_step].map(Vec3A::from);
    let min = Vec3A::from(start.min) + chord.min(tangent).min(Vec3A::ZERO);
    let max = Vec3A::from(start.max) + chord.max(tangent).max(Vec3A::ZERO);
    let padding = MAX_BOUNDS_PADDING.min(BOUNDS_PADDING_PER_RADIUS * part.size);
    let old = bounds.relative_to(body.frame.position);
    let (old_min, old_max) = (Vec3A::from(old.min), Vec3A::from(old.max));
    let slack = 2.0 * padding + part.size;
    let covers = old_min.cmple(min) & max.cmple(old_max);
    let is_snug = (min - slack).cmple(old_min) & old_max.cmple(max + slack);
    if !(covers & is_snug).all() {
        let (min, max) = (min.into(), max.into());
        let fat = Aabb { min, max }
            .grown(padding)
            .swept((shift * BOUNDS_LOOKAHEAD_STEPS).clamp_length_max(part.size));
        *bounds = WorldAabb::at(body.frame.position, fat);
    }
}
