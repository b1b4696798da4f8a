//! The entities that may have changed since the last sync in. Hooks, observers and scans add to it.
//!
//! A hook cannot tell which world its entity is in, so there is one queue for the whole app. Its entries are
//! then handed on to a queue in each world.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// A needless entry only costs time, because each entity is compared with what the simulation holds.
#[derive(Resource, Default)]
pub struct ChangeQueue {
    /// Entities whose body, collider or joint may have been added, removed or changed. New entities are listed in
    /// creation order, which is also the order in which they get their ids.
    pub redefined: Vec<Entity>,
    /// Entities whose pose, velocity or sleep state may have been written.
    pub moved: Vec<Entity>,
    /// Entities in whose pose a scan has found a write.
    pub placed: Vec<Entity>,
    /// Entities in whose velocities a scan has found a write.
    pub steered: Vec<Entity>,
}

impl ChangeQueue {
    /// Velocities alone can wait, since it makes no difference to the state when they are synced.
    pub fn needs_sync(&self) -> bool {
        !(self.redefined.is_empty() && self.moved.is_empty() && self.placed.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        !self.needs_sync() && self.steered.is_empty()
    }

    pub fn append(&mut self, other: &mut Self) {
        self.redefined.append(&mut other.redefined);
        self.moved.append(&mut other.moved);
        self.placed.append(&mut other.placed);
        self.steered.append(&mut other.steered);
    }

    /// Drops repeats, in case a world of so many entities is written to for long without a sync.
    pub fn bound(&mut self, entities: usize) {
        for list in [
            &mut self.redefined,
            &mut self.moved,
            &mut self.placed,
            &mut self.steered,
        ] {
            if list.len() > 8 * entities + 1024 && 2 * list.len() > list.capacity() {
                let mut seen = EntityHashSet::new();
                list.retain(|&entity| seen.insert(entity));
                // So that a list with few repeats doubles before it is looked at again.
                list.reserve(3 * list.len());
            }
        }
    }
}

/// The hook of every component that defines a body, a collider or a joint.
pub fn redefine(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut changes) = world.get_resource_mut::<ChangeQueue>()
        && changes.redefined.last() != Some(&context.entity)
    {
        changes.redefined.push(context.entity);
    }
}
