//! How much is recorded, and when physics pauses by itself.

use bevy::prelude::World;
use bevy_egui::egui::{DragValue, Grid, Ui};

use super::context::{PanelData, Saved};
use super::{auto_pause, scene_file};
use crate::{PhysicsHistory, PhysicsRecording};

const MIB: usize = 1 << 20;

pub fn show(ui: &mut Ui, data: &mut PanelData) {
    let mut records = data.history.is_some();
    if ui
        .checkbox(&mut records, "Record")
        .on_hover_text("Switching it off forgets what is recorded")
        .changed()
    {
        if records {
            data.commands.init_resource::<PhysicsHistory>();
        } else {
            data.commands.remove_resource::<PhysicsHistory>();
        }
    }
    if let Some(history) = &mut data.history {
        window(ui, history, data.physics.shown().state.settings().time_step);
        save_button(ui, data);
    }
    scene_file::save_controls(ui, data);
    auto_pause::all_triggers(ui, data);
}

fn save_button(ui: &mut Ui, data: &mut PanelData) {
    ui.horizontal_wrapped(|ui| {
        let hint = "Write these steps to the current folder, for `impetus view`";
        if ui.button("Save recording").on_hover_text(hint).clicked() {
            data.commands.queue(|world: &mut World| {
                let outcome = save(world).unwrap_or_else(|error| error.to_string());
                world.insert_resource(Saved(outcome));
            });
        }
        if let Some(saved) = &data.saved {
            ui.weak(&saved.0);
        }
    });
}

fn save(world: &mut World) -> Result<String, Box<dyn std::error::Error>> {
    let path = PhysicsRecording::capture(world)?.write_new("", "recording")?;
    Ok(path.display().to_string())
}

fn window(ui: &mut Ui, history: &mut PhysicsHistory, time_step: f32) {
    Grid::new("window").show(ui, |ui| {
        let label = ui.label("Keep");
        let frames = DragValue::new(&mut history.frames)
            .range(1..=100_000)
            .suffix(" steps");
        ui.add(
            frames
                .update_while_editing(false)
                .clamp_existing_to_range(false),
        )
        .labelled_by(label.id);
        let held = history.steps().map_or(0, Iterator::count);
        ui.weak(format!("{held} held, {:.1} s", held as f32 * time_step));
        ui.end_row();

        let (label, mut budget) = (ui.label("Memory budget"), history.memory_budget / MIB);
        let field = DragValue::new(&mut budget)
            .range(1..=usize::MAX / MIB)
            .suffix(" MiB");
        if ui
            .add(
                field
                    .update_while_editing(false)
                    .clamp_existing_to_range(false),
            )
            .labelled_by(label.id)
            .changed()
        {
            history.memory_budget = budget * MIB;
        }
        ui.weak(format!(
            "{:.1} MiB used",
            history.memory_bytes() as f32 / MIB as f32
        ));
        ui.end_row();
    });
}
