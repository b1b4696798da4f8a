//! Where a body's parent is, which turns its `Transform` into a world pose and back.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hierarchy::Placement;

/// The frame that a body's `Transform` is relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, MapEntities, Serialize, Deserialize)]
pub struct ParentFrame {
    #[entities]
    pub parent: Option<Entity>,
    /// The nearest dynamic or kinematic body above it.
    #[entities]
    pub moving_ancestor: Option<Entity>,
    /// The parent's world transform. `None` for the identity, which saves writeback the arithmetic.
    pub placement: Option<Placement>,
}

impl ParentFrame {
    pub fn placement(&self) -> Placement {
        self.placement.unwrap_or(Placement::IDENTITY)
    }
}
