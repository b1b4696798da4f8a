//! A backend for the `bevy-tnua` character controller, through its physics integration layer.
//!
//! Before each step, the [`tracker`], the [`sensors`] and the [`radar`] tell Tnua about the world, and the [`motor`]
//! carries out what it decides. They use the crate's public API alone, which `tests/public_api.rs` checks.

mod motor;
mod pause;
mod radar;
mod sensors;
mod spatial_ext;
mod tracker;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::{TnuaPipelineSystems, TnuaSystems};

use crate::{PhysicsSystems, any_world_is_stepping};

pub use sensors::TnuaImpetusSensorShape;
pub use spatial_ext::TnuaSpatialExtImpetus;

/// Lets `bevy-tnua` move dynamic bodies. Add it along with `TnuaControllerPlugin`, and give both the schedule that
/// physics steps in.
///
/// Tnua's systems, with those in `TnuaUserControlsSystems`, run once before each step. So they stop in a pause.
#[derive(Clone, Debug)]
pub struct TnuaImpetusPlugin {
    schedule: InternedScheduleLabel,
}

impl TnuaImpetusPlugin {
    /// For physics that steps in `schedule`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        let schedule = schedule.intern();
        Self { schedule }
    }
}

impl Default for TnuaImpetusPlugin {
    /// For physics that steps in `FixedUpdate`, as it does by default.
    fn default() -> Self {
        Self::new(FixedUpdate)
    }
}

impl Plugin for TnuaImpetusPlugin {
    fn build(&self, app: &mut App) {
        use TnuaPipelineSystems::{Logic, Motors, Sensors};
        let tnua = TnuaSystems
            .before(PhysicsSystems::Prepare)
            .run_if(any_world_is_stepping);
        let systems = (
            (
                pause::suspend,
                (tracker::track, sensors::sense, radar::scan),
            )
                .chain()
                .in_set(Sensors),
            (motor::drive, motor::pull, pause::release)
                .chain()
                .in_set(Motors),
        );
        let stages = (Sensors, Logic, Motors).chain().in_set(TnuaSystems);
        app.configure_sets(self.schedule, (tnua, stages))
            .init_resource::<pause::Suspended>()
            .add_systems(self.schedule, systems);
    }
}
