//! A scene file or a glTF file, which `check` and `run` treat alike.

use std::path::Path;

use bevy::prelude::*;
use bevy_impetus::is_gltf;
use bevy_impetus::prelude::*;

use crate::Failure;

pub enum Input {
    Scene(PhysicsScene),
    #[cfg(feature = "gltf")]
    Gltf(bevy_impetus::GltfPhysics),
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        match is_gltf(path) {
            false => Ok(Self::Scene(PhysicsScene::read(path)?)),
            #[cfg(feature = "gltf")]
            true => Ok(Self::Gltf(bevy_impetus::GltfPhysics::read(path)?)),
            #[cfg(not(feature = "gltf"))]
            true => Err(Failure::NeedsGltf(path.into())),
        }
    }

    /// Spawns it with its settings, and fails if the simulation refuses any of it.
    pub fn spawn(&self, world: &mut World, path: &Path) -> Result<SpawnedScene, Failure> {
        let root = world.spawn_empty().id();
        let spawned = match self {
            Self::Scene(scene) => {
                scene.apply_settings(world);
                scene.spawn(world, root)
            }
            #[cfg(feature = "gltf")]
            Self::Gltf(file) => {
                // A glTF file has no settings, so it gets a scene file's default rate.
                world.resource_mut::<Time<Fixed>>().set_timestep_hz(60.0);
                file.spawn(world, root)
            }
        };
        sync_physics(world);
        match errors(world).find(|error| !error.problem.is_warning()) {
            Some(error) => Err(Failure::Refused(path.display().to_string(), error.clone())),
            None => Ok(spawned),
        }
    }

    /// Such as "1 body and 0 joints". Only a glTF file needs to have been spawned.
    pub fn contents(&self, spawned: &SpawnedScene) -> String {
        let (bodies, joints, ropes) = match self {
            Self::Scene(scene) => (
                scene.body_count(),
                scene.joint_count(),
                scene.rope_segments().collect(),
            ),
            #[cfg(feature = "gltf")]
            Self::Gltf(_) => (spawned.bodies.len(), spawned.joints.len(), Vec::new()),
        };
        #[cfg(not(feature = "gltf"))]
        let _ = spawned;
        let contents = crate::report::contents(bodies, joints, ropes);
        #[cfg(feature = "gltf")]
        if let Self::Scene(scene) = self {
            return match scene.skinned_ragdoll_count() {
                0 => contents,
                1 => format!("{contents}, with 1 skinned ragdoll"),
                count => format!("{contents}, with {count} skinned ragdolls"),
            };
        }
        contents
    }
}

/// Those sent since the last update.
pub fn errors(world: &World) -> impl Iterator<Item = &PhysicsError> {
    let messages = world.resource::<Messages<PhysicsError>>();
    messages.iter_current_update_messages()
}
