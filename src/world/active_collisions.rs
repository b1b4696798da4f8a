//! The collisions that have started and not yet ended.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simulation::Touch;

/// The touches whose start has been sent and whose end has not, in order of their colliders.
#[derive(Default)]
pub struct ActiveCollisions {
    pub current: Vec<ActiveCollision>,
    /// The list before it, kept for its memory.
    pub previous: Vec<ActiveCollision>,
}

#[derive(Clone, Copy, MapEntities, Serialize, Deserialize)]
pub struct ActiveCollision {
    pub touch: Touch,
    #[entities]
    pub colliders: [Entity; 2],
    #[entities]
    pub bodies: [Entity; 2],
    /// Those of `bodies` that were more than a collider on its own.
    #[entities]
    pub rigid_bodies: [Option<Entity>; 2],
    #[entities]
    pub listeners: [Option<Entity>; 2],
}
