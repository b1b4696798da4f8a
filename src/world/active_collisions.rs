//! The collisions that have started and not yet ended.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simulation::Touch;

/// The touches whose start has been sent and whose end has not, in order of their colliders.
#[derive(Default)]
pub struct Announced {
    pub current: Vec<Meeting>,
    /// The list before it, kept for its memory.
    pub spare: Vec<Meeting>,
}

#[derive(Clone, Copy, MapEntities, Serialize, Deserialize)]
pub struct Meeting {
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
