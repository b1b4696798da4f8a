//! Acting on bodies within a step, once the game's changes have been synced in.

use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;

use super::body_state::BodyState;
use super::hits::ShapeContact;
use super::live_bodies::LiveBodies;
use super::live_loads::StepLoad;
use super::view::empty_world;
use crate::components::RigidBody;
use crate::math::{Rot, WorldPose};
use crate::simulation::{BodyId, Command, ExternalContact, Push};
use crate::validation::{
    self, ANGULAR_VELOCITY, Checked, EXACT_POSITION, LINEAR_VELOCITY, MAX_FORCE, Quantity,
};
use crate::world::{Phase, PhysicsWorld, PhysicsWorldsMut, WorldId};

/// A system parameter that lets a controller act on bodies in the current step.
/// [`CharacterController`](crate::CharacterController) is built on it. History replays its commands.
///
/// Use it after [`Prepare`](crate::PhysicsSystems::Prepare) and before
/// [`Integrate`](crate::PhysicsSystems::Integrate). A command does nothing at any other time, or on a body of the
/// wrong type. A number that is out of range is returned as an error, and nothing is changed. Each command invalidates
/// the search trees of [`SpatialQuery`](crate::SpatialQuery), so run all your queries first.
///
/// A command acts in the world of the [`BodyState`] that it is given, and its points are relative to that state's base.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::{StepCommands, prelude::*};
/// # #[derive(Component)]
/// # struct Brake;
/// /// Stops a point of each body from moving along X.
/// fn brake(brakes: Query<Entity, With<Brake>>, mut step: StepCommands) {
///     for entity in &brakes {
///         let Some(mut body) = step.body(entity) else { continue };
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
pub struct StepCommands<'w, 's> {
    worlds: PhysicsWorldsMut<'w, 's>,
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

impl StepCommands<'_, '_> {
    /// The main world's bodies, including the effects of commands so far. Impulses only show once the step has
    /// integrated them.
    pub fn bodies(&self) -> LiveBodies<'_> {
        self.bodies_in(WorldId::Main)
    }

    /// The same for any world. One that does not exist has none.
    pub fn bodies_in(&self, world: impl Into<WorldId>) -> LiveBodies<'_> {
        let physics = self.worlds.get(world.into());
        physics.unwrap_or_else(|| empty_world()).live_bodies()
    }

    /// A body of any world, with its points relative to its own position, where they are precise.
    pub fn body(&self, entity: Entity) -> Option<BodyState> {
        let body = self.bodies_in(self.worlds.id_of(entity)).get(entity)?;
        Some(body.around(body.exact_position))
    }

    /// Moves a kinematic body in this step. Its origin starts at `position` and moves by `shift`, while the body
    /// rotates at `angular_velocity`. It also moves with the state's [frame](BodyState::frame_velocity).
    pub fn move_kinematic(
        &mut self,
        body: &BodyState,
        position: Vec3,
        shift: Vec3,
        angular_velocity: Vec3,
    ) -> Checked<()> {
        let Some((physics, id)) = self.target(body, RigidBody::Kinematic) else {
            return Ok(());
        };
        // The caller's copy may be older than the body.
        let now = physics.live_body(id);
        let velocities = (now.linear_velocity, now.angular_velocity);
        let (pose, time) = (now.pose(), physics.live.state.settings().time_step);
        let arm = pose.offset_to(now.frame.position);
        let turn = Rot::from_scaled_axis(angular_velocity * time);
        let linear = body.frame_velocity() + (shift + (turn * arm - arm)) / time;
        let start = check_place(body.base(), position)?;
        ANGULAR_VELOCITY.check_each(angular_velocity)?;
        LINEAR_VELOCITY.check_each(linear)?;
        physics.registry.kinematic_targets.forget_position(id);
        if position != pose.relative_to(body.base()).position {
            physics.command(Command::Teleport(id, WorldPose::new(start, pose.rotation)));
        }
        if linear != velocities.0 {
            physics.command(Command::SetLinearVelocity(id, linear));
        }
        if angular_velocity != velocities.1 {
            physics.command(Command::SetAngularVelocity(id, angular_velocity));
        }
        Ok(())
    }

    /// Applies an impulse to a dynamic body at a point. It also updates the velocities in `body`, so
    /// the next impulse can take this one into account.
    pub fn apply_impulse(
        &mut self,
        body: &mut BodyState,
        impulse: Vec3,
        point: Vec3,
    ) -> Checked<()> {
        let Some((physics, id)) = self.target(body, RigidBody::Dynamic) else {
            return Ok(());
        };
        let angular_impulse = (point - body.center_of_mass).cross(impulse);
        let linear = body.linear_velocity + impulse * body.inverse_masses;
        let angular = body.angular_velocity + body.inverse_inertia * angular_impulse;
        LINEAR_VELOCITY.check_each(linear + body.frame_velocity())?;
        ANGULAR_VELOCITY.check_each(angular)?;
        (body.linear_velocity, body.angular_velocity) = (linear, angular);
        let push = Push {
            impulse,
            angular_impulse,
            ..default()
        };
        physics.command(Command::Push(id, push));
        Ok(())
    }

    /// Applies forces and impulses to a dynamic body, without waking it or keeping it awake. It is for a load that a
    /// body can rest under, such as buoyancy.
    pub fn apply_steady_load(&mut self, body: &BodyState, load: StepLoad) -> Checked<()> {
        if let Some((physics, id)) = self.target(body, RigidBody::Dynamic) {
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
            physics.command(Command::Push(id, push));
        }
        Ok(())
    }

    /// Wakes a dynamic body.
    pub fn wake(&mut self, body: &BodyState) {
        if let Some((physics, id)) = self.target(body, RigidBody::Dynamic) {
            physics.command(Command::Wake(id));
        }
    }

    /// Reports that a collider touches another in this step, for collision events and
    /// [`Collisions`](crate::Collisions). The point is relative to the origin of their world.
    pub fn report_contact(&mut self, collider: Entity, touch: &ControllerContact) -> Checked<()> {
        let physics = self.worlds.of(collider);
        let origin = physics.map_or(DVec3::ZERO, PhysicsWorld::origin);
        self.report_contact_around(origin, collider, touch)
    }

    /// The same, with the point relative to an exact place.
    pub fn report_contact_around(
        &mut self,
        base: DVec3,
        collider: Entity,
        touch: &ControllerContact,
    ) -> Checked<()> {
        let ControllerContact {
            contact,
            approach_speed,
            impulse,
            load,
        } = *touch;
        let point = check_place(base, contact.point)?;
        Quantity::signed("the normal", f32::MAX).check_each(contact.normal)?;
        Quantity::signed("the approach speed", f32::MAX).check(approach_speed)?;
        Quantity::signed("the impulse", f32::MAX).check(impulse)?;
        Quantity::signed("the load", MAX_FORCE).check_each(load.unwrap_or_default())?;
        let Some(physics) = self.preparing(self.worlds.id_of(collider)) else {
            return Ok(());
        };
        let colliders = [collider, contact.entity].map(|it| physics.registry.handles(it).collider);
        if let [Some(a), Some(b)] = colliders
            && a != b
        {
            physics.command(Command::Touch(ExternalContact {
                colliders: [a, b],
                point,
                normal: -contact.normal,
                approach_speed,
                impulse,
                load,
            }));
        }
        Ok(())
    }

    /// A world, if it can take a command now.
    fn preparing(&mut self, world: WorldId) -> Option<&mut PhysicsWorld> {
        (self.worlds.get_mut(world)).filter(|it| it.phase == Phase::Preparing)
    }

    /// The body's world and id, if it is of this kind and can take a command now.
    pub(super) fn target(
        &mut self,
        body: &BodyState,
        kind: RigidBody,
    ) -> Option<(&mut PhysicsWorld, BodyId)> {
        let physics = self.preparing(body.world)?;
        let id = physics.live_bodies().id_of(body)?;
        (physics.live_body(id).def.kind == kind.into()).then_some((physics, id))
    }
}

fn check_place(base: DVec3, point: Vec3) -> Checked<DVec3> {
    validation::exact_position(EXACT_POSITION, base + point.as_dvec3())
}
