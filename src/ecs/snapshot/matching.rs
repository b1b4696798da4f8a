//! Finds the entity that is to stand for each saved one.

use std::collections::VecDeque;
use std::sync::Arc;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::Restored;
use super::entry::{Entry, find_visible};
use super::ledger::{Entries, Ledger};
use crate::ecs::components::IdHolders;

/// Maps saved entities to the world's.
pub struct Matches<'w> {
    world: &'w mut World,
    /// The saved numbers are another world's, and mean nothing here.
    is_foreign: bool,
    pub restored: Restored,
}

impl<'w> Matches<'w> {
    /// In the world that was saved: those of these entries whose entities are gone get others.
    pub fn at_home(
        world: &'w mut World,
        saved: &Entries,
        changed: &[Arc<Entry>],
        heirs: EntityHashMap<Entity>,
    ) -> Self {
        let is_lost = |entry: &&Entry| {
            !heirs.contains_key(&entry.entity) && world.get_entity(entry.entity).is_err()
        };
        let lost = Vec::from_iter(changed.iter().map(|entry| &**entry).filter(is_lost));
        let mut matches = Self::new(world, false);
        matches.restored.replaced = heirs;
        matches.match_ids(&lost, |entity| !saved.contains_key(&entity));
        matches.spawn_the_rest(&lost);
        matches
    }

    /// In another world. The entries are in order.
    pub fn abroad(world: &'w mut World, saved: &[&Entry]) -> Self {
        let mut matches = Self::new(world, true);
        matches.match_ids(saved, |_| true);
        matches.match_names(saved);
        matches.spawn_the_rest(saved);
        matches
    }

    fn new(world: &'w mut World, is_foreign: bool) -> Self {
        Self {
            world,
            is_foreign,
            restored: default(),
        }
    }

    /// Whether an entity is another now.
    pub fn replaces(&self, saved: Entity) -> bool {
        self.is_foreign || self.restored.replaced.contains_key(&saved)
    }

    pub fn replaces_any(&self) -> bool {
        self.is_foreign || !self.restored.replaced.is_empty()
    }

    fn match_ids(&mut self, saved: &[&Entry], is_free: impl Fn(Entity) -> bool) {
        let world = &*self.world;
        let mut taken = EntityHashSet::from_iter(self.restored.replaced.values().copied());
        let holders = world.resource::<IdHolders>();
        for entry in saved {
            let mut candidates = entry.id().into_iter().flat_map(|id| holders.of(id));
            let found = candidates
                .find(|&it| is_free(it) && find_visible(world, it).is_some() && taken.insert(it));
            let pair = found.map(|found| (entry.entity, found));
            self.restored.replaced.extend(pair);
        }
    }

    /// Siblings of one name, or of none, pair up in order. Roots need a name.
    fn match_names(&mut self, saved: &[&Entry]) {
        let present = self.world.resource::<Ledger>().entries.values();
        let mut present = Vec::from_iter(present.map(|entry| &**entry));
        present.sort_unstable_by_key(|entry| entry.order());
        let mut candidates = HashMap::<_, VecDeque<Entity>>::new();
        for entry in present.into_iter().filter(|entry| goes_by_name(entry)) {
            let key = (entry.components.parent(), entry.components.name.as_deref());
            candidates.entry(key).or_default().push_back(entry.entity);
        }
        let mut children = HashMap::<_, Vec<&Entry>>::new();
        for entry in saved.iter().filter(|entry| goes_by_name(entry)) {
            let siblings = children.entry(entry.components.parent()).or_default();
            siblings.push(entry);
        }

        let replaced = &mut self.restored.replaced;
        let matched = replaced.iter().map(|(&old, &new)| (Some(old), Some(new)));
        let mut parents = Vec::from_iter(matched.chain([(None, None)]));
        while let Some((old, new)) = parents.pop() {
            for child in children.remove(&old).unwrap_or_default() {
                let alike = candidates.get_mut(&(new, child.components.name.as_deref()));
                if let Some(found) = alike.and_then(VecDeque::pop_front) {
                    replaced.insert(child.entity, found);
                    parents.push((Some(child.entity), Some(found)));
                }
            }
        }
    }

    fn spawn_the_rest(&mut self, saved: &[&Entry]) {
        let Restored { spawned, replaced } = &mut self.restored;
        for entry in saved.iter().filter(|entry| !entry.is_gone) {
            replaced.entry(entry.entity).or_insert_with(|| {
                let entity = self.world.spawn_empty().id();
                spawned.push(entity);
                entity
            });
        }
    }
}

fn goes_by_name(entry: &Entry) -> bool {
    let components = &entry.components;
    entry.id().is_none() && (components.name.is_some() || components.parent.is_some())
}

impl EntityMapper for Matches<'_> {
    /// What another world had lost, or did not save, becomes an entity that this one has lost.
    fn get_mapped(&mut self, saved: Entity) -> Entity {
        if !self.is_foreign {
            return self.restored.entity(saved);
        }
        let replaced: &mut EntityHashMap<Entity> = &mut self.restored.replaced;
        *replaced.entry(saved).or_insert_with(|| {
            let entity = self.world.spawn_empty().id();
            self.world.despawn(entity);
            entity
        })
    }

    fn set_mapped(&mut self, saved: Entity, entity: Entity) {
        self.restored.replaced.insert(saved, entity);
    }
}
