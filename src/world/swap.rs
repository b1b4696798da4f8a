//! Lends a separate world's components to the resources, so that code for one world works on any.
//!
//! | | The resource `T` | `Parked<T>` | `PerWorld<T>` of that world |
//! | --- | --- | --- | --- |
//! | normally | the main world's | a spare | its own |
//! | in [`with_world`] | its own | the main world's | the spare |
//!
//! The main world's values are never on the entity, so despawning that loses nothing of them.

use std::mem::swap;
use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::Mutable;
use bevy::prelude::*;

use super::physics_world::PhysicsWorld;
use super::separate_world::{PerWorld, SeparateWorld};
use super::world_id::{WorldId, WorldIndex};

#[derive(Resource)]
pub struct Parked<T: Resource> {
    pub(super) value: Option<T>,
    ticks: Ticks,
}

/// When a value was added and changed. They go with it, so that lending it does not count as either.
#[derive(Clone, Copy, Default)]
struct Ticks(Tick, Tick);

impl Ticks {
    fn of(value: &impl DetectChanges) -> Self {
        Self(value.added(), value.last_changed())
    }

    /// Gives them to a value, and returns those that it had.
    fn put<T>(self, value: &mut Mut<T>) -> Self {
        let old = Self::of(value);
        value.set_last_added(self.0);
        value.set_last_changed(self.1);
        old
    }
}

type Exchange = fn(&mut World, Entity);

/// For each resource that worlds have their own of, the functions that swap it in and out.
#[derive(Resource, Default)]
struct Exchanges(Arc<Vec<[Exchange; 2]>>);

/// Lets each world have its own value of a resource, which [`with_world`] then swaps in.
pub trait PerWorldApp {
    /// For a resource that a world may lack. A separate world has it while its entity has a [`PerWorld<T>`].
    fn add_per_world<T: Resource<Mutability = Mutable>>(&mut self) -> &mut Self;

    /// For a resource that every world has, and that starts at its default.
    fn init_per_world<T: Resource<Mutability = Mutable> + Default>(&mut self) -> &mut Self;
}

impl PerWorldApp for App {
    fn add_per_world<T: Resource<Mutability = Mutable>>(&mut self) -> &mut Self {
        register(self, None::<T>, [move_in::<T>, move_out::<T>])
    }

    fn init_per_world<T: Resource<Mutability = Mutable> + Default>(&mut self) -> &mut Self {
        self.init_resource::<T>();
        register(self, Some(T::default()), [swap_in::<T>, swap_out::<T>])
    }
}

fn register<T: Resource>(app: &mut App, spare: Option<T>, exchange: [Exchange; 2]) -> &mut App {
    if !app.world().contains_resource::<Parked<T>>() {
        let mut exchanges = app.world_mut().get_resource_or_init::<Exchanges>();
        Arc::make_mut(&mut exchanges.0).push(exchange);
        app.insert_resource(Parked {
            value: spare,
            ticks: default(),
        });
    }
    app
}

/// Runs `work` with a world's [`PerWorld`] components in the place of the physics resources. Whatever takes a
/// `&mut World` then acts on that world: snapshots, recordings, saving scenes, [`sync_physics`](crate::sync_physics)
/// and your own systems. Returns `None` if there is no such world.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
/// # let world = app.world_mut();
/// let arena = world.spawn(SeparateWorld).id();
/// let snapshot = with_world(world, arena, PhysicsSnapshot::save).unwrap()?;
/// # Ok::<(), bevy_impetus::SnapshotError>(())
/// ```
///
/// Inside `work`, use the resources and not that world's components. Do not step physics there.
pub fn with_world<R>(
    world: &mut World,
    id: impl Into<WorldId>,
    work: impl FnOnce(&mut World) -> R,
) -> Option<R> {
    let (id, before) = (id.into(), world.get_resource::<WorldIndex>()?.current);
    if id == before {
        return Some(work(world));
    }
    if id
        .entity()
        .is_some_and(|it| world.get::<SeparateWorld>(it).is_none())
    {
        return None;
    }
    switch(world, before, id);
    let result = work(world);
    switch(world, id, before);
    Some(result)
}

/// Calls `work` in each world for which `is_wanted` holds when its turn comes.
pub fn for_each_world(
    world: &mut World,
    is_wanted: impl Fn(WorldId, &World) -> bool,
    mut work: impl FnMut(&mut World),
) {
    for id in world.resource::<WorldIndex>().ids() {
        if is_wanted(id, world) {
            with_world(world, id, &mut work);
        }
    }
}

fn switch(world: &mut World, from: WorldId, to: WorldId) {
    let exchanges = world.resource::<Exchanges>().0.clone();
    if let Some(entity) = from.entity() {
        exchanges.iter().for_each(|[_, out]| out(world, entity));
    }
    if let Some(entity) = to.entity() {
        exchanges.iter().for_each(|[into, _]| into(world, entity));
        world
            .resource_mut::<PhysicsWorld>()
            .bypass_change_detection()
            .id = to;
    }
    world.resource_mut::<WorldIndex>().current = to;
}

/// A value on its way between the three places.
struct Carried<T>(T, Ticks);

impl<T: Resource> Carried<T> {
    fn swap_with(&mut self, mut place: Mut<T>) {
        swap(&mut self.0, place.bypass_change_detection());
        self.1 = self.1.put(&mut place);
    }

    fn unpark(world: &mut World) -> Option<Self> {
        let parked = world.resource_mut::<Parked<T>>().into_inner();
        Some(Self(parked.value.take()?, parked.ticks))
    }

    fn park(self, world: &mut World) {
        let parked = world.resource_mut::<Parked<T>>().into_inner();
        (parked.value, parked.ticks) = (Some(self.0), self.1);
    }
}

impl<T: Resource<Mutability = Mutable>> Carried<T> {
    fn remove_resource(world: &mut World) -> Option<Self> {
        let ticks = Ticks::of(&world.get_resource_ref::<T>()?);
        Some(Self(world.remove_resource()?, ticks))
    }

    fn insert_resource(self, world: &mut World) {
        world.insert_resource(self.0);
        world
            .get_resource_mut::<T>()
            .map(|mut it| self.1.put(&mut it));
    }
}

fn component<T: Resource>(world: &mut World, entity: Entity) -> Option<Mut<'_, T>> {
    Some(
        world
            .get_mut::<PerWorld<T>>(entity)?
            .map_unchanged(|it| &mut it.0),
    )
}

fn swap_in<T: Resource<Mutability = Mutable> + Default>(world: &mut World, entity: Entity) {
    let mut carried = Carried::<T>::unpark(world).unwrap_or_else(|| Carried(default(), default()));
    match component(world, entity) {
        Some(own) => carried.swap_with(own),
        None => {
            _ = world
                .get_entity_mut(entity)
                .map(|mut it| _ = it.insert(PerWorld(T::default())))
        }
    }
    carried.swap_with(world.get_resource_or_init());
    carried.park(world);
}

fn swap_out<T: Resource<Mutability = Mutable> + Default>(world: &mut World, entity: Entity) {
    let mut carried = Carried::<T>::unpark(world).unwrap_or_else(|| Carried(default(), default()));
    carried.swap_with(world.get_resource_or_init());
    match component(world, entity) {
        Some(own) => carried.swap_with(own),
        None => carried.0 = T::default(),
    }
    carried.park(world);
}

fn move_in<T: Resource<Mutability = Mutable>>(world: &mut World, entity: Entity) {
    if let Some(main) = Carried::<T>::remove_resource(world) {
        main.park(world);
    }
    if let Some(ticks) = component::<T>(world, entity).map(|it| Ticks::of(&it))
        && let Some(PerWorld(own)) = world.entity_mut(entity).take::<PerWorld<T>>()
    {
        Carried(own, ticks).insert_resource(world);
    }
}

fn move_out<T: Resource<Mutability = Mutable>>(world: &mut World, entity: Entity) {
    if let Some(Carried(own, ticks)) = Carried::<T>::remove_resource(world)
        && let Ok(mut target) = world.get_entity_mut(entity)
    {
        target.insert(PerWorld(own));
        component::<T>(world, entity).map(|mut it| ticks.put(&mut it));
    }
    if let Some(main) = Carried::<T>::unpark(world) {
        main.insert_resource(world);
    }
}

impl WorldId {
    /// The world whose values are in the resources: the main one, except inside [`with_world`].
    pub fn current(world: &World) -> Self {
        world
            .get_resource()
            .map_or(Self::Main, |it: &WorldIndex| it.current)
    }

    /// This world's value of a resource, wherever that is kept. `None` if it has none, or is gone.
    pub fn resource<T: Resource>(self, world: &World) -> Option<&T> {
        match self {
            _ if self == Self::current(world) => world.get_resource(),
            Self::Main => world.get_resource::<Parked<T>>()?.value.as_ref(),
            Self::Separate(entity) => world.get(entity).map(|it: &PerWorld<T>| &it.0),
        }
    }

    /// The same, to write to.
    pub fn resource_mut<T: Resource<Mutability = Mutable>>(
        self,
        world: &mut World,
    ) -> Option<Mut<'_, T>> {
        match self {
            _ if self == Self::current(world) => world.get_resource_mut(),
            Self::Main => (world.get_resource_mut::<Parked<T>>()?)
                .filter_map_unchanged(|it| it.value.as_mut()),
            Self::Separate(entity) => component(world, entity),
        }
    }
}
