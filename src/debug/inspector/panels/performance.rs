//! Graphs of the frame rate, the CPU load and each stage's time, and the size of the step's work.

use bevy_egui::egui::{Align, Color32, Layout, Ui};
use egui_plot::{FilledArea, GridInput, GridMark, Line, Plot, VLine};

use super::{Desk, integrator, style};
use crate::PhysicsDiagnostics;
use crate::debug::inspector::monitor::{FrameSample, Monitor, SECONDS};

/// In the order of [`PhysicsDiagnostics::stages`].
const STAGES: [(&str, Color32); 7] = [
    ("Prepare", Color32::from_rgb(0x8c, 0x96, 0xa6)),
    ("Integrate", Color32::from_rgb(0x62, 0xd0, 0x7c)),
    ("Broad phase", Color32::from_rgb(0xff, 0xb4, 0x4a)),
    ("Narrow phase", Color32::from_rgb(0xf0, 0x6a, 0x5e)),
    ("CCD", Color32::from_rgb(0xf2, 0x8f, 0xd0)),
    ("Solve", Color32::from_rgb(0x5a, 0xa9, 0xff)),
    ("Writeback", Color32::from_rgb(0x9b, 0x7f, 0xe6)),
];
/// While physics runs, the times in figures are means of this many steps, or they could not be read.
const STEPS_AVERAGED: usize = 30;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    ui.spacing_mut().interact_size.y = 14.0;
    ui.spacing_mut().item_spacing.x = 18.0;
    match &desk.adapter {
        Some(adapter) => ui.weak(format!("{:?} on {}", adapter.backend, adapter.name)),
        None => ui.weak("No graphics backend"),
    };
    frame_rate(ui, &desk.monitor);
    cpu_load(ui, &desk.monitor);
    stages(ui, desk);
    ui.separator();
    counts(ui, desk);
    ui.separator();
    integrator::of_world(ui, &mut desk.settings);
}

fn plot(name: &str, height: f32) -> Plot<'static> {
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

/// Zero, and the largest round number that fits. In so low a graph egui would often label only zero.
fn round_marks(input: GridInput) -> Vec<GridMark> {
    let top = input.bounds.1;
    let decades = std::iter::successors(Some(1e-3), |decade| Some(10.0 * decade)).take(12);
    let round = decades.flat_map(|decade| [decade, 2.0 * decade, 5.0 * decade]);
    let highest = round.take_while(|&value| value <= 0.95 * top).last();
    let step_size = top;
    let values = [0.0].into_iter().chain(highest);
    values.map(|value| GridMark { value, step_size }).collect()
}

/// Seconds before now along X.
fn series(monitor: &Monitor, value: impl Fn(&FrameSample) -> Option<f64>) -> Vec<[f64; 2]> {
    let now = monitor.frames.back().map_or(0.0, |frame| frame.time);
    let frames = monitor.frames.iter();
    frames
        .filter_map(|frame| Some([frame.time - now, value(frame)?]))
        .collect()
}

fn frame_rate(ui: &mut Ui, monitor: &Monitor) {
    let (mut frames, mut seconds) = (0.0, 0.0);
    for frame in monitor.frames.iter().rev() {
        (frames, seconds) = (frames + 1.0, seconds + frame.duration);
        if seconds > 0.5 {
            break;
        }
    }
    let rate = if frames > 0.0 { frames / seconds } else { 0.0 };
    figure(
        ui,
        Some(style::LIVE),
        "Frame rate",
        format!("{rate:.1} FPS"),
    );
    let line = Line::new("FPS", series(monitor, |frame| Some(frame.duration.recip())));
    plot("frame rate", 56.0)
        .include_x(-SECONDS)
        .show(ui, |plot| plot.line(line.color(style::LIVE)));
}

fn cpu_load(ui: &mut Ui, monitor: &Monitor) {
    let loads = [
        ("CPU, this app", style::WARNING),
        ("Whole machine", STAGES[0].1),
    ];
    let latest = monitor.frames.back().map_or([None; 2], |frame| frame.cpu);
    ui.columns(2, |columns| {
        for ((ui, (title, color)), load) in columns.iter_mut().zip(loads).zip(latest) {
            figure(
                ui,
                Some(color),
                title,
                load.map_or("unknown".into(), |load| format!("{load:.0} %")),
            );
        }
    });
    plot("CPU load", 56.0)
        .include_x(-SECONDS)
        .include_y(100.0)
        .show(ui, |plot| {
            for (index, (title, color)) in loads.into_iter().enumerate() {
                plot.line(Line::new(title, series(monitor, |frame| frame.cpu[index])).color(color));
            }
        });
}

fn milliseconds(diagnostics: &PhysicsDiagnostics, stage: usize) -> f64 {
    let time = diagnostics.stages().nth(stage);
    time.map_or(0.0, |(_, time)| 1e3 * time.as_secs_f64())
}

fn stages(ui: &mut Ui, desk: &Desk) {
    let (steps, shown) = (&desk.monitor.steps, desk.physics.steps());
    let is_speculative = desk
        .history
        .as_ref()
        .is_some_and(|history| history.is_speculative());
    let averaged = if desk.control.is_paused() {
        1
    } else {
        STEPS_AVERAGED
    };
    let up_to_shown = steps.iter().rev().skip_while(|(step, _)| *step > shown);
    let recent: Vec<_> = up_to_shown.take(averaged).map(|(_, times)| times).collect();
    let mean = |stage: usize| {
        let sum = recent
            .iter()
            .fold(0.0, |sum, times| sum + milliseconds(times, stage));
        sum / recent.len().max(1) as f64
    };
    let title = if is_speculative {
        "Step time, as recorded"
    } else {
        "Step time"
    };
    figure(
        ui,
        None,
        title,
        format!("{:.2} ms", (0..STAGES.len()).map(mean).sum::<f64>()),
    );

    let numbers: Vec<_> = steps.iter().map(|(step, _)| *step as f64).collect();
    plot("stages", 120.0).show(ui, |plot| {
        let mut below = vec![0.0; steps.len()];
        for (stage, (title, color)) in STAGES.into_iter().enumerate().filter(|_| steps.len() > 1) {
            let times = steps.iter().map(|(_, times)| milliseconds(times, stage));
            let above: Vec<_> = times
                .zip(&below)
                .map(|(time, below)| time + below)
                .collect();
            plot.add(FilledArea::new(title, &numbers, &below, &above).fill_color(color));
            below = above;
        }
        if !desk.physics.is_live() {
            plot.vline(VLine::new("shown", shown as f64).color(Color32::WHITE));
        }
    });
    ui.columns(2, |columns| {
        for (stage, (title, color)) in STAGES.into_iter().enumerate() {
            figure(
                &mut columns[stage / 4],
                Some(color),
                title,
                format!("{:.2} ms", mean(stage)),
            );
        }
    });
}

fn counts(ui: &mut Ui, desk: &Desk) {
    let counts = desk.physics.shown().counts();
    let counts = [
        ("Bodies", counts.bodies),
        ("Awake", counts.awake_bodies),
        ("Islands", counts.islands),
        ("Joints", counts.joints),
        ("Candidate pairs", counts.pairs),
        ("Manifolds", counts.manifolds),
        ("Impacts", counts.impacts),
    ];
    ui.columns(2, |columns| {
        for (index, (title, count)) in counts.into_iter().enumerate() {
            figure(&mut columns[index / 4], None, title, style::grouped(count));
        }
    });
}

fn figure(ui: &mut Ui, color: Option<Color32>, title: &str, value: String) {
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
