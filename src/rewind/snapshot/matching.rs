//! Matches each saved entity to an entity in the restoring world.

use std::collections::VecDeque;
use std::sync::Arc;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::cache::SnapshotCache;
use super::entry::{Entries, Entry, find_visible};
use super::outcome::Restored;
use crate::components::{IdHolders, RigidBody};
use crate::world::{SpawnPoint, size_of_shape};

/// Maps saved entities to the world's.
pub struct Matches<'w> {
    world: &'w mut World,
    /// The saved `Entity` values come from another world, and mean nothing here.
    is_foreign: bool,
    pub restored: Restored,
}

impl<'w> Matches<'w> {
    /// Matches entities in the world that saved the snapshot. Changed entries whose entities are gone get
    /// replacements.
    pub fn in_same_world(
        world: &'w mut World,
        saved: &Entries,
        changed: &[Arc<Entry>],
        replacements: EntityHashMap<Entity>,
    ) -> Self {
        let is_lost = |entry: &&Entry| {
            !replacements.contains_key(&entry.entity) && world.get_entity(entry.entity).is_err()
        };
        let lost = Vec::from_iter(changed.iter().map(|entry| &**entry).filter(is_lost));
        let mut matches = Self::new(world, false);
        matches.restored.replaced = replacements;
        matches.match_ids(&lost, |entity| !saved.contains_key(&entity));
        matches.spawn_the_rest(&lost);
        matches
    }

    /// Matches entities in another world. The entries must be sorted.
    pub fn in_other_world(world: &'w mut World, saved: &[&Entry]) -> Self {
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

    /// Whether a saved entity maps to a different entity.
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

    /// Pairs up siblings that have the same name, or no name, from the roots down.
    fn match_names(&mut self, saved: &[&Entry]) {
        let present = SnapshotCache::of(self.world).entries.values();
        let mut present = Vec::from_iter(present.map(|entry| &**entry));
        present.sort_unstable_by_key(|entry| entry.order());
        let [mut saved, mut present] = [saved, &present].map(families);

        let replaced = &mut self.restored.replaced;
        let matched = replaced.iter().map(|(&old, &new)| (Some(old), Some(new)));
        let mut parents = Vec::from_iter(matched.chain([(None, None)]));
        while let Some((old, new)) = parents.pop() {
            let [mut saved, mut present] =
                [saved.remove(&old), present.remove(&new)].map(Option::unwrap_or_default);
            for likeness in Likeness::ALL {
                let mut candidates = HashMap::<_, VecDeque<Entity>>::new();
                for (key, entry) in present
                    .iter()
                    .filter_map(|it| Some((likeness.key(it)?, it)))
                {
                    candidates.entry(key).or_default().push_back(entry.entity);
                }
                let mut taken = EntityHashSet::new();
                saved.retain(|entry| {
                    let found = likeness
                        .key(entry)
                        .and_then(|key| candidates.get_mut(&key)?.pop_front());
                    replaced.extend(found.map(|found| (entry.entity, found)));
                    parents.extend(found.map(|found| (Some(entry.entity), Some(found))));
                    taken.extend(found);
                    found.is_none()
                });
                present.retain(|entry| !taken.contains(&entry.entity));
            }
        }
    }

    fn spawn_the_rest(&mut self, saved: &[&Entry]) {
        let Restored {
            spawned, replaced, ..
        } = &mut self.restored;
        for entry in saved.iter().filter(|entry| !entry.is_gone) {
            replaced.entry(entry.entity).or_insert_with(|| {
                let entity = self.world.spawn_empty().id();
                spawned.push(entity);
                entity
            });
        }
    }
}

/// The entries with no id, in order, grouped by parent.
fn families<'a>(entries: &[&'a Entry]) -> HashMap<Option<Entity>, Vec<&'a Entry>> {
    let mut families = HashMap::<_, Vec<_>>::new();
    for &entry in entries.iter().filter(|it| it.id().is_none() && !it.is_gone) {
        families
            .entry(entry.components.parent())
            .or_default()
            .push(entry);
    }
    families
}

/// What a saved entity and a present one must have in common, besides their name. Those that match pair up in order.
#[derive(Clone, Copy)]
enum Likeness {
    SpawnPoint,
    Shape,
    Role,
    Any,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Key<'a> {
    name: Option<&'a str>,
    /// Whether it moves, has a collider, is a joint, and is a field.
    role: [bool; 4],
    spawn_point: Option<SpawnPoint>,
    size: u32,
    added: Vec<&'a str>,
}

impl Likeness {
    const ALL: [Self; 4] = [Self::SpawnPoint, Self::Shape, Self::Role, Self::Any];

    /// `None` if there is too little to identify the entity by. A root with no name could be anything.
    fn key(self, entry: &Entry) -> Option<Key<'_>> {
        let components = &entry.components;
        let name = components.name.as_deref().map(Name::as_str);
        let is_known = name.is_some() || components.parent.is_some();
        let moves = components
            .body
            .as_deref()
            .is_some_and(|&kind| kind != RigidBody::Static);
        let (collider, is_joint) = (
            components.collider.as_deref(),
            entry.handles.is_some_and(|it| it.joins.is_some()),
        );
        let role = [
            moves,
            collider.is_some(),
            is_joint,
            components.field.is_some(),
        ];
        let key = Key {
            name,
            role,
            ..default()
        };
        let mut added = Vec::from_iter(entry.extras.names());
        added.sort_unstable();
        match self {
            Self::SpawnPoint => Some(Key {
                spawn_point: Some(entry.spawn_point()?),
                ..key
            }),
            Self::Shape => (collider.is_some() && (moves || is_known)).then(|| Key {
                size: size_of_shape(collider),
                ..key
            }),
            Self::Role => (collider.is_none() || !added.is_empty()).then_some(Key { added, ..key }),
            Self::Any => is_known.then(|| Key { name, ..default() }),
        }
    }
}

impl EntityMapper for Matches<'_> {
    /// An entity that the other world had despawned, or did not save, maps to a despawned entity in this one.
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
