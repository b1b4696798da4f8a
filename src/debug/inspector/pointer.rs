//! Decides whether the mouse is on a panel or on the scene, and hides a panel's input from the game.
//!
//! `EguiWantsInput` cannot do that: it is a frame late, and ignores side panels. So this uses what egui has painted,
//! and where the pointer was at each press.

use bevy::ecs::system::SystemParam;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseWheel};
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, PrimaryWindow, WindowEvent};
use bevy_egui::egui::Shape;
use bevy_egui::{EguiFullOutput, PrimaryEguiContext};

use super::PhysicsInspector;

/// A fainter fill is a tint over the scene, and lets clicks through.
const LEAST_PANEL_ALPHA: u8 = 128;

/// Positions are in the primary window's logical pixels.
#[derive(Resource, Default)]
pub struct Pointer {
    /// What the left button did to the scene in this frame, in order.
    pub gestures: Vec<Gesture>,
    position: Option<Vec2>,
    panels: Vec<Rect>,
}

#[derive(Clone, Copy)]
pub enum Gesture {
    Press(Vec2),
    Move(Vec2),
    Release,
}

impl Pointer {
    /// Where it is, unless that is on a panel or outside the window.
    pub fn on_scene(&self) -> Option<Vec2> {
        self.position.filter(|_| !self.is_on_panel())
    }

    fn is_on_panel(&self) -> bool {
        let covers = |position| self.panels.iter().any(|panel| panel.contains(position));
        self.position.is_some_and(covers)
    }
}

pub fn note_panels(
    outputs: Query<&EguiFullOutput, With<PrimaryEguiContext>>,
    window: Single<&Window, With<PrimaryWindow>>,
    mut pointer: ResMut<Pointer>,
) {
    pointer.panels.clear();
    for output in outputs.iter().filter_map(|output| output.0.as_ref()) {
        let scale = output.pixels_per_point / window.scale_factor();
        for clipped in &output.shapes {
            visit_fills(&clipped.shape, &mut |rect| {
                let rect = rect.intersect(clipped.clip_rect) * scale;
                pointer.panels.push(Rect {
                    min: vec2(rect.min.x, rect.min.y),
                    max: vec2(rect.max.x, rect.max.y),
                });
            });
        }
    }
}

fn visit_fills(shape: &Shape, visit: &mut impl FnMut(bevy_egui::egui::Rect)) {
    match shape {
        Shape::Rect(filled) if filled.fill.a() >= LEAST_PANEL_ALPHA => visit(filled.rect),
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| visit_fills(shape, visit)),
        _ => {}
    }
}

/// Where a game reads the mouse.
#[derive(SystemParam)]
pub struct GameInput<'w> {
    buttons: ResMut<'w, ButtonInput<MouseButton>>,
    clicks: ResMut<'w, Messages<MouseButtonInput>>,
    scroll: ResMut<'w, AccumulatedMouseScroll>,
    turns: ResMut<'w, Messages<MouseWheel>>,
}

/// Whether the game has captured the mouse to aim or steer. Its clicks then go only to the game.
fn is_captured(cursor: &CursorOptions) -> bool {
    match cursor.grab_mode {
        CursorGrabMode::None => false,
        CursorGrabMode::Confined => !cursor.visible,
        CursorGrabMode::Locked => true,
    }
}

pub fn route_pointer(
    mut events: MessageReader<WindowEvent>,
    window: Single<(Entity, &CursorOptions), With<PrimaryWindow>>,
    inspector: Res<PhysicsInspector>,
    mut pointer: ResMut<Pointer>,
    mut game: If<GameInput>,
) {
    let (window, cursor) = *window;
    pointer.gestures.clear();
    if is_captured(cursor) {
        events.clear();
        pointer.position = None;
        pointer.gestures.push(Gesture::Release);
    }
    for event in events.read() {
        match event {
            WindowEvent::CursorMoved(moved) if moved.window == window => {
                pointer.position = Some(moved.position);
                pointer.gestures.push(Gesture::Move(moved.position));
            }
            WindowEvent::CursorMoved(_) | WindowEvent::CursorLeft(_) => pointer.position = None,
            _ if !inspector.open => {}
            WindowEvent::MouseWheel(_) if pointer.is_on_panel() => {
                game.scroll.delta = Vec2::ZERO;
                game.turns.clear();
            }
            WindowEvent::MouseButtonInput(click)
                if click.state.is_pressed() && pointer.is_on_panel() =>
            {
                game.buttons.reset(click.button);
                game.clicks.clear();
            }
            WindowEvent::MouseButtonInput(click) if click.button == MouseButton::Left => {
                let position = pointer.position.filter(|_| click.state.is_pressed());
                pointer
                    .gestures
                    .push(position.map_or(Gesture::Release, Gesture::Press));
            }
            // The button may come up where this window cannot see it.
            WindowEvent::WindowFocused(focus) if !focus.focused => {
                pointer.gestures.push(Gesture::Release)
            }
            _ => {}
        }
    }
}
