//! Finding the components that the game wrote.
//!
//! `Changed<T>` tests one row at a time, and cannot distinguish the plugin's writes from the game's. This reads each
//! table's change ticks as one slice, which the compiler vectorises.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::ArchetypeFilter;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

use crate::math::lanes::has_any;

/// How many rows are ruled out at a time.
const BLOCK: usize = 1024;

/// The ticks at which the plugin last wrote components, and last looked at them.
#[derive(Resource, Clone, Copy, Default)]
pub struct OwnWrites {
    pub after_step: Tick,
    pub after_edits: Tick,
    pub interpolation: Tick,
    /// A sync in has found every write up to this tick.
    pub searched: Tick,
}

/// Lists the entities whose `T` was written, other than by the plugin.
#[derive(SystemParam)]
pub struct ChangeScan<'w, 's, T: Component, F: ArchetypeFilter + 'static = ()> {
    query: Query<'w, 's, (Entity, Ref<'static, T>), F>,
    ticks: SystemChangeTick,
}

impl<T: Component, F: ArchetypeFilter> ChangeScan<'_, '_, T, F> {
    /// Finds the writes since the last sync in's scan.
    pub fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        self.find_after(own.searched, own, written);
    }

    /// Finds the writes since this system last ran.
    pub fn find_unread(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        self.find_after(self.ticks.last_run(), own, written);
    }

    fn find_after(&self, last: Tick, own: OwnWrites, written: &mut Vec<Entity>) {
        let first = last.get().wrapping_add(1);
        let span = self.ticks.this_run().get().wrapping_sub(last.get());
        let is_recent = |tick: &Tick| tick.get().wrapping_sub(first) < span;
        let is_written = |tick: &Tick| {
            is_recent(tick)
                & (*tick != own.after_step)
                & (*tick != own.after_edits)
                & (*tick != own.interpolation)
        };
        // If a game disables entities with its own sparse component, tables cannot be read as slices.
        let Ok(tables) = self.query.contiguous_iter() else {
            let rows = self
                .query
                .iter()
                .filter(|(_, value)| is_written(&value.last_changed()));
            return written.extend(rows.map(|(entity, _)| entity));
        };
        for (entities, values) in tables {
            let blocks = values.changed_ticks_slice().chunks(BLOCK);
            for (entities, ticks) in entities.chunks(BLOCK).zip(blocks) {
                // The first test is cheaper, and rules out blocks in which nothing moved.
                if has_any(ticks, is_recent) && has_any(ticks, is_written) {
                    let rows = entities.iter().zip(ticks);
                    let rows = rows.filter(|(_, tick)| is_written(tick));
                    written.extend(rows.map(|(entity, _)| entity));
                }
            }
        }
    }
}
