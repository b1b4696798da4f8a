//! The switches for when physics pauses by itself.

use bevy_egui::egui::{DragValue, Grid, Ui};

use super::context::PanelData;
use super::style;
use crate::{AnomalyLimits, AutoPause};

const NEVER: AnomalyLimits = AnomalyLimits {
    not_finite: false,
    speed_spike: None,
    penetration: None,
    joint_stretch: None,
    energy_jump: None,
};
/// In J/kg: enough to lift a body by a metre.
const USUAL_ENERGY_JUMP: f32 = 10.0;

pub fn all_triggers(ui: &mut Ui, data: &mut PanelData) {
    edit(ui, data, |ui, limits| {
        let usual = AnomalyLimits::default();
        ui.checkbox(&mut limits.not_finite, "A NaN or an infinity");
        ui.end_row();
        trigger(
            ui,
            &mut limits.speed_spike,
            usual.speed_spike,
            "A speed spike",
            " m/s in a step",
        );
        trigger(
            ui,
            &mut limits.penetration,
            usual.penetration,
            "Deep penetration",
            " m",
        );
        trigger(
            ui,
            &mut limits.joint_stretch,
            usual.joint_stretch,
            "A stretched joint",
            " m",
        );
        energy_jump(ui, limits);
    });
}

pub fn energy_trigger(ui: &mut Ui, data: &mut PanelData) {
    edit(ui, data, energy_jump);
}

fn energy_jump(ui: &mut Ui, limits: &mut AnomalyLimits) {
    trigger(
        ui,
        &mut limits.energy_jump,
        Some(USUAL_ENERGY_JUMP),
        "An energy jump",
        " J/kg in a step",
    );
}

fn edit(ui: &mut Ui, data: &mut PanelData, rows: impl FnOnce(&mut Ui, &mut AnomalyLimits)) {
    style::heading(ui, "Pause by itself on");
    let before = data.auto_pause.as_ref().map_or(NEVER, |it| it.limits);
    let mut after = before;
    Grid::new("triggers").show(ui, |ui| rows(ui, &mut after));
    match after {
        _ if after == before => {}
        _ if after == NEVER => data.commands.remove_resource::<AutoPause>(),
        limits => data.commands.insert_resource(AutoPause { limits }),
    }
}

fn trigger(ui: &mut Ui, limit: &mut Option<f32>, usual: Option<f32>, title: &str, unit: &str) {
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
