//! Forces and impulses that a game applies.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::loads::{AppliedLoads, Load};
use super::motion::{AngularVelocity, LinearVelocity};

/// A force applied at a dynamic body's centre of mass in every step, in world axes and newtons. A non-zero force keeps
/// the body awake.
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

/// A torque applied to a dynamic body in every step, in world axes and newton metres. A non-zero torque keeps the body
/// awake.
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

/// The derive generates extra public types. This private module keeps them out of the crate's API.
mod query {
    use super::*;

    /// Query data for applying forces and impulses to dynamic bodies and characters. It does not match static bodies.
    ///
    /// An impulse acts at the start of the next step. A force acts for the whole of that step. A force applied outside
    /// the fixed schedules, as in `Update`, acts for as long as the frame took.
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

    /// Applies a force at a point. Both are in world space.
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

    /// Applies an impulse at a point. Both are in world space.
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

    /// The body's [`LinearVelocity`]. It does not include impulses applied since the last step.
    pub fn linear_velocity(&self) -> Vec3 {
        self.linear_velocity.0
    }

    /// The body's [`AngularVelocity`]. It does not include impulses applied since the last step.
    pub fn angular_velocity(&self) -> Vec3 {
        self.angular_velocity.0
    }
}
