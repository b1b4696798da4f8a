//! Disperses *heaps*: many bodies spawned in one place, as happens when a game gives them no
//! position.
//!
//! A heap of n bodies has n² / 2 contacts, which is too many to store or to solve. So its bodies
//! are not paired with each other. Each is sent off in its own direction, collides with everything
//! else on the way, and becomes an ordinary body again once few of the others are near. This method
//! is the project's own.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use arrayvec::ArrayVec;

use super::{PartBvh, WideAabb};
use crate::math::{Vec3, WorldAabb};
use crate::simulation::narrow_phase::gap_between;
use crate::simulation::state::{Pair, Part, State};
use crate::simulation::tuning::{
    HEAP_DEPTH_PER_INNER_RADIUS, HEAP_NEIGHBOURS, HEAP_PARTING_TIME, HEAP_SIDESTEP_RATE,
    HEAP_SIZE_RATIO,
};
use crate::simulation::{BodyId, PairId, PartId};

/// Bodies that were found in one place, and have begun to disperse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heap {
    /// The one with the lowest id.
    pub body: BodyId,
    pub count: usize,
}

#[derive(Default)]
pub struct Heaps {
    /// The heap that formed in this step, unless an earlier one was still dispersing.
    pub new: Option<Heap>,
    /// The parts that were added or teleported before this step.
    arrivals: Vec<PartId>,
    /// Holds the arrivals, and the parts of the bodies that are in heaps.
    tree: PartBvh,
    /// The bodies that have just been found to be in a heap.
    joiners: Vec<BodyId>,
}

impl Heaps {
    /// Before a step: finds heaps among the new arrivals, and releases the bodies that have come
    /// clear.
    pub fn update(&mut self, state: &mut State) {
        self.new = None;
        self.arrivals.clear();
        let changed = state.changed_parts.intersection(&state.awake_parts);
        self.arrivals.extend(changed.filter(|&id| {
            state.bounds[id].paired == WorldAabb::EMPTY
                && can_heap(state, id)
                && !is_heaped(state, id)
        }));
        let is_parting = state
            .heaped_bodies
            .intersection(&state.awake_bodies)
            .next()
            .is_some();
        if !is_parting && self.arrivals.len() <= HEAP_NEIGHBOURS {
            return;
        }
        self.rebuild_tree(state);
        let old: Vec<_> = state.heaped_bodies.iter().collect();
        // The first of a heap are found by exact tests, and the rest by being near those.
        for &id in &self.arrivals {
            let depth = depth_of(&state.parts[id]);
            let inside = tight_bounds(state, id).grown(-depth);
            let is_sunk =
                |other| is_heaped(state, other) || gap_between(state, [id, other]) < -depth;
            if !is_heaped(state, id)
                && self.is_crowded(state, id, inside, |_| true)
                && self.is_crowded(state, id, inside, is_sunk)
            {
                self.joiners.push(state.parts[id].body);
                state.heaped_bodies.insert(state.parts[id].body);
            }
        }
        let (mut clear, mut staying) = (Vec::new(), Vec::new());
        for body in old {
            let is_crowded = |id| {
                self.is_crowded(state, id, tight_bounds(state, id), |it| {
                    is_heaped(state, it)
                })
            };
            if state.parts_of_body.of(body).any(is_crowded) {
                staying.push((body, None));
            } else if let Some(other) = self.interlocked_with(state, body) {
                staying.push((body, Some(other)));
            } else {
                clear.push(body);
            }
        }
        for body in clear {
            state.wake(body);
            state.unpair_body(body);
            state.heaped_bodies.remove(body);
        }
        for (body, interlocked) in staying {
            keep_going(state, body, interlocked);
        }
        self.disperse(state);
    }

    /// After a step: finds heaps that have grown by a few bodies at a time, from the arrivals' contacts.
    pub fn notice_growth(&mut self, state: &mut State) {
        for &id in &self.arrivals {
            let depth = depth_of(&state.parts[id]);
            let is_deep = |&pair: &PairId| {
                state.touching_pairs.contains(pair) && state.pairs[pair].separation < -depth
            };
            let deep = state.pairs_of_part.of(id).filter(is_deep);
            let others = deep
                .flat_map(|pair| state.pairs[pair].parts)
                .filter(|&other| {
                    can_heap(state, other)
                        && are_alike(state, id, other)
                        && are_alike(state, other, id)
                });
            if others.clone().nth(HEAP_NEIGHBOURS - 1).is_some() {
                let parts = others.chain([id]);
                self.joiners.extend(parts.map(|id| state.parts[id].body));
            }
        }
        self.joiners
            .retain(|&body| state.heaped_bodies.insert(body));
        self.disperse(state);
    }

    /// Contacts may never separate a compound from what is interlocked with its parts. So the two
    /// stay in the heap for as long as they are free to slide apart.
    fn interlocked_with(&self, state: &State, body: BodyId) -> Option<BodyId> {
        if state.has_joints(body) || is_blocked(state, body) {
            return None;
        }
        let is_compound = |id: PartId| {
            let mut parts = state.parts_of_body.of(state.parts[id].body);
            parts.nth(1).is_some()
        };
        state.parts_of_body.of(body).find_map(|id| {
            let interlocks = |other| {
                is_heaped(state, other)
                    && (is_compound(id) || is_compound(other))
                    && gap_between(state, [id, other]) < 0.0
            };
            let other = self.find_neighbours(state, id, tight_bounds(state, id), 1, interlocks)?;
            Some(state.parts[other].body)
        })
    }

    fn rebuild_tree(&mut self, state: &State) {
        let heaped = state.heaped_bodies.iter();
        let parts = heaped.flat_map(|body| state.parts_of_body.of(body));
        self.tree.clear();
        for id in parts.chain(self.arrivals.iter().copied()) {
            let zone = state.bounds[id].zone;
            let bounds = tight_bounds(state, id).relative_to(state.zones[zone].origin());
            self.tree.insert(id, zone, bounds);
        }
        self.tree.build_pending();
    }

    fn is_crowded(
        &self,
        state: &State,
        id: PartId,
        bounds: WorldAabb,
        counts: impl Fn(PartId) -> bool,
    ) -> bool {
        self.find_neighbours(state, id, bounds, HEAP_NEIGHBOURS, counts)
            .is_some()
    }

    /// Searches for `enough` parts that pass a test and overlap `bounds`. If there are so many, it
    /// stops there and returns the last.
    fn find_neighbours(
        &self,
        state: &State,
        id: PartId,
        bounds: WorldAabb,
        enough: usize,
        counts: impl Fn(PartId) -> bool,
    ) -> Option<PartId> {
        let (mut count, mut last) = (0, None);
        let zone = state.bounds[id].zone;
        let rounded = bounds.relative_to(state.zones[zone].origin());
        let distances = |boxes: &WideAabb| boxes.distances(&rounded);
        self.tree.search(zone, distances, &mut 0.0, |other, limit| {
            count += usize::from(
                are_alike(state, id, other)
                    && tight_bounds(state, other).overlaps(&bounds)
                    && counts(other),
            );
            if count == enough {
                *limit = -1.0;
                last = last.or(Some(other));
            }
        });
        last
    }

    fn disperse(&mut self, state: &mut State) {
        let count = self.joiners.len();
        if count == state.heaped_bodies.len() {
            let first = self.joiners.iter().min();
            self.new = first.map(|&body| Heap { body, count });
        }
        for id in self.joiners.drain(..) {
            state.wake(id);
            state.unpair_body(id);
            let velocity = parting_velocity(state, id, Vec3::ZERO);
            state.bodies[id].linear_velocity += velocity;
            state.bodies[id].obey_limits();
        }
    }
}

/// Restores the speed that friction or damping took, so that the body leaves the heap. Gravity
/// still acts. It also steps away from a body that it is `interlocked` with.
fn keep_going(state: &mut State, id: BodyId, interlocked: Option<BodyId>) {
    let part = state.parts_of_body.first(id);
    let carried = part.map_or(Vec3::ZERO, |it| state.zones[state.bounds[it].zone].velocity);
    let down = down_for(state, id);
    let mut wanted = parting_velocity(state, id, down);
    if let Some(other) = interlocked.filter(|_| !state.is_idle(id)) {
        let (own, other) = (&state.bodies[id], &state.bodies[other]);
        let away = level(other.frame.offset_to(own.frame.position), down);
        let sidestep = HEAP_SIDESTEP_RATE * own.extent.bounding_radius;
        if down == Vec3::ZERO {
            // Nothing slows the two, but they may have been sent nearly the same way.
            let parting = away.dot(own.linear_velocity - other.linear_velocity);
            let velocity = own.linear_velocity - carried;
            // In a row of bodies each would else outrun the last.
            let most = velocity.length().max(wanted.length() + sidestep);
            let faster = velocity + away * (sidestep - parting).clamp(0.0, sidestep);
            state.bodies[id].linear_velocity = carried + faster.clamp_length_max(most);
            return state.bodies[id].obey_limits();
        }
        // On a floor friction slows all alike as the heap dwindles, and neighbours would never part.
        wanted += away * sidestep;
    }
    wanted += wanted.normalize_or_zero() * lost_to_friction(state, id);
    let velocity = state.bodies[id].linear_velocity - carried;
    let is_held_back = velocity.length_squared() < wanted.length_squared();
    if is_held_back && !state.is_idle(id) {
        let body = &mut state.bodies[id];
        body.linear_velocity = carried + wanted + down * down.dot(velocity);
        body.obey_limits();
    }
}

/// What sliding takes from the body's speed, as a mean over the coming step. For a small body, that is more than
/// its whole parting speed. With a friction of over one it would tip rather than slide.
fn lost_to_friction(state: &State, id: BodyId) -> f32 {
    let supports = (state.pairs_of_body(id)).filter(|&it| state.contact_forces[it].bears_load());
    let frictions = supports.map(|it| state.contacts[it].mixed_material.friction);
    let gravity = state.bodies[id].acceleration(state.settings.gravity);
    let deceleration = frictions.fold(0.0, f32::max).min(1.0) * gravity.length();
    let step = state.settings.time_step;
    0.5 * deceleration * (step + step / state.settings.substeps as f32)
}

/// A velocity for each body such that the heap expands evenly until there is room for all: into a
/// ball, or into a disc across `down` unless that is zero.
///
/// On a floor, a ball's speeds would make a dense ring. Its edge would be released first and come
/// to rest, and the others would gather behind those, in one place again.
fn parting_velocity(state: &State, id: BodyId, down: Vec3) -> Vec3 {
    // Steps of 1/φ, 1/φ² and 1/φ³, where φ⁴ = φ + 1, fill a cube evenly (Roberts's R₃ sequence).
    const STEPS: [f64; 3] = [0.8191725133961645, 0.6710436067037893, 0.5497004779019703];

    let [volume, height, turn] = STEPS.map(|step| (0.5 + step * f64::from(id.0)).fract() as f32);
    let (y, (sine, cosine)) = (2.0 * height - 1.0, libm::sincosf(TAU * turn));
    let across = (1.0 - y * y).sqrt();
    let heading = Vec3::new(across * cosine, y, across * sine);
    let inside = volume * state.heaped_bodies.len() as f32;
    let (heading, radii) = if down == Vec3::ZERO {
        (heading, libm::cbrtf(inside))
    } else {
        (level(heading, down), inside.sqrt())
    };
    heading * (state.bodies[id].extent.bounding_radius * radii) / HEAP_PARTING_TIME
}

/// It is zero without gravity.
fn down_for(state: &State, id: BodyId) -> Vec3 {
    let gravity = state.bodies[id].acceleration(state.settings.gravity);
    gravity.normalize_or_zero()
}

/// The unit vector across `down` that is nearest to `heading`, or zero.
fn level(heading: Vec3, down: Vec3) -> Vec3 {
    (heading - down * down.dot(heading)).normalize_or_zero()
}

/// Whether the body presses on something that is more of a wall than a floor.
fn is_blocked(state: &State, id: BodyId) -> bool {
    let down = down_for(state, id);
    if down == Vec3::ZERO {
        return is_jammed(state, id);
    }
    loaded_pairs(state, id).any(|pair| pair.axis.dot(down).abs() < FRAC_1_SQRT_2)
}

/// With no gravity, loose bodies give way. They jam only if their contacts lead to a fixed one, or
/// to a great many.
fn is_jammed(state: &State, id: BodyId) -> bool {
    let (mut pressed, mut next) = (ArrayVec::<_, { 4 * HEAP_NEIGHBOURS }>::from_iter([id]), 0);
    while let Some(&body) = pressed.get(next) {
        for other in loaded_pairs(state, body).flat_map(|pair| pair.bodies) {
            if !pressed.contains(&other)
                && (!state.bodies[other].is_dynamic() || pressed.try_push(other).is_err())
            {
                return true;
            }
        }
        next += 1;
    }
    false
}

fn loaded_pairs(state: &State, id: BodyId) -> impl Iterator<Item = &Pair> {
    let pairs = state.pairs_of_body(id);
    (pairs.filter(|&it| state.contact_forces[it].bears_load())).map(|it| &state.pairs[it])
}

/// A game may use a hook to let bodies share a place, so parts with hooks are left alone.
fn can_heap(state: &State, id: PartId) -> bool {
    let part = &state.parts[id];
    state.bodies[part.body].is_dynamic() && !part.filter.is_sensor && !part.has_hook
}

/// Whether the other part counts as crowding this one. Much smaller ones do not, since this may be
/// their container.
fn are_alike(state: &State, id: PartId, other: PartId) -> bool {
    let (own, other) = (&state.parts[id], &state.parts[other]);
    own.body != other.body
        && own.filter.meets(&other.filter)
        && own.size <= HEAP_SIZE_RATIO * other.size
        && !state.joint_forbids_contact([own.body, other.body])
}

fn is_heaped(state: &State, id: PartId) -> bool {
    state.heaped_bodies.contains(state.parts[id].body)
}

fn depth_of(part: &Part) -> f32 {
    HEAP_DEPTH_PER_INNER_RADIUS * part.extent.inner_radius
}

fn tight_bounds(state: &State, id: PartId) -> WorldAabb {
    let part = &state.parts[id];
    part.tight_bounds(state.bodies[part.body].frame)
}
