//! Scenes as Bevy assets: loading, spawning and reloading.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetTrackingSystems, AsyncReadExt, LoadContext, LoadState};
use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;

use super::physics_scene::MAX_FILE_SIZE;
use super::space::world_below;
use super::{BodyColor, PhysicsScene, ReadSceneError, SpawnedScene};
use crate::hierarchy::clone_descendant_list;
use crate::{ColliderLoading, with_world};

/// Spawns a scene as this entity's children once it has loaded, and again when the asset or the handle changes. If an
/// edited file fails to load, the running scene is left as it was.
///
/// The entity gets a [`SpawnedScene`]. The game keeps its own settings, unless the entity has [`UseSceneSettings`].
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[cfg_attr(feature = "inspector", require(Visibility))]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus::scene"]
pub struct PhysicsSceneRoot(pub Handle<PhysicsScene>);

/// Put this next to a [`PhysicsSceneRoot`] to apply the scene's gravity, step rate, integrator and sleeping setting
/// whenever it is spawned. They go to the world that the root is in, and only the main world's scene sets the step rate.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus::scene"]
pub struct UseSceneSettings;

/// The asset that a root's scene came from, and the entities that were spawned for it.
#[derive(Component, Clone)]
#[component(map_entities, clone_behavior = Custom(clone_descendant_list::<Self>))]
struct SpawnedFrom(AssetId<PhysicsScene>, SpawnedScene);

impl MapEntities for SpawnedFrom {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        Component::map_entities(&mut self.1, mapper);
    }
}

/// Adds the loader, if the app has an `AssetPlugin`.
pub struct SceneAssetPlugin;

impl Plugin for SceneAssetPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<PhysicsSceneRoot>()
            .register_type::<UseSceneSettings>()
            .register_type::<SpawnedScene>()
            .register_type::<BodyColor>();
        register(app);
    }

    // The `AssetPlugin` may have been added after this one.
    fn finish(&self, app: &mut App) {
        register(app);
    }
}

fn register(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>()
        && !world.contains_resource::<Assets<PhysicsScene>>()
    {
        app.init_asset::<PhysicsScene>()
            .register_asset_loader(Loader)
            .add_observer(begin_loading)
            .add_systems(PreUpdate, spawn_scenes.after(AssetTrackingSystems));
    }
}

#[derive(TypePath)]
struct Loader;

impl AssetLoader for Loader {
    type Asset = PhysicsScene;
    type Settings = ();
    type Error = ReadSceneError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<PhysicsScene, ReadSceneError> {
        let (path, mut bytes) = (context.path().path(), Vec::new());
        let read = reader.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes).await;
        read.map_err(|error| ReadSceneError::Io(path.into(), error))?;
        let scene = PhysicsScene::from_file_contents(path, &bytes)?;
        #[cfg(feature = "gltf")]
        let scene = scene.with_models_from_assets(&bytes, context).await?;
        scene.bodies.iter().for_each(|it| it.decompose_meshes());
        Ok(scene)
    }

    fn extensions(&self) -> &[&str] {
        &["physics.ron"]
    }
}

/// Marks a root as loading until its first scene spawns, so bodies wait for it as for any level.
fn begin_loading(
    new: On<Insert, PhysicsSceneRoot>,
    spawned: Query<(), With<SpawnedScene>>,
    mut commands: Commands,
) {
    if !spawned.contains(new.entity) {
        commands.entity(new.entity).try_insert(ColliderLoading);
    }
}

fn spawn_scenes(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<PhysicsScene>>,
    (scenes, server): (Res<Assets<PhysicsScene>>, Res<AssetServer>),
    roots: Query<(
        Entity,
        &PhysicsSceneRoot,
        Option<&SpawnedFrom>,
        Has<ColliderLoading>,
        Has<SpawnedScene>,
    )>,
) {
    let events: Vec<_> = events.read().collect();
    for (root, PhysicsSceneRoot(handle), spawned, is_loading, has_scene) in &roots {
        let id = handle.id();
        // True if a snapshot from before the scene had loaded has been restored.
        let went_back = is_loading && !has_scene;
        let current = !went_back
            && spawned.is_some_and(|spawned| spawned.0 == id)
            && !events.iter().any(|event| event.is_modified(id));
        if !current && scenes.contains(id) {
            commands.queue(move |world: &mut World| spawn_scene(world, root, id));
        } else if went_back
            && !matches!(
                server.load_state(id),
                LoadState::Loading | LoadState::Loaded
            )
        {
            commands.entity(root).try_remove::<ColliderLoading>();
        }
    }
}

fn spawn_scene(world: &mut World, root: Entity, id: AssetId<PhysicsScene>) {
    // A copy, because the game's observers may want the assets while the bodies spawn.
    let scene = world.resource::<Assets<PhysicsScene>>().get(id).cloned();
    let (Some(scene), Ok(mut entity)) = (scene, world.get_entity_mut(root)) else {
        return;
    };
    let (has_scene, uses_settings) = (
        entity.contains::<SpawnedScene>(),
        entity.contains::<UseSceneSettings>(),
    );
    if !has_scene {
        let orphans = entity.remove::<ColliderLoading>().take::<SpawnedFrom>();
        orphans.into_iter().for_each(|it| it.1.despawn(world));
    }
    if uses_settings {
        let id = world_below(world, root);
        with_world(world, id, |world| scene.apply_settings(world));
    }
    let spawned = scene.spawn(world, root);
    if let Ok(mut entity) = world.get_entity_mut(root) {
        entity.insert(SpawnedFrom(id, spawned));
    }
}
