//! CONTRACT: the ECS layer is being written against exactly these names and signatures.
mod command;
mod ids;
mod joint;
mod settings;
pub use command::*;
pub use ids::*;
pub use joint::*;
pub use settings::*;
use crate::math::{Pose, Vec3};

/// All that can affect a later bit. `Clone`.
#[derive(Clone, Default)]
pub struct State;
pub struct Body {
    pub def: BodyDef,
    /// The centre of mass and the principal axes.
    pub frame: Pose,
    /// Of the centre of mass.
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub mass: f32,
    /// Principal moments.
    pub inertia: Vec3,
    /// The body's origin, in `frame`.
    pub origin: Pose,
}
impl Body { /** The pose of the origin. */ pub fn pose(&self) -> Pose { self.frame * self.origin } }
impl State {
    pub fn body(&self, _id: BodyId) -> &Body { unimplemented!() }
    /// Static bodies are neither asleep nor awake.
    pub fn is_asleep(&self, _id: BodyId) -> bool { unimplemented!() }
    pub fn settings(&self) -> &Settings { unimplemented!() }
    /// Of every body's pose and velocity.
    pub fn hash(&self) -> u64 { unimplemented!() }
    /// Checks every invariant; slow.
    pub fn validate(&self) -> Result<(), String> { unimplemented!() }
    pub fn joint_reading(&self, _id: JointId) -> JointReading { unimplemented!() }
}
pub struct JointReading {
    /// The hinge's or twist's angle, turns included, or the slide's travel, or the distance.
    pub coordinate: f32,
    /// How far the joint is from holding, in metres and in radians.
    pub linear_error: f32,
    pub angular_error: f32,
    /// On the second body, in world axes.
    pub force: Vec3,
    pub torque: Vec3,
}
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts { pub bodies: usize, pub awake_bodies: usize, pub pairs: usize, pub manifolds: usize, pub joints: usize, pub islands: usize, pub impacts: usize }

#[derive(Default)]
pub struct Simulation { pub state: State, pub execution: Execution }
impl Simulation {
    pub fn apply(&mut self, _command: &Command) { unimplemented!() }
    // A step is these five, in this order. Each but the first may use the compute pool: call them from exclusive systems.
    pub fn integrate(&mut self) { unimplemented!() }
    pub fn broad_phase(&mut self) { unimplemented!() }
    pub fn narrow_phase(&mut self) { unimplemented!() }
    pub fn ccd(&mut self) { unimplemented!() }
    pub fn solve(&mut self) { unimplemented!() }
    /// The bodies that were awake in the last step, in order of id, those that fell asleep at its end included.
    pub fn stepped_bodies(&self) -> &[BodyId] { unimplemented!() }
    /// The bodies whose motion in the last step was not finite. Each was left at its last good pose, at rest.
    pub fn diverged_bodies(&self) -> &[BodyId] { unimplemented!() }
    pub fn counts(&self) -> Counts { unimplemented!() }
}
