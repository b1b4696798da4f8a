//! Where an entity is in its world, by its `Transform` and those of its ancestors.

use std::iter::successors;

use bevy::prelude::*;

use super::physics_world::PhysicsWorld;
use super::separate_world::parent_within_world;
use super::world_id::WorldId;
use crate::components::{ExactPosition, LastExactPosition, LastSynced};
use crate::hierarchy::{MAX_HIERARCHY_DEPTH, PreciseTranslation, refine, rotate};
use crate::math::{DVec3, Pose, Rot, WorldPose};

/// An entity's pose and scale in its physics world, worked out from the `Transform`s as they are now.
/// Bevy's `GlobalTransform` is stale between fixed steps, the identity on a new entity, and in `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GlobalPose {
    /// Its position and rotation, relative to the [origin](crate::PhysicsOrigin).
    pub pose: Pose,
    /// The same in full precision. It does not change when the origin moves.
    pub exact: WorldPose,
    /// The product of the scales. Shear is left out.
    pub scale: Vec3,
}

impl GlobalPose {
    /// An entity or an ancestor without a `Transform` counts as the identity.
    pub fn of(world: &World, entity: Entity) -> Self {
        let physics = WorldId::above(world, entity).resource::<PhysicsWorld>(world);
        let origin = physics.map_or(DVec3::ZERO, PhysicsWorld::origin);
        let lineage = successors(Some(entity), |&child| parent_within_world(world, child));
        let lineage = Vec::from_iter(lineage.take(MAX_HIERARCHY_DEPTH));
        let (mut exact, mut scale, mut base) = (WorldPose::IDENTITY, Vec3::ONE, origin);
        for inner in lineage.iter().rev().flat_map(|&it| world.get_entity(it)) {
            let transform = inner.get::<Transform>().copied().unwrap_or_default();
            let local = exact_translation(inner, std::mem::take(&mut base));
            let written = inner.get::<ExactPosition>();
            let written = written.filter(|&it| inner.get() != Some(&LastExactPosition::of(it)));
            exact.position = written.map_or_else(
                || exact.position + rotate(exact.rotation, local * scale.as_dvec3()),
                |it| it.0,
            );
            exact.rotation = exact.rotation * Rot::from(transform.rotation);
            scale *= transform.scale;
        }
        Self {
            pose: exact.relative_to(origin),
            exact,
            scale,
        }
    }

    /// Converts a point from the entity's local space to world space.
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.pose * (local * self.scale)
    }

    /// The same in full precision.
    pub fn exact_point(&self, local: DVec3) -> DVec3 {
        self.exact.position + rotate(self.exact.rotation, local * self.scale.as_dvec3())
    }

    /// The point of the entity's local space that is at this exact place.
    pub fn local_point(&self, exact: DVec3) -> DVec3 {
        rotate(self.exact.rotation.inverse(), exact - self.exact.position) / self.scale.as_dvec3()
    }

    /// The `Transform` that puts a child at this world pose, with this entity's scale cancelled out.
    pub fn transform_for(&self, pose: Pose) -> Transform {
        let local = self.pose.to_local(pose);
        Transform {
            translation: local.position / self.scale,
            rotation: local.rotation.into(),
            scale: self.scale.recip(),
        }
    }
}

/// An entity's translation in full precision. `base` is the origin for an entity with no parent, and else zero.
pub fn exact_translation(entity: EntityRef, base: DVec3) -> DVec3 {
    // It is not shifted either, so it stays at the exact place zero.
    let Some(shown) = entity.get().map(|it: &Transform| it.translation) else {
        return DVec3::ZERO;
    };
    let precise = entity.get::<PreciseTranslation>();
    match entity.get::<LastSynced>() {
        Some(last_synced) => last_synced.refine_translation(shown, base, precise),
        None => refine(shown, base, &[precise.map(|it| it.0)]),
    }
}
