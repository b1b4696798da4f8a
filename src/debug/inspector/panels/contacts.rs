//! The hit tree: pairs of bodies, their manifolds, and those manifolds' points.
//!
//! The tree is flattened into rows of one height, so that only those in view are laid out.

use std::collections::HashSet;

use bevy_egui::egui::{Grid, Ui};

use super::context::PanelData;
use super::style;
use crate::SubShape;
use crate::debug::selection::Contact;
use crate::simulation::BodyId;
use crate::simulation::inspect::{ManifoldKey, ManifoldView, PointView, Source};

const INDENT: f32 = 16.0;
/// The height that the switches above the tree and the details below it need.
const RESERVED_HEIGHT: f32 = 270.0;

#[derive(Default)]
pub struct Tree {
    /// Lists every pair even though a body is selected.
    lists_all: bool,
    open: HashSet<[BodyId; 2]>,
    /// The selected contact whose branch has been opened and scrolled to.
    revealed: Option<Contact>,
}

#[derive(Clone, Copy, PartialEq)]
enum Row<'a> {
    Pair(&'a [ManifoldKey]),
    Contact(Contact),
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, data: &mut PanelData, height: f32) {
        let (simulation, selected) = (data.physics.shown(), data.selection.contact);
        let body = data.selection.body_id(&data.physics);
        let mut keys: Vec<_> = match body.filter(|_| !self.lists_all) {
            Some(body) => simulation.manifolds_of(body).collect(),
            None => simulation.manifolds().collect(),
        };
        keys.sort_unstable();
        self.switches(ui, data, keys.len(), body.is_some());

        let to_reveal = selected.filter(|_| self.revealed != selected);
        self.revealed = selected;
        self.open
            .extend(to_reveal.map(|contact| contact.manifold.bodies));
        let rows = self.rows(data, &keys);
        let height = (height - RESERVED_HEIGHT).max(100.0);
        let mut area = style::scroll_area(height);
        if let Some(index) =
            to_reveal.and_then(|it| rows.iter().position(|&row| row == Row::Contact(it)))
        {
            area = area.vertical_scroll_offset(style::offset_of_row(ui, index, height));
        }
        area.show_rows(ui, style::ROW_HEIGHT, rows.len(), |ui, range| {
            for &row in &rows[range] {
                ui.horizontal(|ui| match row {
                    Row::Pair(keys) => self.pair(ui, data, keys),
                    Row::Contact(contact) => self.contact(ui, data, contact),
                });
            }
        });
        details(ui, data);
    }

    fn switches(&mut self, ui: &mut Ui, data: &mut PanelData, count: usize, has_body: bool) {
        ui.horizontal(|ui| {
            if has_body {
                ui.selectable_value(&mut self.lists_all, false, "Selected body");
                ui.selectable_value(&mut self.lists_all, true, "All bodies");
            }
            ui.weak(style::counted(count, "manifold", "manifolds"));
        });
        if data.selection.isolated.is_some() {
            ui.horizontal(|ui| {
                ui.colored_label(style::WARNING, "One manifold is isolated.");
                if ui.button("Draw all").clicked() {
                    data.selection.isolated = None;
                }
            });
        }
    }

    fn rows<'a>(&self, data: &PanelData, keys: &'a [ManifoldKey]) -> Vec<Row<'a>> {
        let mut rows = Vec::new();
        for pair in keys.chunk_by(|a, b| a.bodies == b.bodies) {
            rows.push(Row::Pair(pair));
            if self.open.contains(&pair[0].bodies) {
                for view in views(data, pair) {
                    let points = [None].into_iter().chain((0..view.points.len()).map(Some));
                    rows.extend(points.map(|point| {
                        Row::Contact(Contact {
                            manifold: view.key,
                            point,
                        })
                    }));
                }
            }
        }
        rows
    }

    fn pair(&mut self, ui: &mut Ui, data: &mut PanelData, keys: &[ManifoldKey]) {
        let bodies = keys[0].bodies;
        let [a, b] = bodies.map(|id| data.name_of(id));
        let arrow = if self.open.contains(&bodies) {
            "⏷"
        } else {
            "⏵"
        };
        let impulse: f32 = views(data, keys).map(|view| impulse(&view)).sum();
        let row = style::row(
            ui,
            false,
            &format!("{arrow} {a} and {b}"),
            &style::amount(impulse, "N·s"),
        );
        if row.hovered() {
            let (selected, state) = (
                data.selection.body_id(&data.physics),
                &data.physics.shown().state,
            );
            let others = bodies.into_iter().filter(|&id| Some(id) != selected);
            // A whole level's outline would bury the contact.
            let others = others.filter(|&id| !state.body(id).is_static());
            data.mouse.hovered_row = others.max_by_key(|&id| state.body(id).is_dynamic());
        }
        if row.clicked() && !self.open.remove(&bodies) {
            self.open.insert(bodies);
        }
    }

    fn contact(&mut self, ui: &mut Ui, data: &mut PanelData, contact: Contact) {
        let Some(view) = data.physics.shown().manifold(contact.manifold) else {
            return;
        };
        ui.add_space(INDENT * if contact.point.is_some() { 2.0 } else { 1.0 });
        let (title, detail) = match contact.point {
            Some(index) => {
                let PointView { depth, impulse, .. } = view.points[index];
                let detail = format!(
                    "{}   {}",
                    style::millimetres(depth),
                    style::amount(impulse, "N·s")
                );
                (format!("Point {}", index + 1), detail)
            }
            None => {
                let points = style::counted(view.points.len(), "point", "points");
                let time = view
                    .time_of_impact
                    .map(|time| format!("CCD at {}", milliseconds(time)));
                (title(&view), time.unwrap_or(points))
            }
        };
        let is_selected = data.selection.contact == Some(contact);
        if style::row(ui, is_selected, &title, &detail).clicked() {
            data.selection.contact = (!is_selected).then_some(contact);
            self.revealed = data.selection.contact;
        }
    }
}

fn views(data: &PanelData, keys: &[ManifoldKey]) -> impl Iterator<Item = ManifoldView> {
    keys.iter()
        .filter_map(|&key| data.physics.shown().manifold(key))
}

fn title(view: &ManifoldView) -> String {
    match view.key.source {
        Source::Parts(_, None) => "Manifold".into(),
        Source::Parts(_, Some(_)) => format!("Manifold on {}", view.points[0].sub_shapes[1]),
        Source::Impact(_) => "Impact".into(),
    }
}

fn impulse(view: &ManifoldView) -> f32 {
    view.points.iter().map(|point| point.impulse).sum()
}

fn milliseconds(seconds: f32) -> String {
    format!("{:.2} ms", 1e3 * seconds)
}

fn details(ui: &mut Ui, data: &mut PanelData) {
    ui.separator();
    let Some(contact) = data.selection.contact else {
        ui.weak("Open a pair, or click a red point in the scene.");
        return;
    };
    let Some(view) = data.physics.shown().manifold(contact.manifold) else {
        ui.weak("The selected contact is not in this frame.");
        return;
    };
    ui.horizontal(|ui| {
        let mut is_isolated = data.selection.isolated == Some(view.key);
        if ui
            .checkbox(&mut is_isolated, "Isolate")
            .on_hover_text("Draw no other manifold")
            .changed()
        {
            data.selection.isolated = is_isolated.then_some(view.key);
        }
        super::draw::wireframe_switch(ui, data);
    });
    let (pushed, normal) = data.physics.shown().push_of(&view);
    let normal = (
        "Normal",
        format!("{} on {}", style::triple(normal), data.name_of(pushed)),
        "The way that body is pushed",
    );
    let [first, second] = view.bodies.map(|id| data.name_of(id));
    let point = contact.point.and_then(|index| view.points.get(index));
    Grid::new("details")
        .num_columns(2)
        .min_row_height(14.0)
        .show(ui, |ui| {
            let bodies = (
                "Bodies",
                format!("{first} / {second}"),
                "The one with the smaller shape first",
            );
            for (title, value, hint) in [bodies, normal].into_iter().chain(facts(&view, point)) {
                ui.weak(title).on_hover_text(hint);
                ui.add(bevy_egui::egui::Label::new(value).truncate());
                ui.end_row();
            }
        });
}

/// Titles, values and explanations.
fn facts(
    view: &ManifoldView,
    point: Option<&PointView>,
) -> Vec<(&'static str, String, &'static str)> {
    const DEPTH: &str = "When the step began. Below zero it is a gap that the solver is watching";
    const IMPULSE: &str = "The total over the step";
    let mut facts = Vec::new();
    if let Some(point) = point {
        facts.push((
            "Position",
            format!("{} m", style::triple(point.position)),
            "On the first body",
        ));
        facts.push(("Depth", style::millimetres(point.depth), DEPTH));
        facts.push((
            "Normal impulse",
            style::amount(point.impulse, "N·s"),
            IMPULSE,
        ));
        let [first, second] = point.sub_shapes;
        if [first, second] != [SubShape::WHOLE; 2] {
            let hint = "Where it is on the first collider, and on the second";
            facts.push(("On", format!("{first} / {second}"), hint));
        }
        let hint = "What meets here, of the first shape and of the second";
        facts.extend(
            point
                .features
                .map(|features| ("Features", features.to_string(), hint)),
        );
    } else {
        let deepest = view
            .points
            .iter()
            .map(|point| point.depth)
            .fold(f32::MIN, f32::max);
        facts.push(("Deepest", style::millimetres(deepest), DEPTH));
        facts.push((
            "Normal impulse",
            style::amount(impulse(view), "N·s"),
            IMPULSE,
        ));
    }
    let (friction, twist) = view.friction_impulses;
    let value = format!(
        "{}, twist {}",
        style::amount(friction, "N·s"),
        style::amount(twist, "N·m·s")
    );
    facts.push((
        "Friction impulse",
        value,
        "Of the whole manifold, at its centre",
    ));
    let time = view.time_of_impact.map(milliseconds);
    facts.extend(time.map(|time| ("Time of impact", time, "Into the step, as CCD found it")));
    facts
}
