//! Which entities wait for a collider that is still being made.

use std::collections::BTreeSet;

use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct Loading {
    /// For each entity that is marked as loading, its lineage: the entity itself and its ancestors.
    lineages: EntityHashMap<Vec<Entity>>,
    /// How many of those lineages each entity is in.
    counts: EntityHashMap<usize>,
    pub level: Level,
    /// A body has started or stopped waiting for the level.
    pub waiters_changed: bool,
}

/// The scenery that is loading, and the dynamic bodies that would fall through it.
#[derive(Clone, Default, MapEntities, Serialize, Deserialize)]
pub struct Level {
    #[entities]
    pieces: BTreeSet<Entity>,
    #[entities]
    pub waiting: BTreeSet<Entity>,
    /// Nothing had moved when it began to load, so there is no running game to stop.
    pub is_first: bool,
}

impl Level {
    pub fn is_loading(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub fn set(&mut self, piece: Entity, is_loading: bool) {
        if is_loading {
            self.pieces.insert(piece);
        } else {
            self.pieces.remove(&piece);
        }
    }
}

impl Loading {
    pub fn take_waiters_changed(&mut self) -> bool {
        std::mem::take(&mut self.waiters_changed)
    }

    /// Whether a collider at or below the entity is loading, or it waits for the level.
    pub fn holds_up(&self, entity: Entity) -> bool {
        !self.counts.is_empty() && self.counts.contains_key(&entity)
            || self.level.waiting.contains(&entity)
    }

    /// Each lineage starts with an entity that is loading.
    pub fn lineages(&self) -> impl Iterator<Item = &Vec<Entity>> {
        self.lineages.values()
    }

    /// Sets which entities wait for this one. Returns the entities that started or stopped waiting.
    pub fn set(&mut self, entity: Entity, lineage: Vec<Entity>) -> Vec<Entity> {
        let mut changed = Vec::new();
        for &waiter in &lineage {
            let count = self.counts.entry(waiter).or_default();
            *count += 1;
            changed.extend((*count == 1).then_some(waiter));
        }
        let old = if lineage.is_empty() {
            self.lineages.remove(&entity)
        } else {
            self.lineages.insert(entity, lineage)
        };
        for waiter in old.into_iter().flatten() {
            let count = self.counts.entry(waiter).or_default();
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&waiter);
                changed.push(waiter);
            }
        }
        changed
    }
}

impl FromIterator<Vec<Entity>> for Loading {
    fn from_iter<I: IntoIterator<Item = Vec<Entity>>>(lineages: I) -> Self {
        let mut loading = Self::default();
        for lineage in lineages {
            if let Some(&entity) = lineage.first() {
                loading.set(entity, lineage);
            }
        }
        loading
    }
}
