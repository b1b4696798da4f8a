//! What the colours of loaded joints stand for.

use bevy_egui::egui::{Align, Align2, Layout, Mesh, Sense, Ui, UiBuilder, vec2};

use super::context::PanelData;
use super::style;
use crate::debug::draw::loads::{self, DECADES};

const BAR_HEIGHT: f32 = 10.0;
const BAR_STRIPS: u32 = 24;

pub fn show(ui: &mut Ui, data: &PanelData) {
    let scale = &data.load_scale;
    ui.spacing_mut().interact_size.y = 14.0;
    ui.horizontal(|ui| {
        ui.label("Joint force");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(format!("greatest {}", style::prefixed(scale.greatest, "N")));
        });
    });
    let marks = (0..=DECADES).rev().map(|decade| {
        let force = scale.top / 10_f32.powi(decade);
        let (factor, prefix) = style::prefix_for(1.001 * force);
        format!("{} {prefix}N", (1e3 * force / factor).round() / 1e3)
    });
    bar(ui, marks.collect());
    if scale.has_breakable {
        ui.label("Diamonds: share of the breaking load");
        bar(ui, ["0 %", "50 %", "100 %"].map(String::from).into());
    }
}

/// The colours, with marks below them at even spaces from end to end.
fn bar(ui: &mut Ui, marks: Vec<String>) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), BAR_HEIGHT), Sense::hover());
    let mut mesh = Mesh::default();
    for strip in 0..=BAR_STRIPS {
        let share = strip as f32 / BAR_STRIPS as f32;
        for side in [0.0, 1.0] {
            mesh.colored_vertex(
                rect.lerp_inside([share, side]),
                style::color(loads::color(share)),
            );
        }
    }
    (0..2 * BAR_STRIPS).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    ui.painter().add(mesh);

    let (row, _) = ui.allocate_exact_size(vec2(rect.width(), 14.0), Sense::hover());
    let last = marks.len() - 1;
    for (index, mark) in marks.into_iter().enumerate() {
        let align = match index {
            0 => Align::Min,
            _ if index == last => Align::Max,
            _ => Align::Center,
        };
        let at = row.lerp_inside([index as f32 / last as f32, 0.0]);
        let place = Align2([align, Align::Min]).anchor_size(at, vec2(70.0, row.height()));
        ui.new_child(
            UiBuilder::new()
                .max_rect(place)
                .layout(Layout::top_down(align)),
        )
        .label(mark);
    }
}
