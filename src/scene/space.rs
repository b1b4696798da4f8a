//! Where a scene is spawned, and how its far points stay precise.

use bevy::prelude::*;

use crate::hierarchy::{Placement, WorldPlacement};
use crate::math::{DVec3, Pose, Rot, WorldPose};
use crate::{GlobalPose, PhysicsWorld, PreciseTranslation, SeparateWorld, WorldId};

/// Within this many metres, an `f32` is right to a micrometre.
const PRECISE_REACH: f64 = 32.0;

/// The space of a scene's root.
#[derive(Clone, Copy)]
pub struct Space {
    pub root: Entity,
    pub world: WorldId,
    pub placement: WorldPlacement,
    pub scale: Vec3,
    /// What the `Transform`s of the root's children are relative to. If the root is a world, that is its origin.
    base: DVec3,
}

impl Space {
    pub fn of(world: &World, root: Entity) -> Self {
        let id = world_below(world, root);
        let (pose, scale, base) = if id == root.into() {
            let origin = id.resource(world).map(PhysicsWorld::origin);
            (WorldPose::IDENTITY, Vec3::ONE, origin.unwrap_or_default())
        } else {
            let GlobalPose { exact, scale, .. } = GlobalPose::of(world, root);
            (exact, scale, DVec3::ZERO)
        };
        Self {
            root,
            world: id,
            placement: WorldPlacement::new(pose, Placement::new(Pose::IDENTITY, scale)),
            scale,
            base,
        }
    }

    pub fn rotation(&self) -> Rot {
        self.placement.pose().rotation
    }

    /// The components of a child of the root, at a pose in the scene.
    pub fn child(&self, pose: WorldPose, scale: Vec3) -> (Transform, PreciseTranslation, ChildOf) {
        let transform = transform(pose.relative_to(self.base)).with_scale(scale);
        (
            transform,
            PreciseTranslation(pose.position),
            ChildOf(self.root),
        )
    }
}

/// The world that an entity's children are in.
pub fn world_below(world: &World, root: Entity) -> WorldId {
    match world.get::<SeparateWorld>(root) {
        Some(_) => root.into(),
        None => WorldId::above(world, root),
    }
}

pub fn transform(pose: Pose) -> Transform {
    Transform::from_translation(pose.position).with_rotation(pose.rotation.into())
}

/// A point to measure the parts of a rope or a figure from, so that `f32` is enough for them.
pub fn base_near(point: DVec3) -> DVec3 {
    match point.abs().max_element() < PRECISE_REACH {
        true => DVec3::ZERO,
        false => point,
    }
}
