//! The searchable list of bodies. Only the rows in view are laid out.

use bevy_egui::egui::{TextEdit, Ui};

use super::context::PanelData;
use super::style;
use crate::simulation::{BodyId, BodyKind, State};

/// Searching every name is too slow for each frame, and names and sleep seldom change.
const SECONDS_BETWEEN_SEARCHES: f64 = 0.5;

#[derive(Default)]
pub struct List {
    search: String,
    found: Vec<BodyId>,
    /// The time of the last search, the body count then, and the step if physics was paused.
    found_in: Option<(f64, (usize, Option<u64>))>,
    /// The selected body that the list has been scrolled to.
    revealed: Option<BodyId>,
}

impl List {
    pub fn show(&mut self, ui: &mut Ui, data: &mut PanelData, height: f32) {
        let search = TextEdit::singleline(&mut self.search).desired_width(f32::INFINITY);
        if ui
            .add(search.hint_text("Search by name, shape, kind or \"asleep\""))
            .changed()
        {
            self.found_in = None;
        }
        let total = data.physics.shown().counts().bodies;
        self.refresh(data, total, ui.input(|input| input.time));
        let (found, total) = (
            style::grouped(self.found.len()),
            style::counted(total, "body", "bodies"),
        );
        ui.weak(format!("{found} of {total}"));

        let height = (height - 40.0).min(360.0);
        let mut area = style::scroll_area(height);
        let selected = data.selection.body_id(&data.physics);
        if std::mem::replace(&mut self.revealed, selected) != selected
            && let Some(index) = selected.and_then(|id| self.found.binary_search(&id).ok())
        {
            area = area.vertical_scroll_offset(style::offset_of_row(ui, index, height));
        }
        area.show_rows(ui, style::ROW_HEIGHT, self.found.len(), |ui, rows| {
            for &id in &self.found[rows] {
                let simulation = data.physics.shown();
                if simulation.holds(id) {
                    let row = style::row(
                        ui,
                        Some(id) == selected,
                        &data.name_of(id),
                        condition(&simulation.state, id),
                    );
                    data.link_to_body(&row, id);
                    if row.clicked() {
                        self.revealed = Some(id);
                    }
                }
            }
        });
    }

    fn refresh(&mut self, data: &PanelData, total: usize, now: f64) {
        let frame = (
            total,
            data.control.is_paused().then(|| data.physics.steps()),
        );
        if self
            .found_in
            .is_some_and(|(then, old)| old == frame && now < then + SECONDS_BETWEEN_SEARCHES)
        {
            return;
        }
        self.found_in = Some((now, frame));
        let (simulation, search) = (data.physics.shown(), self.search.to_lowercase());
        let matches = |&id: &BodyId| {
            let (name, tags) = (
                data.name_of(id).to_lowercase(),
                [data.shape_of(id), condition(&simulation.state, id)],
            );
            let mut words = search.split_whitespace();
            words.all(|word| name.contains(word) || tags.contains(&word))
        };
        self.found.clear();
        self.found.extend(
            simulation
                .bodies()
                .filter(|id| search.is_empty() || matches(id)),
        );
    }
}

fn condition(state: &State, id: BodyId) -> &'static str {
    match state.body(id).def.kind {
        _ if state.is_asleep(id) => "asleep",
        BodyKind::Dynamic => "dynamic",
        BodyKind::Kinematic => "kinematic",
        BodyKind::Static => "static",
    }
}
