//! After the solver: time-of-impact sub-stepping (Catto 2013, "Continuous Collision"; Mirtich 1996,
//! "Impulse-based Dynamic Simulation of Rigid Body Systems").
//!
//! ```text
//! sweep each candidate pair, and queue its time of impact
//! while the queue is not empty:
//!     take the earliest impact; skip it if either body's path has changed since
//!     advance the two bodies to that time, and apply the impulse
//!     sweep the rest of their step against their neighbours, and queue what they hit
//! ```
//!
//! The bodies go on for the rest of the step, so no time is lost.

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
use crate::simulation::state::{ShapePair, State};
use crate::simulation::{BodyId, BodyKind, PartId, midphase};

/// The priority queue of impacts, and its working memory.
#[derive(Default)]
pub struct Queue {
    events: BinaryHeap<Reverse<Event>>,
    /// The paths of the bodies met so far. It is never iterated, so its order does not matter.
    paths: HashMap<BodyId, BodyPath>,
    /// The parts whose new paths leave their fat AABBs, where the broad phase would miss them.
    rerouted: PartBvh,
    neighbours: Vec<PartId>,
    /// For each body, the pairs with a queued impact. Several may turn out to be simultaneous.
    targets: HashMap<BodyId, Vec<ShapePair>>,
    /// The impacts that were resolved, in order of time.
    pub impacts: Vec<Impact>,
    /// The jointed bodies whose paths were changed, in order of id.
    pub jointed_bodies: Vec<BodyId>,
}

/// A predicted impact. Events sort by time, and then by pair so that ties are deterministic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The time of impact. The bits of a non-negative float sort as the float does.
    time_bits: u32,
    shape_pair: ShapePair,
    /// How many impacts each body had had when this was queued. If either has had more, this is
    /// stale.
    impacts: [u32; 2],
    /// The bits of the inner sphere's radius, if that was swept in place of the first part.
    sphere_bits: Option<u32>,
}

/// Whether to sweep the whole of a pair's first part, or only its inner sphere.
#[derive(Clone, Copy, PartialEq)]
enum Swept {
    Whole,
    InnerSphere,
}

impl Queue {
    /// Resolves all of a step's impacts, starting from the `queued` pairs and the `deflected`
    /// bodies.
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

    /// A body's current path: the one that the solver moved it along, until an impact changes it.
    fn body_path(&mut self, state: &State, id: BodyId) -> BodyPath {
        *self.paths.entry(id).or_insert_with(|| {
            let body = &state.bodies[id];
            let falls = body.is_dynamic() && !state.is_idle(id) && state.is_free(id);
            let acceleration = if falls {
                body.acceleration(state.settings.gravity)
            } else {
                Vec3::ZERO
            };
            BodyPath {
                trajectory: Trajectory::over_step(
                    body,
                    body.fine_previous(),
                    &body.displacement,
                    acceleration,
                    &state.settings,
                ),
                impacts: 0,
                support: None,
            }
        })
    }

    /// Sweeps the dynamic ones of these bodies from `now` on, against everything near their paths.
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
        let (zones, time_step) = (&state.zones, state.settings.time_step);
        let path_of = |queue: &mut Self, id: PartId| {
            let (part, zone) = (&state.parts[id], state.bounds[id].zone);
            let trajectory = queue.body_path(state, part.body).trajectory;
            (zone, trajectory.bounds(part, &zones[zone], time_step))
        };
        for id in parts.clone() {
            let (zone, path) = path_of(self, id);
            self.rerouted.remove(id);
            if !state.bounds[id].current.contains(&path) {
                self.rerouted.insert(id, zone, zones[zone].round(&path));
            }
        }
        self.rerouted.build_pending();
        let mut neighbours = std::mem::take(&mut self.neighbours);
        for id in parts {
            let (own, path) = path_of(self, id);
            for (zone_id, zone) in zones.iter() {
                let path = if zone_id == own {
                    path
                } else {
                    zone.swept_by(&path, &zones[own], time_step)
                };
                broad_phase.query::<L>(state, zone_id, &path, &mut neighbours);
                let found = |other| neighbours.push(other);
                in_lanes!(
                    L,
                    self.rerouted.query::<L>(zone_id, &zone.round(&path), found)
                );
            }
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

    /// Sweeps two parts. If the second is a mesh, it sweeps against each element near the first's
    /// path.
    fn schedule_parts(&mut self, state: &State, ids: [PartId; 2], now: f32) {
        let shape_pair = |element| ShapePair {
            parts: ids,
            element,
        };
        let parts = ids.map(|id| &state.parts[id]);
        if parts[1].mesh.is_none() {
            return self.schedule(state, shape_pair(None), now, Swept::Whole);
        }
        let [a, b] = parts.map(|part| self.body_path(state, part.body).trajectory.advanced_to(now));
        let left = state.settings.time_step - now;
        let rotational = parts[0].extent.rotation_radius * a.turn_rate()
            + parts[1].extent.rotation_radius * b.turn_rate();
        let sag = 0.5 * a.acceleration.distance(b.acceleration) * left * left;
        let padding = parts[0].margin() + rotational * left + sag;
        let mut found = Vec::new();
        midphase::elements_near(
            parts,
            [a.frame, b.frame],
            (a.velocity - b.velocity) * left,
            padding,
            &mut found,
        );
        for element in found {
            self.schedule(state, shape_pair(Some(element)), now, Swept::Whole);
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
        // Stopping one jointed body would tear its joints, and what is pressed together is the
        // solver's to hold. In those cases only the inner sphere is swept, which still prevents
        // tunnelling.
        let (time, sphere) = if is_sensor {
            // The entry is taken well inside, so that the next step still finds them overlapping.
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
            // They touch gently, so sweep for when they get too deep. On a large body, rounding
            // may allow more than half the part's thickness, so sweep the inner sphere too.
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

    /// Resolves one impact, and returns the bodies whose paths it changed.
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
