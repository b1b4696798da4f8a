//! The plugin that a game adds. It lives here because it joins layers that may not import each other.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

use crate::casters::{RayCaster, RayHits, ShapeCaster, ShapeHits};
use crate::gameplay::character::CharacterPlugin;
use crate::gameplay::ragdoll::SpawnedRagdoll;
use crate::gameplay::rope::WinchPlugin;
use crate::gameplay::vehicle::VehiclePlugin;
use crate::gameplay::water::WaterPlugin;
use crate::scene::{BodyColor, SceneAssetPlugin, Shuttle, SpawnedScene, drive_shuttles};
use crate::step::SimulationPlugin;
use crate::{HistoryApp, PrepareSystems, SnapshotApp, any_world_is_stepping};

/// Adds rigid-body physics to an app. It needs no more than `MinimalPlugins`; with an
/// `AssetPlugin` it loads [scenes](crate::scene) too. With the `gltf` feature, it gives a glTF scene the physics that
/// its file describes.
#[derive(Clone, Debug)]
pub struct PhysicsPlugins {
    schedule: InternedScheduleLabel,
}

impl PhysicsPlugins {
    /// Steps once each time that `schedule` runs. Outside Bevy's fixed schedules, the time step is the delta of
    /// `Time`, and no step is taken while that is zero.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
        }
    }
}

impl Default for PhysicsPlugins {
    /// Steps in `FixedUpdate`.
    fn default() -> Self {
        Self::new(FixedUpdate)
    }
}

impl Plugin for PhysicsPlugins {
    fn build(&self, app: &mut App) {
        let schedule = self.schedule;
        // Even a system with nothing to do is handed to another thread and waited for.
        let shuttles = drive_shuttles
            .run_if(any_with_component::<Shuttle>)
            .run_if(any_world_is_stepping);
        app.add_plugins((
            SimulationPlugin { schedule },
            SceneAssetPlugin,
            CharacterPlugin { schedule },
            VehiclePlugin { schedule },
            WaterPlugin { schedule },
        ))
        .add_systems(schedule, shuttles.in_set(PrepareSystems::Steer));
        app.add_plugins(WinchPlugin { schedule })
            .register_type::<SpawnedRagdoll>()
            .add_to_snapshots::<BodyColor>("impetus::BodyColor")
            .add_to_snapshots::<SpawnedScene>("impetus::SpawnedScene")
            .add_to_snapshots::<Shuttle>("impetus::Shuttle")
            .add_to_snapshots::<SpawnedRagdoll>("impetus::SpawnedRagdoll");
        app.add_to_history::<Shuttle>();
        // Casting again after a restore would also see what the game changed between the step and the save.
        app.add_to_snapshots::<RayCaster>("impetus::RayCaster")
            .add_to_snapshots::<RayHits>("impetus::RayHits")
            .add_to_snapshots::<ShapeCaster>("impetus::ShapeCaster")
            .add_to_snapshots::<ShapeHits>("impetus::ShapeHits");

        #[cfg(feature = "gltf")]
        app.add_plugins((
            crate::levels::LevelPlugin { schedule },
            crate::gltf_physics::GltfPhysicsPlugin { schedule },
            crate::gameplay::skinned::SkinnedRagdollPlugin { schedule },
            crate::scene::FigurePlugin { schedule },
        ));
    }
}
