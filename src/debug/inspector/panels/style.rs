//! The look that the panels share. It is set on each panel, so the game's own egui keeps its style.

use bevy::color::{ColorToPacked, Srgba};
use bevy::math::DVec3;
use bevy_egui::egui::{
    Align2, Area, Button, Color32, Context, Frame, Id, LayerId, Response, RichText, ScrollArea,
    Sense, Stroke, Ui, Visuals, vec2,
};

use crate::debug::draw::palette;

pub const ACCENT: Color32 = Color32::from_rgb(0x5a, 0xa9, 0xff);
pub const LIVE: Color32 = Color32::from_rgb(0x62, 0xd0, 0x7c);
pub const WARNING: Color32 = Color32::from_rgb(0xff, 0xb4, 0x4a);
pub const SPECULATIVE: Color32 = Color32::from_rgb(0xc2, 0x9b, 0xff);
pub const ROW_HEIGHT: f32 = 18.0;
const MARGIN: f32 = 8.0;

pub fn panel(
    context: &Context,
    name: &str,
    corner: Align2,
    width: f32,
    contents: impl FnOnce(&mut Ui),
) -> LayerId {
    let home = corner.pos_in_rect(&context.content_rect().shrink(MARGIN));
    // The id includes the home position, so a panel goes back to its corner when the window is resized.
    let area = Area::new(Id::new(("impetus", name, home.x as i32, home.y as i32)));
    let area = area
        .pivot(corner)
        .default_pos(home)
        .movable(true)
        .fade_in(false);
    let layer = area.layer();
    area.show(context, |ui| {
        *ui.visuals_mut() = visuals();
        ui.style_mut().interaction.selectable_labels = false;
        Frame::new()
            .fill(Color32::from_rgb(0x1b, 0x1e, 0x24))
            .stroke(Stroke::new(1.0, Color32::from_gray(0x3c)))
            .corner_radius(6)
            .inner_margin(MARGIN)
            .show(ui, |ui| {
                ui.set_width(width);
                contents(ui);
            });
    });
    layer
}

fn visuals() -> Visuals {
    let mut visuals = Visuals::dark();
    visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(0xd0);
    visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(0xdc);
    visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(0x33, 0x38, 0x42);
    visuals.widgets.inactive.bg_fill = Color32::from_rgb(0x33, 0x38, 0x42);
    visuals.extreme_bg_color = Color32::from_rgb(0x12, 0x14, 0x19);
    visuals.weak_text_color = Some(Color32::from_gray(0x92));
    visuals
}

/// A list as tall as its contents, up to a height. A floating panel would otherwise never let it grow.
pub fn scroll_area(height: f32) -> ScrollArea {
    let area = ScrollArea::vertical().auto_shrink([false, true]);
    area.max_height(height).min_scrolled_height(height)
}

pub fn scrolling(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui)) {
    scroll_area(height).show(ui, contents);
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(title).color(ACCENT));
}

/// A row of a list, with a detail at its right.
pub fn row(ui: &mut Ui, is_selected: bool, title: &str, detail: &str) -> Response {
    let button = Button::selectable(is_selected, title).right_text(RichText::new(detail).weak());
    ui.add(
        button
            .truncate()
            .min_size(vec2(ui.available_width(), ROW_HEIGHT)),
    )
}

/// A square of the colour that something has in the scene or in a graph.
pub fn swatch(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(9.0, 9.0), Sense::hover());
    ui.painter().rect_filled(rect, 2, color);
}

pub fn color(color: Srgba) -> Color32 {
    let [red, green, blue] = color.to_u8_array_no_alpha();
    Color32::from_rgb(red, green, blue)
}

pub fn axis_color(axis: usize) -> Color32 {
    color(palette::AXES[axis])
}

/// Three significant digits and a unit, at any scale.
pub fn amount(value: f32, unit: &str) -> String {
    match value.abs() {
        size if size < 1e-9 => format!("0 {unit}"),
        size if !(1e-3..1e6).contains(&size) => format!("{value:.1e} {unit}"),
        size => {
            let decimals = [100.0, 10.0, 1.0, 0.1]
                .iter()
                .filter(|&&bound| size < bound)
                .count();
            format!("{value:.decimals$} {unit}")
        }
    }
}

/// Like `amount`, but with an SI prefix if the value is large.
pub fn prefixed(value: f32, unit: &str) -> String {
    let (factor, prefix) = prefix_for(value);
    amount(value / factor, &format!("{prefix}{unit}"))
}

/// The SI prefix that brings a large number under 1000, and its factor.
pub fn prefix_for(value: f32) -> (f32, &'static str) {
    let prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let fitting = prefixes
        .into_iter()
        .find(|&(factor, _)| value.abs() >= factor);
    fitting.unwrap_or((1.0, ""))
}

/// A value that rounds to zero loses its sign, which would only flicker.
pub fn three_decimals(value: f64) -> String {
    format!("{:.3}", if value.abs() < 5e-4 { 0.0 } else { value })
}

pub fn triple(vector: impl Into<DVec3>) -> String {
    vector.into().to_array().map(three_decimals).join(", ")
}

pub fn millimetres(metres: f32) -> String {
    format!("{:.2} mm", 1e3 * metres)
}

/// "1 pair", "20,000 pairs".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

pub fn grouped(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// The scroll offset that puts a row in the middle of a list.
pub fn offset_of_row(ui: &Ui, index: usize, height: f32) -> f32 {
    (index as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y) - 0.5 * height).max(0.0)
}
