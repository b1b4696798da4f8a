//! After the solver: take the impacts in order of time. Advance the two bodies to each, apply its
//! impulse, and sweep the rest of their step again, so that no time is lost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use arrayvec::ArrayVec;

use super::course::Course;
use super::flight::Flight;
use super::guard::{core_impact, is_held};
use super::landing::striker_of;
use super::meeting::Meeting;
use super::response::redirect;
use super::strike::{Impact, collision, is_hard, strike};
use crate::math::Vec3;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::broad_phase::{BroadPhase, Forest};
use crate::simulation::state::{Couple, Part, State};

use crate::simulation::{BodyId, BodyKind, PartId, triangles};

#[derive(Default)]
pub struct Queue {
    events: BinaryHeap<Reverse<Event>>,
    /// Of the bodies looked at so far. It is never walked, so its order does not matter.
    courses: HashMap<BodyId, Course>,
    /// The parts whose paths have left the bounds that the broad phase knows.
    rerouted: Forest,
    neighbours: Vec<PartId>,
    /// For each body, the couples that it is on course to hit, which it may hit all at once.
    targets: HashMap<BodyId, Vec<Couple>>,
    /// In order of time.
    pub impacts: Vec<Impact>,
    /// The jointed bodies whose paths it has changed, in order.
    pub limbs: Vec<BodyId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The bits of a float that is not negative sort as it does.
    time_bits: u32,
    couple: Couple,
    /// How many impacts each body had had. After another, this event is void.
    impacts: [u32; 2],
    /// The radius of the ball that stands in for the first part, if one does.
    core_bits: Option<u32>,
}

/// What of a couple's first part is to be swept.
#[derive(Clone, Copy, PartialEq)]
enum Swept {
    Whole,
    Core,
}

impl Queue {
    pub fn run<L: Lanes>(
        &mut self,
        _: L,
        state: &mut State,
        broad_phase: &BroadPhase,
        foreseen: &[Couple],
        strays: &[BodyId],
    ) {
        self.courses.clear();
        self.targets.clear();
        self.rerouted.clear();
        self.impacts.clear();
        self.limbs.clear();
        foreseen
            .iter()
            .for_each(|&couple| self.schedule(state, couple, 0.0, Swept::Whole));
        self.sweep_bodies::<L>(state, broad_phase, strays, 0.0);
        while let Some(Reverse(event)) = self.events.pop() {
            let bodies = event.couple.parts.map(|part| state.parts[part].body);
            if bodies.map(|id| self.course(state, id).impacts) == event.impacts {
                let rerouted = self.resolve(state, event);
                self.sweep_bodies::<L>(
                    state,
                    broad_phase,
                    &rerouted,
                    f32::from_bits(event.time_bits),
                );
            }
        }
        self.limbs.sort_unstable();
        self.limbs.dedup();
    }

    /// The path on which the solver has moved a body, or its last impact has sent it.
    fn course(&mut self, state: &State, id: BodyId) -> Course {
        *self.courses.entry(id).or_insert_with(|| {
            let body = &state.bodies[id];
            let falls = body.is_dynamic() && !state.is_asleep(id) && state.is_free(id);
            let acceleration = if falls {
                body.acceleration(state.settings.gravity)
            } else {
                Vec3::ZERO
            };
            Course {
                flight: Flight::over_step(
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
                .course(state, part.body)
                .flight
                .bounds(part, state.settings.time_step)
        };
        for id in parts.clone() {
            let path = path_of(self, &state.parts[id]);
            self.rerouted.remove(id);
            if !state.bounds[id].current.contains(&path) {
                self.rerouted.insert(id, path);
            }
        }
        self.rerouted.settle();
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
        let couple = |triangle| Couple {
            parts: ids,
            triangle,
        };
        let parts = ids.map(|id| &state.parts[id]);
        if parts[1].mesh.is_none() {
            return self.schedule(state, couple(None), now, Swept::Whole);
        }
        let [a, b] = parts.map(|part| self.course(state, part.body).flight.from(now, Vec3::ZERO));
        let left = state.settings.time_step - now;
        let swing = parts[0].extent.rotation_radius * a.turn_rate()
            + parts[1].extent.rotation_radius * b.turn_rate();
        let sag = 0.5 * a.acceleration.distance(b.acceleration) * left * left;
        let padding = parts[0].margin() + swing * left + sag;
        let mut found = Vec::new();
        triangles::along(
            parts,
            [a.frame, b.frame],
            (a.velocity - b.velocity) * left,
            padding,
            &mut found,
        );
        for triangle in found {
            self.schedule(state, couple(Some(triangle)), now, Swept::Whole);
        }
    }

    /// Queues the next impact of two shapes, if they have one in this step.
    fn schedule(&mut self, state: &State, couple: Couple, now: f32, swept: Swept) {
        let shapes = couple.shapes(&state.parts);
        let parts = [&*shapes[0], &*shapes[1]];
        let bodies = parts.map(|part| part.body);
        let courses = bodies.map(|id| self.course(state, id));
        let kinds = bodies.map(|id| state.bodies[id].def.kind);
        let can_move = |side: usize| {
            kinds[side] == BodyKind::Dynamic && courses[side].yields_to(kinds[1 - side])
        };
        let is_sensor = parts.iter().any(|part| part.filter.is_sensor);
        if !(can_move(0) || can_move(1) || is_sensor) || state.joint_forbids_contact(bodies) {
            return;
        }
        let meeting = Meeting::at(
            now,
            parts,
            courses.map(|course| course.flight),
            &state.settings,
        );
        let (manifold, contact) = meeting.contact(meeting.touch());
        // Stopping one limb would tear its joints, and what is pressed together belongs to the solver.
        // There only the first part's core is swept, as a last guard against passing through.
        let (time, core) = if is_sensor {
            // Well inside, so that the next step does not find the two apart again.
            let entry = || meeting.when_gap_is(-0.5 * meeting.depth());
            ((manifold.separation > 0.0).then(entry).flatten(), None)
        } else if swept == Swept::Core
            || manifold.separation < -meeting.depth() && courses.iter().all(|it| it.impacts == 0)
            || is_held(state, couple)
        {
            core_impact(&meeting).unzip()
        } else if manifold.separation > meeting.touch() {
            (meeting.when_gap_is(0.0), None)
        } else if is_hard(
            state,
            &meeting,
            &collision(state, &meeting, &contact, manifold.count),
            &contact,
        ) {
            (Some(now), None)
        } else {
            // Far out, rounding may allow a depth that is more than half the part.
            let whole = meeting.when_gap_is(manifold.separation.min(0.0) - meeting.depth());
            let core = core_impact(&meeting).filter(|&(time, _)| whole.is_none_or(|it| time < it));
            core.map_or((whole, None), |(time, radius)| (Some(time), Some(radius)))
        };
        if let Some(time) = time {
            if core.is_none() && !is_sensor {
                self.targets
                    .entry(striker_of(state, couple))
                    .or_default()
                    .push(couple);
            }
            let impacts = courses.map(|course| course.impacts);
            self.events.push(Reverse(Event {
                time_bits: time.to_bits(),
                couple,
                impacts,
                core_bits: core.map(f32::to_bits),
            }));
        }
    }

    /// Tells which bodies' courses have changed.
    fn resolve(&mut self, state: &mut State, event: Event) -> ArrayVec<BodyId, 2> {
        let bodies = event.couple.parts.map(|id| state.parts[id].body);
        let courses = bodies.map(|id| self.course(state, id));
        let (time, core) = (
            f32::from_bits(event.time_bits),
            event.core_bits.map(f32::from_bits),
        );
        let targets = self.targets.get(&striker_of(state, event.couple));
        let beside = targets.map_or(&[][..], Vec::as_slice);
        let mut rerouted = ArrayVec::new();
        let Some(blow) = strike(state, event.couple, beside, core, courses, time) else {
            if core.is_none() {
                self.schedule(state, event.couple, time, Swept::Core);
            }
            return rerouted;
        };
        let is_sensor = (event.couple.parts.iter()).any(|&id| state.parts[id].filter.is_sensor);
        if blow.impact.impulse > 0.0 || is_sensor {
            self.impacts.push(blow.impact);
        }
        for (side, id) in bodies.into_iter().enumerate() {
            if !is_sensor
                && state.bodies[id].is_dynamic()
                && let Some(course) = redirect(state, &blow, courses, side)
            {
                self.courses.insert(id, course);
                self.targets.entry(id).and_modify(Vec::clear);
                self.limbs.extend(state.has_joints(id).then_some(id));
                rerouted.push(id);
            }
        }
        rerouted
    }
}
