//! Acting on bodies within a step, once the game's changes have been synced in.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::body_state::BodyState;
use super::hits::ShapeContact;
use super::live_bodies::LiveBodies;
use super::live_loads::StepLoad;
use crate::components::RigidBody;
use crate::math::{Pose, Rot};
use crate::simulation::{BodyId, Command, ExternalContact, Push};
use crate::validation::{
    ANGULAR_VELOCITY, Checked, LINEAR_VELOCITY, MAX_FORCE, POSITION, Quantity,
};
use crate::world::{Phase, PhysicsWorld};

/// A system parameter that lets a controller act on bodies in the current step.
/// [`CharacterController`](crate::CharacterController) is built on it. History replays its commands.
///
/// Use it after [`Prepare`](crate::PhysicsSystems::Prepare) and before
/// [`Integrate`](crate::PhysicsSystems::Integrate). A command does nothing at any other time, or on a body of the
/// wrong type. A number that is out of range is returned as an error, and nothing is changed. Each command invalidates
/// the search trees of [`SpatialQuery`](crate::SpatialQuery), so run all your queries first.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::{StepCommands, prelude::*};
/// # #[derive(Component)]
/// # struct Brake;
/// /// Stops a point of each body from moving along X.
/// fn brake(brakes: Query<Entity, With<Brake>>, mut step: StepCommands) {
///     for entity in &brakes {
///         let Some(mut body) = step.bodies().get(entity) else { continue };
///         let point = body.pose.position;
///         let impulse = -body.velocity_at(point).x / body.inverse_mass_at(point, Vec3::X);
///         if let Err(problem) = step.apply_impulse(&mut body, Vec3::X * impulse, point) {
///             eprintln!("{entity}: {problem}");
///         }
///     }
/// }
/// let brake = brake.after(PhysicsSystems::Prepare).before(PhysicsSystems::Integrate);
/// App::new().add_systems(FixedUpdate, brake.run_if(physics_is_stepping));
/// ```
#[derive(SystemParam)]
pub struct StepCommands<'w> {
    pub(super) physics: ResMut<'w, PhysicsWorld>,
}

/// A contact that a controller has resolved itself, for [`StepCommands::report_contact`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ControllerContact {
    /// What was touched, and where.
    pub contact: ShapeContact,
    /// How fast the two were closing, in metres per second.
    pub approach_speed: f32,
    /// How hard they pushed each other over the step, in newton seconds.
    pub impulse: f32,
    /// The force with which the controller's body stands on a dynamic one, in newtons. It acts on that body.
    pub load: Option<Vec3>,
}

impl StepCommands<'_> {
    /// The bodies, including the effects of commands so far. Impulses only show once the step has integrated them.
    pub fn bodies(&self) -> LiveBodies<'_> {
        self.physics.live_bodies()
    }

    /// Moves a kinematic body in this step. Its origin starts at `position` and moves by `shift`, while the body
    /// rotates at `angular_velocity`.
    pub fn move_kinematic(
        &mut self,
        body: &BodyState,
        position: Vec3,
        shift: Vec3,
        angular_velocity: Vec3,
    ) -> Checked<()> {
        // The caller's copy may be older than the body.
        let id = self.target(body, RigidBody::Kinematic);
        let (Some(id), Some(body)) = (id, self.bodies().get(body.entity)) else {
            return Ok(());
        };
        let arm = body.center_of_mass - body.pose.position;
        let turn = Rot::from_scaled_axis(angular_velocity * body.time_step);
        let linear = (shift + (turn * arm - arm)) / body.time_step;
        POSITION.check_each(position)?;
        ANGULAR_VELOCITY.check_each(angular_velocity)?;
        LINEAR_VELOCITY.check_each(linear)?;
        let pose = Pose::new(position, body.pose.rotation);
        let physics = &mut *self.physics;
        physics.registry.kinematic_targets.forget_position(id);
        if position != body.pose.position {
            physics.command(Command::Teleport(id, pose));
        }
        if linear != body.linear_velocity {
            physics.command(Command::SetLinearVelocity(id, linear));
        }
        if angular_velocity != body.angular_velocity {
            physics.command(Command::SetAngularVelocity(id, angular_velocity));
        }
        Ok(())
    }

    /// Applies an impulse to a dynamic body at a point in world space. It also updates the velocities in `body`, so
    /// the next impulse can take this one into account.
    pub fn apply_impulse(
        &mut self,
        body: &mut BodyState,
        impulse: Vec3,
        point: Vec3,
    ) -> Checked<()> {
        let Some(id) = self.target(body, RigidBody::Dynamic) else {
            return Ok(());
        };
        let angular_impulse = (point - body.center_of_mass).cross(impulse);
        let linear = body.linear_velocity + impulse * body.inverse_masses;
        let angular = body.angular_velocity + body.inverse_inertia * angular_impulse;
        LINEAR_VELOCITY.check_each(linear)?;
        ANGULAR_VELOCITY.check_each(angular)?;
        (body.linear_velocity, body.angular_velocity) = (linear, angular);
        let push = Push {
            impulse,
            angular_impulse,
            ..default()
        };
        self.physics.command(Command::Push(id, push));
        Ok(())
    }

    /// Applies forces and impulses to a dynamic body, without waking it or keeping it awake. It is for a load that a
    /// body can rest under, such as buoyancy.
    pub fn apply_steady_load(&mut self, body: &BodyState, load: StepLoad) -> Checked<()> {
        if let Some(id) = self.target(body, RigidBody::Dynamic) {
            let push = Push {
                force: load.force,
                torque: load.torque,
                impulse: load.impulse,
                angular_impulse: load.angular_impulse,
                lets_sleep: true,
            };
            let step = body.time_step;
            for (linear, angular) in [
                (load.impulse, load.angular_impulse),
                (load.force * step, load.torque * step),
            ] {
                LINEAR_VELOCITY.check_each(linear * body.inverse_masses)?;
                ANGULAR_VELOCITY.check_each(body.inverse_inertia * angular)?;
            }
            self.physics.command(Command::Push(id, push));
        }
        Ok(())
    }

    /// Wakes a dynamic body.
    pub fn wake(&mut self, body: &BodyState) {
        if let Some(id) = self.target(body, RigidBody::Dynamic) {
            self.physics.command(Command::Wake(id));
        }
    }

    /// Reports that a collider touches another in this step, for collision events and
    /// [`Collisions`](crate::Collisions).
    pub fn report_contact(&mut self, collider: Entity, touch: &ControllerContact) -> Checked<()> {
        let ControllerContact {
            contact,
            approach_speed,
            impulse,
            load,
        } = *touch;
        POSITION.check_each(contact.point)?;
        Quantity::signed("the normal", f32::MAX).check_each(contact.normal)?;
        Quantity::signed("the approach speed", f32::MAX).check(approach_speed)?;
        Quantity::signed("the impulse", f32::MAX).check(impulse)?;
        Quantity::signed("the load", MAX_FORCE).check_each(load.unwrap_or_default())?;
        let colliders =
            [collider, contact.entity].map(|it| self.physics.registry.handles(it).collider);
        if let [Some(a), Some(b)] = colliders
            && a != b
            && self.physics.phase == Phase::Preparing
        {
            self.physics.command(Command::Touch(ExternalContact {
                colliders: [a, b],
                point: contact.point,
                normal: -contact.normal,
                approach_speed,
                impulse,
                load,
            }));
        }
        Ok(())
    }

    /// The body's id, if it is of this kind and can take a command now.
    pub(super) fn target(&self, body: &BodyState, kind: RigidBody) -> Option<BodyId> {
        let id = self.bodies().id_of(body)?;
        let is_of_kind = self.physics.live_body(id).def.kind == kind.into();
        (is_of_kind && self.physics.phase == Phase::Preparing).then_some(id)
    }
}
