//! What the mouse and keys do.

use bevy_egui::egui::{Grid, Ui};

use super::style;
use crate::debug::inspector::{PhysicsInspector, keys::key_name};

pub fn show(ui: &mut Ui, inspector: &PhysicsInspector) {
    let keys = inspector.keys;
    let mouse = [
        ("Click", "Select a body or a contact point"),
        ("Drag a body", "Pull it on a spring, while running"),
        ("Drag an arrow", "Move the selected body"),
        ("Drag a ring", "Turn it"),
        ("Hold Ctrl", "Snap to 0.1 m or 15°"),
        ("Drag a panel", "Move it out of the way"),
    ];
    let keys = [
        (keys.pause, "Pause or resume"),
        (keys.step, "Simulate one step"),
        (keys.previous_frame, "The recorded frame before"),
        (keys.next_frame, "The recorded frame after"),
        (keys.slower, "Slower"),
        (keys.faster, "Faster"),
        (keys.wireframe, "Wireframe"),
        (keys.contacts, "Every body's contacts"),
        (keys.deselect, "Deselect"),
        (keys.toggle, "Close or open the debugger"),
    ];
    let mouse = inspector.viewer_controls.iter().chain(&mouse);
    let mouse = mouse.map(|&(gesture, effect)| (gesture.to_owned(), effect));
    let keys = keys.map(|(key, effect)| (key_name(key), effect));
    Grid::new("help").show(ui, |ui| {
        for (input, effect) in mouse.chain(keys) {
            ui.colored_label(style::ACCENT, input);
            ui.label(effect);
            ui.end_row();
        }
    });
}
