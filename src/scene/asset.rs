//! Scenes as Bevy assets: loading, spawning and reloading.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetTrackingSystems, AsyncReadExt, LoadContext};
use bevy::prelude::*;

use super::physics_scene::MAX_FILE_SIZE;
use super::{BodyColor, PhysicsScene, ReadSceneError, SpawnedScene};

/// Spawns a scene as this entity's children once it has loaded, and again when the asset or the
/// handle changes. An edit that does not load leaves the running scene as it was.
///
/// The entity gets a [`SpawnedScene`]. The game's own settings stay, unless
/// the entity has [`UseSceneSettings`].
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[cfg_attr(feature = "inspector", require(Visibility))]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus::scene"]
pub struct PhysicsSceneRoot(pub Handle<PhysicsScene>);

/// Beside a [`PhysicsSceneRoot`], applies the scene's gravity, step rate and choice of sleeping
/// whenever it is spawned.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus::scene"]
pub struct UseSceneSettings;

/// The asset that a root's children came from.
#[derive(Component)]
struct SpawnedFrom(AssetId<PhysicsScene>);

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
        PhysicsScene::from_file_contents(path, &bytes)
    }

    fn extensions(&self) -> &[&str] {
        &["physics.ron"]
    }
}

fn spawn_scenes(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<PhysicsScene>>,
    scenes: Res<Assets<PhysicsScene>>,
    roots: Query<(Entity, &PhysicsSceneRoot, Option<&SpawnedFrom>)>,
) {
    let events: Vec<_> = events.read().collect();
    for (root, PhysicsSceneRoot(handle), spawned) in &roots {
        let id = handle.id();
        let current = spawned.is_some_and(|spawned| spawned.0 == id)
            && !events.iter().any(|event| event.is_modified(id));
        if !current && scenes.contains(id) {
            commands.queue(move |world: &mut World| spawn_scene(world, root, id));
        }
    }
}

fn spawn_scene(world: &mut World, root: Entity, id: AssetId<PhysicsScene>) {
    // A copy, because the game's observers may want the assets while the bodies spawn.
    let scene = world.resource::<Assets<PhysicsScene>>().get(id).cloned();
    let (Some(scene), Ok(mut entity)) = (scene, world.get_entity_mut(root)) else {
        return;
    };
    if entity
        .insert(SpawnedFrom(id))
        .contains::<UseSceneSettings>()
    {
        scene.apply_settings(world);
    }
    scene.spawn(world, root);
}
