//! Finds what the game wrote to a body's pose and velocities, by comparing them with [`LastSynced`].

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::{AngularVelocity, LastSynced, LinearVelocity, Movable, Position, Rotation};
use crate::hierarchy::Placement;
use crate::math::Pose;
use crate::simulation::{BodyId, Command};
use crate::sync::change_scan::{ChangeScan, OwnWrites};
use crate::validation::{self, Checked};
use crate::world::PhysicsWorld;

#[derive(QueryData)]
#[query_data(mutable)]
pub struct WrittenMotion {
    pub entity: Entity,
    pub last_synced: &'static mut LastSynced,
    pub transform: &'static Transform,
    position: &'static Position,
    rotation: &'static Rotation,
    linear_velocity: &'static LinearVelocity,
    angular_velocity: &'static AngularVelocity,
}

/// Where a body is to be put.
pub struct Destination {
    pub pose: Pose,
    /// The `Transform` already gives this pose, and rewriting it would only add rounding error.
    pub matches_transform: bool,
}

impl WrittenMotionItem<'_, '_> {
    pub fn wrote_pose(&self) -> bool {
        let last_synced = &*self.last_synced;
        (self.position.0, self.rotation.0) != (last_synced.position, last_synced.rotation)
            || self.wrote_transform() != [false; 2]
    }

    /// Whether the game wrote the translation, and the rotation.
    pub fn wrote_transform(&self) -> [bool; 2] {
        [
            self.transform.translation != self.last_synced.local_translation,
            self.transform.rotation != self.last_synced.local_rotation,
        ]
    }

    /// The pose that the game asked for. The position comes from `Position` if the game wrote it, or else from the
    /// `Transform` if the game wrote that. The rotation works the same way. A part that was not written comes from
    /// `unchanged`, or from the `Transform` if that is `None`.
    ///
    /// When `recovering`, a write to either component corrects a bad value in the other.
    pub fn destination(
        &self,
        parent: Placement,
        unchanged: Option<Pose>,
        recovering: bool,
    ) -> Checked<Destination> {
        let Transform {
            translation,
            rotation,
            scale,
        } = *self.transform;
        validation::SCALE.check_each(scale)?;
        let (position, own_position) = choose(
            (self.position.0 != self.last_synced.position)
                .then(|| validation::POSITION.check_each(self.position.0)),
            (translation != self.last_synced.local_translation, || {
                Ok(parent.point_to_world(validation::TRANSLATION.check_each(translation)?))
            }),
            unchanged.map(|pose| pose.position),
            recovering,
        )?;
        let (rotation, own_rotation) = choose(
            (self.rotation.0 != self.last_synced.rotation)
                .then(|| validation::rotation("the rotation", self.rotation.0)),
            (rotation != self.last_synced.local_rotation, || {
                let local = validation::rotation("the transform's rotation", rotation)?;
                Ok(parent.rotation_to_world(local))
            }),
            unchanged.map(|pose| pose.rotation),
            recovering,
        )?;
        let pose = Pose::new(validation::POSITION.check_each(position)?, rotation);
        Ok(Destination {
            pose,
            matches_transform: !own_position && !own_rotation,
        })
    }

    pub fn accept_pose(&mut self) {
        let last_synced = &mut *self.last_synced;
        (last_synced.position, last_synced.rotation) = (self.position.0, self.rotation.0);
        (last_synced.local_translation, last_synced.local_rotation) =
            (self.transform.translation, self.transform.rotation);
        last_synced.local_scale = self.transform.scale;
    }

    /// Checks the velocities that the game wrote. The simulation's own need no check.
    pub fn check_velocities(&self) -> Checked<()> {
        if self.linear_velocity.0 != self.last_synced.linear_velocity {
            validation::LINEAR_VELOCITY.check_each(self.linear_velocity.0)?;
        }
        if self.angular_velocity.0 != self.last_synced.angular_velocity {
            validation::ANGULAR_VELOCITY.check_each(self.angular_velocity.0)?;
        }
        Ok(())
    }

    /// The velocities must have been checked.
    pub fn sync_velocities(&mut self, physics: &mut PhysicsWorld, id: BodyId) {
        if self.linear_velocity.0 != self.last_synced.linear_velocity {
            self.last_synced.linear_velocity = self.linear_velocity.0;
            physics.command(Command::SetLinearVelocity(id, self.linear_velocity.0 + 0.0));
        }
        if self.angular_velocity.0 != self.last_synced.angular_velocity {
            self.last_synced.angular_velocity = self.angular_velocity.0;
            physics.command(Command::SetAngularVelocity(
                id,
                self.angular_velocity.0 + 0.0,
            ));
        }
    }
}

/// Picks the position or the rotation. Also returns whether it came from `Position` or `Rotation`.
fn choose<T>(
    own: Option<Checked<T>>,
    (wrote_transform, from_transform): (bool, impl FnOnce() -> Checked<T>),
    unchanged: Option<T>,
    recovering: bool,
) -> Checked<(T, bool)> {
    match (own, unchanged) {
        (Some(Ok(value)), _) => Ok((value, true)),
        (Some(Err(problem)), _) if !(recovering && wrote_transform) => Err(problem),
        (None, Some(value)) if !wrote_transform => Ok((value, false)),
        _ => Ok((from_transform()?, false)),
    }
}

/// A fast path for velocities, which a game may write to thousands of bodies in every step.
#[derive(SystemParam)]
pub struct VelocityWrites<'w, 's> {
    linear: ChangeScan<'w, 's, LinearVelocity, With<Movable>>,
    angular: ChangeScan<'w, 's, AngularVelocity, With<Movable>>,
    motions: Query<'w, 's, WrittenMotion>,
    written: Local<'s, Vec<Entity>>,
    by_id: Local<'s, Vec<(BodyId, Entity)>>,
}

impl VelocityWrites<'_, '_> {
    /// Syncs simple velocity writes, and adds the entities that need a full sync to `unusual`.
    pub fn sync(&mut self, physics: &mut PhysicsWorld, own: OwnWrites, unusual: &mut Vec<Entity>) {
        self.linear.find(own, &mut self.written);
        self.angular.find(own, &mut self.written);
        for entity in self.written.drain(..) {
            match physics.registry.body(entity) {
                Some(id) if physics.is_live() && !physics.live_body(id).is_static() => {
                    self.by_id.push((id, entity))
                }
                _ => unusual.push(entity),
            }
        }
        self.by_id.sort_unstable();
        for (id, entity) in self.by_id.drain(..) {
            match self.motions.get_mut(entity) {
                Ok(mut motion) if motion.check_velocities().is_ok() => {
                    motion.sync_velocities(physics, id)
                }
                _ => unusual.push(entity),
            }
        }
    }
}
