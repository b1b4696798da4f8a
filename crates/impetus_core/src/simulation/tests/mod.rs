//! The simulation against what physics says, with no ECS in between.

mod allocation;
mod casts;
mod coasting;
mod compliance;
mod contacts;
mod copies;
mod coplanar;
mod couplings;
mod cruising;
mod determinism;
mod far_away;
mod flight;
mod general_joints;
mod heaps;
mod hulls;
mod impacts;
mod integrators;
mod joints;
mod lane_widths;
mod laws;
mod loads;
mod locks;
mod loops;
mod machines;
mod materials;
mod meshes;
mod motion_bounds;
mod pairs;
mod reference;
mod shapes;
mod sleep;
mod stored;
mod stress_scene;
mod surfaces;
mod things;
mod touches;
mod trees;
mod turning;
mod vast;
mod voxels;
mod voyage;
mod wedges;
mod zones;

use std::sync::Arc;

use super::*;
use crate::geometry::{ColliderShape, Solid};
use crate::math::{DVec3, Pose, Rot, Vec3, WorldPose};

const G: f32 = 9.81;
const STEP: f32 = 1.0 / 60.0;

/// A simulation at 60 steps a second that does not sleep. A body's one collider has the body's number.
type Rig = RigAt<false>;

/// Its scene is built around [`Self::SITE`], and what it takes and gives is relative to that.
struct RigAt<const IS_FAR: bool> {
    simulation: Simulation,
    bodies: u32,
    joints: u32,
}

/// A body to add to a [`Rig`].
#[derive(Clone)]
struct Thing {
    shape: ColliderShape,
    pose: Pose,
    def: BodyDef,
    material: Material,
    filter: Filter,
    hook: Option<Hook>,
    velocity: Vec3,
    spin: Vec3,
}

fn thing(shape: ColliderShape) -> Thing {
    let (pose, def, material, filter, hook) = Default::default();
    Thing {
        shape,
        pose,
        def,
        material,
        filter,
        hook,
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
    }
}

fn ball(radius: f32) -> Thing {
    thing(ColliderShape::Sphere { radius })
}

fn block(x: f32, y: f32, z: f32) -> Thing {
    thing(ColliderShape::Cuboid {
        size: Vec3::new(x, y, z),
    })
}

fn cube() -> Thing {
    block(1.0, 1.0, 1.0)
}

/// Its top is at zero.
fn floor() -> Thing {
    block(200.0, 1.0, 200.0).at(0.0, -0.5, 0.0).fixed()
}

/// One of each kind of shape, reaching about `size` from its middle.
fn shapes(size: f32) -> [Thing; 6] {
    let corners = [
        Vec3::X,
        Vec3::Y * 0.6,
        Vec3::Z,
        Vec3::NEG_X * 0.8,
        Vec3::NEG_Y,
        Vec3::new(0.2, 0.1, -0.9),
    ];
    let end = |side: f32| {
        (
            Vec3::X * side * size / 2.0,
            glam::Quat::IDENTITY,
            block(size, size * 0.6, size * 0.8).shape,
        )
    };
    [
        ball(size),
        block(size * 1.4, size, size * 1.2),
        thing(ColliderShape::Capsule {
            radius: size / 2.0,
            length: size,
        }),
        thing(ColliderShape::Cylinder {
            radius: size * 0.7,
            height: size * 1.4,
        }),
        thing(ColliderShape::ConvexHull {
            points: corners.map(|corner| corner * size).to_vec(),
        }),
        thing(ColliderShape::Compound {
            parts: vec![end(-1.0), end(1.0)],
        }),
    ]
}

impl Thing {
    fn at(self, x: f32, y: f32, z: f32) -> Self {
        self.placed(Vec3::new(x, y, z))
    }

    fn placed(mut self, position: Vec3) -> Self {
        self.pose.position = position;
        self
    }

    fn turned(mut self, turn: Vec3) -> Self {
        self.pose.rotation = Rot::from_scaled_axis(turn);
        self
    }

    fn moving(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    fn spinning(self, spin: Vec3) -> Self {
        Self { spin, ..self }
    }

    fn fixed(mut self) -> Self {
        self.def.kind = BodyKind::Static;
        self
    }

    fn kinematic(mut self) -> Self {
        self.def.kind = BodyKind::Kinematic;
        self
    }

    fn weighing(mut self, mass: f32) -> Self {
        self.def.mass = Some(mass);
        self
    }

    fn rough(mut self, friction: f32) -> Self {
        (self.material.friction, self.material.static_friction) = (friction, friction);
        self
    }

    fn bouncy(mut self, restitution: f32) -> Self {
        self.material.restitution = restitution;
        self
    }

    fn collider(&self, body: BodyId) -> Command {
        let solid = Arc::new(Solid::new(&self.shape).unwrap());
        let def = ColliderDef {
            body,
            pose: Pose::IDENTITY,
            solid,
            density: 1.0,
            material: self.material,
            filter: self.filter,
            skin: 0.0,
            hook: self.hook.clone(),
            data: Default::default(),
            tag: body.0.into(),
        };
        Command::SetCollider(ColliderId(body.0), def)
    }

    fn commands(&self, id: BodyId, site: DVec3) -> [Command; 5] {
        [
            Command::AddBody(id, self.def, WorldPose::at(site, self.pose)),
            self.collider(id),
            Command::Weigh(id),
            Command::SetLinearVelocity(id, self.velocity),
            Command::SetAngularVelocity(id, self.spin),
        ]
    }
}

impl<const IS_FAR: bool> RigAt<IS_FAR> {
    const SITE: DVec3 = if IS_FAR {
        DVec3::new(1e8, 1e6, -1e8)
    } else {
        DVec3::ZERO
    };

    fn new() -> Self {
        let rig = Self {
            simulation: Simulation::default(),
            bodies: 0,
            joints: 0,
        };
        rig.with(|settings| (settings.time_step, settings.sleeping) = (STEP, false))
    }

    fn weightless() -> Self {
        Self::new().with(|settings| settings.gravity = Vec3::ZERO)
    }

    fn sleepy() -> Self {
        Self::new().with(|settings| settings.sleeping = true)
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.state().settings;
        change(&mut settings);
        self.apply(Command::Configure(settings));
        self
    }

    fn copy(&self) -> Self {
        let simulation = Simulation {
            state: self.state().clone(),
            ..Simulation::default()
        };
        Self {
            simulation,
            ..*self
        }
    }

    fn state(&self) -> &State {
        &self.simulation.state
    }

    fn apply(&mut self, command: Command) {
        self.simulation.apply(&command);
    }

    fn add(&mut self, thing: Thing) -> BodyId {
        self.add_near(Self::SITE, thing)
    }

    /// The thing's pose is relative to `site`.
    fn add_near(&mut self, site: DVec3, thing: Thing) -> BodyId {
        let id = BodyId(self.bodies);
        self.bodies += 1;
        thing
            .commands(id, site)
            .into_iter()
            .for_each(|command| self.apply(command));
        id
    }

    /// The anchor and the axis are in the world.
    fn join(&mut self, bodies: [BodyId; 2], anchor: Vec3, axis: Vec3, kind: JointKind) -> JointId {
        let frame = Pose::new(anchor, Rot::from_arc(Vec3::X, axis));
        self.join_at(bodies, bodies.map(|id| self.pose(id).to_local(frame)), kind)
    }

    /// A rigid rod between the two origins.
    fn rod(&mut self, bodies: [BodyId; 2]) -> JointId {
        let length = self.position(bodies[0]).distance(self.position(bodies[1]));
        self.join_at(
            bodies,
            [Pose::IDENTITY; 2],
            JointKind::Distance(limited(length, length)),
        )
    }

    fn join_at(&mut self, bodies: [BodyId; 2], frames: [Pose; 2], kind: JointKind) -> JointId {
        let id = JointId(self.joints);
        self.joints += 1;
        self.apply(Command::SetJoint(
            id,
            Box::new(JointDef::new(bodies, frames, kind)),
        ));
        id
    }

    fn edit_joint(&mut self, id: JointId, edit: impl FnOnce(&mut JointDef)) {
        let mut def = self.state().joint(id).clone();
        edit(&mut def);
        self.apply(Command::SetJoint(id, Box::new(def)));
    }

    fn step(&mut self) {
        step(&mut self.simulation);
    }

    fn run(&mut self, seconds: f32) {
        self.watch(seconds, |_| ());
    }

    /// What `measure` gives after each step.
    fn watch<T>(&mut self, seconds: f32, mut measure: impl FnMut(&Self) -> T) -> Vec<T> {
        let steps = 0..(seconds / self.state().settings.time_step).round() as usize;
        let readings = steps.map(|_| {
            self.step();
            measure(self)
        });
        let readings = readings.collect();
        self.state().validate().unwrap();
        readings
    }

    fn most(&mut self, seconds: f32, measure: impl FnMut(&Self) -> f32) -> f32 {
        self.watch(seconds, measure)
            .into_iter()
            .fold(f32::MIN, f32::max)
    }

    fn teleport(&mut self, id: BodyId, pose: Pose) {
        self.apply(Command::Teleport(id, WorldPose::at(Self::SITE, pose)));
    }

    fn pose(&self, id: BodyId) -> Pose {
        self[id].pose().relative_to(Self::SITE)
    }

    /// Its centre of mass and principal axes.
    fn frame(&self, id: BodyId) -> Pose {
        self[id].frame.relative_to(Self::SITE)
    }

    fn position(&self, id: BodyId) -> Vec3 {
        self.pose(id).position
    }

    fn reading(&self, id: JointId) -> JointReading {
        self.state().joint_reading(id)
    }

    /// About the body's own centre.
    fn angular_momentum(&self, id: BodyId) -> Vec3 {
        let Body {
            frame,
            inertia,
            angular_velocity,
            ..
        } = self[id];
        frame.rotation * (inertia * (frame.rotation.inverse() * angular_velocity))
    }

    fn kinetic_energy(&self, id: BodyId) -> f32 {
        let body = &self[id];
        0.5 * (body.mass * body.linear_velocity.length_squared()
            + body.angular_velocity.dot(self.angular_momentum(id)))
    }
}

impl<const IS_FAR: bool> std::ops::Index<BodyId> for RigAt<IS_FAR> {
    type Output = Body;

    fn index(&self, id: BodyId) -> &Body {
        self.state().body(id)
    }
}

fn step(simulation: &mut Simulation) {
    simulation.integrate();
    simulation.broad_phase();
    simulation.narrow_phase();
    simulation.ccd();
    simulation.solve();
}

fn limited(lower: f32, upper: f32) -> JointAxis {
    JointAxis {
        limits: Some((lower, upper)),
        ..JointAxis::default()
    }
}

fn ball_joint() -> JointKind {
    JointKind::Spherical {
        swing_limit: None,
        cone_friction: 0.0,
        turns: Default::default(),
    }
}

/// A unit vector on the floor, so many degrees from X towards Z.
fn heading(degrees: f32) -> Vec3 {
    let (sine, cosine) = libm::sincosf(degrees.to_radians());
    Vec3::new(cosine, 0.0, sine)
}

#[track_caller]
fn assert_close(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
