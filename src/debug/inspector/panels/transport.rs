//! Pause, step and speed, and in plain words what the scene is showing.

use bevy::prelude::{Entity, KeyCode};
use bevy_egui::egui::{Align, Button, ComboBox, Layout, Ui, vec2};

use super::context::PanelData;
use super::style::{self, ROW_HEIGHT};
use super::{scene_file, timeline};
use crate::Anomaly;
use crate::debug::inspector::keys::{SPEEDS, key_name, toggle_pause};

pub fn show(ui: &mut Ui, data: &mut PanelData) {
    notices(ui, data);
    timeline::show(ui, data);
    ui.horizontal(|ui| {
        buttons(ui, data);
        speed(ui, data);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| status(ui, data));
    });
}

fn buttons(ui: &mut Ui, data: &mut PanelData) {
    let (keys, step) = (data.inspector.keys, data.physics.steps());
    let mut button = |is_enabled: bool, title: &str, width: f32, hint: &str, key: KeyCode| {
        let hint = format!("{hint}  [{}]", key_name(key));
        let button = ui.add_enabled(
            is_enabled,
            Button::new(title).min_size(vec2(width, ROW_HEIGHT)),
        );
        button
            .on_hover_text(&hint)
            .on_disabled_hover_text(hint)
            .clicked()
    };
    let (title, hint) = if data.control.is_paused() {
        ("Resume", "Go on from the newest live state")
    } else {
        ("Pause", "Stop physics, while the rest of the game goes on")
    };
    if button(true, title, 62.0, hint, keys.pause) {
        toggle_pause(&mut data.control);
    }
    if button(
        true,
        "Step",
        0.0,
        "Simulate one step. From a past frame it is speculative",
        keys.step,
    ) {
        data.control.step();
    }
    let recorded = data.history.as_ref().and_then(|history| history.steps());
    let (first, last) = recorded.map_or((step, step), |steps| steps.into_inner());
    if button(
        step > first,
        "⏴",
        22.0,
        "The recorded frame before",
        keys.previous_frame,
    ) {
        data.control.scrub_to(step - 1);
    }
    if button(
        step < last,
        "⏵",
        22.0,
        "The recorded frame after",
        keys.next_frame,
    ) {
        data.control.scrub_to(step + 1);
    }
}

fn speed(ui: &mut Ui, data: &mut PanelData) {
    let (keys, now) = (data.inspector.keys, data.control.speed());
    let menu = ComboBox::from_id_salt("speed")
        .width(58.0)
        .selected_text(format!("{now}×"));
    let menu = menu.show_ui(ui, |ui| {
        for speed in SPEEDS.into_iter().rev() {
            if ui
                .selectable_label(speed == now, format!("{speed}×"))
                .clicked()
            {
                data.control.set_speed(speed);
            }
        }
    });
    let (slower, faster) = (key_name(keys.slower), key_name(keys.faster));
    menu.response
        .on_hover_text(format!("Slow motion  [{slower}] [{faster}]"));
}

/// Laid out from the right.
fn status(ui: &mut Ui, data: &mut PanelData) {
    let step = data.physics.steps();
    let (color, state) = match &data.history {
        Some(history) if history.is_speculative() => (style::SPECULATIVE, "Speculative".into()),
        _ if !data.physics.is_live() => (
            style::ACCENT,
            format!("{} back", data.physics.live.steps - step),
        ),
        _ if data.control.is_paused() => (style::WARNING, "Paused".into()),
        _ => (style::LIVE, "Live".into()),
    };
    ui.colored_label(color, state);
    ui.weak(format!("step {step}"));
    let hint = "Make this state the live one and run on. The recorded steps after it are forgotten";
    if !data.physics.is_live()
        && ui
            .button("Continue from here")
            .on_hover_text(hint)
            .clicked()
    {
        data.control.continue_from_here();
    }
}

/// The notices go above the timeline, so that it and the buttons stay in place as notices come and go.
fn notices(ui: &mut Ui, data: &mut PanelData) {
    scene_file::load_errors(ui, data);
    if let Some(anomaly) = data.control.anomaly() {
        let (culprit, trouble) = describe(data, anomaly);
        ui.horizontal(|ui| {
            ui.colored_label(style::WARNING, format!("Paused by itself: {trouble}"));
            if culprit.is_some() && ui.button("Select it").clicked() {
                data.selection.select(culprit);
            }
        });
    }
    let Some(history) = &data.history else {
        return;
    };
    if let Some(origin) = history.branched_at() {
        let notice = format!(
            "Speculative since step {origin}: the game gets no collision messages from these steps, \
             and Resume throws them away. The violet ghosts are the recorded run."
        );
        ui.colored_label(style::SPECULATIVE, notice);
    }
    if history.is_shortened() {
        let (kept, wanted) = (history.steps().map_or(0, Iterator::count), history.frames);
        let notice = format!("The memory budget holds only {kept} of {wanted} steps.");
        ui.colored_label(style::WARNING, notice);
    }
}

/// The body to look at, and what happened, with names in the place of entities.
fn describe(data: &PanelData, anomaly: Anomaly) -> (Option<Entity>, String) {
    let (physics, name) = (&data.physics, |entity| data.name_of_entity(entity));
    match anomaly {
        Anomaly::NotFinite { entity: body }
        | Anomaly::SpeedSpike { body, .. }
        | Anomaly::EnergyJump { body, .. }
        | Anomaly::Penetration {
            bodies: [body, _], ..
        } => (Some(body), anomaly.describe(name)),
        Anomaly::JointStretch { joint, error } => {
            let held = physics
                .joint_id(joint)
                .map(|id| physics.shown().joint(id).bodies[1]);
            let body = held.and_then(|id| physics.body_entity(id));
            let name = name(body.unwrap_or(joint));
            (
                body,
                format!("a joint of {name} is stretched by {error:.3} m"),
            )
        }
    }
}
