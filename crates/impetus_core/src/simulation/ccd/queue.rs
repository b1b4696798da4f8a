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

use super::body_path::Paths;
use super::event::{Event, Swept};
use super::impact::{Impact, compute_impact};
use super::response::redirect;
use super::simultaneous::first_dynamic_body;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::broad_phase::{BroadPhase, PartBvh};
use crate::simulation::state::{ShapePair, State};
use crate::simulation::storage::Outboxes;
use crate::simulation::workers::{Workers, runs};
use crate::simulation::{BodyId, PartId, midphase};

/// The priority queue of impacts, and its working memory.
#[derive(Default)]
pub struct Queue {
    events: BinaryHeap<Reverse<Event>>,
    paths: Paths,
    /// The pairs that are about to be swept, and the impacts that the threads have found for them.
    due: Vec<ShapePair>,
    predicted: Outboxes<Event>,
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
        workers: Workers,
    ) {
        self.paths.0.clear();
        self.targets.clear();
        self.rerouted.clear();
        self.impacts.clear();
        self.jointed_bodies.clear();
        self.due.extend(queued);
        self.find_due::<L>(state, broad_phase, deflected, 0.0);
        self.schedule_due(state, 0.0, Swept::Whole, workers);
        while let Some(Reverse(event)) = self.events.pop() {
            let bodies = event.shape_pair.parts.map(|part| state.parts[part].body);
            if bodies.map(|id| self.paths.of(state, id).impacts) == event.impacts {
                let rerouted = self.resolve(state, event);
                let now = f32::from_bits(event.time_bits);
                self.find_due::<L>(state, broad_phase, &rerouted, now);
                self.schedule_due(state, now, Swept::Whole, Workers::ALONE);
            }
        }
        self.jointed_bodies.sort_unstable();
        self.jointed_bodies.dedup();
    }

    /// Pairs the dynamic ones of these bodies with everything near their paths from `now` on.
    fn find_due<L: Lanes>(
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
        let path_of = |queue: &Self, id: PartId| {
            let (part, zone) = (&state.parts[id], state.bounds[id].zone);
            let trajectory = queue.paths.of(state, part.body).trajectory;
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
                self.add_due(state, state.in_pair_order(id, other), now);
            }
        }
        self.neighbours = neighbours;
    }

    /// Adds two parts. If the second is a mesh, it adds each element near the first's
    /// path.
    fn add_due(&mut self, state: &State, ids: [PartId; 2], now: f32) {
        let shape_pair = |element| ShapePair {
            parts: ids,
            element,
        };
        let parts = ids.map(|id| &state.parts[id]);
        if parts[1].mesh.is_none() {
            return self.due.push(shape_pair(None));
        }
        let [a, b] = parts.map(|part| self.paths.of(state, part.body).trajectory.advanced_to(now));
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
        self.due.extend(found.into_iter().map(Some).map(shape_pair));
    }

    /// Queues the next impact of each pair that is due, if it has one in this step.
    fn schedule_due(&mut self, state: &State, now: f32, swept: Swept, workers: Workers) {
        const SWEEPS_PER_BLOCK: usize = 16;

        let (paths, blocks) = (&self.paths, runs(&self.due, SWEEPS_PER_BLOCK));
        workers.collect(&mut self.predicted, blocks, |_, due, events| {
            events.extend(due.iter().filter_map(|&shape_pair| {
                let paths = (shape_pair.parts).map(|id| paths.of(state, state.parts[id].body));
                Event::predict(state, shape_pair, paths, now, swept)
            }));
        });
        self.due.clear();
        for event in self.predicted.iter() {
            let is_sensor =
                (event.shape_pair.parts.iter()).any(|&id| state.parts[id].filter.is_sensor);
            if event.sphere_bits.is_none() && !is_sensor {
                let body = first_dynamic_body(state, event.shape_pair);
                self.targets.entry(body).or_default().push(event.shape_pair);
            }
            self.events.push(Reverse(event));
        }
    }

    /// Resolves one impact, and returns the bodies whose paths it changed.
    fn resolve(&mut self, state: &mut State, event: Event) -> ArrayVec<BodyId, 2> {
        let bodies = event.shape_pair.parts.map(|id| state.parts[id].body);
        let paths = bodies.map(|id| self.paths.of(state, id));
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
                self.due.push(event.shape_pair);
                self.schedule_due(state, time, Swept::InnerSphere, Workers::ALONE);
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
                self.paths.0.insert(id, body_path);
                self.targets.entry(id).and_modify(Vec::clear);
                self.jointed_bodies
                    .extend(state.has_joints(id).then_some(id));
                rerouted.push(id);
            }
        }
        rerouted
    }
}
