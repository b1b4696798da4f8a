//! Builds the app that shows one scene file, glTF file or recording.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use bevy::asset::{AssetMetaCheck, AssetPath};
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy::time::common_conditions::on_real_timer;
use clap::Parser;

use super::playback::{self, Playback};
use super::screenshot::Shot;
use super::{NoAdapter, ViewerPlugin, camera, gltf_scene, render_plugin};
use crate::debug::{PhysicsInspector, PhysicsInspectorPlugin, RefusedScene};
use crate::scene::{PhysicsScene, PhysicsSceneRoot, ReadSceneError, UseSceneSettings};
use crate::{
    ExactPosition, GltfPhysics, PhysicsPlugins, PhysicsRecording, RecordingFileError, is_gltf,
};

/// A window that shows a scene file with the debugger, and restarts the scene whenever the file is saved. It also
/// opens a glTF file, and a [`PhysicsRecording`].
#[derive(Clone, Debug)]
pub struct Viewer {
    scene: PathBuf,
    shot: Option<Shot>,
}

/// Why a [`Viewer`] could not open.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// The scene file is missing or invalid.
    #[error(transparent)]
    Scene(#[from] ReadSceneError),
    /// The recording is truncated or damaged.
    #[error(transparent)]
    Recording(#[from] RecordingFileError),
    /// There is no graphics adapter.
    #[error(transparent)]
    NoAdapter(#[from] NoAdapter),
    /// There is no display to open a window on.
    #[error("there is no display: DISPLAY is not set. Without a screen, use `xvfb-run`.")]
    NoDisplay,
}

/// Drag with the right button to orbit and with the middle one to pan; the wheel zooms.
#[derive(Parser)]
struct ExampleFlags {
    /// Save a picture and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// The step to picture
    #[arg(long, value_name = "N", default_value_t = 0, requires = "screenshot")]
    at_step: u32,
}

impl Viewer {
    /// Views the scene file, the glTF file or the recording at any path.
    pub fn new(scene: impl Into<PathBuf>) -> Self {
        Self {
            scene: scene.into(),
            shot: None,
        }
    }

    /// Views a file of the `assets` folder, and takes `--screenshot FILE.png --at-step N` from the
    /// command line; any other flag ends the process with a usage message.
    ///
    /// The folder is looked for in `BEVY_ASSET_ROOT`, in the package under `cargo run`, beside the
    /// executable and in the current folder, in that order.
    pub fn example(file_name: &str) -> Self {
        let flags = ExampleFlags::parse();
        let in_assets = Path::new("assets").join(file_name);
        let named = ["BEVY_ASSET_ROOT", "CARGO_MANIFEST_DIR"]
            .into_iter()
            .filter_map(env::var_os);
        let beside = env::current_exe()
            .ok()
            .and_then(|file| Some(file.parent()?.to_owned()));
        let mut places = named
            .map(PathBuf::from)
            .chain(beside)
            .map(|root| root.join(&in_assets));
        Self {
            scene: places
                .find(|place| place.exists())
                .unwrap_or_else(|| in_assets.clone()),
            shot: flags.screenshot.map(|file| Shot {
                file,
                step: flags.at_step,
            }),
        }
    }

    /// Saves a PNG picture of just the scene after `step` steps, and exits. It exits with an error if the picture is
    /// blank or could not be saved.
    pub fn with_screenshot(self, file: impl Into<PathBuf>, step: u32) -> Self {
        Self {
            shot: Some(Shot {
                file: file.into(),
                step,
            }),
            ..self
        }
    }

    /// Runs until the window is closed. If it cannot open, it prints the reason to standard error, and returns exit
    /// status 2 for a bad file or 1 otherwise.
    pub fn run(self) -> AppExit {
        match self.into_app() {
            Ok(mut app) => app.run(),
            Err(error) => {
                eprintln!("error: {error}");
                AppExit::from_code(
                    if matches!(error, ViewerError::Scene(_) | ViewerError::Recording(_)) {
                        2
                    } else {
                        1
                    },
                )
            }
        }
    }

    /// Builds the app, so that you can add to it before it runs.
    ///
    /// # Errors
    ///
    /// Fails if the file is bad, or there is no display or graphics adapter.
    pub fn into_app(self) -> Result<App, ViewerError> {
        // Refuse a bad file before a window opens.
        let recording = if PhysicsRecording::is_at(&self.scene) {
            Some(PhysicsRecording::read(&self.scene)?)
        } else {
            check(&self.scene)?;
            None
        };
        if cfg!(target_os = "linux") && env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
            return Err(ViewerError::NoDisplay);
        }
        let mut renderer = render_plugin()?;
        renderer.synchronous_pipeline_compilation = self.shot.is_some();
        let file = SceneFile::new(self.scene);
        let bevy = DefaultPlugins
            .set(renderer)
            .set(file.asset_plugin())
            .set(file.window_plugin());

        let mut app = App::new();
        app.add_plugins((bevy, PhysicsPlugins::default(), ViewerPlugin))
            .add_systems(PostStartup, camera::follow_with_origin);
        let viewer_controls = match recording {
            Some(recording) => {
                let opens_at = self.shot.as_ref().map(|shot| shot.step.into());
                app.add_plugins(Playback {
                    recording,
                    opens_at,
                });
                playback::CONTROLS.to_vec()
            }
            None => {
                follow_scene(&mut app, file, self.shot.is_none());
                vec![("R", "Start the scene again")]
            }
        };
        match self.shot {
            Some(shot) => app.add_plugins(shot),
            None => app
                .add_plugins(PhysicsInspectorPlugin)
                .insert_resource(PhysicsInspector {
                    viewer_controls,
                    ..default()
                }),
        };
        Ok(app)
    }
}

fn check(path: &Path) -> Result<(), ReadSceneError> {
    if is_gltf(path) {
        GltfPhysics::read(path).map(drop)
    } else {
        PhysicsScene::read(path).map(drop)
    }
}

fn follow_scene(app: &mut App, file: SceneFile, reloads: bool) {
    if is_gltf(&file.path) {
        gltf_scene::show(app, file.asset_path());
    } else {
        app.add_systems(Startup, spawn_scene);
    }
    app.insert_resource(file);
    if reloads {
        let reload = (
            reload_if_saved.run_if(on_real_timer(POLL_INTERVAL)),
            start_again.run_if(input_just_pressed(KeyCode::KeyR)),
        );
        app.add_systems(Update, reload);
    }
}

const POLL_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Resource)]
struct SceneFile {
    path: PathBuf,
    saved: Option<SystemTime>,
}

impl SceneFile {
    fn new(path: PathBuf) -> Self {
        Self {
            saved: time_saved(&path),
            path: std::path::absolute(&path).unwrap_or(path),
        }
    }

    fn asset_path(&self) -> AssetPath<'static> {
        AssetPath::from_path_buf(self.path.file_name().unwrap_or_default().into())
    }

    fn asset_plugin(&self) -> AssetPlugin {
        AssetPlugin {
            file_path: self
                .path
                .parent()
                .unwrap_or(&self.path)
                .to_string_lossy()
                .into_owned(),
            // Bevy would watch everything under the file's folder, which may be a whole disk.
            watch_for_changes_override: Some(false),
            meta_check: AssetMetaCheck::Never,
            ..default()
        }
    }

    fn window_plugin(&self) -> WindowPlugin {
        let title = format!("{} - impetus", self.asset_path());
        WindowPlugin {
            primary_window: Some(Window { title, ..default() }),
            ..default()
        }
    }
}

fn time_saved(path: &Path) -> Option<SystemTime> {
    fs::metadata(path)
        .and_then(|metadata| metadata.modified())
        .ok()
}

fn spawn_scene(mut commands: Commands, file: Res<SceneFile>, assets: Res<AssetServer>) {
    let scene = PhysicsSceneRoot(assets.load(file.asset_path()));
    commands.spawn((
        Name::new("scene"),
        scene,
        UseSceneSettings,
        ExactPosition(default()),
    ));
}

fn reload_if_saved(commands: Commands, mut file: ResMut<SceneFile>, assets: Res<AssetServer>) {
    let saved = time_saved(&file.path);
    if saved.is_some() && saved != file.saved {
        file.saved = saved;
        start_again(commands, file.into(), assets);
    }
}

fn start_again(mut commands: Commands, file: Res<SceneFile>, assets: Res<AssetServer>) {
    // The asset server would report a fault twice, the second time as a missing loader.
    match check(&file.path) {
        Ok(()) => {
            commands.remove_resource::<RefusedScene>();
            assets.reload(file.asset_path());
        }
        Err(error) => {
            error!("{error}");
            commands.insert_resource(RefusedScene(error));
        }
    }
}
