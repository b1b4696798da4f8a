//! The resources with which a game tunes the simulation.

use bevy::prelude::*;

use crate::geometry::NarrowPhaseMethod;
use crate::simulation::{BroadPhaseMethod, Execution, Integrator, Settings, SimdMode};

/// The acceleration of every dynamic body, in metres per second squared. Changing it wakes them.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Gravity(pub Vec3);

impl Gravity {
    /// Weightlessness.
    pub const ZERO: Self = Self(Vec3::ZERO);
}

impl Default for Gravity {
    /// 9.81 along negative Y.
    fn default() -> Self {
        Self(Settings::default().gravity)
    }
}

/// How long a body must rest before it may sleep, in seconds. The default is 0.5.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct TimeToSleep(pub f32);

impl Default for TimeToSleep {
    fn default() -> Self {
        Self(Settings::default().time_to_sleep)
    }
}

/// Another name for [`PhysicsSettings::substeps`]. Write either, and the other follows at the next sync.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Eq, Deref, DerefMut)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct SubstepCount(pub u32);

impl SubstepCount {
    /// This count if it has been written since the two were `synced`, and otherwise that of the settings.
    pub(crate) fn resolve(self, settings: &PhysicsSettings, synced: Option<u32>) -> u32 {
        if self == synced.map_or_else(Self::default, Self) {
            settings.substeps
        } else {
            self.0
        }
    }
}

impl Default for SubstepCount {
    fn default() -> Self {
        Self(Settings::default().substeps)
    }
}

/// How the simulation runs. Any field may be changed between steps.
///
/// The time step comes from Bevy's `Time<Fixed>`.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct PhysicsSettings {
    /// The minimum number of solver substeps per step, from 1 to 256. The default is 4.
    pub substeps: u32,
    /// Whether the solver starts from the last step's impulses. Stacks need it.
    pub warm_starting: bool,
    /// Whether continuous collision detection is on. It sweeps fast bodies, so they cannot tunnel through things.
    pub ccd: bool,
    /// Whether bodies at rest fall asleep.
    pub sleeping: bool,
    /// Whether `Transform`s are interpolated between the last two fixed steps. Motion is then smooth at any frame
    /// rate, but lags by up to one step. It does not affect results.
    pub interpolation: bool,
    /// How bodies in flight or on springs are moved.
    pub integrator: Integrator,
    /// How contacts are found.
    pub narrow_phase: NarrowPhaseMethod,
    /// How candidate pairs are found. It does not affect results.
    pub broad_phase: BroadPhaseMethod,
    /// Which vector instructions are used. It does not affect results.
    pub simd: SimdMode,
    /// The most threads to use, the calling one included. `None` is the whole compute pool. No more than 32
    /// are ever used. It does not affect results.
    pub threads: Option<usize>,
}

impl PhysicsSettings {
    /// Those of its settings that affect results, not yet validated.
    pub(crate) fn for_simulation(&self, time_step: f32, gravity: Vec3) -> Settings {
        Settings {
            time_step,
            gravity,
            substeps: self.substeps,
            warm_starting: self.warm_starting,
            ccd: self.ccd,
            sleeping: self.sleeping,
            narrow_phase: self.narrow_phase,
            integrator: self.integrator,
            ..default()
        }
    }

    /// Replaces the settings that affect results.
    pub(crate) fn with(self, settings: Settings) -> Self {
        Self {
            substeps: settings.substeps,
            warm_starting: settings.warm_starting,
            ccd: settings.ccd,
            sleeping: settings.sleeping,
            narrow_phase: settings.narrow_phase,
            integrator: settings.integrator,
            ..self
        }
    }
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        let Settings {
            substeps,
            warm_starting,
            ccd,
            sleeping,
            narrow_phase,
            integrator,
            ..
        } = default();
        let Execution {
            broad_phase,
            simd,
            threads,
        } = default();
        Self {
            substeps,
            warm_starting,
            ccd,
            sleeping,
            interpolation: true,
            integrator,
            narrow_phase,
            broad_phase,
            simd,
            threads,
        }
    }
}

/// Where the length of a step comes from.
#[derive(Resource, Clone, Copy, PartialEq)]
pub enum Clock {
    /// `Time<Fixed>`, when physics runs in one of Bevy's fixed schedules.
    Fixed,
    /// The frame, in a schedule that runs once in each.
    Frame,
    /// `Time`, as it stands when any other schedule runs.
    Schedule,
}
