//! Finds energy that a step made from nothing, by the work-energy theorem:
//!
//! ```text
//! gain = change of kinetic and elastic energy - work of gravity, forces, motors and kinematic bodies
//! ```
//!
//! The step is measured from after its impulses, so nothing that the game did before it counts. Contacts and joints
//! pass energy between bodies. So a body's gain is capped at the gain of its group, which is all the bodies connected
//! to it by contacts and joints.

use std::collections::{HashMap, HashSet};

use bevy::prelude::*;

use crate::math::DVec3;
use crate::simulation::inspect::{MAX_PUSH_OUT_SPEED, ManifoldView};
use crate::simulation::{Body, BodyId, BodyKind, JointDef, JointId, JointKind, Simulation};
use crate::world::{Anomaly, PhysicsWorld, kinetic_energy};

/// The fraction of a group's energy that is attributed to integration error.
const ENERGY_ERROR: f64 = 0.02;
/// The same allowance for the work done on the group, which is estimated only from the step's start and end.
const WORK_ERROR: f64 = 0.1;

/// How things stood when the step began.
#[derive(Default)]
pub struct StepStart {
    /// The awake dynamic bodies, sorted by id.
    bodies: Vec<(BodyId, BodyStart)>,
    /// The joints that can do work or break, sorted by id.
    joints: Vec<(JointId, JointStart)>,
}

#[derive(Clone, Copy, Default)]
struct BodyStart {
    kinetic: f64,
    angular_velocity: Vec3,
    /// The force that the game applied, without gravity.
    force: Vec3,
    torque: Vec3,
}

struct JointStart {
    bodies: [BodyId; 2],
    /// Linear and angular.
    relative_velocity: [Vec3; 2],
}

impl StepStart {
    /// To be called between the stages that integrate and solve.
    pub fn note(&mut self, simulation: &Simulation) {
        let state = &simulation.state;
        let awake = simulation
            .bodies()
            .filter(|&id| state.body(id).is_dynamic() && !state.is_asleep(id));
        self.bodies.clear();
        self.bodies
            .extend(awake.map(|id| (id, BodyStart::of(state.body(id)))));
        self.joints.clear();
        for id in simulation.joints() {
            let joint = simulation.joint(id);
            if has_working_motor(joint) || joint.can_break() {
                let start = JointStart {
                    bodies: joint.bodies,
                    relative_velocity: relative_velocity(simulation, joint),
                };
                self.joints.push((id, start));
            }
        }
    }

    /// The body that gained the most in this step, among those that gained over `limit` J/kg.
    pub fn jump(&self, physics: &PhysicsWorld, limit: f32) -> Option<Anomaly> {
        let simulation = &physics.live;
        let is_over = |id, gain: f64| gain > f64::from(limit * simulation.state.body(id).mass);
        let stepped = simulation.stepped_bodies().iter().copied();
        let dynamic = stepped.filter(|&id| simulation.state.body(id).is_dynamic());
        let gains = dynamic.map(|id| (id, self.gain_of_body(simulation, id)));
        let mut suspects = Vec::from_iter(gains.filter(|&(id, gain)| is_over(id, gain)));
        suspects.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut gain_of_group = HashMap::new();
        suspects.into_iter().find_map(|(id, own_gain)| {
            if !gain_of_group.contains_key(&id) {
                let (group, gain) = self.measure_group(physics, id);
                gain_of_group.extend(group.into_iter().map(|member| (member, gain)));
            }
            let gain = own_gain.min(gain_of_group[&id]);
            let body = physics.body_entity(id).filter(|_| is_over(id, gain))?;
            Some(Anomaly::EnergyJump {
                body,
                gain: gain as f32,
            })
        })
    }

    /// A body that the step woke was at rest.
    fn body(&self, id: BodyId) -> BodyStart {
        find(&self.bodies, id).copied().unwrap_or_default()
    }

    /// The energy that a body got from contacts and joints.
    fn gain_of_body(&self, simulation: &Simulation, id: BodyId) -> f64 {
        let (start, body) = (self.body(id), simulation.state.body(id));
        let settings = simulation.state.settings();
        let weight = settings.gravity * body.def.gravity_scale * body.mass;
        let shift = body.previous.offset_to(body.frame.position);
        let turn = start.angular_velocity.midpoint(body.angular_velocity) * settings.time_step;
        let work = f64::from((weight + start.force).dot(shift) + start.torque.dot(turn));
        kinetic_energy(body) - start.kinetic - work
    }

    /// A body's group, and a lower bound on the energy that the group gained.
    fn measure_group(&self, physics: &PhysicsWorld, first: BodyId) -> (HashSet<BodyId>, f64) {
        let simulation = &physics.live;
        let (mut group, mut waiting) = (HashSet::from([first]), vec![first]);
        let (mut joints, mut gain) = (HashSet::new(), 0.0);
        while let Some(id) = waiting.pop() {
            if simulation.state.wheels_meeting(id).next().is_some() {
                // An engine's work is not recorded.
                gain = f64::NEG_INFINITY;
            }
            let own_gain = self.gain_of_body(simulation, id);
            let start = self.body(id).kinetic;
            let work = kinetic_energy(simulation.state.body(id)) - start - own_gain;
            gain += own_gain - ENERGY_ERROR * start - WORK_ERROR * work.abs();
            let mut reach = |bodies: [BodyId; 2]| {
                let other = bodies[usize::from(bodies[0] == id)];
                if simulation.state.body(other).is_dynamic() && group.insert(other) {
                    waiting.push(other);
                }
            };
            for view in simulation
                .manifolds_of(id)
                .filter_map(|key| simulation.manifold(key))
            {
                reach(view.bodies);
                gain -= work_of_contact(physics, &view);
            }
            for joint in simulation.joints_of(id).filter(|&it| joints.insert(it)) {
                reach(simulation.joint(joint).bodies);
                gain -= self.work_of_joint(simulation, joint);
            }
        }
        // A joint that broke has left no record of what it passed on.
        let mut broken = simulation
            .broken_joints()
            .iter()
            .filter_map(|it| find(&self.joints, it.id));
        if broken.any(|joint| joint.bodies.iter().any(|id| group.contains(id))) {
            gain = 0.0;
        }
        (group, gain)
    }

    /// An upper bound on the energy that springs, motors or a kinematic body added through this joint.
    fn work_of_joint(&self, simulation: &Simulation, id: JointId) -> f64 {
        let (joint, reading) = (simulation.joint(id), simulation.state.joint_reading(id));
        let power =
            |[linear, angular]: [Vec3; 2]| reading.force.dot(linear) + reading.torque.dot(angular);
        let mut most_power = 0.0;
        if let Some(start) = find(&self.joints, id).filter(|_| has_working_motor(joint)) {
            let ends = [
                start.relative_velocity,
                relative_velocity(simulation, joint),
            ];
            most_power += ends.map(power).into_iter().fold(0.0, f32::max);
        }
        let anchor = anchor_of(simulation, joint);
        for body in kinematic(simulation, joint.bodies) {
            most_power += power([velocity_at(body, anchor), body.angular_velocity]).abs();
        }
        let work = f64::from(most_power * simulation.state.settings().time_step);
        let stored_before = f64::from(simulation.state.spring_energy(id, |body| body.previous));
        let stored = f64::from(simulation.state.spring_energy(id, |body| body.frame));
        (1.0 + WORK_ERROR) * work + (1.0 + ENERGY_ERROR) * stored_before - stored
    }
}

impl BodyStart {
    fn of(body: &Body) -> Self {
        let rotation = body.frame.rotation;
        Self {
            kinetic: kinetic_energy(body),
            angular_velocity: body.angular_velocity,
            force: body.linear_acceleration * body.mass,
            torque: rotation * (body.inertia * (rotation.inverse() * body.angular_acceleration)),
        }
    }
}

/// An upper bound on the energy that a contact added. A hook or a restitution above 1 may add any amount.
fn work_of_contact(physics: &PhysicsWorld, view: &ManifoldView) -> f64 {
    let colliders = view.colliders.map(|id| physics.registry.colliders.get(id));
    let mut colliders = colliders.into_iter().flatten().map(|record| &record.data);
    if colliders.any(|it| it.hook.is_some() || it.material.restitution > 1.0) {
        return f64::INFINITY;
    }
    let normal: f32 = view.points.iter().map(|point| point.impulse).sum();

    let (friction, twist) = view.friction_impulses;
    let works = kinematic(&physics.live, view.bodies).map(|body| {
        let speeds = view
            .points
            .iter()
            .map(|it| velocity_at(body, it.position).length());
        (normal + friction) * speeds.fold(0.0, f32::max) + twist * body.angular_velocity.length()
    });
    // Bodies that were spawned overlapping are pushed apart.
    let step = physics.live.state.settings().time_step;
    let push_out = view
        .points
        .iter()
        .map(|it| it.impulse * (it.depth / step).clamp(0.0, MAX_PUSH_OUT_SPEED));
    (1.0 + WORK_ERROR) * f64::from(works.chain(push_out).sum::<f32>())
}

/// A motor with neither a speed nor a target is friction, which only takes energy out.
fn has_working_motor(joint: &JointDef) -> bool {
    joint.kind == JointKind::Custom || joint.kind.has_motor(|it| it.velocity != 0.0)
}

/// The velocity of the second body relative to the first, at the point where the joint's force acts.
fn relative_velocity(simulation: &Simulation, joint: &JointDef) -> [Vec3; 2] {
    let [a, b] = joint.bodies.map(|id| simulation.state.body(id));
    let anchor = anchor_of(simulation, joint);
    [
        velocity_at(b, anchor) - velocity_at(a, anchor),
        b.angular_velocity - a.angular_velocity,
    ]
}

fn anchor_of(simulation: &Simulation, joint: &JointDef) -> DVec3 {
    simulation.state.body(joint.bodies[1]).pose() * joint.frames[1].position
}

fn velocity_at(body: &Body, point: DVec3) -> Vec3 {
    body.linear_velocity + body.angular_velocity.cross(body.frame.offset_to(point))
}

fn kinematic(simulation: &Simulation, bodies: [BodyId; 2]) -> impl Iterator<Item = &Body> {
    let bodies = bodies.into_iter().map(|id| simulation.state.body(id));
    bodies.filter(|body| body.def.kind == BodyKind::Kinematic)
}

fn find<K: Ord + Copy, V>(sorted: &[(K, V)], key: K) -> Option<&V> {
    let index = sorted.binary_search_by_key(&key, |(key, _)| *key).ok()?;
    Some(&sorted[index].1)
}
