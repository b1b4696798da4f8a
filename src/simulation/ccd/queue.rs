//! After the solver: take the impacts in order of time. Advance the two bodies to each, apply its
//! impulse, and sweep the rest of their step again, so that no time is lost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::flight::Flight;
use super::impulse::{Collision, Striker};
use super::meeting::Meeting;
use crate::geometry::Convex;
use crate::math::lanes::{Lanes, in_lanes};
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::broad_phase::{BroadPhase, Forest};
use crate::simulation::screening::{Sight, consult_hooks};
use crate::simulation::state::{Contact, Part, State};
use crate::simulation::tuning::{MAX_IMPACTS_PER_BODY, MIN_BOUNCE_SPEED};
use crate::simulation::{BodyId, ColliderId, PartId};

#[derive(Default)]
pub struct Queue {
    events: BinaryHeap<Reverse<Event>>,
    /// Of the bodies looked at so far. It is never walked, so its order does not matter.
    courses: HashMap<BodyId, Course>,
    /// The parts whose paths have left the bounds that the broad phase knows.
    rerouted: Forest,
    neighbours: Vec<PartId>,
    /// In order of time.
    pub impacts: Vec<Impact>,
}

/// An impact that was resolved at its own time within the last step, or an entry into a sensor.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// Seconds into the step.
    pub time: f32,
    pub parts: [PartId; 2],
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    /// Each body's centre of mass at that time.
    pub centers: [Vec3; 2],
    pub point: Vec3,
    /// From the first body to the second.
    pub normal: Vec3,
    pub approach_speed: f32,
    /// Zero for a sensor.
    pub impulse: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The bits of a float that is not negative sort as it does.
    time_bits: u32,
    parts: [PartId; 2],
    /// How many impacts each body had had. After another, this event is void.
    impacts: [u32; 2],
    /// The radius of the ball that stands in for the first part, if one does.
    core_bits: Option<u32>,
}

#[derive(Clone, Copy)]
struct Course {
    flight: Flight,
    impacts: u32,
}

impl Queue {
    pub fn run<L: Lanes>(
        &mut self,
        _: L,
        state: &mut State,
        broad_phase: &BroadPhase,
        foreseen: &[[PartId; 2]],
        strays: &[BodyId],
    ) {
        self.courses.clear();
        self.rerouted.clear();
        self.impacts.clear();
        foreseen
            .iter()
            .for_each(|&parts| self.schedule(state, parts, 0.0));
        self.sweep_bodies::<L>(state, broad_phase, strays, 0.0);
        while let Some(Reverse(event)) = self.events.pop() {
            let bodies = event.parts.map(|part| state.parts[part].body);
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
                self.schedule(state, state.in_pair_order(id, other), now);
            }
        }
        self.neighbours = neighbours;
    }

    /// Queues the next impact of two parts, if they have one in this step.
    fn schedule(&mut self, state: &State, ids: [PartId; 2], now: f32) {
        let parts = ids.map(|id| &state.parts[id]);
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
        } else if manifold.separation < -meeting.depth() || is_held(state, ids) {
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
            let impacts = courses.map(|course| course.impacts);
            self.events.push(Reverse(Event {
                time_bits: time.to_bits(),
                parts: ids,
                impacts,
                core_bits: core.map(f32::to_bits),
            }));
        }
    }

    /// Tells whether the bodies' courses have changed.
    fn resolve(&mut self, state: &mut State, event: Event) -> bool {
        let time = f32::from_bits(event.time_bits);
        let [a, b] = event.parts.map(|id| &state.parts[id]);
        let bodies = [a.body, b.body];
        let flights = bodies.map(|id| self.course(state, id).flight);
        let core = event.core_bits.map(|bits| core_of(a, f32::from_bits(bits)));
        let meeting = Meeting::at(
            time,
            [core.as_ref().unwrap_or(a), b],
            flights,
            &state.settings,
        );
        let (manifold, mut contact) = meeting.contact(meeting.touch());
        let mut collision = collision(state, &meeting, &contact, manifold.count);

        let flights = flights.map(|flight| flight.from(time, Vec3::ZERO));
        let centers = flights.map(|flight| flight.frame.position);
        let arms = collision.arms[..manifold.count].iter().map(|arms| arms[0]);
        let mut impact = Impact {
            time,
            parts: event.parts,
            colliders: [a.collider, b.collider],
            bodies,
            centers,
            point: centers[0] + arms.sum::<Vec3>() / manifold.count.max(1) as f32,
            normal: collision.normal,
            approach_speed: collision.approach(),
            impulse: 0.0,
        };
        if a.filter.is_sensor || b.filter.is_sensor {
            self.impacts.push(impact);
            return false;
        }
        if a.has_hook || b.has_hook {
            let whole = Meeting {
                parts: [a, b],
                ..meeting
            };
            let sight = Sight {
                parts: [a, b],
                frames: flights.map(|flight| flight.frame),
                point: impact.point,
                normal: impact.normal,
                depth: -whole.contact(0.0).0.separation,
                was_kept: is_held(state, event.parts),
            };
            if !consult_hooks(state, &sight, &mut contact.grip) {
                return false;
            }
        }
        impact.impulse = collision.resolve(contact.grip);
        if impact.impulse > 0.0 {
            self.impacts.push(impact);
        }
        for side in 0..2 {
            if !state.bodies[bodies[side]].is_dynamic() {
                continue;
            }
            let Striker {
                velocity,
                angular_velocity,
                ..
            } = collision.strikers[side];
            self.reroute(
                state,
                bodies[side],
                Flight {
                    velocity,
                    angular_velocity,
                    ..flights[side]
                },
            );
        }
        true
    }

    /// Sends a body along a new path for the rest of the step, or holds it if its impacts are used up.
    fn reroute(&mut self, state: &mut State, id: BodyId, mut flight: Flight) {
        state.wake(id);
        let impacts = self.course(state, id).impacts + 1;
        let (body, step) = (&mut state.bodies[id], state.settings.time_step);
        let left = step - flight.since;
        body.linear_velocity =
            flight.velocity + flight.acceleration * (left - 0.5 * state.settings.substep());
        body.angular_velocity = flight.angular_velocity;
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
        self.courses.insert(id, Course { flight, impacts });
    }
}

/// Whether either part's body has joints, or the solver is pressing the two together.
fn is_held(state: &State, parts: [PartId; 2]) -> bool {
    let is_dynamic = |part: PartId| state.bodies[state.parts[part].body].is_dynamic();
    let mut pairs = state
        .pairs_of_part
        .of(parts[usize::from(!is_dynamic(parts[0]))]);
    parts
        .into_iter()
        .any(|part| is_dynamic(part) && state.has_joints(state.parts[part].body))
        || pairs
            .any(|pair| state.pairs[pair].parts == parts && state.contact_forces[pair].bears_load())
}

/// A ball in the middle of a part.
fn core_of(part: &Part, radius: f32) -> Part {
    let mut core = Part {
        shape: Convex::Sphere { radius },
        ..part.clone()
    };
    core.place(part.local * Pose::new(part.shape.inner_ball().0, Rot::IDENTITY));
    core
}

/// When the first part's core hits the second part, and the core's radius. The core is chosen to
/// start clear, so the part's middle can come closer with each step but never cross.
fn core_impact(meeting: &Meeting) -> Option<(f32, f32)> {
    let [part, other] = meeting.parts;
    let largest = 0.5 * part.extent.inner_radius;
    let probe = core_of(part, largest);
    let gap = Meeting {
        parts: [&probe, other],
        ..*meeting
    }
    .contact(largest)
    .0
    .separation;
    let radius = largest.min(0.5 * (largest + gap));
    let core = (radius > 0.05 * largest).then(|| core_of(part, radius))?;
    Some((
        Meeting {
            parts: [&core, other],
            ..*meeting
        }
        .when_gap_is(0.0)?,
        radius,
    ))
}

/// The two bodies as they are at a meeting, with their true velocities rather than their paths'.
fn collision(state: &State, meeting: &Meeting, contact: &Contact, point_count: usize) -> Collision {
    // Each substep speeds a body up before it moves it, so its path is half a substep ahead of its velocity.
    let lead = 0.5 * state.settings.substep() - (state.settings.time_step - meeting.time());
    let strikers = [0, 1].map(|side| {
        let (body, flight) = (
            &state.bodies[meeting.parts[side].body],
            &meeting.flights[side],
        );
        Striker {
            velocity: body.linear_velocity + flight.acceleration * lead,
            angular_velocity: body.angular_velocity,
            inverse_mass: body.inverse_masses(),
            inverse_inertia: body.inverse_inertia_at(flight.frame),
        }
    });
    let [a, b] = meeting.flights.map(|flight| flight.frame.rotation);
    let arms = contact
        .points
        .map(|point| [a * point.anchors[0], b * point.anchors[1]]);
    Collision {
        strikers,
        normal: b * contact.normal,
        arms,
        point_count,
    }
}
