//! The recorded steps as a bar to scrub along.

use bevy_egui::egui::{
    CursorIcon, Rangef, Rect, Sense, Stroke, Ui, WidgetInfo, pos2, remap_clamp, vec2,
};

use super::{Desk, style};

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some((history, steps)) = desk.history.as_ref().and_then(|it| Some((it, it.steps()?)))
    else {
        ui.weak("No steps are recorded.");
        return;
    };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::DRAG);
    let (newest, shown) = (*steps.end(), desk.physics.steps());
    response.widget_info(|| WidgetInfo::slider(true, shown as f64, "Timeline"));

    // Counted back from the newest step, which keeps the numbers small enough for an `f32`.
    let span = Rangef::new(-((newest - steps.start()).max(1) as f32), 0.0);
    let track = rect.shrink2(vec2(6.0, 5.0));
    let x_of =
        |step: u64| remap_clamp(-(newest.saturating_sub(step) as f32), span, track.x_range());
    let step_at =
        |x: f32| newest.saturating_sub(-remap_clamp(x, track.x_range(), span).round() as u64);
    let between =
        |from: u64, to: u64| Rect::from_x_y_ranges(x_of(from)..=x_of(to), track.y_range());

    let (painter, origin) = (ui.painter(), history.branched_at());
    painter.rect_filled(track, 3, ui.visuals().widgets.inactive.bg_fill);
    painter.rect_filled(
        between(*steps.start(), origin.unwrap_or(shown)),
        3,
        style::ACCENT.gamma_multiply(0.6),
    );
    if let Some(origin) = origin {
        painter.rect_filled(between(origin, shown), 0, style::SPECULATIVE);
        painter.vline(
            x_of(origin),
            rect.y_range(),
            Stroke::new(1.5, style::SPECULATIVE),
        );
    }
    let knob = origin.map_or(style::ACCENT, |_| style::SPECULATIVE);
    painter.circle_filled(pos2(x_of(shown), track.center().y), 6.0, knob);

    if let Some(step) = response.interact_pointer_pos().map(|at| step_at(at.x)) {
        if step != shown || !desk.control.is_paused() {
            desk.control.scrub_to(step);
        }
    } else if let Some(step) = response.hover_pos().map(|at| step_at(at.x)) {
        let seconds = (newest - step) as f32 * desk.physics.shown().state.settings().time_step;
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.on_hover_text(format!(
            "Drag to rewind: step {step}, {seconds:.2} s before the newest"
        ));
    }
}
