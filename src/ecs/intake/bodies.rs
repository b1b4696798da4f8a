//! Adds, edits, moves and removes bodies.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::Round;
use super::colliders::Colliders;
use super::motion::{Destination, Motion, MotionItem};
use super::visits::Visit;
use crate::ecs::components::*;
use crate::ecs::course::Leap;
use crate::ecs::faults::Subject;
use crate::ecs::gate::{self, Checked};
use crate::ecs::hierarchy::Mount;
use crate::ecs::{PhysicsProblem, PhysicsWorld};
use crate::simulation::{BodyDef, BodyId, BodyKind, Command, Push};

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
            mass: self.mass.map(|mass| gate::MASS.check(mass.0)).transpose()?,
            gravity_scale: gate::GRAVITY_SCALE.check(*or_default(self.gravity_scale))?,
            linear_damping: gate::LINEAR_DAMPING.check(*or_default(self.linear_damping))?,
            angular_damping: gate::ANGULAR_DAMPING.check(*or_default(self.angular_damping))?,
            locks: or_default(self.locks).into(),
            integrator: self.integrator.map(|own| own.0),
            tag: self.entity.to_bits(),
            can_sleep: !self.sleeping_disabled,
        };
        let force = gate::CONSTANT_FORCE.check_each(*or_default(self.force))?;
        let torque = gate::CONSTANT_TORQUE.check_each(*or_default(self.torque))?;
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

/// What an entity's components ask of the simulation.
struct Wish {
    /// `None` if it cannot have changed.
    definition: Option<(BodyDef, Push)>,
    mount: Mount,
    /// `None` to stay where it is.
    destination: Option<Destination>,
    is_carried: bool,
    /// Whether it is to move to its destination, rather than jump there.
    travels: bool,
    leap: Option<Leap>,
}

/// Disabled entities match none of these queries, and so are not bodies.
#[derive(SystemParam)]
pub struct Bodies<'w, 's> {
    definitions: Query<'w, 's, Definition>,
    motions: Query<'w, 's, (Motion, Has<Sleeping>)>,
}

impl Bodies<'_, '_> {
    pub(super) fn reconcile(
        &mut self,
        round: &mut Round,
        colliders: &mut Colliders,
        visit: &Visit,
    ) {
        let entity = visit.entity;
        let wish = self.wish(round, colliders, visit);
        let wish = round.faults.admit(entity, Subject::Body, wish).flatten();
        match (
            wish,
            self.motions.get_mut(entity),
            round.physics.registry.body(entity),
        ) {
            (Some(wish), Ok((mut motion, _)), known) => {
                let id = match known {
                    Some(id) => round.edit_body(id, &wish, &mut motion),
                    None => round.add_body(entity, &wish, &mut motion),
                };
                motion.accept_pose();
                round.settle(entity, id, wish);
            }
            (_, _, Some(id)) => round.retire_body(entity, id),
            (_, _, None) => {}
        }
    }

    /// `None` for what is not to be a body.
    fn wish(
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
        let recovering = round.faults.stands(entity, Subject::Body);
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

    pub(super) fn take_velocity_and_sleep(&mut self, physics: &mut PhysicsWorld, entity: Entity) {
        let Some(id) = physics.registry.body(entity) else {
            return;
        };
        if !physics.live_body(id).is_static()
            && let Ok((mut motion, asleep)) = self.motions.get_mut(entity)
        {
            motion.take_velocities(physics, id);
            if asleep != motion.seen.asleep {
                motion.seen.asleep = asleep;
                physics.command(if asleep {
                    Command::Sleep(id)
                } else {
                    Command::Wake(id)
                });
            }
        }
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

    fn add_body(&mut self, entity: Entity, wish: &Wish, motion: &mut MotionItem) -> BodyId {
        let (Some((def, _)), Some(destination)) = (wish.definition, &wish.destination) else {
            unreachable!("a new body is always defined and placed")
        };
        let record = self.physics.record(entity, wish.mount);
        let id = self.physics.registry.bodies.insert(record);
        self.physics.registry.meet(entity).body = Some(id);
        self.physics
            .command(Command::AddBody(id, def, destination.pose));
        self.came_or_went.push(entity);
        motion.seen.id = id;
        start_at_rest(&mut motion.seen);
        id
    }

    fn edit_body(&mut self, id: BodyId, wish: &Wish, motion: &mut MotionItem) -> BodyId {
        let old = self.physics.live_body(id).def;
        if let Some((def, _)) = wish.definition.filter(|(def, _)| *def != old) {
            self.physics.command(Command::EditBody(id, def));
            if def.kind != BodyKind::Kinematic {
                self.physics.let_go(id);
            }
            let is_released = old.kind == BodyKind::Static && def.kind != BodyKind::Static;
            let is_held = def.kind == BodyKind::Static
                && self.physics.registry.loading.holds_up(motion.entity);
            if is_held {
                // Velocities that count as the game's are kept until the body can have them.
                (motion.seen.linear_velocity, motion.seen.angular_velocity) = default();
            } else if is_released {
                start_at_rest(&mut motion.seen);
            }
        }
        let Some(Destination { pose, .. }) = wish.destination else {
            return id;
        };
        (self.physics.registry.courses.leaps).extend(wish.leap.map(|leap| (id, leap)));
        if wish.travels {
            let parts = motion.wrote_transform().map(|it| it || wish.is_carried);
            self.physics.set_course(id, pose, motion.transform, parts);
        } else {
            self.physics.end_course(id);
            self.physics.command(Command::Teleport(id, pose));
            self.teleported.insert(motion.entity);
        }
        if self.physics.live_body(id).def.kind == BodyKind::Kinematic {
            self.steered.insert(motion.entity);
        }
        id
    }

    /// Brings the registry up to date, and has the components show the outcome.
    fn settle(&mut self, entity: Entity, id: BodyId, wish: Wish) {
        let registry = &mut self.physics.registry;
        let same_mount = std::mem::replace(&mut registry.bodies[id].data, wish.mount) == wish.mount;
        match wish.mount.carrier {
            Some(_) => _ = registry.riders.insert(id),
            None => _ = registry.riders.remove(&id),
        }
        match wish.definition {
            Some((_, load)) if load != Push::default() => {
                _ = registry.constant_loads.insert(id, load)
            }
            Some(_) => _ = registry.constant_loads.remove(&id),
            None => {}
        }
        if wish.is_carried {
            self.carried.insert(entity);
        }
        let is_placed = wish.destination.is_some();
        let matches_transform = wish
            .destination
            .is_none_or(|destination| destination.matches_transform);
        let fits_parent =
            same_mount || wish.is_carried || self.came_or_went.last() == Some(&entity);
        let keep_transform =
            matches_transform && fits_parent && (self.physics.is_live() || !is_placed);
        self.refresh.body(id, keep_transform);
    }

    fn retire_body(&mut self, entity: Entity, id: BodyId) {
        self.physics.end_course(id);
        self.refresh.farewell(self.physics, id);
        self.physics.registry.meet(entity).body = None;
        self.came_or_went.push(entity);
        self.leaving.push(id);
    }
}

/// Makes whatever velocity the components hold, and their `Sleeping`, count as the game's writes.
fn start_at_rest(seen: &mut Seen) {
    (seen.linear_velocity, seen.angular_velocity, seen.asleep) = (Vec3::ZERO, Vec3::ZERO, false);
}
