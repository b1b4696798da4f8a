//! Finds what the game wrote to a body's pose and velocities, by comparing them with [`LastSynced`].

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::{
    AngularVelocity, ExactPosition, LastExactPosition, LastSynced, LinearVelocity, Position,
    Rotation,
};
use crate::hierarchy::{PreciseTranslation, refine};
use crate::math::{DVec3, WorldPose};
use crate::simulation::{BodyId, Command};
use crate::validation::{self, Checked, EXACT_POSITION};
use crate::world::{ParentFrame, PhysicsWorld};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct WrittenMotion {
    pub entity: Entity,
    pub last_synced: &'static mut LastSynced,
    pub transform: &'static Transform,
    position: &'static Position,
    exact: Option<(&'static ExactPosition, &'static mut LastExactPosition)>,
    precise: Option<&'static PreciseTranslation>,
    rotation: &'static Rotation,
    linear_velocity: &'static LinearVelocity,
    angular_velocity: &'static AngularVelocity,
}

/// Where a body is to be put.
pub struct Destination {
    pub pose: WorldPose,
    /// The `Transform` already gives this pose, and rewriting it would only add rounding error.
    pub matches_transform: bool,
}

impl WrittenMotionItem<'_, '_> {
    pub fn wrote_pose(&self) -> bool {
        let last_synced = &*self.last_synced;
        (self.position.0, self.rotation.0) != (last_synced.position, last_synced.rotation)
            || self.wrote_transform() != [false; 2]
            || self.written_exact_position().is_some()
    }

    fn written_exact_position(&self) -> Option<DVec3> {
        let (exact, last) = self.exact.as_ref()?;
        (last.0 != Some(exact.0)).then_some(exact.0)
    }

    /// `base` is what the `Transform` is relative to.
    pub fn exact_translation(&self, base: DVec3) -> DVec3 {
        self.last_synced
            .refine_translation(self.transform.translation, base, self.precise)
    }

    /// Whether the game wrote the translation, and the rotation.
    pub fn wrote_transform(&self) -> [bool; 2] {
        [
            self.transform.translation != self.last_synced.local_translation,
            self.transform.rotation != self.last_synced.local_rotation,
        ]
    }

    /// The pose that the game asked for. The position comes from the first that the game wrote of `ExactPosition`,
    /// `Position` and the `Transform`. The rotation works the same way. A part that was not written comes from
    /// `unchanged`, or from the `Transform` if that is `None`.
    ///
    /// When `recovering`, a write to either component corrects a bad value in the other.
    pub fn destination(
        &self,
        parent_frame: &ParentFrame,
        origin: DVec3,
        unchanged: Option<WorldPose>,
        recovering: bool,
    ) -> Checked<Destination> {
        let Transform {
            translation,
            rotation,
            scale,
        } = *self.transform;
        validation::SCALE.check_each(scale)?;
        let parent = parent_frame.placement();
        let exact = (self.written_exact_position())
            .map(|it| validation::exact_position(EXACT_POSITION, it));
        let relative = (self.position.0 != self.last_synced.position).then(|| {
            let position = validation::POSITION.check_each(self.position.0)?;
            Ok(refine(
                position,
                origin,
                &[unchanged.map(|pose| pose.position)],
            ))
        });
        let (position, own_position) = choose(
            exact.or(relative),
            (translation != self.last_synced.local_translation, || {
                validation::TRANSLATION.check_each(translation)?;
                Ok(parent.point_to_world(self.exact_translation(parent_frame.base(origin))))
            }),
            unchanged.map(|pose| pose.position),
            recovering,
        )?;
        let (rotation, own_rotation) = choose(
            (self.rotation.0 != self.last_synced.rotation)
                .then(|| validation::rotation("the rotation", self.rotation.0)),
            (rotation != self.last_synced.local_rotation, || {
                let local = validation::rotation("the transform's rotation", rotation)?;
                Ok(parent.axes.rotation_to_world(local))
            }),
            unchanged.map(|pose| pose.rotation),
            recovering,
        )?;
        let pose = WorldPose::new(
            validation::exact_position(EXACT_POSITION, position)?,
            rotation,
        );
        Ok(Destination {
            pose,
            matches_transform: !own_position && !own_rotation,
        })
    }

    pub fn accept_pose(&mut self, base: DVec3) {
        if let Some((exact, last)) = &mut self.exact {
            **last = LastExactPosition::of(exact);
        }
        self.last_synced.exact_translation = self.exact_translation(base);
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
    motions: Query<'w, 's, WrittenMotion>,
    by_id: Local<'s, Vec<(BodyId, Entity)>>,
}

impl VelocityWrites<'_, '_> {
    /// Syncs simple velocity writes, and queues the entities that need a full sync.
    pub fn sync(&mut self, physics: &mut PhysicsWorld) {
        let mut written = std::mem::take(&mut physics.changes.steered);
        for entity in written.drain(..) {
            match physics.registry.body(entity) {
                Some(id) if physics.is_live() && !physics.live_body(id).is_static() => {
                    self.by_id.push((id, entity))
                }
                _ => physics.changes.moved.push(entity),
            }
        }
        physics.changes.steered = written;
        self.by_id.sort_unstable();
        for (id, entity) in self.by_id.drain(..) {
            match self.motions.get_mut(entity) {
                Ok(mut motion) if motion.check_velocities().is_ok() => {
                    motion.sync_velocities(physics, id)
                }
                _ => physics.changes.moved.push(entity),
            }
        }
    }
}
