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

use bevy::ecs::component::Mutable;
use bevy::prelude::*;

use super::physics_world::PhysicsWorld;
use super::separate_world::{PerWorld, SeparateWorld};
use super::world_id::{WorldId, WorldIndex};

#[derive(Resource)]
pub struct Parked<T: Resource>(pub(super) Option<T>);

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
        app.insert_resource(Parked(spare));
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

/// Gives the resource its component's value, and the component the resource's, by way of the parked value.
fn swap_in<T: Resource<Mutability = Mutable> + Default>(world: &mut World, entity: Entity) {
    let mut carried = parked::<T>(world).take().unwrap_or_default();
    match world.get_mut::<PerWorld<T>>(entity) {
        Some(mut own) => swap(&mut carried, &mut own.bypass_change_detection().0),
        None => {
            _ = world
                .get_entity_mut(entity)
                .map(|mut it| _ = it.insert(PerWorld(T::default())))
        }
    }
    swap(
        &mut carried,
        world.get_resource_or_init::<T>().bypass_change_detection(),
    );
    *parked(world) = Some(carried);
}

fn swap_out<T: Resource<Mutability = Mutable> + Default>(world: &mut World, entity: Entity) {
    let mut carried = parked::<T>(world).take().unwrap_or_default();
    swap(
        &mut carried,
        world.get_resource_or_init::<T>().bypass_change_detection(),
    );
    match world.get_mut::<PerWorld<T>>(entity) {
        Some(mut own) => swap(&mut carried, &mut own.bypass_change_detection().0),
        None => carried = T::default(),
    }
    *parked(world) = Some(carried);
}

fn move_in<T: Resource>(world: &mut World, entity: Entity) {
    if world.contains_resource::<T>() {
        *parked(world) = world.remove_resource::<T>();
    }
    let own = world
        .get_entity_mut(entity)
        .ok()
        .filter(|it| it.contains::<PerWorld<T>>());
    if let Some(PerWorld(own)) = own.and_then(|mut it| it.take::<PerWorld<T>>()) {
        world.insert_resource(own);
    }
}

fn move_out<T: Resource>(world: &mut World, entity: Entity) {
    if world.contains_resource::<T>()
        && let Some(own) = world.remove_resource::<T>()
        && let Ok(mut entity) = world.get_entity_mut(entity)
    {
        entity.insert(PerWorld(own));
    }
    if let Some(main) = parked::<T>(world).take() {
        world.insert_resource(main);
    }
}

fn parked<T: Resource>(world: &mut World) -> &mut Option<T> {
    &mut world.resource_mut::<Parked<T>>().into_inner().0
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
            Self::Main => world.get_resource::<Parked<T>>()?.0.as_ref(),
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
            Self::Main => {
                (world.get_resource_mut::<Parked<T>>()?).filter_map_unchanged(|it| it.0.as_mut())
            }
            Self::Separate(entity) => Some(
                world
                    .get_mut::<PerWorld<T>>(entity)?
                    .map_unchanged(|it| &mut it.0),
            ),
        }
    }
}
