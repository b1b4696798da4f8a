//! Shows a glTF file with its own meshes.

use bevy::asset::{AssetPath, LoadState};
use bevy::gltf::GltfLoaderSettings;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;

use crate::ExactPosition;
use crate::scene::SpawnedScene;

/// The file that is shown. Holding it keeps the loader's settings for reloads.
#[derive(Resource)]
struct Shown(Handle<Gltf>);

pub fn show(app: &mut App, path: AssetPath<'static>) {
    let load = move |mut commands: Commands, assets: Res<AssetServer>| {
        let builder = assets
            .load_builder()
            .with_settings(|settings: &mut GltfLoaderSettings| {
                (settings.load_cameras, settings.load_lights) = (false, false);
                // The file has been validated already, and Bevy would refuse one that requires physics.
                settings.validate = false;
            });
        commands.insert_resource(Shown(builder.load(path.clone())));
    };
    // As for a scene file, and so for the `impetus run` of either.
    app.insert_resource(Time::<Fixed>::from_hz(60.0))
        .add_systems(Startup, load)
        .add_systems(
            Update,
            spawn.run_if(not(any_with_component::<WorldAssetRoot>)),
        );
}

/// Waits for the textures too, so that a screenshot has them.
fn spawn(
    shown: Res<Shown>,
    files: Res<Assets<Gltf>>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    if let LoadState::Failed(_) = assets.load_state(&shown.0) {
        // Bevy has logged the cause.
        commands.write_message(AppExit::from_code(2));
    }
    let is_whole = !assets
        .recursive_dependency_load_state(&shown.0)
        .is_loading();
    let file = files.get(&shown.0).filter(|_| is_whole);
    if let Some(scene) = file.and_then(|it| it.default_scene.as_ref().or(it.scenes.first())) {
        let root = (
            Name::new("scene"),
            WorldAssetRoot(scene.clone()),
            ExactPosition(default()),
        );
        // A screenshot waits for this component, which a file with no physics would never get.
        commands
            .spawn(root)
            .observe(|ready: On<WorldInstanceReady>, mut commands: Commands| {
                commands
                    .entity(ready.entity)
                    .insert(SpawnedScene::default());
            });
    }
}
