//! The recorded steps as a bar to scrub along, under a graph that shows where something happened.

use std::ops::RangeInclusive;

use bevy_egui::egui::{
    Align2, Color32, CursorIcon, FontId, Id, Mesh, Painter, Pos2, Rangef, Rect, Sense, Stroke, Ui,
    WidgetInfo, pos2, remap_clamp, vec2,
};

use super::context::PanelData;
use super::style;
use crate::PhysicsHistory;

const HEIGHT: f32 = 44.0;
const KNOB_RADIUS: f32 = 6.0;
const TRACK_HEIGHT: f32 = 4.0;
/// In metres per second. A graph that was scaled to less would make a body at rest look busy.
const LEAST_TOP_SPEED: f32 = 0.1;

pub fn show(ui: &mut Ui, data: &mut PanelData) {
    let Some((history, steps)) = data.history.as_ref().and_then(|it| Some((it, it.steps()?)))
    else {
        ui.weak("No steps are recorded.");
        return;
    };
    // A fixed id keeps a drag alive while the notices above appear and disappear.
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
    let response = ui.interact(rect, Id::new("impetus timeline"), Sense::DRAG);
    let shown = data.physics.steps();
    response.widget_info(|| WidgetInfo::slider(true, shown as f64, "Timeline"));
    let scale = Scale {
        steps: steps.clone(),
        pixels: rect.x_range().shrink(KNOB_RADIUS),
    };
    let track_y = rect.bottom() - KNOB_RADIUS;
    let graph = Rect::from_x_y_ranges(scale.pixels, rect.top()..=track_y - 0.5 * TRACK_HEIGHT);
    let activity = Activity::of_selected_body(data, history)
        .or_else(|| Activity::of_contacts(data, &steps))
        .unwrap_or_else(|| Activity::of_awake_bodies(history, &steps));
    activity.paint(ui, graph, &scale);
    paint_track(ui, &scale, rect, shown, history.branched_at());

    // Egui sees no drag if the press and release fall in one frame, as most clicks do in a slow game.
    let is_clicked = ui.input(|input| input.pointer.primary_clicked());
    let held_at = (response.interact_pointer_pos()).or(response.hover_pos().filter(|_| is_clicked));
    if let Some(step) = held_at.map(|at| scale.step_at(at)) {
        if step != shown || !data.control.is_paused() {
            data.control.scrub_to(step);
        }
    } else if let Some(step) = response.hover_pos().map(|at| scale.step_at(at)) {
        let line = Stroke::new(1.0, ui.visuals().weak_text_color());
        ui.painter().vline(scale.x_of(step), graph.y_range(), line);
        let time_step = data.physics.shown().state.settings().time_step;
        let seconds = (steps.end() - step) as f32 * time_step;
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.on_hover_text(format!(
            "Drag to rewind: step {step}, {seconds:.2} s before the newest"
        ));
    }
}

/// Converts between steps and screen positions. It counts back from the newest step, which keeps the numbers small
/// enough for an `f32`.
struct Scale {
    steps: RangeInclusive<u64>,
    pixels: Rangef,
}

impl Scale {
    fn ages(&self) -> Rangef {
        let oldest = (self.steps.end() - self.steps.start()).max(1);
        Rangef::new(-(oldest as f32), 0.0)
    }

    fn x_of(&self, step: u64) -> f32 {
        let age = self.steps.end().saturating_sub(step);
        remap_clamp(-(age as f32), self.ages(), self.pixels)
    }

    fn step_at(&self, at: Pos2) -> u64 {
        let age = -remap_clamp(at.x, self.pixels, self.ages()).round();
        self.steps.end().saturating_sub(age as u64)
    }
}

fn paint_track(ui: &Ui, scale: &Scale, rect: Rect, shown: u64, branched_at: Option<u64>) {
    let (painter, y) = (ui.painter(), rect.bottom() - KNOB_RADIUS);
    let band = Rangef::point(y).expand(0.5 * TRACK_HEIGHT);
    let fill = |from: u64, to: u64, color: Color32| {
        let stretch = Rect::from_x_y_ranges(scale.x_of(from)..=scale.x_of(to), band);
        painter.rect_filled(stretch, 2, color);
    };
    let (first, last) = scale.steps.clone().into_inner();
    fill(first, last, ui.visuals().widgets.inactive.bg_fill);
    fill(first, branched_at.unwrap_or(shown), style::ACCENT);
    if let Some(origin) = branched_at {
        fill(origin, shown, style::SPECULATIVE);
        let line = Stroke::new(1.0, style::SPECULATIVE);
        painter.vline(scale.x_of(origin), rect.top()..=y, line);
    }
    let knob = branched_at.map_or(style::ACCENT, |_| style::SPECULATIVE);
    painter.vline(scale.x_of(shown), rect.top()..=y, Stroke::new(1.5, knob));
    painter.circle_filled(pos2(scale.x_of(shown), y), KNOB_RADIUS, knob);
}

/// A number for each recorded step.
struct Activity {
    title: String,
    values: Vec<(u64, f32)>,
    /// The value at the top of the graph.
    top: f32,
    color: Color32,
}

impl Activity {
    fn of_selected_body(data: &PanelData, history: &PhysicsHistory) -> Option<Self> {
        let (physics, entity) = (&*data.physics, data.selection.body?);
        let state = &physics.shown().state;
        let body = Some(state.body(physics.body_id(entity)?)).filter(|it| !it.is_static())?;
        let center = body.origin.inverse().position;
        let steps = history.steps()?;
        let mut values: Vec<_> = steps.clone().skip(1).map(|step| (step, 0.0)).collect();
        for [(before, from), (step, to)] in history.recorded_path(physics, entity).array_windows() {
            if before + 1 == *step {
                let travel = (*from * center).distance(*to * center);
                values[(before - steps.start()) as usize].1 = travel / state.settings().time_step;
            }
        }
        let most = greatest(&values);
        Some(Self {
            title: format!("Its speed, up to {most:.2} m/s"),
            values,
            top: most.max(LEAST_TOP_SPEED),
            color: style::WARNING,
        })
    }

    fn of_contacts(data: &PanelData, steps: &RangeInclusive<u64>) -> Option<Self> {
        let recorded = data.monitor.steps.iter();
        let values: Vec<_> = recorded
            .filter(|(step, _)| steps.contains(step))
            .map(|(step, counts)| (*step, counts.manifolds as f32))
            .collect();
        // The monitor has no samples for the steps of an opened recording.
        (2 * values.len() >= steps.clone().count()).then(|| Self::of_counts("Manifolds", values))
    }

    fn of_awake_bodies(history: &PhysicsHistory, steps: &RangeInclusive<u64>) -> Self {
        let counts = steps
            .clone()
            .map(|step| (step, history.awake_bodies(step) as f32));
        Self::of_counts("Awake bodies", counts.collect())
    }

    fn of_counts(noun: &str, values: Vec<(u64, f32)>) -> Self {
        let most = greatest(&values);
        Self {
            title: format!("{noun}, up to {}", style::grouped(most as usize)),
            values,
            top: most.max(1.0),
            color: style::ACCENT,
        }
    }

    fn paint(&self, ui: &Ui, graph: Rect, scale: &Scale) {
        let font = FontId::proportional(11.0);
        let height = graph.height() - font.size - 3.0;
        let place = |&(step, value): &(u64, f32)| {
            pos2(scale.x_of(step), graph.bottom() - height * value / self.top)
        };
        let outline: Vec<_> = self.values.iter().map(place).collect();
        let (painter, weak) = (ui.painter(), ui.visuals().weak_text_color());
        let tint = self.color.gamma_multiply(0.15);
        fill_below(painter, &outline, graph.bottom(), tint);
        painter.line(outline, Stroke::new(1.0, self.color.gamma_multiply(0.8)));
        painter.text(graph.left_top(), Align2::LEFT_TOP, &self.title, font, weak);
    }
}

fn greatest(values: &[(u64, f32)]) -> f32 {
    values.iter().map(|(_, value)| *value).fold(0.0, f32::max)
}

fn fill_below(painter: &Painter, outline: &[Pos2], bottom: f32, color: Color32) {
    let mut mesh = Mesh::default();
    for point in outline {
        mesh.colored_vertex(*point, color);
        mesh.colored_vertex(pos2(point.x, bottom), color);
    }
    for last in 2..mesh.vertices.len() as u32 {
        mesh.add_triangle(last - 2, last - 1, last);
    }
    painter.add(mesh);
}
