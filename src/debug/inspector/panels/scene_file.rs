//! Saves the frame as a scene file, and says why one did not load.

use std::error::Error;
use std::path::Path;

use bevy::asset::{AssetLoadError, LoadState};
use bevy::prelude::*;
use bevy_egui::egui::{TextEdit, Ui};

use super::context::{PanelData, Saving, SceneFiles};
use super::style;
use crate::scene::SavedScene;

pub fn save_controls(ui: &mut Ui, data: &mut PanelData) {
    style::heading(ui, "This frame as a scene file");
    let saving = &mut *data.scene_files.saving;
    ui.horizontal(|ui| {
        let label = ui.label("File");
        ui.add(TextEdit::singleline(&mut saving.path).desired_width(170.0))
            .labelled_by(label.id);
        let (title, hint) = if Path::new(&saving.path).exists() {
            ("Replace scene", "Write over the file of that name")
        } else {
            (
                "Save scene",
                "Write the bodies and joints as they are shown",
            )
        };
        if ui.button(title).on_hover_text(hint).clicked() {
            let path = saving.path.clone();
            data.commands.queue(move |world: &mut World| {
                let outcome = save(world, &path).map_err(|error| format!("Not saved: {error}"));
                world.resource_mut::<Saving>().outcome = Some(outcome);
            });
        }
    });
    match &saving.outcome {
        Some(Ok(report)) => _ = ui.weak(report),
        Some(Err(report)) => _ = ui.colored_label(style::WARNING, report),
        None => {}
    }
}

fn save(world: &mut World, path: &str) -> Result<String, Box<dyn Error>> {
    let scene = SavedScene::capture(world)?;
    scene.write(path)?;
    let saved = format!("Saved as {}", std::path::absolute(path)?.display());
    Ok(match scene.left_out.join(", ") {
        all if all.is_empty() => saved,
        all => format!("{saved}, without {all}"),
    })
}

pub fn load_errors(ui: &mut Ui, data: &PanelData) {
    let SceneFiles {
        refused,
        server,
        roots,
        ..
    } = &data.scene_files;
    let mut show = |cause: String| {
        let first_line = cause.lines().next().unwrap_or_default();
        ui.colored_label(style::WARNING, format!("Not loaded: {first_line}"));
    };
    if let Some(refused) = refused {
        show(refused.0.to_string());
    }
    let Some(server) = server else { return };
    let mut scenes: Vec<_> = roots.iter().map(|root| root.0.id()).collect();
    scenes.sort_unstable();
    scenes.dedup();
    for scene in scenes {
        if let LoadState::Failed(error) = server.load_state(scene) {
            // Unwrap Bevy's error, whose message would start with the names of the file and the loader.
            show(match &*error {
                AssetLoadError::AssetLoaderError(error) => error.error().to_string(),
                other => other.to_string(),
            });
        }
    }
}
