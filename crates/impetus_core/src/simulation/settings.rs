//! The simulation's settings: those that affect its results, and those that affect only its speed.

use bevy_reflect::{Reflect, std_traits::ReflectDefault};
use serde::{Deserialize, Serialize};

use super::checks::is_positive;
use super::tuning::{ITEMS_PER_THREAD, TIME_TO_SLEEP};
use super::workers::available_threads;
use crate::geometry::NarrowPhaseMethod;
use crate::math::Vec3;

/// The most substeps that the settings may ask for.
pub const MAX_SUBSTEPS: u32 = 256;

/// The choices that affect results.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The length of a step, in seconds.
    pub time_step: f32,
    pub gravity: Vec3,
    /// The fewest substeps that an island takes; at least 1.
    pub substeps: u32,
    pub warm_starting: bool,
    pub ccd: bool,
    pub sleeping: bool,
    /// How long a body must rest before it may sleep, in seconds.
    pub time_to_sleep: f32,
    pub narrow_phase: NarrowPhaseMethod,
    pub integrator: Integrator,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            time_step: 1.0 / 64.0,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            substeps: 4,
            warm_starting: true,
            ccd: true,
            sleeping: true,
            time_to_sleep: TIME_TO_SLEEP,
            narrow_phase: NarrowPhaseMethod::default(),
            integrator: Integrator::default(),
        }
    }
}

/// The choices that affect only how long a step takes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Execution {
    pub broad_phase: BroadPhaseMethod,
    pub simd: SimdMode,
    /// The most threads to use, the calling one included. `None` is the whole compute pool.
    pub threads: Option<usize>,
}

/// How pairs of overlapping bounds are found. Both methods find exactly the same pairs.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum BroadPhaseMethod {
    /// Sorts along the axis on which the bodies are most spread out.
    #[default]
    SweepAndPrune,
    /// Tests every pair.
    BruteForce,
}

/// Which vector instructions the simulation may use. The results are the same bits with any.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum SimdMode {
    /// The widest that the processor has, up to the sixteen lanes of AVX-512.
    #[default]
    Auto,
    /// Only those that the build's target guarantees.
    Baseline,
    /// The widest that it has up to eight lanes, which is AVX2.
    EightLanes,
}

impl Settings {
    pub(super) fn is_valid(&self) -> bool {
        let Self {
            time_step,
            gravity,
            substeps,
            warm_starting: _,
            ccd: _,
            sleeping: _,
            time_to_sleep,
            narrow_phase: _,
            integrator: _,
        } = *self;
        is_positive(time_step)
            && time_step <= 1.0
            && gravity.is_finite()
            && time_to_sleep >= 0.0
            && (1..=MAX_SUBSTEPS).contains(&substeps)
    }

    /// The substep of a body that touches nothing.
    pub fn substep(&self) -> f32 {
        self.time_step / self.substeps as f32
    }
}

impl Execution {
    /// How many threads are worth waking for so many items of work.
    pub fn threads_for(&self, items: usize) -> usize {
        available_threads(self.threads)
            .min(items / ITEMS_PER_THREAD)
            .max(1)
    }

    /// Whether it may use vector instructions that the build's target does not guarantee.
    pub fn may_exceed_baseline(&self) -> bool {
        self.simd != SimdMode::Baseline
    }
}

/// How bodies in flight or on springs are moved through a substep.
///
/// A body that touches something, or has a speed limit or any other joint, is moved by semi-implicit Euler.
/// Bodies that springs join take the last in this list that any of them has.
#[derive(
    Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum Integrator {
    /// First order. A spring's energy wavers, but does not drift.
    #[default]
    SemiImplicitEuler,
    /// First order. A spring gains energy without end.
    ExplicitEuler,
    /// Second order. A spring's energy wavers, but does not drift.
    VelocityVerlet,
    /// Fourth order, for four times the work. A spring loses a little energy.
    RungeKutta4,
}

impl Integrator {
    /// All of them, from the crudest to the most exact.
    pub const ALL: &[Self] = &[
        Self::ExplicitEuler,
        Self::SemiImplicitEuler,
        Self::VelocityVerlet,
        Self::RungeKutta4,
    ];

    /// Its name in words.
    pub const fn title(self) -> &'static str {
        match self {
            Self::ExplicitEuler => "Explicit Euler",
            Self::SemiImplicitEuler => "Semi-implicit Euler",
            Self::VelocityVerlet => "Velocity Verlet",
            Self::RungeKutta4 => "Runge-Kutta 4",
        }
    }
}
