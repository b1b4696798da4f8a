//! Turns a body's desired state into commands: add, edit, move or remove.

use bevy::prelude::*;

use super::colliders::Colliders;
use super::motion::{Destination, WrittenMotionItem};
use super::pass::Pass;
use super::read_body::{Bodies, DesiredBody};
use super::work_list::WorkItem;
use crate::components::LastSynced;
use crate::math::DVec3;
use crate::simulation::{BodyId, BodyKind, Command};
use crate::world::{BodyOutput, PhysicsWorld, Subject};

impl Bodies<'_, '_> {
    pub(super) fn reconcile(
        &mut self,
        pass: &mut Pass,
        colliders: &mut Colliders,
        item: &WorkItem,
    ) {
        let entity = item.entity;
        let desired = self.read(pass, colliders, item);
        let desired = pass
            .physics
            .faults
            .record(entity, Subject::Body, desired)
            .flatten();
        match (
            desired,
            self.motions.get_mut(entity),
            pass.physics.registry.body(entity),
        ) {
            (Some(desired), Ok((mut motion, _)), known) => {
                let id = match known {
                    Some(id) => pass.edit_body(id, &desired, &mut motion),
                    None => pass.add_body(entity, &desired, &mut motion),
                };
                motion.accept_pose(desired.parent_frame.base(pass.physics.origin));
                pass.settle(entity, id, desired, motion.last_synced.exact_translation);
            }
            (_, _, Some(id)) => pass.retire_body(entity, id),
            (_, _, None) => {}
        }
    }

    pub(super) fn sync_velocity_and_sleep(&mut self, physics: &mut PhysicsWorld, entity: Entity) {
        let Some(id) = physics.registry.body(entity) else {
            return;
        };
        if !physics.live_body(id).is_static()
            && let Ok((mut motion, asleep)) = self.motions.get_mut(entity)
        {
            motion.sync_velocities(physics, id);
            if asleep != motion.last_synced.asleep {
                motion.last_synced.asleep = asleep;
                physics.command(if asleep {
                    Command::Sleep(id)
                } else {
                    Command::Wake(id)
                });
            }
        }
    }
}

impl Pass<'_, '_, '_> {
    fn add_body(
        &mut self,
        entity: Entity,
        desired: &DesiredBody,
        motion: &mut WrittenMotionItem,
    ) -> BodyId {
        let (&Some((def, _)), Some(destination)) = (&desired.definition, &desired.destination)
        else {
            unreachable!("a new body is always defined and placed")
        };
        let record = self.physics.record(entity, desired.parent_frame);
        let id = self.physics.registry.bodies.insert(record);
        self.physics.registry.handles_mut(entity).body = Some(id);
        self.physics
            .command(Command::AddBody(id, def, destination.pose));
        self.added_or_removed.push(entity);
        motion.last_synced.id = id;
        start_at_rest(&mut motion.last_synced);
        id
    }

    fn edit_body(
        &mut self,
        id: BodyId,
        desired: &DesiredBody,
        motion: &mut WrittenMotionItem,
    ) -> BodyId {
        let old = self.physics.live_body(id).def;
        if let Some((def, _)) = desired.definition
            && def != old
        {
            self.physics.command(Command::EditBody(id, def));
            if def.kind != BodyKind::Kinematic {
                self.physics.drop_target(id);
            }
            if def.is_disabled != old.is_disabled {
                self.refitted.push(motion.entity);
            }
            let is_released = old.kind == BodyKind::Static && def.kind != BodyKind::Static;
            let is_held = def.kind == BodyKind::Static
                && (def.is_disabled || self.physics.registry.loading.holds_up(motion.entity));
            if is_held {
                // Now the velocity components look like the game's writes, so they are kept until the body can move.
                motion.last_synced.linear_velocity = Vec3::ZERO;
                motion.last_synced.angular_velocity = Vec3::ZERO;
            } else if is_released {
                start_at_rest(&mut motion.last_synced);
            }
        }
        let Some(Destination { pose, .. }) = desired.destination else {
            return id;
        };
        (self.physics.registry.kinematic_targets.fast_writes)
            .extend(desired.fast_write.map(|fast_write| (id, fast_write)));
        if desired.travels {
            let parts = motion.wrote_transform().map(|it| it || desired.is_carried);
            let translation =
                motion.exact_translation(desired.parent_frame.base(self.physics.origin));
            self.physics
                .set_target(id, pose, (translation, motion.transform.rotation), parts);
        } else {
            self.physics.clear_target(id);
            self.physics.command(Command::Teleport(id, pose));
            self.teleported.insert(motion.entity);
        }
        if self.physics.live_body(id).def.kind == BodyKind::Kinematic {
            self.steered.insert(motion.entity);
        }
        id
    }

    /// Updates the registry, and queues the body's components for a refresh.
    fn settle(&mut self, entity: Entity, id: BodyId, desired: DesiredBody, translation: DVec3) {
        let overruling = desired
            .destination
            .as_ref()
            .filter(|it| !it.matches_transform);
        let translation = overruling.map_or(translation, |it| {
            desired.parent_frame.local_pose(it.pose).position
        });
        let is_static = self.physics.live_body(id).is_static();
        let registry = &mut self.physics.registry;
        registry.handles_mut(entity).translation = is_static.then_some(translation);
        let same_frame = std::mem::replace(&mut registry.bodies[id].data, desired.parent_frame)
            == desired.parent_frame;
        match desired.parent_frame.moving_ancestor {
            Some(_) => _ = registry.nested_bodies.insert(id),
            None => _ = registry.nested_bodies.remove(&id),
        }
        match desired.definition {
            Some((_, load)) if !load.is_empty() => _ = registry.constant_loads.insert(id, load),
            Some(_) => _ = registry.constant_loads.remove(&id),
            None => {}
        }
        if desired.is_carried {
            self.carried.insert(entity);
        }
        let is_placed = desired.destination.is_some();
        let matches_transform = desired
            .destination
            .is_none_or(|destination| destination.matches_transform);
        let fits_parent =
            same_frame || desired.is_carried || self.added_or_removed.last() == Some(&entity);
        let keep_transform =
            matches_transform && fits_parent && (self.physics.is_live() || !is_placed);
        self.physics.stale.body(id, keep_transform);
    }

    fn retire_body(&mut self, entity: Entity, id: BodyId) {
        self.physics.clear_target(id);
        // Its components are left awake, and with the live state even if the past is shown.
        let live = self.physics.output(&self.physics.live.state, id);
        let local = live.local.filter(|_| !self.physics.is_live());
        self.physics.stale.removed.push((
            entity,
            BodyOutput {
                asleep: false,
                local,
                ..live
            },
        ));
        let handles = self.physics.registry.handles_mut(entity);
        (handles.body, handles.translation) = (None, None);
        self.added_or_removed.push(entity);
        self.leaving.push(id);
    }
}

/// Records the body as awake and at rest, so that any velocity or `Sleeping` in its components then
/// differs, and is synced in.
fn start_at_rest(last_synced: &mut LastSynced) {
    last_synced.linear_velocity = Vec3::ZERO;
    last_synced.angular_velocity = Vec3::ZERO;
    last_synced.asleep = false;
}
