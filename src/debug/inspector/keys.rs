//! The keys, and the controls that they share with the panels' buttons.

use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;

use super::state::PhysicsInspector;
use crate::debug::{DebugDraw, DebugSelection};
use crate::{PhysicsControl, PhysicsHistory, PhysicsWorld};

/// The speeds that the keys and the panel go through.
pub const SPEEDS: [f32; 6] = [0.02, 0.05, 0.1, 0.25, 0.5, 1.0];

pub fn follow_keys(
    mut presses: MessageReader<KeyboardInput>,
    egui: Option<Res<EguiWantsInput>>,
    (mut inspector, mut control): (ResMut<PhysicsInspector>, ResMut<PhysicsControl>),
    (mut draw, mut selection): (ResMut<DebugDraw>, ResMut<DebugSelection>),
    (physics, history): (Res<PhysicsWorld>, Option<Res<PhysicsHistory>>),
) {
    let is_typing = egui.is_some_and(|egui| egui.wants_any_keyboard_input());
    let (keys, mut frames) = (inspector.keys, 0);
    for press in presses.read().filter(|key| key.state.is_pressed()) {
        match press.key_code {
            key if key == keys.toggle && !press.repeat => inspector.open ^= true,
            _ if is_typing || !inspector.open => {}
            key if key == keys.step => control.step(),
            key if key == keys.previous_frame => frames -= 1,
            key if key == keys.next_frame => frames += 1,
            _ if press.repeat => {}
            key if key == keys.pause => toggle_pause(&mut control),
            key if key == keys.slower => shift_speed(&mut control, false),
            key if key == keys.faster => shift_speed(&mut control, true),
            key if key == keys.wireframe => draw.wireframe ^= true,
            key if key == keys.contacts => draw.all_contacts ^= true,
            key if key == keys.deselect => *selection = default(),
            _ => {}
        }
    }
    if frames != 0 && history.is_some() {
        control.scrub_to(physics.steps().saturating_add_signed(frames));
    }
}

/// Switches drawing on and off when the inspector opens and closes. It can still be switched separately in between.
pub fn draw_while_open(
    inspector: Res<PhysicsInspector>,
    mut draw: ResMut<DebugDraw>,
    mut was_closed: Local<bool>,
) {
    if std::mem::replace(&mut *was_closed, !inspector.open) == inspector.open {
        draw.enabled = inspector.open;
    }
}

pub fn toggle_pause(control: &mut PhysicsControl) {
    if control.is_paused() {
        control.resume();
    } else {
        control.pause();
    }
}

fn shift_speed(control: &mut PhysicsControl, faster: bool) {
    let (now, mut speeds) = (control.speed(), SPEEDS.into_iter());
    let next = if faster {
        speeds.find(|&speed| speed > now)
    } else {
        speeds.rfind(|&speed| speed < now)
    };
    control.set_speed(next.unwrap_or(now));
}

/// What is printed on a key of a US keyboard.
pub fn key_name(key: KeyCode) -> String {
    let name = format!("{key:?}");
    match key {
        KeyCode::Comma => ",",
        KeyCode::Period => ".",
        KeyCode::Minus => "-",
        KeyCode::Equal => "=",
        KeyCode::Escape => "Esc",
        _ => name.trim_start_matches("Key").trim_start_matches("Digit"),
    }
    .to_owned()
}
