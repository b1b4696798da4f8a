//! The choice of a world, and where its origin is.

use bevy_egui::egui::{ComboBox, Label, Ui};

use super::context::PanelData;
use super::style;
use crate::WorldId;
use crate::math::DVec3;

/// A game with one world, whose origin has not moved, sees nothing of this.
pub fn show(ui: &mut Ui, data: &mut PanelData) {
    let ids = Vec::from_iter(data.worlds.ids());
    if ids.len() > 1 {
        chooser(ui, data, &ids);
    }
    let origin = data.physics.origin();
    if origin != DVec3::ZERO {
        ui.horizontal(|ui| {
            ui.weak("Origin")
                .on_hover_text("The point of the world that each Transform is relative to");
            ui.add(Label::new(format!("{} m", style::triple(origin))).truncate());
        });
    }
}

fn chooser(ui: &mut Ui, data: &mut PanelData, ids: &[WorldId]) {
    let mut chosen = data.shown_world.0;
    let menu = ComboBox::from_label("World")
        .width(230.0)
        .truncate()
        .selected_text(name_of(data, chosen));
    menu.show_ui(ui, |ui| {
        for &id in ids {
            let bodies = data
                .worlds
                .get(id)
                .map_or(0, |it| it.shown().counts().bodies);
            let bodies = style::counted(bodies, "body", "bodies");
            ui.selectable_value(&mut chosen, id, format!("{}: {bodies}", name_of(data, id)));
        }
    });
    if chosen != data.shown_world.0 {
        data.shown_world.0 = chosen;
    }
}

fn name_of(data: &PanelData, id: WorldId) -> String {
    match id {
        WorldId::Main => "Main world".into(),
        WorldId::Separate(entity) => match data.names.get(entity) {
            Ok(name) => name.to_string(),
            Err(_) => format!("World {entity}"),
        },
    }
}
