//! The graph of the world's energy.

use bevy_egui::egui::{Color32, Ui};
use egui_plot::{Line, VLine};

use super::context::PanelData;
use super::graph::{figure, plot};
use super::{auto_pause, style};
use crate::PhysicsEnergy;

/// The total comes first, so that it does not hide a part that equals it.
const CURVES: [(&str, Color32, f32); 4] = [
    ("Total", Color32::WHITE, 3.0),
    ("Kinetic", style::WARNING, 1.5),
    ("Gravitational", style::ACCENT, 1.5),
    ("Springs", style::LIVE, 1.5),
];

pub fn show(ui: &mut Ui, data: &mut PanelData) {
    let (samples, shown) = (&data.monitor.energies, data.physics.energy());
    // Potential energy has no natural zero, and measuring it from the origin could dwarf all changes.
    let heights = samples.iter().map(|(_, energy)| energy.gravitational);
    let lowest = heights.reduce(f64::min).unwrap_or(shown.gravitational);
    let values = |energy: &PhysicsEnergy| {
        [
            energy.total() - lowest,
            energy.kinetic,
            energy.gravitational - lowest,
            energy.elastic,
        ]
    };
    let greatest = samples
        .iter()
        .map(|(_, energy)| values(energy)[0])
        .fold(0.0, f64::max);
    let (factor, prefix) = style::prefix_for(greatest as f32);

    ui.weak(format!(
        "In {prefix}J, over the last {}",
        style::counted(samples.len(), "step", "steps")
    ));
    plot("energy", 170.0).show(ui, |plot| {
        for (index, (title, color, width)) in CURVES.into_iter().enumerate() {
            let point = |(step, energy): &(u64, _)| {
                [*step as f64, values(energy)[index] / f64::from(factor)]
            };
            let points = Vec::from_iter(samples.iter().map(point));
            plot.line(Line::new(title, points).color(color).width(width));
        }
        if !data.physics.is_live() {
            plot.vline(VLine::new("shown", data.physics.steps() as f64).color(Color32::WHITE));
        }
    });
    for ((title, color, _), value) in CURVES.into_iter().zip(values(&shown)) {
        figure(ui, Some(color), title, style::prefixed(value as f32, "J"));
    }
    ui.weak("Gravitational energy counts from its lowest in the graph. The total should rise only by the work of motors, kinematic bodies and the game.");
    auto_pause::energy_trigger(ui, data);
}
