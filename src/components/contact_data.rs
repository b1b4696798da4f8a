//! The data that a game puts on a collider for contact hooks to read.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use crate::simulation::HookData;

/// Values of your own types, and a list of entities, that a [hook](super::ContactHook::with_data) on either side of a
/// contact can read. On a body, it applies to each collider that has none. To change it, insert another.
///
/// It is part of the simulation, so snapshots, history and recordings keep it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(TypePath, Serialize, Deserialize, PartialEq)]
/// struct Team(u8);
///
/// let data = ContactData::new(Team(2));
/// assert!(data.get() == Some(&Team(2)));
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(immutable, map_entities, on_insert = redefine, on_remove = redefine)]
#[reflect(
    opaque,
    Component,
    Clone,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize
)]
#[type_path = "bevy_impetus"]
pub struct ContactData {
    data: HookData,
    /// Why a value could not be added.
    error: Option<String>,
}

/// A type that [`ContactData`] can hold. Derive `TypePath`, `Serialize` and `Deserialize` for it.
pub trait ContactValue: TypePath + Serialize + DeserializeOwned + Send + Sync {}

impl<T: TypePath + Serialize + DeserializeOwned + Send + Sync> ContactValue for T {}

impl ContactData {
    /// With one value.
    pub fn new(value: impl ContactValue) -> Self {
        Self::default().with(value)
    }

    /// Adds a value, in place of any of the same type. An `Entity` inside it is not updated when a restore respawns that
    /// entity, so use [`with_entities`](Self::with_entities) or a [`PhysicsId`](super::PhysicsId).
    pub fn with<T: ContactValue>(mut self, value: T) -> Self {
        if let Err(cause) = self.data.set(T::type_path(), &value) {
            self.error = Some(format!("`{}`: {cause}", T::type_path()));
        }
        self
    }

    /// Sets the colliders and bodies that it [lists](ContactSide::lists_other).
    pub fn with_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.data
            .set_tags(entities.into_iter().map(Entity::to_bits).collect());
        self
    }

    /// Its value of this type.
    pub fn get<T: ContactValue>(&self) -> Option<&T> {
        self.data.get(T::type_path())
    }

    /// The entities that it lists.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.data.tags().filter_map(Entity::try_from_bits)
    }

    /// The data, or why a value could not be stored.
    pub(crate) fn checked(&self) -> Result<HookData, String> {
        match &self.error {
            Some(cause) => Err(cause.clone()),
            None => Ok(self.data.clone()),
        }
    }
}

impl MapEntities for ContactData {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let mut rename = |entity| mapper.get_mapped(entity).to_bits();
        self.data
            .retag(|tag| Entity::try_from_bits(tag).map_or(tag, &mut rename));
    }
}

/// The [`ContactData`] of one of a contact's colliders, as a hook sees it. It is empty if that has none.
#[derive(Clone, Copy, Debug)]
pub struct ContactSide<'a> {
    pub(super) data: &'a HookData,
    /// The tags of the collider across the contact, and of its body.
    pub(super) across: [u64; 2],
}

impl<'a> ContactSide<'a> {
    /// Its value of this type.
    pub fn get<T: ContactValue>(&self) -> Option<&'a T> {
        self.data.get(T::type_path())
    }

    /// Whether its [entities](ContactData::with_entities) include the collider across the contact, or that one's body.
    pub fn lists_other(&self) -> bool {
        self.across.iter().any(|&tag| self.data.has_tag(tag))
    }
}
