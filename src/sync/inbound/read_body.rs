//! Reads a body's components, and validates them.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::colliders::Colliders;
use super::motion::{Destination, WrittenMotion};
use super::pass::Round;
use super::work_list::Visit;
use crate::components::{
    AngularDamping, BodyIntegrator, ConstantForce, ConstantTorque, GravityScale, LinearDamping,
    LockedAxes, Mass, RigidBody, Sleeping, SleepingDisabled,
};
use crate::error::PhysicsProblem;
use crate::simulation::{BodyDef, BodyId, BodyKind, Push};
use crate::validation::{self, Checked};
use crate::world::{Leap, Mount, Subject};

#[derive(QueryData)]
struct Definition {
    entity: Entity,
    body: Option<&'static RigidBody>,
    mass: Option<&'static Mass>,
    gravity_scale: Option<&'static GravityScale>,
    linear_damping: Option<&'static LinearDamping>,
    angular_damping: Option<&'static AngularDamping>,
    locks: Option<&'static LockedAxes>,
    integrator: Option<&'static BodyIntegrator>,
    force: Option<&'static ConstantForce>,
    torque: Option<&'static ConstantTorque>,
    sleeping_disabled: Has<SleepingDisabled>,
}

impl DefinitionItem<'_, '_> {
    fn kind(&self, is_waiting: bool) -> BodyKind {
        match self.body {
            Some(RigidBody::Dynamic) if is_waiting => BodyKind::Static,
            Some(&body) => body.into(),
            None => BodyKind::Static,
        }
    }

    /// The body and its constant load.
    fn check(&self, kind: BodyKind) -> Checked<(BodyDef, Push)> {
        let def = BodyDef {
            kind,
            mass: self
                .mass
                .map(|mass| validation::MASS.check(mass.0))
                .transpose()?,
            gravity_scale: validation::GRAVITY_SCALE.check(*or_default(self.gravity_scale))?,
            linear_damping: validation::LINEAR_DAMPING.check(*or_default(self.linear_damping))?,
            angular_damping: validation::ANGULAR_DAMPING
                .check(*or_default(self.angular_damping))?,
            locks: or_default(self.locks).into(),
            integrator: self.integrator.map(|own| own.0),
            tag: self.entity.to_bits(),
            can_sleep: !self.sleeping_disabled,
        };
        let force = validation::CONSTANT_FORCE.check_each(*or_default(self.force))?;
        let torque = validation::CONSTANT_TORQUE.check_each(*or_default(self.torque))?;
        Ok((
            def,
            Push {
                force,
                torque,
                ..default()
            },
        ))
    }
}

fn or_default<T: Copy + Default>(component: Option<&T>) -> T {
    component.copied().unwrap_or_default()
}

/// Disabled entities match none of these queries, and so are not bodies.
#[derive(SystemParam)]
pub struct Bodies<'w, 's> {
    definitions: Query<'w, 's, Definition>,
    pub(super) motions: Query<'w, 's, (WrittenMotion, Has<Sleeping>)>,
}

impl Bodies<'_, '_> {
    /// `None` for what is not to be a body.
    pub(super) fn wish(
        &mut self,
        round: &Round,
        colliders: &mut Colliders,
        visit: &Visit,
    ) -> Checked<Option<Wish>> {
        let Visit {
            entity, redefined, ..
        } = *visit;
        if visit.is_tracked && visit.depth.is_none() {
            return Err(PhysicsProblem::EndlessHierarchy);
        }
        let (true, Ok((motion, _)), Ok(definition)) = (
            visit.is_body,
            self.motions.get_mut(entity),
            self.definitions.get(entity),
        ) else {
            // The fault in an ancestor's or a collider's `Transform` is reported here, just once.
            return if visit.is_tracked {
                round.hierarchy.local(entity).map(|_| None)
            } else {
                Ok(None)
            };
        };
        let (physics, known) = (&*round.physics, round.physics.registry.body(entity));
        let kind = definition.kind(physics.registry.loading.holds_up(entity));
        let moves = kind != BodyKind::Static;
        let definition = redefined.then(|| definition.check(kind)).transpose()?;
        if moves {
            motion.check_velocities()?;
        }

        let old_mount = known.map(|id| physics.registry.bodies[id].data);
        // Under a faulty ancestor a body goes on as it was, or waits to be added.
        let mount = round
            .hierarchy
            .mount(entity, &physics.registry, |id| physics.moving_pose(id));
        let Some(mount) = mount.or(old_mount) else {
            return Ok(None);
        };
        colliders.check_own(entity, round.hierarchy.stretch(entity, &mount, moves))?;
        let is_carried = old_mount.is_some_and(|old| round.is_carried(kind, old, mount));

        let unchanged = known.zip(old_mount).and_then(|(id, old_mount)| {
            let pose = physics.intended_pose(id);
            // While the past is shown, the `Transform` does not say where the live body is.
            let moved_along = || {
                mount
                    .placement()
                    .to_world(old_mount.placement().to_local(pose))
            };
            if is_carried {
                (!physics.is_live()).then(moved_along)
            } else {
                Some(pose)
            }
        });
        let recovering = round.physics.faults.stands(entity, Subject::Body);
        let destination = motion.destination(mount.placement(), unchanged, recovering)?;
        let travels = kind == BodyKind::Kinematic
            && old_mount.is_some_and(|old| old.parent == mount.parent)
            && known.is_some_and(|id| round.may_travel(entity, id, &destination));
        let leap = known
            .filter(|_| travels)
            .and_then(|id| physics.leap_to(id, destination.pose));
        let leap = leap.filter(|_| !round.hierarchy.always_travels(entity));
        let destination =
            (known.is_none() || is_carried || motion.wrote_pose()).then_some(destination);
        Ok(Some(Wish {
            definition,
            mount,
            destination,
            is_carried,
            travels: travels && leap.is_none_or(|it| !it.is_teleport),
            leap,
        }))
    }
}

impl Round<'_, '_, '_> {
    /// Whether a body keeps its `Transform`, rather than its place in the world, as its mount changes.
    /// All do, except that one moving body does not drag another along. Kinematic bodies that are
    /// moved by `Transform` do take the kinematic ones below them, as animated bones must.
    fn is_carried(&self, kind: BodyKind, old: Mount, new: Mount) -> bool {
        let is_taken_along = |carrier| {
            self.carried.contains(&carrier)
                || (kind == BodyKind::Kinematic && self.steered.contains(&carrier))
        };
        let follows = kind == BodyKind::Static
            || (old.parent, old.carrier) != (new.parent, new.carrier)
            || new.carrier.is_none_or(is_taken_along);
        follows && old.placement != new.placement
    }

    fn may_travel(&self, entity: Entity, id: BodyId, destination: &Destination) -> bool {
        self.time_passes
            && destination.matches_transform
            && self.physics.live_body(id).def.kind == BodyKind::Kinematic
            && self.physics.can_reach(id, destination.pose)
            && !self.hierarchy.is_teleported(entity)
            && (self.physics.registry.bodies[id].data.carrier)
                .is_none_or(|carrier| !self.teleported.contains(&carrier))
    }
}

/// What an entity's components ask of the simulation.
pub struct Wish {
    /// `None` if it cannot have changed.
    pub definition: Option<(BodyDef, Push)>,
    pub mount: Mount,
    /// `None` to stay where it is.
    pub destination: Option<Destination>,
    pub is_carried: bool,
    /// Whether it is to move to its destination, rather than jump there.
    pub travels: bool,
    pub leap: Option<Leap>,
}
