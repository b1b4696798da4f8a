//! After the solver: take the impacts in order of time. Advance the two bodies to each, apply its
//! impulse, and sweep the rest of their step again, so that no time is lost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::flight::Flight;
use super::guard::{core_impact, is_held};
use super::landing::striker_of;
use super::meeting::Meeting;
use super::strike::{Course, Impact, collision, strike};
use crate::math::Vec3;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::broad_phase::{BroadPhase, Forest};
use crate::simulation::state::{Couple, Part, State};
use crate::simulation::tuning::{MAX_IMPACTS_PER_BODY, MIN_BOUNCE_SPEED};
use crate::simulation::{BodyId, PartId, triangles};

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
            .for_each(|&couple| self.schedule(state, couple, 0.0));
        self.sweep_bodies::<L>(state, broad_phase, strays, 0.0);
        while let Some(Reverse(event)) = self.events.pop() {
            let bodies = event.couple.parts.map(|part| state.parts[part].body);
            if bodies.map(|id| self.course(state, id).impacts) == event.impacts
                && self.resolve(state, event)
            {
                self.sweep_bodies::<L>(
                    state,
                    broad_phase,
                    &bodies,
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
            return self.schedule(state, couple(None), now);
        }
        let [a, b] = parts.map(|part| self.course(state, part.body).flight.from(now, Vec3::ZERO));
        let left = state.settings.time_step - now;
        let swing = parts[0].extent.swing * a.angular_velocity.length()
            + parts[1].extent.swing * b.angular_velocity.length();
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
            self.schedule(state, couple(Some(triangle)), now);
        }
    }

    /// Queues the next impact of two shapes, if they have one in this step.
    fn schedule(&mut self, state: &State, couple: Couple, now: f32) {
        let shapes = couple.shapes(&state.parts);
        let parts = [&*shapes[0], &*shapes[1]];
        let bodies = parts.map(|part| part.body);
        let courses = bodies.map(|id| self.course(state, id));
        let can_move = |side: usize| {
            state.bodies[bodies[side]].is_dynamic() && courses[side].impacts < MAX_IMPACTS_PER_BODY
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
        } else if manifold.separation < -meeting.depth() || is_held(state, couple) {
            core_impact(&meeting).unzip()
        } else if manifold.separation > meeting.touch() {
            (meeting.when_gap_is(0.0), None)
        } else if collision(state, &meeting, &contact, manifold.count).approach() > MIN_BOUNCE_SPEED
        {
            (Some(now), None)
        } else {
            (
                meeting.when_gap_is(manifold.separation.min(0.0) - meeting.depth()),
                None,
            )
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

    /// Tells whether the bodies' courses have changed.
    fn resolve(&mut self, state: &mut State, event: Event) -> bool {
        let bodies = event.couple.parts.map(|id| state.parts[id].body);
        let courses = bodies.map(|id| self.course(state, id));
        let (time, core) = (
            f32::from_bits(event.time_bits),
            event.core_bits.map(f32::from_bits),
        );
        let targets = self.targets.get(&striker_of(state, event.couple));
        let beside = targets.map_or(&[][..], Vec::as_slice);
        let Some((impact, after)) = strike(state, event.couple, beside, core, courses, time) else {
            return false;
        };
        if impact.impulse > 0.0 || after.is_none() {
            self.impacts.push(impact);
        }
        let Some(after) = after else { return false };
        let paths = courses.map(|course| course.flight.from(time, Vec3::ZERO));
        let closing = (paths[0].velocity - paths[1].velocity)
            .dot(impact.normal)
            .max(0.0);
        for (side, (id, course)) in bodies.into_iter().zip(after).enumerate() {
            if state.bodies[id].is_dynamic() {
                // A limb cannot fly off at its own speed. It keeps its path, but for what led into the other.
                let path = state.has_joints(id).then(|| Flight {
                    velocity: paths[side].velocity + impact.normal * (closing * [-1.0, 1.0][side]),
                    ..paths[side]
                });
                self.limbs.extend(path.map(|_| id));
                self.reroute(state, id, course, path);
            }
        }
        true
    }

    /// Sends a body along a new path for the rest of the step, or holds it if its impacts are used up.
    fn reroute(&mut self, state: &mut State, id: BodyId, course: Course, path: Option<Flight>) {
        state.wake(id);
        self.targets.entry(id).and_modify(Vec::clear);
        let (mut flight, impacts) = (course.flight, course.impacts + 1);
        let (body, step) = (&mut state.bodies[id], state.settings.time_step);
        let left = step - flight.since;
        body.linear_velocity =
            flight.velocity + flight.acceleration * (left - 0.5 * state.settings.substep());
        body.angular_velocity = flight.angular_velocity;
        flight = path.unwrap_or(flight);
        if impacts >= MAX_IMPACTS_PER_BODY {
            (
                flight.velocity,
                flight.acceleration,
                flight.angular_velocity,
            ) = Default::default();
        }
        body.frame = flight.from(step, Vec3::ZERO).frame;
        body.travelled.shift = body.frame.position - body.previous.position;
        body.travelled.angle += flight.angular_velocity.length() * left;
        self.courses.insert(
            id,
            Course {
                flight,
                impacts,
                ..course
            },
        );
    }
}
