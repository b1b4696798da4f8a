//! Makes bodies wait for a glTF scene that is loading, since it may turn out to be their floor.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstance;

use super::spawn::lineage;
use crate::files::is_gltf;
use crate::{Collider, ColliderConstructorHierarchy, ColliderLoading, RigidBody};

/// Marks a root whose [`ColliderLoading`] is this module's. It stays, since a snapshot can bring that back.
#[derive(Component, Clone)]
pub struct Awaited;

pub fn any_held(roots: Query<(), (With<Awaited>, With<ColliderLoading>)>) -> bool {
    !roots.is_empty()
}

/// This is an observer because a body is held only if the scene is known to be loading when the body is first synced.
pub fn hold(new: On<Insert, WorldAssetRoot>, mut commands: Commands) {
    let root = new.entity;
    commands.queue(move |world: &mut World| {
        if is_awaited(world, root) && !world.entity(root).contains::<ColliderLoading>() {
            world.entity_mut(root).insert((Awaited, ColliderLoading));
        }
    });
}

pub fn release(
    world: &World,
    roots: Query<
        Entity,
        (
            With<Awaited>,
            With<ColliderLoading>,
            Without<ColliderConstructorHierarchy>,
        ),
    >,
    mut commands: Commands,
) {
    for root in roots.iter().filter(|&root| !is_awaited(world, root)) {
        commands.entity(root).try_remove::<ColliderLoading>();
    }
}

fn is_awaited(world: &World, root: Entity) -> bool {
    let (Some(WorldAssetRoot(scene)), Some(server), Some(spawner)) = (
        world.get(root),
        world.get_resource::<AssetServer>(),
        world.get_resource::<WorldInstanceSpawner>(),
    ) else {
        return false;
    };
    // A scene below one of these is the look of a body, or a level that is waited for already.
    let is_managed = |entity: EntityRef| {
        entity.contains::<RigidBody>()
            || entity.contains::<Collider>()
            || entity.contains::<ColliderConstructorHierarchy>()
    };
    let instance = world.get::<WorldInstance>(root);
    let state = server.load_state(scene);
    scene.path().is_some_and(|it| is_gltf(it.path()))
        && (state.is_loading() || state.is_loaded())
        && !instance.is_some_and(|it| spawner.instance_is_ready(**it))
        && !lineage(world, root).any(|it| world.get_entity(it).is_ok_and(is_managed))
}
