//! The collisions that have started and not yet ended.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simulation::Touch;

/// The collisions whose start event has been sent but whose end event has not, sorted by collider.
#[derive(Default)]
pub struct ActiveCollisions {
    pub current: Vec<ActiveCollision>,
    /// The previous list, kept to reuse its allocation.
    pub previous: Vec<ActiveCollision>,
}

#[derive(Clone, Copy, MapEntities, Serialize, Deserialize)]
pub struct ActiveCollision {
    pub touch: Touch,
    #[entities]
    pub colliders: [Entity; 2],
    #[entities]
    pub bodies: [Entity; 2],
    /// Each of `bodies` that was a `RigidBody`, rather than a standalone collider.
    #[entities]
    pub rigid_bodies: [Option<Entity>; 2],
    #[entities]
    pub listeners: [Option<Entity>; 2],
}
