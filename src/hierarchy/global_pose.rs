//! Where an entity is in the world, by its `Transform` and those of its ancestors.

use std::iter::successors;

use bevy::prelude::*;

use super::depth::MAX_HIERARCHY_DEPTH;
use crate::math::Pose;

/// An entity's pose and scale in the world, worked out from the `Transform`s as they are now.
/// Bevy's `GlobalTransform` is stale between fixed steps, and the identity on a new entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GlobalPose {
    /// Its position and rotation.
    pub pose: Pose,
    /// The product of the scales. Shear is left out.
    pub scale: Vec3,
}

impl GlobalPose {
    /// An entity or an ancestor without a `Transform` counts as the identity.
    pub fn of(world: &World, entity: Entity) -> Self {
        let (mut pose, mut scale) = (Pose::IDENTITY, Vec3::ONE);
        let lineage = successors(Some(entity), |&child| world.get(child).map(ChildOf::parent));
        for outer in lineage.take(MAX_HIERARCHY_DEPTH) {
            let outer = world.get::<Transform>(outer).copied().unwrap_or_default();
            pose.position *= outer.scale;
            pose = Pose::new(outer.translation, outer.rotation.into()) * pose;
            scale *= outer.scale;
        }
        Self { pose, scale }
    }

    /// Converts a point from the entity's local space to world space.
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.pose * (local * self.scale)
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
