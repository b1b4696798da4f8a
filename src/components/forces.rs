//! Forces and impulses that a game applies.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use super::last_synced::LastSynced;
use super::loads::{AppliedLoads, Load, LoadedBody};
use super::mass::{ComputedAngularInertia, ComputedCenterOfMass, ComputedMass};
use super::motion::{AngularVelocity, LinearVelocity, Position, Rotation};

macro_rules! constant_loads {
    ($($(#[$doc:meta])* $Name:ident,)*) => {$(
        $(#[$doc])*
        ///
        /// It acts in every step. Unless it is zero, it keeps the body awake.
        #[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
        #[derive(Deref, DerefMut, Serialize, Deserialize)]
        #[component(on_remove = redefine)]
        #[reflect(Component, Clone, Debug, Default, PartialEq)]
        #[type_path = "bevy_impetus"]
        pub struct $Name(pub Vec3);

        impl $Name {
            /// One with these components.
            pub const fn new(x: f32, y: f32, z: f32) -> Self {
                Self(Vec3::new(x, y, z))
            }
        }
    )*};
}

constant_loads! {
    /// A force at a dynamic body's centre of mass, in world axes and newtons.
    ConstantForce,
    /// A torque on a dynamic body, in world axes and newton metres.
    ConstantTorque,
    /// A force at a dynamic body's centre of mass, in its own axes and newtons.
    ConstantLocalForce,
    /// A torque on a dynamic body, in its own axes and newton metres.
    ConstantLocalTorque,
    /// An acceleration of a dynamic body, in world axes and metres per second squared.
    ConstantLinearAcceleration,
    /// An angular acceleration of a dynamic body, in world axes and radians per second squared.
    ConstantAngularAcceleration,
    /// An acceleration of a dynamic body, in its own axes and metres per second squared.
    ConstantLocalLinearAcceleration,
    /// An angular acceleration of a dynamic body, in its own axes and radians per second squared.
    ConstantLocalAngularAcceleration,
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
        // A game may write `Position` and `Rotation` in the same system, so the pose is read from here.
        pub(super) last_synced: &'static LastSynced,
        pub(super) mass: &'static ComputedMass,
        pub(super) center_of_mass: &'static ComputedCenterOfMass,
        pub(super) inertia: &'static ComputedAngularInertia,
    }
}

/// Like [`ForcesItem`], but a sleeping body ignores it, and its forces and impulses do not keep a body awake.
pub struct NonWakingForcesItem<'w, 's>(pub ForcesItem<'w, 's>);

impl<'w, 's> NonWakingForcesItem<'w, 's> {
    /// Goes back to waking the body.
    pub fn waking(self) -> ForcesItem<'w, 's> {
        self.0
    }
}

impl ForcesItem<'_, '_> {
    /// The same item with a shorter lifetime.
    pub fn reborrow(&mut self) -> ForcesItem<'_, '_> {
        ForcesItem {
            loads: self.loads.reborrow(),
            linear_velocity: self.linear_velocity,
            angular_velocity: self.angular_velocity,
            last_synced: self.last_synced,
            mass: self.mass,
            center_of_mass: self.center_of_mass,
            inertia: self.inertia,
        }
    }

    /// Applies loads that let the body sleep, such as a gravity of your own.
    pub fn non_waking(&mut self) -> NonWakingForcesItem<'_, '_> {
        NonWakingForcesItem(self.reborrow())
    }

    fn world_center_of_mass(&self) -> Vec3 {
        self.position().0 + self.rotation() * self.center_of_mass.0
    }

    fn accelerations(&self) -> [Vec3; 2] {
        let rotation = self.rotation().0;
        let inertia = self.inertia.rotated(rotation);
        let [force, torque] = self.loads.force_so_far(&LoadedBody {
            center: self.world_center_of_mass(),
            rotation: rotation.into(),
            mass: self.mass.0,
            moments: inertia.principal,
            axes: inertia.local_frame.into(),
        });
        [force * self.mass.inverse(), inertia.inverse() * torque]
    }
}

/// The methods of both kinds of item. `$item` is the field that holds the [`ForcesItem`].
macro_rules! methods {
    ($Item:ident $(.$item:tt)?, wakes: $wakes:literal) => {
        impl $Item<'_, '_> {
            /// Applies a force at the centre of mass, in world axes.
            pub fn apply_force(&mut self, force: Vec3) {
                self$(.$item)?.loads.add_force(Load::Central(force), $wakes);
            }

            /// Applies a force at a point. Both are in world space.
            pub fn apply_force_at_point(&mut self, force: Vec3, world_point: Vec3) {
                self$(.$item)?.loads.add_force(Load::AtPoint(force, world_point), $wakes);
            }

            /// Applies a force at the centre of mass, in the body's axes.
            pub fn apply_local_force(&mut self, force: Vec3) {
                self$(.$item)?.loads.add_force(Load::LocalCentral(force), $wakes);
            }

            /// Applies a torque in world axes.
            pub fn apply_torque(&mut self, torque: Vec3) {
                self$(.$item)?.loads.add_force(Load::Turning(torque), $wakes);
            }

            /// Applies a torque in the body's axes.
            pub fn apply_local_torque(&mut self, torque: Vec3) {
                self$(.$item)?.loads.add_force(Load::LocalTurning(torque), $wakes);
            }

            /// Applies an impulse at the centre of mass, in world axes.
            pub fn apply_linear_impulse(&mut self, impulse: Vec3) {
                self$(.$item)?.loads.add_impulse(Load::Central(impulse), $wakes);
            }

            /// Applies an impulse at a point. Both are in world space.
            pub fn apply_linear_impulse_at_point(&mut self, impulse: Vec3, world_point: Vec3) {
                self$(.$item)?.loads.add_impulse(Load::AtPoint(impulse, world_point), $wakes);
            }

            /// Applies an impulse at the centre of mass, in the body's axes.
            pub fn apply_local_linear_impulse(&mut self, impulse: Vec3) {
                self$(.$item)?.loads.add_impulse(Load::LocalCentral(impulse), $wakes);
            }

            /// Applies an angular impulse in world axes.
            pub fn apply_angular_impulse(&mut self, impulse: Vec3) {
                self$(.$item)?.loads.add_impulse(Load::Turning(impulse), $wakes);
            }

            /// Applies an angular impulse in the body's axes.
            pub fn apply_local_angular_impulse(&mut self, impulse: Vec3) {
                self$(.$item)?.loads.add_impulse(Load::LocalTurning(impulse), $wakes);
            }

            /// Accelerates the body whatever its mass, in world axes.
            pub fn apply_linear_acceleration(&mut self, acceleration: Vec3) {
                self$(.$item)?.loads.add_force(Load::Linear(acceleration), $wakes);
            }

            /// Accelerates the body, and adds the angular acceleration `arm × acceleration`, where the arm is from its
            /// centre of mass to the point. Both are in world space.
            pub fn apply_linear_acceleration_at_point(&mut self, acceleration: Vec3, world_point: Vec3) {
                self$(.$item)?.loads.add_force(Load::LinearAtPoint(acceleration, world_point), $wakes);
            }

            /// Accelerates the body whatever its mass, in its own axes.
            pub fn apply_local_linear_acceleration(&mut self, acceleration: Vec3) {
                self$(.$item)?.loads.add_force(Load::LocalLinear(acceleration), $wakes);
            }

            /// Spins the body up whatever its inertia, in world axes.
            pub fn apply_angular_acceleration(&mut self, acceleration: Vec3) {
                self$(.$item)?.loads.add_force(Load::Angular(acceleration), $wakes);
            }

            /// Spins the body up whatever its inertia, in its own axes.
            pub fn apply_local_angular_acceleration(&mut self, acceleration: Vec3) {
                self$(.$item)?.loads.add_force(Load::LocalAngular(acceleration), $wakes);
            }

            /// The body's [`LinearVelocity`], or what was written through [`Self::linear_velocity_mut`]. It does not
            /// include impulses applied since the last step.
            pub fn linear_velocity(&self) -> Vec3 {
                let item = &self$(.$item)?;
                item.loads.velocities[0].map_or(item.linear_velocity.0, |(velocity, _)| velocity)
            }

            /// The linear velocity with which the next step starts. It overrides a write to [`LinearVelocity`],
            /// which shows it only after that step.
            pub fn linear_velocity_mut(&mut self) -> &mut Vec3 {
                let now = self.linear_velocity();
                self$(.$item)?.loads.velocity_mut(0, now, $wakes)
            }

            /// The linear acceleration that the forces and accelerations applied so far will give.
            pub fn accumulated_linear_acceleration(&self) -> Vec3 {
                self$(.$item)?.accelerations()[0]
            }

            /// Cancels [`Self::accumulated_linear_acceleration`].
            pub fn reset_accumulated_linear_acceleration(&mut self) {
                let opposite = Load::Linear(-self.accumulated_linear_acceleration());
                self$(.$item)?.loads.add_force(opposite, false);
            }

            /// The body's [`AngularVelocity`], or what was written through [`Self::angular_velocity_mut`]. It does not
            /// include impulses applied since the last step.
            pub fn angular_velocity(&self) -> Vec3 {
                let item = &self$(.$item)?;
                item.loads.velocities[1].map_or(item.angular_velocity.0, |(velocity, _)| velocity)
            }

            /// The angular velocity with which the next step starts. It overrides a write to [`AngularVelocity`],
            /// which shows it only after that step.
            pub fn angular_velocity_mut(&mut self) -> &mut Vec3 {
                let now = self.angular_velocity();
                self$(.$item)?.loads.velocity_mut(1, now, $wakes)
            }

            /// The angular acceleration that the forces and accelerations applied so far will give.
            pub fn accumulated_angular_acceleration(&self) -> Vec3 {
                self$(.$item)?.accelerations()[1]
            }

            /// Cancels [`Self::accumulated_angular_acceleration`].
            pub fn reset_accumulated_angular_acceleration(&mut self) {
                let opposite = Load::Angular(-self.accumulated_angular_acceleration());
                self$(.$item)?.loads.add_force(opposite, false);
            }

            /// The velocity of the point of the body that is at `world_point`.
            pub fn velocity_at_point(&self, world_point: Vec3) -> Vec3 {
                let arm = world_point - self$(.$item)?.world_center_of_mass();
                self.linear_velocity() + self.angular_velocity().cross(arm)
            }

            /// The body's position as the last step or sync left it.
            pub fn position(&self) -> Position {
                Position(self$(.$item)?.last_synced.position)
            }

            /// The body's rotation as the last step or sync left it.
            pub fn rotation(&self) -> Rotation {
                Rotation(self$(.$item)?.last_synced.rotation)
            }
        }
    };
}

methods!(ForcesItem, wakes: true);
methods!(NonWakingForcesItem.0, wakes: false);
