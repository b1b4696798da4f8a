//! The recent frames' and steps' measurements, for the graphs.

use std::collections::VecDeque;

use bevy::diagnostic::{DiagnosticsStore, SystemInformationDiagnosticsPlugin as System};
use bevy::prelude::*;

use crate::debug::shown_world::WorldSwitched;
use crate::{PhysicsControl, PhysicsDiagnostics, PhysicsEnergy, PhysicsHistory, PhysicsWorld};

/// How far back the graphs of frames go.
pub const SECONDS: f64 = 10.0;
/// The graph of steps covers this many, or all of history if that is longer.
const STEPS: usize = 300;

#[derive(Resource, Default)]
pub struct Monitor {
    pub frames: VecDeque<FrameSample>,
    /// The live steps, by their numbers.
    pub steps: VecDeque<(u64, PhysicsDiagnostics)>,
    /// The energy after each of those steps.
    pub energies: VecDeque<(u64, PhysicsEnergy)>,
}

pub struct FrameSample {
    /// Seconds since the app started.
    pub time: f64,
    pub duration: f64,
    /// The percentages of all cores that this process and the whole machine use.
    pub cpu: [Option<f64>; 2],
}

pub fn measure_cpu_load(app: &mut App) {
    // Wine lacks `PdhEnumObjectsW`, which Bevy's plugin calls, and ends the process for it.
    let is_under_wine = cfg!(windows) && std::env::var_os("WINECONFIGDIR").is_some();
    if app.world().contains_resource::<DiagnosticsStore>()
        && !app.is_plugin_added::<System>()
        && !is_under_wine
    {
        app.add_plugins(System);
    }
}

pub fn sample_frame(
    time: Res<Time<Real>>,
    diagnostics: Option<Res<DiagnosticsStore>>,
    mut monitor: ResMut<Monitor>,
) {
    if time.delta().is_zero() {
        return;
    }
    let now = time.elapsed_secs_f64();
    let paths = [System::PROCESS_CPU_USAGE, System::SYSTEM_CPU_USAGE];
    monitor.frames.push_back(FrameSample {
        time: now,
        duration: time.delta_secs_f64(),
        cpu: paths.map(|path| diagnostics.as_ref()?.get(&path)?.value()),
    });
    while monitor
        .frames
        .pop_front_if(|oldest| oldest.time < now - SECONDS)
        .is_some()
    {}
}

pub fn forget_steps(_: On<WorldSwitched>, mut monitor: ResMut<Monitor>) {
    monitor.steps.clear();
    monitor.energies.clear();
}

pub fn sample_step(
    (physics, control): (Res<PhysicsWorld>, Res<PhysicsControl>),
    diagnostics: Res<PhysicsDiagnostics>,
    history: Option<Res<PhysicsHistory>>,
    mut monitor: ResMut<Monitor>,
) {
    if !control.is_stepping() {
        return;
    }
    let kept = history.map_or(0, |history| history.frames).max(STEPS);
    append(&mut monitor.steps, physics.steps(), *diagnostics, kept);
    append(
        &mut monitor.energies,
        physics.steps(),
        physics.energy(),
        kept,
    );
}

fn append<T>(samples: &mut VecDeque<(u64, T)>, step: u64, sample: T, kept: usize) {
    // The run may have gone on from a past frame.
    while samples.pop_back_if(|(last, _)| *last >= step).is_some() {}
    samples.push_back((step, sample));
    samples.drain(..samples.len().saturating_sub(kept));
}
