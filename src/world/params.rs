//! System params that reach every physics world.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::control::PhysicsControl;
use super::physics_world::PhysicsWorld;
use super::separate_world::{PerWorld, SeparateWorld, enclosing_world};
use super::swap::Parked;
use super::world_id::{WorldId, WorldIndex};

/// Tells which physics world an entity is in.
#[derive(SystemParam)]
pub struct WorldFinder<'w, 's> {
    index: Res<'w, WorldIndex>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    worlds: Query<'w, 's, (), (With<SeparateWorld>, Allow<Disabled>)>,
}

impl WorldFinder<'_, '_> {
    /// As [`WorldId::of`].
    #[inline]
    pub fn id_of(&self, entity: Entity) -> WorldId {
        if self.index.is_single() {
            return WorldId::Main;
        }
        self.index.homes.get(&entity).copied().unwrap_or_else(|| {
            let parent_of = |it| self.parents.get(it).ok().map(ChildOf::parent);
            enclosing_world(entity, parent_of, |it| self.worlds.contains(it))
        })
    }

    /// As [`WorldId::current`].
    pub fn current(&self) -> WorldId {
        self.index.current
    }

    /// Every world: the main one, and then the others by age.
    pub fn ids(&self) -> impl Iterator<Item = WorldId> + use<> {
        self.index.ids()
    }

    /// Whether the entity is in the [current](Self::current) world.
    pub fn is_here(&self, entity: Entity) -> bool {
        self.id_of(entity) == self.current()
    }
}

impl Clone for WorldFinder<'_, '_> {
    fn clone(&self) -> Self {
        Self {
            index: Res::clone(&self.index),
            ..*self
        }
    }
}

/// Reads each world's value of a resource, such as its [`Gravity`](crate::Gravity). It derefs to a [`WorldFinder`].
#[derive(SystemParam, Deref)]
pub struct WorldResource<'w, 's, T: Resource> {
    #[deref]
    finder: WorldFinder<'w, 's>,
    current: Option<Res<'w, T>>,
    parked: Option<Res<'w, Parked<T>>>,
    separate: Query<'w, 's, &'static PerWorld<T>, Allow<Disabled>>,
}

/// Every world's [`PhysicsWorld`].
pub type PhysicsWorlds<'w, 's> = WorldResource<'w, 's, PhysicsWorld>;

impl<T: Resource> WorldResource<'_, '_, T> {
    /// `None` if that world has none, or is gone.
    #[inline]
    pub fn get(&self, id: impl Into<WorldId>) -> Option<&T> {
        match id.into() {
            id if id == self.finder.current() => self.current.as_deref(),
            WorldId::Main => self.parked.as_ref()?.value.as_ref(),
            WorldId::Separate(entity) => self.separate.get(entity).ok().map(|it| &it.0),
        }
    }

    /// That of the world which an entity is in.
    #[inline]
    pub fn of(&self, entity: Entity) -> Option<&T> {
        self.get(self.id_of(entity))
    }

    /// The worlds that have one, in the order of [`WorldFinder::ids`].
    pub fn iter(&self) -> impl Iterator<Item = (WorldId, &T)> {
        self.ids().filter_map(|id| Some((id, self.get(id)?)))
    }
}

impl<T: Resource> Clone for WorldResource<'_, '_, T> {
    fn clone(&self) -> Self {
        Self {
            finder: self.finder.clone(),
            current: self.current.as_ref().map(Res::clone),
            parked: self.parked.as_ref().map(Res::clone),
            separate: self.separate,
        }
    }
}

/// Like [`WorldResource`], and writes too.
#[derive(SystemParam, Deref)]
pub struct WorldResourceMut<'w, 's, T: Resource<Mutability = Mutable>> {
    #[deref]
    finder: WorldFinder<'w, 's>,
    current: Option<ResMut<'w, T>>,
    parked: Option<ResMut<'w, Parked<T>>>,
    separate: Query<'w, 's, &'static mut PerWorld<T>, Allow<Disabled>>,
}

pub type PhysicsWorldsMut<'w, 's> = WorldResourceMut<'w, 's, PhysicsWorld>;

impl<T: Resource<Mutability = Mutable>> WorldResourceMut<'_, '_, T> {
    /// `None` if that world has none, or is gone.
    #[inline]
    pub fn get(&self, id: impl Into<WorldId>) -> Option<&T> {
        match id.into() {
            id if id == self.finder.current() => self.current.as_deref(),
            WorldId::Main => self.parked.as_ref()?.value.as_ref(),
            WorldId::Separate(entity) => self.separate.get(entity).ok().map(|it| &it.0),
        }
    }

    /// The same, to write to.
    #[inline]
    pub fn get_mut(&mut self, id: impl Into<WorldId>) -> Option<&mut T> {
        match id.into() {
            id if id == self.finder.current() => self.current.as_deref_mut(),
            WorldId::Main => self.parked.as_mut()?.value.as_mut(),
            WorldId::Separate(entity) => {
                Some(&mut self.separate.get_mut(entity).ok()?.into_inner().0)
            }
        }
    }

    /// That of the world which an entity is in.
    #[inline]
    pub fn of(&self, entity: Entity) -> Option<&T> {
        self.get(self.id_of(entity))
    }

    /// The same, to write to.
    #[inline]
    pub fn of_mut(&mut self, entity: Entity) -> Option<&mut T> {
        self.get_mut(self.id_of(entity))
    }

    /// The worlds that have one, in the order of [`WorldFinder::ids`].
    pub fn iter(&self) -> impl Iterator<Item = (WorldId, &T)> {
        self.ids().filter_map(|id| Some((id, self.get(id)?)))
    }
}

impl PhysicsWorldsMut<'_, '_> {
    /// All at once, in no particular order. Inside `with_world`, it is that world alone.
    pub(crate) fn all_mut(&mut self) -> impl Iterator<Item = &mut PhysicsWorld> {
        let is_main = self.finder.current() == WorldId::Main;
        let separate = self
            .separate
            .iter_mut()
            .take_while(move |_| is_main)
            .map(|it| &mut it.into_inner().0);
        self.current.as_deref_mut().into_iter().chain(separate)
    }
}

/// A run condition that is true while any world takes a step. [`physics_is_stepping`](crate::physics_is_stepping) is
/// for the main world alone.
pub fn any_world_is_stepping(controls: WorldResource<PhysicsControl>) -> bool {
    controls.iter().any(|(_, control)| control.is_stepping())
}
