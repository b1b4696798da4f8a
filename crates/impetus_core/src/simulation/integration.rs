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
//! steps, as in Box2D. It moves with the part's zone, so only motion relative to that counts.

use glam::Vec3A;

use super::broad_phase::Census;
use super::broad_phase::zoning::{self, Course};
use super::state::{Body, Bounds, Displacement, Part, State, Zone, Zones};
use super::storage::Outboxes;
use super::tuning::{
    BOUNDS_LOOKAHEAD_STEPS, BOUNDS_PADDING_PER_RADIUS, LONE_CRUISE_SPEED, MAX_BOUNDS_PADDING,
    STEPS_PER_COASTING_REFIT,
};
use super::workers::{Workers, chunks};
use super::{BodyId, PartId, Push, Settings};
use crate::math::{Aabb, Vec3, WorldAabb};

/// Working memory, and the list that this stage hands to the solver.
#[derive(Default)]
pub struct Integration {
    /// The bodies that may get a reference velocity, or have one.
    pub fast_bodies: Vec<BodyId>,
    found_fast: Outboxes<BodyId>,
    /// The parts that changed zones, or began or ceased to be strays, each with whether it is one.
    rezoned: Outboxes<(PartId, bool)>,
    arrivals: Vec<PartId>,
    census: Census,
}

impl Integration {
    /// Finds zones for the new parts. Nothing can search among them before that.
    pub fn admit_parts(&mut self, state: &mut State) {
        zoning::admit_parts(state, &mut self.arrivals);
        self.census.take_if_due(state);
    }

    pub fn run(&mut self, state: &mut State, workers: Workers) {
        let given = state.pushes.len();
        apply_pushes(state, 0);
        if !state.fields.is_empty() {
            state.push_by_fields();
            apply_pushes(state, given);
        }
        state.prepare_coasting();
        self.predict_bodies(state, workers);
        zoning::steer_zones(state);
        self.refit_parts(state, workers);
        Census::note_step(state);
        if self.census.take_if_due(state) {
            self.refit_parts(state, workers);
        }
        for id in state.changed_parts.intersection(&state.live_parts) {
            let (part, bounds) = (&state.parts[id], &mut state.bounds[id]);
            let body = &state.bodies[part.body];
            if body.is_static() || bounds.current == WorldAabb::EMPTY {
                bounds.current = part.resting_bounds(body.frame);
            }
        }
    }

    fn predict_bodies(&mut self, state: &mut State, workers: Workers) {
        // A lone body gains nothing by a reference, unless it is very fast or may be adrift in a ship.
        let lone_speed = if state.zones.any_moves() {
            0.0
        } else {
            LONE_CRUISE_SPEED
        };
        let stride = workers.stride();
        let blocks = chunks(state.bodies.slots_to_write(&state.awake_bodies), stride);
        workers.collect(&mut self.found_fast, blocks, |block, bodies, fast| {
            for (slot, id) in state.awake_bodies.in_block(block, stride) {
                let body = &mut bodies[slot];
                body.predicted = predict(body, &state.settings);
                if body.cruise.is_some() || body.is_fast() && may_cruise(body, lone_speed) {
                    fast.push(id);
                }
            }
        });
        self.fast_bodies.clear();
        // A contact may yet wake those that coast.
        (self.fast_bodies).extend(self.found_fast.iter().chain(state.coasting_bodies.iter()));
    }

    fn refit_parts(&mut self, state: &mut State, workers: Workers) {
        if state.zones.are_several() {
            self.refit_parts_in::<false>(state, workers);
        } else {
            self.refit_parts_in::<true>(state, workers);
        }
    }

    /// It is compiled once more for worlds that have only the home zone, whose numbers are all zero.
    fn refit_parts_in<const AT_HOME: bool>(&mut self, state: &mut State, workers: Workers) {
        let (stride, zones, settings) = (workers.stride(), &state.zones, &state.settings);
        let blocks = chunks(state.bounds.slots_to_write(&state.awake_parts), stride);
        workers.collect(&mut self.rezoned, blocks, |block, bounds, rezoned| {
            for (slot, id) in state.awake_parts.in_block(block, stride) {
                let (part, bounds) = (&state.parts[id], &mut bounds[slot]);
                let (body, old) = (&state.bodies[part.body], bounds.zone);
                let keeps_its_box = !AT_HOME
                    && state.coasting_bodies.contains(part.body)
                    && body.linear_velocity == zones[old].velocity
                    && !state.changed_parts.contains(id)
                    && !(id.0 ^ u32::from(zones.tick)).is_multiple_of(STEPS_PER_COASTING_REFIT);
                if !keeps_its_box
                    && let Some(is_stray) = refit::<AT_HOME>(bounds, part, body, zones, settings)
                    && (is_stray != zones.strays.contains(id) || bounds.zone != old)
                {
                    rezoned.push((id, is_stray));
                }
            }
        });
        for (id, is_stray) in self.rezoned.iter() {
            state.zones.strays.set(id, is_stray);
            state.changed_parts.insert(id);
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
    body.add_velocity(push.impulse * body.inverse_masses());
    body.angular_velocity += inverse_inertia * push.angular_impulse;
    body.linear_acceleration += push.force * body.inverse_masses();
    body.angular_acceleration += inverse_inertia * push.torque;
    if body.has_speed_limit() {
        body.obey_limits();
    }
}

#[inline]
fn may_cruise(body: &Body, lone_speed: f32) -> bool {
    body.colours != 0
        || body.has_joints
        || !body.is_dynamic()
        || body.linear_velocity.length_squared() >= lone_speed * lone_speed
}

#[inline(always)]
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

/// Makes a new fat AABB, unless the old one still covers the step and is not far too large. With a
/// new one, the part may change zones, and this returns whether it is a stray.
#[inline(always)]
fn refit<const AT_HOME: bool>(
    bounds: &mut Bounds,
    part: &Part,
    body: &Body,
    zones: &Zones,
    settings: &Settings,
) -> Option<bool> {
    let start = part.turning_bounds(body.frame.rotation, body.predicted.angle);
    let mut zone = if AT_HOME {
        &Zone::HOME
    } else {
        &zones[bounds.zone]
    };
    let (mut min, mut max, mut shift) = swept(&start, body, zone, settings);
    let padding = MAX_BOUNDS_PADDING.min(BOUNDS_PADDING_PER_RADIUS * part.size);
    let old = bounds.current.relative_to(body.frame.position - zone.drift);
    let (old_min, old_max) = (Vec3A::from(old.min), Vec3A::from(old.max));
    let slack = 2.0 * padding + part.size;
    let covers = old_min.cmple(min) & max.cmple(old_max);
    let is_snug = (min - slack).cmple(old_min) & old_max.cmple(max + slack);
    if (covers & is_snug).all() {
        return None;
    }
    let course = Course::new(part, body);
    let mut is_stray = !course.fits(zone);
    if is_stray && !AT_HOME {
        let id;
        (id, is_stray) = course.search(zones, true);
        zoning::relocate(bounds, id, zones);
        zone = &zones[id];
        (min, max, shift) = swept(&start, body, zone, settings);
    }
    let (min, max) = (min.into(), max.into());
    let fat = Aabb { min, max }
        .grown(padding)
        .swept((shift * BOUNDS_LOOKAHEAD_STEPS).clamp_length_max(part.size));
    bounds.current = WorldAabb::at(body.frame.position - zone.drift, fat);
    Some(is_stray)
}

/// The corners of all that a body's box covers of a zone in the step, and how far it moves there.
#[inline(always)]
fn swept(start: &Aabb, body: &Body, zone: &Zone, settings: &Settings) -> (Vec3A, Vec3A, Vec3) {
    let carried = Vec3A::from(zone.velocity) * settings.time_step;
    // A parabola lies between its chord and its first tangent.
    let chord = Vec3A::from(body.predicted.shift) - carried;
    let tangent = Vec3A::from(body.linear_velocity) * settings.time_step - carried;
    (
        Vec3A::from(start.min) + chord.min(tangent).min(Vec3A::ZERO),
        Vec3A::from(start.max) + chord.max(tangent).max(Vec3A::ZERO),
        chord.into(),
    )
}
