//! The small graphs, and the figures that are their legends.

use bevy_egui::egui::{Align, Color32, Layout, Ui};
use egui_plot::{GridInput, GridMark, Plot};

use super::style;

pub fn plot(name: &str, height: f32) -> Plot<'static> {
    let plot = Plot::new(name)
        .height(height)
        .show_axes([false, true])
        .show_grid([false, true])
        .grid_color(Color32::from_gray(0x44));
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false);
    let plot = plot.allow_axis_zoom_drag(false).show_x(false).show_y(false);
    plot.include_y(0.0)
        .y_axis_min_width(28.0)
        .y_grid_spacer(round_marks)
        .y_axis_formatter(|mark, _| (mark.value as f32).to_string())
        .set_margin_fraction([0.0, 0.08].into())
}

/// Marks zero, and the largest round number that fits. In such a short graph, egui would often label only zero.
fn round_marks(input: GridInput) -> Vec<GridMark> {
    let top = input.bounds.1;
    let decades = std::iter::successors(Some(1e-3), |decade| Some(10.0 * decade)).take(12);
    let round = decades.flat_map(|decade| [decade, 2.0 * decade, 5.0 * decade]);
    let highest = round.take_while(|&value| value <= 0.95 * top).last();
    let step_size = top;
    let values = [0.0].into_iter().chain(highest);
    values.map(|value| GridMark { value, step_size }).collect()
}

pub fn figure(ui: &mut Ui, color: Option<Color32>, title: &str, value: String) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if let Some(color) = color {
            style::swatch(ui, color);
        }
        let label = ui.label(title);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.strong(value).labelled_by(label.id)
        });
    });
}
