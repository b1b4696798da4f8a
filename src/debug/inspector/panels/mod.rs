//! The panels: tabs at the left, the selected body at the right, and the timeline along the bottom.
//!
//! They float and can be dragged, so they take no room from a game's own side panels.

mod auto_pause;
mod bodies;
mod body;
mod buoyancy;
mod contacts;
pub mod context;
mod draw;
mod energy;
mod fields;
mod graph;
mod help;
mod history;
mod integrator;
mod joints;
mod load_legend;
mod matter;
mod performance;
#[cfg(feature = "gltf")]
mod ragdoll;
mod scene_file;
mod style;
mod timeline;
mod transport;
mod vehicle;
pub mod why_not;
mod worlds;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Ui};
use bevy_egui::{EguiContext, PrimaryEguiContext};

use super::InspectorTab;
use crate::debug::DebugSelection;
use crate::why_not_colliding;
use context::PanelData;
use why_not::Answer;

const TABS_WIDTH: f32 = 350.0;
const BODY_WIDTH: f32 = 280.0;
const LEGEND_WIDTH: f32 = 260.0;
/// The height that the tabs' header and the timeline need.
const RESERVED_HEIGHT: f32 = 170.0;

/// What the panels remember between frames.
#[derive(Resource, Default)]
pub struct Panels {
    bodies: bodies::List,
    contacts: contacts::Tree,
    answer: Option<why_not::Answer>,
    /// Text is being typed into one of them.
    pub has_keyboard: bool,
}

pub fn show(
    mut context: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    mut panels: ResMut<Panels>,
    mut data: PanelData,
) {
    let (context, data) = (&*context.get_mut(), &mut data);
    let room = context.content_rect().size();
    let height = (room.y - RESERVED_HEIGHT).max(100.0);
    data.mouse.hovered_row = None;
    let tabs = style::panel(context, "tabs", Align2::LEFT_TOP, TABS_WIDTH, |ui| {
        worlds::show(ui, data);
        let height = (height - ui.min_rect().height()).max(100.0);
        tabs(ui, data, &mut panels, height);
    });
    let body = data.selection.body.map(|entity| {
        style::panel(context, "body", Align2::RIGHT_TOP, BODY_WIDTH, |ui| {
            body::show(ui, data, entity, panels.answer.as_ref(), height);
        })
    });
    panels.has_keyboard = layer_typed_in(context).is_some_and(|it| it == tabs || Some(it) == body);
    if data.draw.joint_loads {
        style::panel(context, "loads", Align2::CENTER_TOP, LEGEND_WIDTH, |ui| {
            load_legend::show(ui, data)
        });
    }
    let width = (room.x - 2.0 * TABS_WIDTH - 80.0).clamp(560.0, 800.0);
    style::panel(context, "transport", Align2::CENTER_BOTTOM, width, |ui| {
        transport::show(ui, data);
    });
}

fn layer_typed_in(context: &egui::Context) -> Option<egui::LayerId> {
    let focused = context.memory(|memory| memory.focused())?;
    let layer = context.read_response(focused)?.layer_id;
    context.text_edit_focused().then_some(layer)
}

fn tabs(ui: &mut Ui, data: &mut PanelData, panels: &mut Panels, height: f32) {
    use InspectorTab::*;
    let headers = [
        (Bodies, "Bodies", "Find a body by its name"),
        (Contacts, "Contacts", "Pairs, manifolds and points"),
        (Draw, "Draw", "What is drawn in the scene"),
        (
            Performance,
            "Performance",
            "Frame rate, CPU load and each stage's time",
        ),
        (Energy, "Energy", "The world's energy, step by step"),
        (
            History,
            "History",
            "How much is recorded, and when to pause",
        ),
        (Help, "?", "The mouse and keys"),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (tab, title, hint) in headers {
            let is_open = data.inspector.tab == Some(tab);
            if ui
                .selectable_label(is_open, title)
                .on_hover_text(hint)
                .clicked()
            {
                data.inspector.tab = (!is_open).then_some(tab);
            }
        }
    });
    let Some(tab) = data.inspector.tab else {
        if data.selection.body.is_none() {
            ui.weak("Click a body to inspect it, or drag it to pull it about.");
        }
        return;
    };
    ui.separator();
    ui.push_id(tab as u8, |ui| match tab {
        Bodies => panels.bodies.show(ui, data, height),
        Contacts => panels.contacts.show(ui, data, height),
        Draw => style::scrolling(ui, height, |ui| draw::show(ui, data)),
        Performance => style::scrolling(ui, height, |ui| performance::show(ui, data)),
        Energy => style::scrolling(ui, height, |ui| energy::show(ui, data)),
        History => style::scrolling(ui, height, |ui| history::show(ui, data)),
        Help => style::scrolling(ui, height, |ui| help::show(ui, &data.inspector)),
    });
}

/// The answer needs the whole world, which the panels' system cannot have.
pub fn answer(world: &mut World) {
    let selection = world.resource::<DebugSelection>();
    let answer = selection.body.zip(selection.other).map(|(a, b)| Answer {
        pair: [a, b],
        reason: why_not_colliding(world, a, b),
    });
    world.resource_mut::<Panels>().answer = answer;
}
