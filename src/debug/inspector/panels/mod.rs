//! The panels: tabs at the left, the selected body at the right, and the timeline along the bottom.
//!
//! They float and can be dragged, so they take no room from a game's own side panels.

mod auto_pause;
mod bodies;
mod body;
mod contacts;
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
pub mod scene_file;
mod style;
mod timeline;
mod transport;
pub mod why_not;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_egui::egui::{self, Align2, Ui};
use bevy_egui::{EguiContext, PrimaryEguiContext};

use super::monitor::Monitor;
use super::mouse::Mouse;
use super::{InspectorTab, PhysicsInspector};
use crate::debug::draw::loads::LoadScale;
use crate::debug::{DebugDraw, DebugSelection};
use crate::geometry::Convex;
use crate::simulation::BodyId;
use crate::{AutoPause, PhysicsControl, PhysicsHistory, PhysicsWorld};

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

/// All that the panels show and change.
#[derive(SystemParam)]
pub struct Desk<'w, 's> {
    physics: Res<'w, PhysicsWorld>,
    control: ResMut<'w, PhysicsControl>,
    settings: ResMut<'w, crate::PhysicsSettings>,
    history: Option<ResMut<'w, PhysicsHistory>>,
    auto_pause: Option<Res<'w, AutoPause>>,
    saved: Option<Res<'w, history::Saved>>,
    inspector: ResMut<'w, PhysicsInspector>,
    selection: ResMut<'w, DebugSelection>,
    draw: ResMut<'w, DebugDraw>,
    load_scale: Res<'w, LoadScale>,
    mouse: ResMut<'w, Mouse>,
    monitor: Res<'w, Monitor>,
    adapter: Option<Res<'w, RenderAdapterInfo>>,
    names: Query<'w, 's, &'static Name>,
    scene_files: scene_file::SceneFiles<'w, 's>,
    commands: Commands<'w, 's>,
}

pub fn show(
    mut context: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    mut panels: ResMut<Panels>,
    mut desk: Desk,
) {
    let (context, desk) = (&*context.get_mut(), &mut desk);
    let room = context.content_rect().size();
    let height = (room.y - RESERVED_HEIGHT).max(100.0);
    desk.mouse.hovered_row = None;
    let tabs = style::panel(context, "tabs", Align2::LEFT_TOP, TABS_WIDTH, |ui| {
        tabs(ui, desk, &mut panels, height);
    });
    let body = desk.selection.body.map(|entity| {
        style::panel(context, "body", Align2::RIGHT_TOP, BODY_WIDTH, |ui| {
            body::show(ui, desk, entity, panels.answer.as_ref(), height);
        })
    });
    panels.has_keyboard = layer_typed_in(context).is_some_and(|it| it == tabs || Some(it) == body);
    if desk.draw.joint_loads {
        style::panel(context, "loads", Align2::CENTER_TOP, LEGEND_WIDTH, |ui| {
            load_legend::show(ui, desk)
        });
    }
    let width = (room.x - 2.0 * TABS_WIDTH - 80.0).clamp(560.0, 800.0);
    style::panel(context, "transport", Align2::CENTER_BOTTOM, width, |ui| {
        transport::show(ui, desk);
    });
}

fn layer_typed_in(context: &egui::Context) -> Option<egui::LayerId> {
    let focused = context.memory(|memory| memory.focused())?;
    let layer = context.read_response(focused)?.layer_id;
    context.text_edit_focused().then_some(layer)
}

fn tabs(ui: &mut Ui, desk: &mut Desk, panels: &mut Panels, height: f32) {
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
            let is_open = desk.inspector.tab == Some(tab);
            if ui
                .selectable_label(is_open, title)
                .on_hover_text(hint)
                .clicked()
            {
                desk.inspector.tab = (!is_open).then_some(tab);
            }
        }
    });
    let Some(tab) = desk.inspector.tab else {
        if desk.selection.body.is_none() {
            ui.weak("Click a body to inspect it, or drag it to pull it about.");
        }
        return;
    };
    ui.separator();
    ui.push_id(tab as u8, |ui| match tab {
        Bodies => panels.bodies.show(ui, desk, height),
        Contacts => panels.contacts.show(ui, desk, height),
        Draw => style::scrolling(ui, height, |ui| draw::show(ui, desk)),
        Performance => style::scrolling(ui, height, |ui| performance::show(ui, desk)),
        Energy => style::scrolling(ui, height, |ui| energy::show(ui, desk)),
        History => style::scrolling(ui, height, |ui| history::show(ui, desk)),
        Help => style::scrolling(ui, height, |ui| help::show(ui, &desk.inspector)),
    });
}

impl Desk<'_, '_> {
    /// A body's `Name`, or else its shape and its entity.
    fn name_of(&self, id: BodyId) -> String {
        match self.physics.body_entity(id) {
            Some(entity) => match self.names.get(entity) {
                Ok(name) => name.to_string(),
                Err(_) => format!("{} {entity}", self.shape_of(id)),
            },
            None => format!("{} (despawned since)", self.shape_of(id)),
        }
    }

    fn name_of_entity(&self, entity: Entity) -> String {
        match (self.physics.body_id(entity), self.names.get(entity)) {
            (Some(id), _) => self.name_of(id),
            (None, Ok(name)) => name.to_string(),
            (None, Err(_)) => format!("entity {entity}"),
        }
    }

    fn shape_of(&self, id: BodyId) -> &'static str {
        let simulation = self.physics.shown();
        let mut parts = simulation.parts_of(id).map(|part| simulation.part(part));
        let Some(part) = parts.next() else {
            return "body";
        };
        match part.shape {
            _ if parts.next().is_some() => "compound",
            _ if part.mesh.is_some() => "mesh",
            Convex::Sphere { .. } => "sphere",
            Convex::Cuboid { .. } => "cuboid",
            Convex::Capsule { .. } => "capsule",
            Convex::Cylinder { .. } => "cylinder",
            Convex::Hull(_) => "hull",
            Convex::Triangle(_) => "triangle",
            Convex::HalfSpace => "half-space",
        }
    }

    /// Makes a widget stand for a body: pointing at it outlines the body, and a click selects it.
    fn link_to_body(&mut self, widget: &egui::Response, id: BodyId) {
        if widget.hovered() {
            self.mouse.hovered_row = Some(id);
        }
        if let Some(entity) = self.physics.body_entity(id).filter(|_| widget.clicked()) {
            self.selection.select(Some(entity));
        }
    }
}
