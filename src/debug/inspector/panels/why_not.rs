//! Why the selected body does not collide with another.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::context::PanelData;
use super::style;
use crate::NoCollision;
use crate::debug::DebugSelection;

pub struct Answer {
    pub pair: [Entity; 2],
    /// `None` if they are in contact.
    pub reason: Option<NoCollision>,
}

pub fn is_asked(selection: Res<DebugSelection>) -> bool {
    selection.other.is_some()
}

pub fn show(ui: &mut Ui, data: &mut PanelData, body: Entity, answer: Option<&Answer>) {
    let is_choosing = data.selection.is_choosing_other;
    ui.horizontal(|ui| {
        let title = if is_choosing {
            "Click the other body, or here to cancel"
        } else {
            "Why no collision with…"
        };
        if ui.button(title).clicked() {
            (data.selection.is_choosing_other, data.selection.other) = (!is_choosing, None);
        }
        if data.selection.other.is_some() && ui.button("Clear").clicked() {
            data.selection.other = None;
        }
    });
    let Some(other) = data.selection.other else {
        return;
    };
    let name = data.name_of_entity(other);
    match answer
        .filter(|it| it.pair == [body, other])
        .map(|it| &it.reason)
    {
        Some(Some(reason)) => {
            let text = format!("Not colliding with {name}: {}.", in_words(data, reason));
            ui.colored_label(style::WARNING, text);
        }
        Some(None) => _ = ui.colored_label(style::LIVE, format!("It does touch {name}.")),
        None => {}
    }
}

/// With names in the place of entities.
fn in_words(data: &PanelData, reason: &NoCollision) -> String {
    use NoCollision::*;
    match *reason {
        Apart(gap) => format!("they are {} apart", style::amount(gap, "m")),
        Jointed(_) => "a joint connects them, and does not have `collide` set".into(),
        NoCollider(it) | Disabled(it) | Loading(it) | Faulty(it, _) | Sensor(it) | Hook(it) => {
            (reason.to_string()).replacen(&it.to_string(), &data.name_of_entity(it), 1)
        }
        _ => reason.to_string(),
    }
}
