//! [`SeparateWorld`], which makes an entity a further physics world, and [`PerWorld`], which holds its settings.

use std::iter::successors;
use std::sync::Arc;

use bevy::ecs::entity::{ComponentCloneCtx, SourceComponent};
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::control::PhysicsControl;
use super::diagnostics::PhysicsDiagnostics;
use super::origin::PhysicsOrigin;
use super::physics_world::PhysicsWorld;
use super::settings::{Gravity, PhysicsSettings, SubstepCount, TimeToSleep};
use super::world_id::{WorldId, WorldIndex};
use crate::components::ChangeQueue;
use crate::hierarchy::MAX_HIERARCHY_DEPTH;

/// Makes an entity a physics world of its own. The bodies below it are in that world, and meet no others.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn spawn_moon(mut commands: Commands) {
///     commands.spawn((
///         SeparateWorld,
///         PerWorld(Gravity(vec3(0.0, -1.62, 0.0))),
///         children![(RigidBody::Dynamic, Collider::sphere(0.5))],
///     ));
/// }
/// ```
///
/// The world's coordinates are those of this entity, so its `Transform` only says where the world is drawn.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_add = open, on_remove = close, clone_behavior = Custom(clone_with_settings))]
#[require(
    Transform,
    PerWorld<PhysicsWorld>,
    PerWorld<Gravity>,
    PerWorld<PhysicsSettings>,
    PerWorld<SubstepCount>,
    PerWorld<TimeToSleep>,
    PerWorld<PhysicsControl>,
    PerWorld<PhysicsDiagnostics>,
    PerWorld<PhysicsOrigin>
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct SeparateWorld;

/// On a [`SeparateWorld`], what the resource `T` is to the main world.
///
/// Each world has a [`PhysicsWorld`], [`Gravity`], [`PhysicsSettings`], [`SubstepCount`], [`TimeToSleep`],
/// [`PhysicsControl`], [`PhysicsDiagnostics`] and [`PhysicsOrigin`], which start at their defaults. You can add a
/// [`PhysicsHistory`](crate::PhysicsHistory), an [`AutoPause`](crate::AutoPause) or an
/// [`AutoRecord`](crate::AutoRecord).
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[component(storage = "SparseSet", clone_behavior = Ignore)]
#[reflect(Component)]
#[type_path = "bevy_impetus"]
pub struct PerWorld<T: Resource>(pub T);

/// An entity's parent, unless that is a world.
pub fn parent_within_world(world: &World, entity: Entity) -> Option<Entity> {
    let parent = world.get(entity).map(ChildOf::parent);
    parent.filter(|&it| world.get::<SeparateWorld>(it).is_none())
}

/// The nearest world above an entity.
pub fn enclosing_world(
    entity: Entity,
    parent_of: impl Fn(Entity) -> Option<Entity>,
    is_world: impl Fn(Entity) -> bool,
) -> WorldId {
    let mut ancestors =
        successors(parent_of(entity), |&it| parent_of(it)).take(MAX_HIERARCHY_DEPTH);
    let found = ancestors.find(|&it| is_world(it));
    found.map_or(WorldId::Main, WorldId::Separate)
}

impl WorldId {
    /// The world that an entity is in. That is the nearest [`SeparateWorld`] above it, but a joint is in the world of
    /// its first body. After a change of parent, a body is in its old world until the next sync.
    pub fn of(world: &World, entity: Entity) -> Self {
        match world.get_resource::<WorldIndex>() {
            Some(index) if !index.is_single() => {
                let home = index.homes.get(&entity).copied();
                home.unwrap_or_else(|| Self::above(world, entity))
            }
            _ => Self::Main,
        }
    }

    pub(crate) fn above(world: &World, entity: Entity) -> Self {
        enclosing_world(
            entity,
            |it| world.get(it).map(ChildOf::parent),
            |it| world.get::<SeparateWorld>(it).is_some(),
        )
    }
}

impl FromWorld for WorldIndex {
    /// Lists the worlds that were spawned before the plugin was added.
    fn from_world(world: &mut World) -> Self {
        let mut worlds = world.query_filtered::<Entity, With<SeparateWorld>>();
        Self {
            current: WorldId::Main,
            worlds: Arc::new(worlds.iter(world).collect()),
            homes: default(),
        }
    }
}

fn open(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut physics) = world.get_mut::<PerWorld<PhysicsWorld>>(context.entity) {
        physics.id = context.entity.into();
    }
    if let Some(mut index) = world.get_resource_mut::<WorldIndex>() {
        Arc::make_mut(&mut index.worlds).push(context.entity);
    }
    queue_children(world, context.entity);
}

fn close(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut index) = world.get_resource_mut::<WorldIndex>() {
        Arc::make_mut(&mut index.worlds).retain(|&it| it != context.entity);
    }
    // If only the marker is removed, the rest is kept for when it comes back.
    (world.commands().entity(context.entity)).try_remove::<PerWorld<PhysicsWorld>>();
    queue_children(world, context.entity);
}

/// They have changed worlds.
fn queue_children(mut world: DeferredWorld, entity: Entity) {
    let children = world.get::<Children>(entity).map(|it| it.to_vec());
    if let Some(mut changes) = world.get_resource_mut::<ChangeQueue>() {
        changes.redefined.extend(children.into_iter().flatten());
    }
}

/// A clone has the same settings and origin. It starts with no steps, and unpaused.
fn clone_with_settings(_: &SourceComponent, context: &mut ComponentCloneCtx) {
    fn copy<T: Resource + Clone>(world: &mut World, source: Entity, target: Entity) {
        if let Some(value) = world.get::<PerWorld<T>>(source).cloned() {
            _ = world
                .get_entity_mut(target)
                .map(|mut it| _ = it.insert(value));
        }
    }
    context.write_target_component(SeparateWorld);
    let (source, target) = (context.source(), context.target());
    context.queue_deferred(move |world, _| {
        copy::<Gravity>(world, source, target);
        copy::<PhysicsSettings>(world, source, target);
        copy::<SubstepCount>(world, source, target);
        copy::<TimeToSleep>(world, source, target);
        let origin = world
            .get::<PerWorld<PhysicsWorld>>(source)
            .map(|it| it.origin);
        if let Some((origin, mut physics)) =
            origin.zip(world.get_mut::<PerWorld<PhysicsWorld>>(target))
        {
            physics.origin = origin;
        }
    });
}
