//! Where a body's parent is, which turns its `Transform` into a world pose and back.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hierarchy::WorldPlacement;
use crate::math::{DVec3, WorldPose};

/// The frame that a body's `Transform` is relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, MapEntities, Serialize, Deserialize)]
pub struct ParentFrame {
    #[entities]
    pub parent: Option<Entity>,
    /// The nearest dynamic or kinematic body above it.
    #[entities]
    pub moving_ancestor: Option<Entity>,
    /// The parent's world transform. `None` for the identity, which saves writeback the arithmetic.
    pub placement: Option<WorldPlacement>,
}

impl ParentFrame {
    pub fn placement(&self) -> WorldPlacement {
        self.placement.unwrap_or(WorldPlacement::IDENTITY)
    }

    /// What the `Transform`'s translation is relative to, in this frame. Only a root's moves with the origin.
    #[inline]
    pub fn base(&self, origin: DVec3) -> DVec3 {
        self.parent.map_or(origin, |_| DVec3::ZERO)
    }

    #[inline(always)]
    pub fn local_pose(&self, pose: WorldPose) -> WorldPose {
        match &self.placement {
            Some(parent) => parent.to_local(pose),
            None => pose,
        }
    }
}
