//! The skinned ragdoll that the selected body is a part of: each bone's mode, error and motor load.

use bevy::prelude::*;
use bevy_egui::egui::{Color32, Grid, Label, RichText, Sense, Ui};

use super::context::PanelData;
use super::style;
use crate::debug::draw::ragdolls::color_of;
use crate::{BoneMode, PhysicsWorld, SkinnedPart};

/// A longer name loses its start, where exporters put their prefixes.
const LONGEST_NAME: usize = 16;

pub fn show(ui: &mut Ui, data: &mut PanelData, selected: Entity) {
    let mut ragdolls = data.ragdolls.iter();
    let own = ragdolls.find(|it| it.parts().any(|it| it.1.body == selected));
    let Some(ragdoll) = own.cloned() else {
        return;
    };
    ui.separator();
    style::heading(ui, "Skinned ragdoll");
    Grid::new("bones").striped(true).show(ui, |ui| {
        for (title, hint) in [
            ("Bone", "Click one to select its body"),
            (
                "Mode",
                "During a blend, also how far it follows the animation",
            ),
            (
                "Error",
                "The angle between its body and the animation's target",
            ),
            (
                "Load",
                "How much of its motors' strength is in use. At 100% it gives way",
            ),
        ] {
            ui.weak(title).on_hover_text(hint);
        }
        ui.end_row();
        for (name, part) in ragdoll.parts() {
            let Some(id) = data.physics.body_id(part.body) else {
                continue;
            };
            let start = name.char_indices().rev().take(LONGEST_NAME).last();
            let mut text = RichText::new(&name[start.map_or(0, |it| it.0)..]);
            if part.body == selected {
                text = text.color(Color32::WHITE).underline();
            }
            let label = ui.add(Label::new(text).sense(Sense::click()));
            data.link_to_body(&label.on_hover_text(name), id);
            ui.colored_label(style::color(color_of(part)), mode(part));

            let pose = data.physics.shown().state.body(id).pose();
            let error = part
                .target
                .to_local(pose.relative_to(data.physics.origin()));
            let degrees = error.rotation.to_scaled_axis().length().to_degrees();
            if part.weight > 0.0 {
                let distance = style::millimetres(error.position.length());
                ui.label(format!("{degrees:.1}°")).on_hover_text(distance);
            }
            if let Some(load) = load(&data.physics, part).filter(|_| part.weight > 0.0) {
                let most = style::prefixed(part.max_torque, "N m");
                (ui.label(format!("{:.0}%", 100.0 * load))).on_hover_text(format!("Of {most}"));
            }
            ui.end_row();
        }
    });
}

fn mode(part: &SkinnedPart) -> String {
    let name = match part.mode {
        BoneMode::Animated => "animated",
        BoneMode::Powered => "powered",
        BoneMode::Limp => "limp",
    };
    if part.weight == 0.0 || part.weight == 1.0 {
        name.into()
    } else {
        format!("{name} {:.0}%", 100.0 * part.weight)
    }
}

/// Any torque beyond the motors' is borne by the joint's limits.
fn load(physics: &PhysicsWorld, part: &SkinnedPart) -> Option<f32> {
    let joint = physics
        .joint(part.joint)
        .filter(|_| part.max_torque > 0.0)?;
    let holding = part
        .parent
        .is_none()
        .then(|| joint.force.abs() / part.max_force);
    let turning = joint.torque.length() / part.max_torque;
    Some(
        turning
            .max(holding.unwrap_or_default().max_element())
            .min(1.0),
    )
}
