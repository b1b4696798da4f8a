//! Which entities wait for a collider that is still being made.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

#[derive(Default)]
pub struct Loading {
    /// Each entity that is marked as loading, with itself and its ancestors.
    lineages: EntityHashMap<Vec<Entity>>,
    /// How many of those lineages each entity is in.
    counts: EntityHashMap<usize>,
}

impl Loading {
    /// Whether a collider at or below the entity is loading.
    pub fn holds_up(&self, entity: Entity) -> bool {
        !self.counts.is_empty() && self.counts.contains_key(&entity)
    }

    /// Each begins with an entity that is loading.
    pub fn lineages(&self) -> impl Iterator<Item = &Vec<Entity>> {
        self.lineages.values()
    }

    /// Sets whom an entity holds up, and gives those whose waiting has begun or ended.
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
