//! Reads the glTF files that a scene names, from the disk or from Bevy's assets.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::{AssetPath, LoadContext};

use super::entry::Figure;
use crate::gltf_file::{MAX_SIZE, Model, Reader, read_file};
use crate::scene::fault::{Checked, Fault, Key};
use crate::scene::locate::locate;
use crate::scene::{PhysicsScene, SceneError, parse};

impl PhysicsScene {
    /// `path` and `bytes` are the scene file's.
    pub(in crate::scene) fn with_models_from_disk(
        mut self,
        path: &Path,
        bytes: &[u8],
    ) -> Result<Self, SceneError> {
        let mut budget = MAX_SIZE;
        let read = read_models(&mut self.figures, path, &mut |it| {
            read_file(it, &mut budget)
        });
        read.map(|()| self)
            .map_err(|fault| place(fault, path, bytes))
    }

    /// Assets can only be awaited, so each file that turns out to be needed is fetched, and reading starts again.
    pub(in crate::scene) async fn with_models_from_assets(
        mut self,
        bytes: &[u8],
        context: &mut LoadContext<'_>,
    ) -> Result<Self, SceneError> {
        let (scene, mut files) = (context.path().clone(), HashMap::<PathBuf, _>::new());
        loop {
            let mut wanted = None;
            let read = read_models(&mut self.figures, scene.path(), &mut |path| {
                let file = files.get(path).cloned().unwrap_or_else(|| {
                    wanted = Some(path.to_owned());
                    Err(String::new())
                });
                file.map_err(io::Error::other)
            });
            let Some(path) = wanted else {
                return read
                    .map(|()| self)
                    .map_err(|it| place(it, scene.path(), bytes));
            };
            let asset = AssetPath::from_path(&path).with_source(scene.source().clone_owned());
            let file = context.read_asset_bytes(asset.into_owned()).await;
            files.insert(path, file.map_err(|error| error.to_string()));
        }
    }
}

/// Reads each file once, however many figures use it.
pub fn read_models(figures: &mut [Figure], scene: &Path, read: Reader) -> Checked<()> {
    let mut models = HashMap::new();
    for (index, figure) in figures.iter_mut().enumerate() {
        let mut load = || {
            let file = &figure.file;
            let model = match figure.model.as_ref().or(models.get(file)) {
                Some(model) => Arc::clone(model),
                None => Model::read(&scene.parent().unwrap_or(scene).join(file), read)
                    .map_err(|cause| Fault::of("file", format_args!("{file}: {cause}")))?
                    .into(),
            };
            figure.check_against(&model).map(|()| model)
        };
        let in_list = |fault: Fault| {
            fault
                .within(Key::Index(index))
                .within(Key::Field("skinned_ragdolls"))
        };
        let model = load().map_err(in_list)?;
        models.insert(figure.file.clone(), model.clone());
        figure.model = Some(model);
    }
    Ok(())
}

fn place(fault: Fault, path: &Path, bytes: &[u8]) -> SceneError {
    let text = parse::decode(bytes).unwrap_or_default();
    SceneError::new(locate(&parse::tidy(&text), &fault.keys), fault.cause).in_file(path)
}
