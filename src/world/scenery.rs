//! Distinguishes scenery that a game update has added from scenery that was destroyed in a saved game.
//!
//! Both exist in the app that loads the save, but not in the save. So a save lists the spawn points of what was
//! destroyed.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::asset::uuid::Uuid;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::Collider;
use crate::math::DVec3;

/// Bounds the memory of a world that streams in new pieces for ever.
const MOST_REMOVALS: usize = 1 << 18;

/// Where a body or a collider first was. It is the same in every run of a game that spawns it there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SpawnPoint([i64; 3], u32);

impl SpawnPoint {
    /// The position is rounded to millimetres.
    pub fn new(position: DVec3, collider: Option<&Collider>) -> Self {
        Self(
            (position * 1e3).round().as_i64vec3().into(),
            size_of_shape(collider),
        )
    }
}

/// The leading bits of the shape's volume, which rounding errors do not affect.
pub fn size_of_shape(collider: Option<&Collider>) -> u32 {
    let solid = collider.and_then(|collider| collider.solid().ok());
    solid.map_or(0, |solid| (solid.mass.mass.to_bits() + (1 << 7)) >> 8)
}

/// The scenery data that a snapshot stores.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scenery {
    /// Identifies this run of the game.
    pub run: u64,
    pub removed: Arc<BTreeSet<SpawnPoint>>,
}

impl Default for Scenery {
    fn default() -> Self {
        Self {
            run: Uuid::new_v4().as_u64_pair().1,
            removed: default(),
        }
    }
}

impl Scenery {
    pub fn note_removal(&mut self, spawn_point: SpawnPoint) {
        if self.removed.len() < MOST_REMOVALS {
            Arc::make_mut(&mut self.removed).insert(spawn_point);
        }
    }
}
