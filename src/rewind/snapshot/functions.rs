//! Restores contact hooks, force fields and custom constraints. Bytes cannot hold a function, so each is taken from the
//! app that restores.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::entry::{Entries, Entry};
use super::outcome::Restored;
use crate::components::{ContactHook, CustomJoint, ForceField};
use crate::error::PhysicsProblem;
use crate::simulation::{Aliases, ColliderId, Hook, State};
use crate::world::PhysicsWorld;

/// The entity whose component supplied each hook and field of a state. One that had just been replaced has none.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sources {
    pub hooks: Vec<(Entity, ColliderId)>,
    pub fields: Vec<Option<Entity>>,
}

impl Sources {
    /// `ordered` is the same entries, sorted.
    pub fn of(state: &State, entries: &Entries, ordered: &[&Entry]) -> Self {
        let hook_of = |entity: Entity| Some(&entries.get(&entity)?.components.hook.as_ref()?.0);
        let hooks = ordered.iter().filter_map(|entry| {
            let id = entry.handles?.collider?;
            let def = state.collider(id)?;
            let body = Entity::try_from_bits(state.body(def.body).def.tag)?;
            let is_source =
                |&entity: &Entity| def.hook.is_some() && hook_of(entity) == def.hook.as_ref();
            Some(([entry.entity, body].into_iter().find(is_source)?, id))
        });
        let fields = state.fields().iter().map(|field| {
            let is_source = |entry: &&&Entry| {
                (entry.components.field.as_ref()).is_some_and(|own| own.0 == *field)
            };
            ordered.iter().find(is_source).map(|entry| entry.entity)
        });
        Self {
            hooks: hooks.collect(),
            fields: fields.collect(),
        }
    }

    pub fn fit(&self, state: &State) -> bool {
        self.fields.len() == state.fields().len()
            && (self.hooks.iter()).all(|&(_, id)| state.collider(id).is_some())
    }

    /// Binds the state's hooks and fields to the functions in `entries`, which come from the restoring world.
    pub fn bind(&self, state: &mut State, entries: &Entries, current: impl Fn(Entity) -> Entity) {
        let components = |saved: Entity| Some(&entries.get(&current(saved))?.components);
        for &(source, id) in &self.hooks {
            if let Some(hook) = components(source).and_then(|it| it.hook.as_ref()) {
                state.rebind_hook(id, hook.0.clone());
            }
        }
        let fields = self
            .fields
            .iter()
            .zip(state.fields())
            .map(|(source, unbound)| {
                let field = source.and_then(|source| components(source)?.field.as_ref());
                field.map_or(unbound, |field| &field.0).clone()
            });
        state.rebind_fields(fields.collect());
        for entry in entries.values() {
            let id = entry.handles.and_then(|handles| handles.joint);
            if let Some((id, joint)) = id.zip(entry.components.custom_joint.as_ref()) {
                state.rebind_constraint(id, &joint.constraint.0);
            }
        }
    }
}

/// Lets the hooks and fields of an in-memory snapshot keep seeing replaced entities under their old `Entity` values.
pub struct Renaming {
    aliases: Aliases,
    entries: Arc<Entries>,
}

impl Renaming {
    /// `entries` must already refer to the current entities.
    pub fn new(restored: &Restored, entries: Arc<Entries>) -> Self {
        let pairs = restored
            .replaced
            .iter()
            .filter(|(_, new)| entries.contains_key(*new));
        let aliases = pairs
            .map(|(old, new)| (new.to_bits(), old.to_bits()))
            .collect();
        Self { aliases, entries }
    }

    pub fn apply(&self, aliases: &mut Aliases) {
        let is_in_use =
            |tag| Entity::try_from_bits(tag).is_some_and(|it| self.entries.contains_key(&it));
        aliases.follow(&self.aliases, is_in_use);
    }

    /// The entries that have a hook or field function, with its aliases updated.
    pub fn renamed_entries(&self) -> impl Iterator<Item = Arc<Entry>> {
        let has_function = |entry: &&Arc<Entry>| {
            let hook = entry.components.hook.as_deref();
            entry.components.field.is_some() || matches!(hook, Some(ContactHook(Hook::Custom(_))))
        };
        self.entries.values().filter(has_function).map(|entry| {
            let mut entry = Entry::clone(entry);
            let hook = entry
                .components
                .hook
                .as_mut()
                .and_then(|it| it.0.aliases_mut());
            let field = entry.components.field.as_mut().map(|it| &mut it.0.1);
            hook.into_iter().chain(field).for_each(|it| self.apply(it));
            Arc::new(entry)
        })
    }
}

/// Fills in the functions that an entry lacks from its entity's components, or reports that they are missing.
pub fn adopt(entry: &mut Entry, world: &mut World) {
    let (entity, components) = (entry.entity, &mut entry.components);
    let is_idle = |hook: &ContactHook| hook.0.is_placeholder();
    if let Some(saved) = components.hook.as_deref_mut()
        && let Some(own) = supplier(world, entity, saved, is_idle)
    {
        *saved = own;
    }
    let is_idle = |field: &ForceField| field.0.is_placeholder();
    if let Some(saved) = components.field.as_deref_mut()
        && let Some(own) = supplier(world, entity, saved, is_idle)
    {
        *saved = own;
    }
    let is_idle = |joint: &CustomJoint| joint.constraint.0.is_placeholder();
    if let Some(saved) = components.custom_joint.as_deref_mut()
        && let Some(own) = supplier(world, entity, saved, is_idle)
    {
        saved.constraint = own.constraint;
    }
}

/// The entity's own component, if `saved` lacks a function and that has one.
fn supplier<C: Component + Clone + TypePath>(
    world: &mut World,
    entity: Entity,
    saved: &C,
    is_idle: impl Fn(&C) -> bool,
) -> Option<C> {
    if !is_idle(saved) {
        return None;
    }
    let own = world.get::<C>(entity).filter(|own| !is_idle(own)).cloned();
    if own.is_none() {
        let problem = PhysicsProblem::MissingFunction(C::short_type_path());
        let mut physics = world.resource_mut::<PhysicsWorld>();
        physics.faults.note(entity, problem);
    }
    own
}
