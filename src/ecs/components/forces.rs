use std::ops::Range;
use std::time::Duration;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{AngularVelocity, LinearVelocity};
use crate::ecs::inbox::redefine;
use crate::simulation::{Body, Push};

/// A force on a dynamic body's centre of mass in every step, in world axes and newtons.
/// Unless it is zero, it keeps the body awake.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ConstantForce(pub Vec3);

impl ConstantForce {
    /// A force with these components.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self(Vec3::new(x, y, z))
    }
}

/// A torque on a dynamic body in every step, in world axes and newton metres.
/// Unless it is zero, it keeps the body awake.
#[derive(
    Component,
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
)]
#[component(on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ConstantTorque(pub Vec3);

impl ConstantTorque {
    /// A torque with these components.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self(Vec3::new(x, y, z))
    }
}

pub use query::{Forces, ForcesItem};

/// The derive adds public types beside the query, which this keeps out of the crate's API.
mod query {
    use super::*;

    /// Query data that pushes dynamic bodies and characters. It does not match static bodies.
    ///
    /// An impulse acts at the start of the next step. A force acts throughout that step, or if it is
    /// applied outside the fixed schedules, as in `Update`, for as long as the frame took.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_impetus::prelude::*;
    /// fn blow(mut bodies: Query<Forces>) {
    ///     for mut body in &mut bodies {
    ///         let wind = Vec3::X * 5.0 - body.linear_velocity();
    ///         body.apply_force(0.2 * wind);
    ///     }
    /// }
    /// # App::new().add_systems(FixedUpdate, blow.before(PhysicsSystems::Prepare));
    /// ```
    #[derive(QueryData)]
    #[query_data(mutable)]
    pub struct Forces {
        pub(super) loads: &'static mut AppliedLoads,
        pub(super) linear_velocity: &'static LinearVelocity,
        pub(super) angular_velocity: &'static AngularVelocity,
    }
}

impl ForcesItem<'_, '_> {
    /// Applies a force at the centre of mass, in world axes.
    pub fn apply_force(&mut self, force: Vec3) {
        self.loads.add_force(Load::Central(force));
    }

    /// Applies a force in world axes at a point of the world.
    pub fn apply_force_at_point(&mut self, force: Vec3, world_point: Vec3) {
        self.loads.add_force(Load::AtPoint(force, world_point));
    }

    /// Applies a force at the centre of mass, in the body's axes.
    pub fn apply_local_force(&mut self, force: Vec3) {
        self.loads.add_force(Load::LocalCentral(force));
    }

    /// Applies a torque in world axes.
    pub fn apply_torque(&mut self, torque: Vec3) {
        self.loads.add_force(Load::Turning(torque));
    }

    /// Applies a torque in the body's axes.
    pub fn apply_local_torque(&mut self, torque: Vec3) {
        self.loads.add_force(Load::LocalTurning(torque));
    }

    /// Applies an impulse at the centre of mass, in world axes.
    pub fn apply_linear_impulse(&mut self, impulse: Vec3) {
        self.loads.impulses.push(Load::Central(impulse));
    }

    /// Applies an impulse in world axes at a point of the world.
    pub fn apply_linear_impulse_at_point(&mut self, impulse: Vec3, world_point: Vec3) {
        self.loads
            .impulses
            .push(Load::AtPoint(impulse, world_point));
    }

    /// Applies an impulse at the centre of mass, in the body's axes.
    pub fn apply_local_linear_impulse(&mut self, impulse: Vec3) {
        self.loads.impulses.push(Load::LocalCentral(impulse));
    }

    /// Applies an angular impulse in world axes.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) {
        self.loads.impulses.push(Load::Turning(impulse));
    }

    /// Applies an angular impulse in the body's axes.
    pub fn apply_local_angular_impulse(&mut self, impulse: Vec3) {
        self.loads.impulses.push(Load::LocalTurning(impulse));
    }

    /// The body's [`LinearVelocity`], without the impulses that wait for the next step.
    pub fn linear_velocity(&self) -> Vec3 {
        self.linear_velocity.0
    }

    /// The body's [`AngularVelocity`], without the impulses that wait for the next step.
    pub fn angular_velocity(&self) -> Vec3 {
        self.angular_velocity.0
    }
}

/// What waits to act on a body. It is summed only when the step starts, since until then the pose
/// may change, and a new body's centre of mass is not known.
#[derive(Component, Default, Clone, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub struct AppliedLoads {
    pub(crate) forces: Vec<Load>,
    pub(crate) impulses: Vec<Load>,
    /// The forces were meant for a step that a pause held back. They stand until others are
    /// applied, so that they are neither lost nor piled up.
    pub(crate) held: bool,
    /// How many of the forces are from fixed ticks. The rest are from the frame.
    #[serde(default)]
    pub(crate) from_ticks: usize,
    /// The forces of frames, each with when it acts, counted from the start of the next tick.
    #[serde(default)]
    pub(crate) timed: Vec<(Load, Range<Duration>)>,
}

impl AppliedLoads {
    fn add_force(&mut self, force: Load) {
        if std::mem::take(&mut self.held) {
            self.forces.clear();
            self.from_ticks = 0;
        }
        self.forces.push(force);
    }

    pub(crate) fn keep_for_step(&mut self) {
        self.from_ticks = self.forces.len();
    }

    /// Has the frame's forces act over a span, and tells whether any force has time left.
    pub(crate) fn spread_over(&mut self, span: Range<Duration>) -> bool {
        let of_frame = self.from_ticks.min(self.forces.len())..self.forces.len();
        if !span.is_empty() {
            self.timed.extend(
                self.forces
                    .drain(of_frame)
                    .map(|force| (force, span.clone())),
            );
        } else if !of_frame.is_empty() {
            self.hold();
            self.keep_for_step();
        }
        !self.timed.is_empty()
    }

    /// Applies each timed force's share of a tick, and tells whether any has time left.
    pub(crate) fn pass_tick(&mut self, tick: Duration) -> bool {
        let mut timed = std::mem::take(&mut self.timed);
        timed.retain_mut(|(force, span)| {
            let within = span.end.min(tick).saturating_sub(span.start);
            if !within.is_zero() {
                self.add_force(force.times(within.div_duration_f32(tick)));
            }
            *span = span.start.saturating_sub(tick)..span.end.saturating_sub(tick);
            !span.end.is_zero()
        });
        self.timed = timed;
        !self.timed.is_empty()
    }

    pub(crate) fn hold(&mut self) {
        self.held = true;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.forces.is_empty() && self.impulses.is_empty() && self.timed.is_empty()
    }

    /// Forgets what a step has taken.
    pub(crate) fn clear(&mut self) {
        self.from_ticks = 0;
        self.forces.clear();
        self.impulses.clear();
    }

    pub(crate) fn sum(&self, body: &Body) -> Push {
        let (force, torque) = resultant(&self.forces, body);
        let (impulse, angular_impulse) = resultant(&self.impulses, body);
        Push {
            force,
            torque,
            impulse,
            angular_impulse,
        }
    }
}

/// A force or an impulse.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Load {
    Central(Vec3),
    LocalCentral(Vec3),
    AtPoint(Vec3, Vec3),
    Turning(Vec3),
    LocalTurning(Vec3),
}

impl Load {
    fn times(mut self, share: f32) -> Self {
        let (Self::Central(size)
        | Self::LocalCentral(size)
        | Self::AtPoint(size, _)
        | Self::Turning(size)
        | Self::LocalTurning(size)) = &mut self;
        *size *= share;
        self
    }
}

/// The sum of some loads and their moment about the centre of mass, in world axes.
fn resultant(loads: &[Load], body: &Body) -> (Vec3, Vec3) {
    let to_world = |local: Vec3| body.pose().rotation * local;
    loads.iter().fold(
        (Vec3::ZERO, Vec3::ZERO),
        |(sum, moment), load| match *load {
            Load::Central(push) => (sum + push, moment),
            Load::LocalCentral(push) => (sum + to_world(push), moment),
            Load::AtPoint(push, point) => (
                sum + push,
                moment + (point - body.frame.position).cross(push),
            ),
            Load::Turning(turn) => (sum, moment + turn),
            Load::LocalTurning(turn) => (sum, moment + to_world(turn)),
        },
    )
}
