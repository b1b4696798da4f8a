//! Where a body's parent is, which turns its `Transform` into a world pose and back.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hierarchy::Placement;

/// How a body hangs in the hierarchy.
#[derive(Clone, Copy, Debug, Default, PartialEq, MapEntities, Serialize, Deserialize)]
pub struct Mount {
    #[entities]
    pub parent: Option<Entity>,
    /// The nearest dynamic or kinematic body above it.
    #[entities]
    pub carrier: Option<Entity>,
    /// Where the parent is in the world; `None` at the identity, which spares writeback the sums.
    pub placement: Option<Placement>,
}

impl Mount {
    pub fn placement(&self) -> Placement {
        self.placement.unwrap_or(Placement::IDENTITY)
    }
}
