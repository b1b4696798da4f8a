//! Pause, step and speed, and in plain words what the scene is showing.

use bevy::prelude::{Entity, KeyCode};
use bevy_egui::egui::{Align, Button, ComboBox, Layout, Ui, vec2};

use super::context::Desk;
use super::style::{self, ROW_HEIGHT};
use super::{scene_file, timeline};
use crate::Anomaly;
use crate::debug::inspector::keys::{SPEEDS, key_name, toggle_pause};

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    notices(ui, desk);
    timeline::show(ui, desk);
    ui.horizontal(|ui| {
        buttons(ui, desk);
        speed(ui, desk);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| status(ui, desk));
    });
}

fn buttons(ui: &mut Ui, desk: &mut Desk) {
    let (keys, step) = (desk.inspector.keys, desk.physics.steps());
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
    let (title, hint) = if desk.control.is_paused() {
        ("Resume", "Go on from the newest live state")
    } else {
        ("Pause", "Stop physics, while the rest of the game goes on")
    };
    if button(true, title, 62.0, hint, keys.pause) {
        toggle_pause(&mut desk.control);
    }
    if button(
        true,
        "Step",
        0.0,
        "Simulate one step. From a past frame it is speculative",
        keys.step,
    ) {
        desk.control.step();
    }
    let recorded = desk.history.as_ref().and_then(|history| history.steps());
    let (first, last) = recorded.map_or((step, step), |steps| steps.into_inner());
    if button(
        step > first,
        "⏴",
        22.0,
        "The recorded frame before",
        keys.previous_frame,
    ) {
        desk.control.scrub_to(step - 1);
    }
    if button(
        step < last,
        "⏵",
        22.0,
        "The recorded frame after",
        keys.next_frame,
    ) {
        desk.control.scrub_to(step + 1);
    }
}

fn speed(ui: &mut Ui, desk: &mut Desk) {
    let (keys, now) = (desk.inspector.keys, desk.control.speed());
    let menu = ComboBox::from_id_salt("speed")
        .width(58.0)
        .selected_text(format!("{now}×"));
    let menu = menu.show_ui(ui, |ui| {
        for speed in SPEEDS.into_iter().rev() {
            if ui
                .selectable_label(speed == now, format!("{speed}×"))
                .clicked()
            {
                desk.control.set_speed(speed);
            }
        }
    });
    let (slower, faster) = (key_name(keys.slower), key_name(keys.faster));
    menu.response
        .on_hover_text(format!("Slow motion  [{slower}] [{faster}]"));
}

/// Laid out from the right.
fn status(ui: &mut Ui, desk: &mut Desk) {
    let step = desk.physics.steps();
    let (color, state) = match &desk.history {
        Some(history) if history.is_speculative() => (style::SPECULATIVE, "Speculative".into()),
        _ if !desk.physics.is_live() => (
            style::ACCENT,
            format!("{} back", desk.physics.live.steps - step),
        ),
        _ if desk.control.is_paused() => (style::WARNING, "Paused".into()),
        _ => (style::LIVE, "Live".into()),
    };
    ui.colored_label(color, state);
    ui.weak(format!("step {step}"));
    let hint = "Make this state the live one and run on. The recorded steps after it are forgotten";
    if !desk.physics.is_live()
        && ui
            .button("Continue from here")
            .on_hover_text(hint)
            .clicked()
    {
        desk.control.continue_from_here();
    }
}

/// Above the timeline, so that its place and the buttons' stay the same as these come and go.
fn notices(ui: &mut Ui, desk: &mut Desk) {
    scene_file::load_errors(ui, desk);
    if let Some(anomaly) = desk.control.anomaly() {
        let (culprit, trouble) = describe(desk, anomaly);
        ui.horizontal(|ui| {
            ui.colored_label(style::WARNING, format!("Paused by itself: {trouble}"));
            if culprit.is_some() && ui.button("Select it").clicked() {
                desk.selection.select(culprit);
            }
        });
    }
    let Some(history) = &desk.history else {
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
fn describe(desk: &Desk, anomaly: Anomaly) -> (Option<Entity>, String) {
    let (physics, name) = (&desk.physics, |entity| desk.name_of_entity(entity));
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
