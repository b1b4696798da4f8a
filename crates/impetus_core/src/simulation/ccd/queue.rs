//! After the solver: take the impacts in order of time. Advance the two bodies to each, apply its
//! impulse, and sweep the rest of their step again, so that no time is lost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use arrayvec::ArrayVec;

use super::body_path::BodyPath;
use super::impact::{Impact, compute_impact, constraint_at, is_hard};
use super::inner_sphere::{inner_sphere_impact, is_held};
use super::moving_pair::MovingPair;
use super::response::redirect;
use super::simultaneous::first_dynamic_body;
use super::trajectory::Trajectory;
use crate::math::Vec3;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::broad_phase::{BroadPhase, PartBvh};
use crate::simulation::state::{Part, ShapePair, State};

use crate::simulation::{BodyId, BodyKind, PartId, midphase};

#[derive(Default)]
pub struct Queue {
    events: BinaryHeap<Reverse<Event>>,
    /// Of the bodies looked at so far. It is never walked, so its order does not matter.
    paths: HashMap<BodyId, BodyPath>,
    /// The parts whose paths have left the bounds that the broad phase knows.
    rerouted: PartBvh,
    neighbours: Vec<PartId>,
    /// For each body, the couples that it is on course to hit, which it may hit all at once.
    targets: HashMap<BodyId, Vec<ShapePair>>,
    /// In order of time.
    pub impacts: Vec<Impact>,
    /// The jointed bodies whose paths it has changed, in order.
    pub jointed_bodies: Vec<BodyId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The bits of a float that is not negative sort as it does.
    time_bits: u32,
    shape_pair: ShapePair,
    /// How many impacts each body had had. After another, this event is void.
    impacts: [u32; 2],
    /// The radius of the ball that stands in for the first part, if one does.
    sphere_bits: Option<u32>,
}

/// What of a couple's first part is to be swept.
#[derive(Clone, Copy, PartialEq)]
enum Swept {
    Whole,
    InnerSphere,
}

impl Queue {
    pub fn run<L: Lanes>(
        &mut self,
        _: L,
        state: &mut State,
        broad_phase: &BroadPhase,
        queued: &[ShapePair],
        deflected: &[BodyId],
    ) {
        self.paths.clear();
        self.targets.clear();
        self.rerouted.clear();
        self.impacts.clear();
        self.jointed_bodies.clear();
        queued
            .iter()
            .for_each(|&shape_pair| self.schedule(state, shape_pair, 0.0, Swept::Whole));
        self.sweep_bodies::<L>(state, broad_phase, deflected, 0.0);
        while let Some(Reverse(event)) = self.events.pop() {
            let bodies = event.shape_pair.parts.map(|part| state.parts[part].body);
            if bodies.map(|id| self.body_path(state, id).impacts) == event.impacts {
                let rerouted = self.resolve(state, event);
                self.sweep_bodies::<L>(
                    state,
                    broad_phase,
                    &rerouted,
                    f32::from_bits(event.time_bits),
                );
            }
        }
        self.jointed_bodies.sort_unstable();
        self.jointed_bodies.dedup();
    }

    /// The path on which the solver has moved a body, or its last impact has sent it.
    fn body_path(&mut self, state: &State, id: BodyId) -> BodyPath {
        *self.paths.entry(id).or_insert_with(|| {
            let body = &state.bodies[id];
            let falls = body.is_dynamic() && !state.is_asleep(id) && state.is_free(id);
            let acceleration = if falls {
                body.acceleration(state.settings.gravity)
            } else {
                Vec3::ZERO
            };
            BodyPath {
                trajectory: Trajectory::over_step(
                    body,
                    body.previous,
                    &body.travelled,
                    acceleration,
                    &state.settings,
                ),
                impacts: 0,
                support: None,
            }
        })
    }

    /// Schedules the dynamic ones of these bodies against all that lies along the rest of their step.
    fn sweep_bodies<L: Lanes>(
        &mut self,
        state: &State,
        broad_phase: &BroadPhase,
        bodies: &[BodyId],
        now: f32,
    ) {
        if bodies.is_empty() {
            return;
        }
        let dynamic = bodies.iter().filter(|&&id| state.bodies[id].is_dynamic());
        let parts = dynamic.flat_map(|&id| state.parts_of_body.of(id));
        let path_of = |queue: &mut Self, part: &Part| {
            queue
                .body_path(state, part.body)
                .trajectory
                .bounds(part, state.settings.time_step)
        };
        for id in parts.clone() {
            let path = path_of(self, &state.parts[id]);
            self.rerouted.remove(id);
            if !state.bounds[id].current.contains(&path) {
                self.rerouted.insert(id, path);
            }
        }
        self.rerouted.build_pending();
        let mut neighbours = std::mem::take(&mut self.neighbours);
        for id in parts {
            let path = path_of(self, &state.parts[id]);
            broad_phase.query::<L>(&path, &mut neighbours);
            in_lanes!(
                L,
                self.rerouted
                    .query::<L>(&path, |other| neighbours.push(other))
            );
            neighbours.sort_unstable();
            neighbours.dedup();
            for other in neighbours
                .drain(..)
                .filter(|&other| state.can_pair(id, other))
            {
                self.schedule_parts(state, state.in_pair_order(id, other), now);
            }
        }
        self.neighbours = neighbours;
    }

    /// Schedules two parts, or the first and each triangle of the second that lies along its way.
    fn schedule_parts(&mut self, state: &State, ids: [PartId; 2], now: f32) {
        let shape_pair = |triangle| ShapePair {
            parts: ids,
            triangle,
        };
        let parts = ids.map(|id| &state.parts[id]);
        if parts[1].mesh.is_none() {
            return self.schedule(state, shape_pair(None), now, Swept::Whole);
        }
        let [a, b] = parts.map(|part| {
            self.body_path(state, part.body)
                .trajectory
                .advanced_to(now, Vec3::ZERO)
        });
        let left = state.settings.time_step - now;
        let rotational = parts[0].extent.rotation_radius * a.turn_rate()
            + parts[1].extent.rotation_radius * b.turn_rate();
        let sag = 0.5 * a.acceleration.distance(b.acceleration) * left * left;
        let padding = parts[0].margin() + rotational * left + sag;
        let mut found = Vec::new();
        midphase::triangles_near(
            parts,
            [a.frame, b.frame],
            (a.velocity - b.velocity) * left,
            padding,
            &mut found,
        );
        for triangle in found {
            self.schedule(state, shape_pair(Some(triangle)), now, Swept::Whole);
        }
    }

    /// Queues the next impact of two shapes, if they have one in this step.
    fn schedule(&mut self, state: &State, shape_pair: ShapePair, now: f32, swept: Swept) {
        let shapes = shape_pair.shapes(&state.parts);
        let parts = [&*shapes[0], &*shapes[1]];
        let bodies = parts.map(|part| part.body);
        let paths = bodies.map(|id| self.body_path(state, id));
        let kinds = bodies.map(|id| state.bodies[id].def.kind);
        let can_move = |side: usize| {
            kinds[side] == BodyKind::Dynamic && paths[side].yields_to(kinds[1 - side])
        };
        let is_sensor = parts.iter().any(|part| part.filter.is_sensor);
        if !(can_move(0) || can_move(1) || is_sensor) || state.joint_forbids_contact(bodies) {
            return;
        }
        let moving = MovingPair::at(
            now,
            parts,
            paths.map(|body_path| body_path.trajectory),
            &state.settings,
        );
        let (manifold, contact) = moving.contact(moving.touch_distance());
        // Stopping one limb would tear its joints, and what is pressed together belongs to the solver.
        // There only the first part's core is swept, as a last guard against passing through.
        let (time, sphere) = if is_sensor {
            // Well inside, so that the next step does not find the two apart again.
            let entry = || moving.time_at_separation(-0.5 * moving.allowed_penetration());
            ((manifold.separation > 0.0).then(entry).flatten(), None)
        } else if swept == Swept::InnerSphere
            || manifold.separation < -moving.allowed_penetration()
                && paths.iter().all(|it| it.impacts == 0)
            || is_held(state, shape_pair)
        {
            inner_sphere_impact(&moving).unzip()
        } else if manifold.separation > moving.touch_distance() {
            (moving.time_at_separation(0.0), None)
        } else if is_hard(
            state,
            &moving,
            &constraint_at(state, &moving, &contact, manifold.count),
            &contact,
        ) {
            (Some(now), None)
        } else {
            // Far out, rounding may allow a depth that is more than half the part.
            let whole = moving
                .time_at_separation(manifold.separation.min(0.0) - moving.allowed_penetration());
            let sphere =
                inner_sphere_impact(&moving).filter(|&(time, _)| whole.is_none_or(|it| time < it));
            sphere.map_or((whole, None), |(time, radius)| (Some(time), Some(radius)))
        };
        if let Some(time) = time {
            if sphere.is_none() && !is_sensor {
                self.targets
                    .entry(first_dynamic_body(state, shape_pair))
                    .or_default()
                    .push(shape_pair);
            }
            let impacts = paths.map(|body_path| body_path.impacts);
            self.events.push(Reverse(Event {
                time_bits: time.to_bits(),
                shape_pair,
                impacts,
                sphere_bits: sphere.map(f32::to_bits),
            }));
        }
    }

    /// Tells which bodies' courses have changed.
    fn resolve(&mut self, state: &mut State, event: Event) -> ArrayVec<BodyId, 2> {
        let bodies = event.shape_pair.parts.map(|id| state.parts[id].body);
        let paths = bodies.map(|id| self.body_path(state, id));
        let (time, sphere) = (
            f32::from_bits(event.time_bits),
            event.sphere_bits.map(f32::from_bits),
        );
        let targets = self
            .targets
            .get(&first_dynamic_body(state, event.shape_pair));
        let beside = targets.map_or(&[][..], Vec::as_slice);
        let mut rerouted = ArrayVec::new();
        let Some(result) = compute_impact(state, event.shape_pair, beside, sphere, paths, time)
        else {
            if sphere.is_none() {
                self.schedule(state, event.shape_pair, time, Swept::InnerSphere);
            }
            return rerouted;
        };
        let is_sensor = (event.shape_pair.parts.iter()).any(|&id| state.parts[id].filter.is_sensor);
        if result.impact.impulse > 0.0 || is_sensor {
            self.impacts.push(result.impact);
        }
        for (side, id) in bodies.into_iter().enumerate() {
            if !is_sensor
                && state.bodies[id].is_dynamic()
                && let Some(body_path) = redirect(state, &result, paths, side)
            {
                self.paths.insert(id, body_path);
                self.targets.entry(id).and_modify(Vec::clear);
                self.jointed_bodies
                    .extend(state.has_joints(id).then_some(id));
                rerouted.push(id);
            }
        }
        rerouted
    }
}
