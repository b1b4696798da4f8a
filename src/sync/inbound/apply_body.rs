//! Turns what was read of a body into commands: add, edit, move or remove.

use bevy::prelude::*;

use super::colliders::Colliders;
use super::motion::{Destination, WrittenMotionItem};
use super::pass::Round;
use super::read_body::{Bodies, Wish};
use super::work_list::Visit;
use crate::components::Seen;
use crate::simulation::{BodyId, BodyKind, Command, Push};
use crate::world::{Appearance, PhysicsWorld, Subject};

impl Bodies<'_, '_> {
    pub(super) fn reconcile(
        &mut self,
        round: &mut Round,
        colliders: &mut Colliders,
        visit: &Visit,
    ) {
        let entity = visit.entity;
        let wish = self.wish(round, colliders, visit);
        let wish = round
            .physics
            .faults
            .admit(entity, Subject::Body, wish)
            .flatten();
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
    fn add_body(&mut self, entity: Entity, wish: &Wish, motion: &mut WrittenMotionItem) -> BodyId {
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

    fn edit_body(&mut self, id: BodyId, wish: &Wish, motion: &mut WrittenMotionItem) -> BodyId {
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
        self.physics.refresh.body(id, keep_transform);
    }

    fn retire_body(&mut self, entity: Entity, id: BodyId) {
        self.physics.end_course(id);
        // It is left awake, and in its live state if the past is shown.
        let live = self.physics.appearance(&self.physics.live.state, id);
        let local = live.local.filter(|_| !self.physics.is_live());
        self.physics.refresh.farewells.push((
            entity,
            Appearance {
                asleep: false,
                local,
                ..live
            },
        ));
        self.physics.registry.meet(entity).body = None;
        self.came_or_went.push(entity);
        self.leaving.push(id);
    }
}

/// Makes whatever velocity the components hold, and their `Sleeping`, count as the game's writes.
fn start_at_rest(seen: &mut Seen) {
    (seen.linear_velocity, seen.angular_velocity, seen.asleep) = (Vec3::ZERO, Vec3::ZERO, false);
}
