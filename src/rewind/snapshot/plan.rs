//! Works out what a restore must change.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::cache::SnapshotCache;
use super::content::{Content, Origin};
use super::entry::{Entries, Entry};
use super::extras::ExtraTypes;
use super::functions::{self, Renaming};
use super::globals::Globals;
use super::matching::Matches;
use super::outcome::{Purpose, Restored, SnapshotError};
use crate::components::LastSynced;

/// A snapshot's content in terms of the restoring world's entities.
pub struct Plan<'a> {
    pub entries: Arc<Entries>,
    pub motion: Cow<'a, [(Entity, LastSynced)]>,
    pub globals: Cow<'a, Globals>,
    /// The entries that the world differs from, in order.
    pub changed: Vec<Arc<Entry>>,
    pub restored: Restored,
    pub renaming: Option<Renaming>,
}

/// Returns the entries in order with their added components decoded, and the names of components unknown to this app.
pub fn decode(
    entries: &Entries,
    kinds: &ExtraTypes,
    purpose: Purpose,
) -> Result<(Vec<Entry>, Vec<String>), SnapshotError> {
    let mut unknown = BTreeSet::new();
    let mut entries = Vec::from_iter(entries.values().map(|entry| Entry::clone(entry)));
    entries.sort_unstable_by_key(Entry::order);
    for entry in &mut entries {
        kinds.decode(&mut entry.extras, purpose, &mut unknown)?;
    }
    Ok((entries, Vec::from_iter(unknown)))
}

impl<'a> Plan<'a> {
    pub fn in_same_world(
        content: &'a Content,
        replacements: EntityHashMap<Entity>,
        world: &mut World,
    ) -> Self {
        let changed = changed(&content.entries, world);
        let mut matches = Matches::in_same_world(world, &content.entries, &changed, replacements);
        if !matches.replaces_any() {
            return Self {
                entries: content.entries.clone(),
                motion: Cow::Borrowed(&content.buffers.motion),
                globals: Cow::Borrowed(&content.globals),
                changed,
                restored: default(),
                renaming: None,
            };
        }
        let entries = content.entries.values().map(|entry| {
            if entry.may_name(|entity| matches.replaces(entity)) {
                Arc::new(entry.mapped(&mut matches))
            } else {
                entry.clone()
            }
        });
        let entries = Vec::from_iter(entries);
        Self::translated(content, matches).with(content, entries, world)
    }

    pub fn in_other_world(content: &'a Content, saved: Vec<Entry>, world: &mut World) -> Self {
        let mut matches = Matches::in_other_world(world, &Vec::from_iter(&saved));
        let mut entries = Vec::from_iter(saved.iter().map(|entry| entry.mapped(&mut matches)));
        let plan = Self::translated(content, matches);
        for entry in &mut entries {
            functions::adopt(entry, world);
            keep_newer_components(entry, content, world);
        }
        plan.with(content, entries.into_iter().map(Arc::new), world)
    }

    /// A plan with its entities mapped, but no entries yet.
    fn translated(content: &Content, mut matches: Matches) -> Self {
        let motion = content.buffers.motion.iter();
        let motion =
            motion.map(|(entity, last_synced)| (matches.get_mapped(*entity), last_synced.clone()));
        Self {
            entries: default(),
            motion: motion.collect(),
            globals: Cow::Owned(content.globals.mapped(&mut matches)),
            changed: Vec::new(),
            restored: matches.restored,
            renaming: None,
        }
    }

    fn with(
        mut self,
        content: &Content,
        entries: impl IntoIterator<Item = Arc<Entry>>,
        world: &World,
    ) -> Self {
        let entries = entries.into_iter().map(|entry| (entry.entity, entry));
        self.entries = Arc::new(entries.collect());
        // A snapshot from bytes takes its functions from this world, so they already use this world's entities.
        if matches!(content.origin, Origin::World(..)) {
            let renaming = Renaming::new(&self.restored, self.entries.clone());
            for entry in renaming.renamed_entries() {
                Arc::make_mut(&mut self.entries).insert(entry.entity, entry);
            }
            self.renaming = Some(renaming);
        }
        self.changed = changed(&self.entries, world);
        self
    }
}

/// Keeps components whose types were added to snapshots only after this snapshot was saved.
fn keep_newer_components(entry: &mut Entry, content: &Content, world: &World) {
    let present = SnapshotCache::of(world).entries.get(&entry.entity);
    let (Some(present), Some(known)) = (present, &content.globals.kinds) else {
        return;
    };
    let newer = present
        .extras
        .0
        .iter()
        .filter(|(name, _)| !known.contains(name));
    entry.extras.0.extend(newer.cloned());
}

fn changed(saved: &Arc<Entries>, world: &World) -> Vec<Arc<Entry>> {
    let present = &SnapshotCache::of(world).entries;
    select(saved, present, |saved, now| {
        now.is_none_or(|now| !Arc::ptr_eq(now, saved))
    })
}

/// The world's entries that the snapshot lacks.
pub fn unmatched(world: &World, plan: &Plan) -> Vec<Arc<Entry>> {
    let present = &SnapshotCache::of(world).entries;
    select(present, &plan.entries, |_, saved| saved.is_none())
}

/// The entries, in order, that differ from the same entity's entry in `others`.
fn select(
    entries: &Arc<Entries>,
    others: &Arc<Entries>,
    differs: impl Fn(&Arc<Entry>, Option<&Arc<Entry>>) -> bool,
) -> Vec<Arc<Entry>> {
    if Arc::ptr_eq(entries, others) {
        return Vec::new();
    }
    let differing = entries
        .iter()
        .filter(|(key, it)| differs(it, others.get(*key)));
    let mut differing = Vec::from_iter(differing.map(|(_, entry)| entry.clone()));
    differing.sort_unstable_by_key(|entry| entry.order());
    differing
}
