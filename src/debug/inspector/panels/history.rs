//! How much is recorded, and when physics pauses by itself.

use bevy::prelude::{Resource, World};
use bevy_egui::egui::{DragValue, Grid, Ui};

use super::{Desk, scene_file, style};
use crate::{AnomalyLimits, AutoPause, PhysicsHistory, PhysicsRecording};

const MIB: usize = 1 << 20;
const NEVER: AnomalyLimits = AnomalyLimits {
    not_finite: false,
    speed_spike: None,
    penetration: None,
    joint_stretch: None,
};

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let mut records = desk.history.is_some();
    if ui
        .checkbox(&mut records, "Record")
        .on_hover_text("Switching it off forgets what is recorded")
        .changed()
    {
        if records {
            desk.commands.init_resource::<PhysicsHistory>();
        } else {
            desk.commands.remove_resource::<PhysicsHistory>();
        }
    }
    if let Some(history) = &mut desk.history {
        window(ui, history, desk.physics.shown().state.settings().time_step);
        save_button(ui, desk);
    }
    scene_file::save_controls(ui, desk);
    style::heading(ui, "Pause by itself on");
    let before = desk.auto_pause.as_ref().map_or(NEVER, |it| it.limits);
    match triggers(ui, before) {
        after if after == before => {}
        after if after == NEVER => desk.commands.remove_resource::<AutoPause>(),
        limits => desk.commands.insert_resource(AutoPause { limits }),
    }
}

/// The file that was last saved, or why it could not be.
#[derive(Resource)]
pub struct Saved(String);

fn save_button(ui: &mut Ui, desk: &mut Desk) {
    ui.horizontal_wrapped(|ui| {
        let hint = "Write these steps to the current folder, for `impetus view`";
        if ui.button("Save recording").on_hover_text(hint).clicked() {
            desk.commands.queue(|world: &mut World| {
                let outcome = save(world).unwrap_or_else(|error| error.to_string());
                world.insert_resource(Saved(outcome));
            });
        }
        if let Some(saved) = &desk.saved {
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

fn triggers(ui: &mut Ui, mut limits: AnomalyLimits) -> AnomalyLimits {
    let usual = AnomalyLimits::default();
    Grid::new("triggers").show(ui, |ui| {
        ui.checkbox(&mut limits.not_finite, "A NaN or an infinity");
        ui.end_row();
        for (limit, usual, title, unit) in [
            (
                &mut limits.speed_spike,
                usual.speed_spike,
                "A speed spike",
                " m/s in a step",
            ),
            (
                &mut limits.penetration,
                usual.penetration,
                "Deep penetration",
                " m",
            ),
            (
                &mut limits.joint_stretch,
                usual.joint_stretch,
                "A stretched joint",
                " m",
            ),
        ] {
            let mut is_on = limit.is_some();
            if ui.checkbox(&mut is_on, title).changed() {
                *limit = usual.filter(|_| is_on);
            }
            if let Some(limit) = limit {
                let speed = 0.01 * limit.max(0.01);
                let field = DragValue::new(limit)
                    .speed(speed)
                    .range(0.0..=1e6)
                    .suffix(unit);
                ui.add(field.update_while_editing(false));
            }
            ui.end_row();
        }
    });
    limits
}
