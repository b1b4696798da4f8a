//! Graphs of the frame rate, the CPU load and each stage's time, and the size of the step's work.

use bevy_egui::egui::{Color32, Ui};
use egui_plot::{FilledArea, Line, VLine};

use super::context::PanelData;
use super::graph::{figure, plot};
use super::{integrator, style};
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
/// While physics runs, the displayed times are averaged over this many steps. Otherwise they would change too fast to
/// read.
const STEPS_AVERAGED: usize = 30;

pub fn show(ui: &mut Ui, data: &mut PanelData) {
    ui.spacing_mut().interact_size.y = 14.0;
    ui.spacing_mut().item_spacing.x = 18.0;
    match &data.adapter {
        Some(adapter) => ui.weak(format!("{:?} on {}", adapter.backend, adapter.name)),
        None => ui.weak("No graphics backend"),
    };
    frame_rate(ui, &data.monitor);
    cpu_load(ui, &data.monitor);
    stages(ui, data);
    ui.separator();
    counts(ui, data);
    ui.separator();
    integrator::of_world(ui, &mut data.settings);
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

fn stages(ui: &mut Ui, data: &PanelData) {
    let (steps, shown) = (&data.monitor.steps, data.physics.steps());
    let is_speculative = data
        .history
        .as_ref()
        .is_some_and(|history| history.is_speculative());
    let averaged = if data.control.is_paused() {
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
        if !data.physics.is_live() {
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

fn counts(ui: &mut Ui, data: &PanelData) {
    let counts = data.physics.shown().counts();
    let overloaded = counts.overloaded;
    let counts = [
        ("Bodies", counts.bodies),
        ("Awake", counts.awake_bodies),
        ("Islands", counts.islands),
        ("Joints", counts.joints),
        ("Candidate pairs", counts.pairs),
        ("Manifolds", counts.manifolds),
        ("Impacts", counts.impacts),
        ("Overloaded", overloaded),
    ];
    ui.columns(2, |columns| {
        for (index, (title, count)) in counts.into_iter().enumerate() {
            figure(&mut columns[index / 4], None, title, style::grouped(count));
        }
    });
    if overloaded > 0 {
        let notice =
            "Overloaded contacts and joints give way, because holding them would cost too much.";
        ui.colored_label(style::WARNING, notice);
    }
}
