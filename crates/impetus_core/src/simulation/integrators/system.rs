//! An island of bodies and springs as a differential equation.

use crate::math::{DVec3, Mat3, Rot, Vec3};
use crate::simulation::six_axis::{COORDINATES, SLIDE};
use crate::simulation::state::{Body, State};
use crate::simulation::{BodyId, JointAxis, JointDef, JointId, SpringDef};

/// A quaternion that need not be unit, so that it can be added and scaled like any other coordinate.
#[derive(Clone, Copy, Default)]
pub struct Quaternion(Vec3, f32);

/// One body's point in phase space: its pose and its momenta.
#[derive(Clone, Copy)]
pub struct Phase {
    /// From where the step began.
    pub shift: Vec3,
    pub rotation: Quaternion,
    pub velocity: Vec3,
    /// Angular momentum, about the centre of mass.
    pub momentum: Vec3,
}

/// How fast a [`Phase`] changes.
#[derive(Clone, Copy, Default)]
pub struct Rate {
    pub velocity: Vec3,
    pub turning: Quaternion,
    pub acceleration: Vec3,
    pub torque: Vec3,
}

/// Where the step has taken a body.
pub struct Arrival {
    pub shift: Vec3,
    pub velocity: Vec3,
    /// Its rotation and angular velocity, if a spring turns it. Free rotation is better left to the
    /// solver.
    pub turning: Option<(Rot, Vec3)>,
}

pub struct System<'a> {
    state: &'a State,
    /// The island's reference velocity. Its phases are relative to that.
    reference: DVec3,
    members: Vec<Member<'a>>,
    springs: Vec<Spring<'a>>,
}

struct Member<'a> {
    body: &'a Body,
    /// From gravity and the step's own forces, without the fields.
    acceleration: Vec3,
    torque: Vec3,
    is_turned_by_spring: bool,
}

struct Spring<'a> {
    ends: [End<'a>; 2],
    def: SpringDef,
    /// The effective mass along its line, which turns a frequency into a stiffness.
    mass: f32,
}

struct End<'a> {
    body: &'a Body,
    /// `None` if the body is not dynamic.
    member: Option<usize>,
    /// From the centre of mass, in the body's frame.
    anchor: Vec3,
}

/// The joint's spring, if it acts on the distance between the frames and the joint does nothing else.
pub fn spring_of(joint: &JointDef) -> Option<SpringDef> {
    let joint = joint.kind.six_axis();
    let JointAxis {
        limits,
        motor,
        spring,
    } = joint.axes[SLIDE];
    let is_unlimited = limits.is_none_or(|(lower, upper)| lower <= 0.0 && upper >= 1e12);
    let is_idle = |coordinate| !joint.is_locked(coordinate) && !joint.acts_on(coordinate);
    let is_alone = joint.is_radial && (SLIDE + 1..COORDINATES).all(is_idle);
    spring.filter(|_| is_alone && is_unlimited && motor.is_none())
}

impl<'a> System<'a> {
    /// `bodies` is sorted.
    pub fn new(state: &'a State, bodies: &[BodyId], joints: &[JointId]) -> Self {
        let member = |&id: &BodyId| {
            let body = &state.bodies[id];
            let field = state.field_force(body, body.frame.position, body.linear_velocity);
            Member {
                body,
                acceleration: body.acceleration(state.settings.gravity)
                    - field * body.inverse_masses(),
                torque: inertia_of(body) * body.angular_acceleration,
                is_turned_by_spring: false,
            }
        };
        let mut members = Vec::from_iter(bodies.iter().map(member));
        let springs = joints
            .iter()
            .filter_map(|&id| Spring::new(state, state.joint(id), bodies));
        let springs = Vec::from_iter(springs);
        for end in springs.iter().flat_map(|spring| &spring.ends) {
            if let Some(index) = end.member {
                members[index].is_turned_by_spring |= end.anchor != Vec3::ZERO;
            }
        }
        Self {
            state,
            reference: (members.first()).map_or(DVec3::ZERO, |it| it.body.reference()),
            members,
            springs,
        }
    }

    pub fn is_stiff_for(&self, substep: f32) -> bool {
        self.springs.iter().any(|spring| {
            let (stiffness, damping) = spring.def.rate.coefficients(spring.mass);
            (stiffness / spring.mass).sqrt().max(damping / spring.mass) * substep > 0.5
        })
    }

    pub fn start(&self) -> Vec<Phase> {
        let phase = |&Member { body, .. }: &Member| Phase {
            shift: Vec3::ZERO,
            rotation: Quaternion(body.frame.rotation.xyz, body.frame.rotation.w),
            velocity: body.velocity_relative_to(self.reference),
            momentum: inertia_of(body) * body.angular_velocity,
        };
        self.members.iter().map(phase).collect()
    }

    pub fn arrival(&self, index: usize, phase: &Phase) -> Arrival {
        let member = &self.members[index];
        Arrival {
            shift: phase.shift,
            velocity: phase.velocity,
            turning: member
                .is_turned_by_spring
                .then(|| (phase.rotation.unit(), phase.spin(member.body))),
        }
    }

    /// The rates of the poses alone.
    pub fn drifts(&self, phases: &[Phase]) -> Vec<Rate> {
        let drift = |(member, phase): (&Member, &Phase)| {
            let (Quaternion(xyz, w), half_spin) = (phase.rotation, 0.5 * phase.spin(member.body));
            Rate {
                velocity: phase.velocity,
                turning: Quaternion(half_spin * w + half_spin.cross(xyz), -half_spin.dot(xyz)),
                ..Rate::default()
            }
        };
        self.members.iter().zip(phases).map(drift).collect()
    }

    /// At `time` seconds into the step.
    pub fn rates(&self, time: f32, phases: &[Phase]) -> Vec<Rate> {
        let mut rates = self.drifts(phases);
        for ((member, phase), rate) in self.members.iter().zip(phases).zip(&mut rates) {
            let body = member.body;
            let position =
                body.frame.shifted(phase.shift).position + self.reference * f64::from(time);
            let velocity = phase.velocity + self.reference.as_vec3();
            let field = self.state.field_force(body, position, velocity);
            rate.acceleration = member.acceleration + field * body.inverse_masses()
                - velocity * body.def.linear_damping;
            rate.torque = member.torque - phase.momentum * body.def.angular_damping;
        }
        for spring in &self.springs {
            spring.pull(time, self.reference, phases, &mut rates);
        }
        rates
    }
}

impl<'a> Spring<'a> {
    fn new(state: &'a State, joint: &JointDef, bodies: &[BodyId]) -> Option<Self> {
        let ends = [0, 1].map(|side| {
            let body = &state.bodies[joint.bodies[side]];
            End {
                body,
                member: bodies.binary_search(&joint.bodies[side]).ok(),
                anchor: body.origin * joint.frames[side].position,
            }
        });
        let [from, to] = [&ends[0], &ends[1]].map(|end| end.body.frame * end.anchor);
        let line = (to - from).as_vec3().normalize_or(Vec3::Y);
        let give = |End { body, anchor, .. }: &End| {
            let lever = (body.frame.rotation * *anchor).cross(line);
            body.inverse_mass + lever.dot(body.inverse_inertia_at(body.frame.rotation) * lever)
        };
        Some(Self {
            def: spring_of(joint)?,
            mass: (give(&ends[0]) + give(&ends[1])).recip(),
            ends,
        })
    }

    fn pull(&self, time: f32, reference: DVec3, phases: &[Phase], rates: &mut [Rate]) {
        let [(shift_a, arm_a, velocity_a), (shift_b, arm_b, velocity_b)] =
            [&self.ends[0], &self.ends[1]].map(|end| end.at(time, reference, phases));
        let between = (self.ends[0].body.frame).offset_to(self.ends[1].body.frame.position);
        let span = between + (shift_b - shift_a) + (arm_b - arm_a);
        let line = span.normalize_or_zero();
        let (stiffness, damping) = self.def.rate.coefficients(self.mass);
        let stretch = span.length() - self.def.target;
        let drag = damping * line.dot(velocity_b - velocity_a);
        let on_first = line * (stiffness * stretch + drag);
        for (end, (force, arm)) in self
            .ends
            .iter()
            .zip([(on_first, arm_a), (-on_first, arm_b)])
        {
            if let Some(index) = end.member {
                rates[index].acceleration += force * end.body.inverse_masses();
                rates[index].torque += arm.cross(force);
            }
        }
    }
}

impl End<'_> {
    /// The body's shift, the arm to the anchor, and the anchor's velocity.
    fn at(&self, time: f32, reference: DVec3, phases: &[Phase]) -> (Vec3, Vec3, Vec3) {
        let body = self.body;
        let (shift, rotation, velocity, spin) = match self.member.map(|index| &phases[index]) {
            Some(phase) => (
                phase.shift,
                phase.rotation.unit(),
                phase.velocity,
                phase.spin(body),
            ),
            None => (
                body.velocity_relative_to(reference) * time,
                Rot::from_scaled_axis(body.angular_velocity * time) * body.frame.rotation,
                body.velocity_relative_to(reference),
                body.angular_velocity,
            ),
        };
        if self.anchor == Vec3::ZERO {
            return (shift, Vec3::ZERO, velocity);
        }
        let arm = rotation * self.anchor;
        (shift, arm, velocity + spin.cross(arm))
    }
}

impl Phase {
    fn spin(&self, body: &Body) -> Vec3 {
        body.inverse_inertia_at(self.rotation.unit()) * self.momentum
    }
}

impl Rate {
    pub fn plus(self, other: Self, factor: f32) -> Self {
        Self {
            velocity: self.velocity + other.velocity * factor,
            turning: self.turning + other.turning * factor,
            acceleration: self.acceleration + other.acceleration * factor,
            torque: self.torque + other.torque * factor,
        }
    }
}

impl Quaternion {
    fn unit(self) -> Rot {
        Rot {
            xyz: self.0,
            w: self.1,
        }
        .normalize()
    }
}

impl std::ops::Add for Quaternion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl std::ops::Mul<f32> for Quaternion {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

/// The inertia tensor in world axes.
fn inertia_of(body: &Body) -> Mat3 {
    let axes = body.frame.rotation.to_mat3();
    axes * Mat3::from_diagonal(body.inertia) * axes.transpose()
}
