//! Colliders from Bevy's meshes and glTF scenes.

#[path = "../../../../examples/playground/game.rs"]
mod game;
#[path = "../../../../examples/playground/level/mod.rs"]
mod level;
mod loading;
mod meshes;
mod playground;
mod scenes;

use std::time::Duration;

use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::world_serialization::WorldSerializationPlugin;
use bevy_impetus::prelude::*;

use super::{ALL, ask};
use crate::support::*;

const TRIMESH: ColliderConstructor = ColliderConstructor::TrimeshFromMesh;
const HULL: ColliderConstructor = ColliderConstructor::ConvexHullFromMesh;

/// How many times a hierarchy has been ready.
#[derive(Resource, Default)]
struct Readiness(usize);

fn rig_on(folder: impl ToString, game: fn(&mut App)) -> Rig {
    let assets = AssetPlugin {
        file_path: folder.to_string(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let loaders = (
        assets,
        MeshPlugin,
        WorldSerializationPlugin,
        GltfPlugin::default(),
    );
    let mut rig = Rig::with_plugins((loaders, PhysicsPlugins::default(), game));
    rig.init_resource::<Readiness>().add_observer(
        |_: On<ColliderConstructorHierarchyReady>, mut count: ResMut<Readiness>| count.0 += 1,
    );
    rig
}

fn rig() -> Rig {
    rig_on("assets", |_| {})
}

impl Rig {
    fn add_mesh(&mut self, mesh: impl Into<Mesh>) -> Mesh3d {
        Mesh3d(self.world_mut().resource_mut::<Assets<Mesh>>().add(mesh))
    }

    /// Updates until other threads have done something. The bound only keeps a failure from hanging.
    #[track_caller]
    fn wait_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..5000 {
            if is_done(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(2));
            self.update();
        }
        panic!("it never happened; errors: {:?}", self.errors());
    }

    #[track_caller]
    fn wait_for_collider(&mut self, entity: Entity) {
        self.wait_until(|rig| rig.entity(entity).contains::<Collider>());
        self.step(1);
    }

    #[track_caller]
    fn wait_for_hierarchy(&mut self) {
        self.wait_until(|rig| rig.world().resource::<Readiness>().0 > 0);
        self.insert_resource(Readiness(0));
        self.step(1);
    }

    fn named(&mut self, name: &str) -> Entity {
        let mut names = self.world_mut().query::<(Entity, &Name)>();
        let found = names.iter(self.world()).find(|(_, it)| it.as_str() == name);
        found.expect("no entity has the name").0
    }

    /// The height of the highest collider over a spot.
    fn height_at(&mut self, x: f32, z: f32) -> Option<f32> {
        let hit = ask(self, |space| {
            space.cast_ray(vec3(x, 20.0, z), Dir3::NEG_Y, 40.0, true, ALL)
        });
        hit.map(|hit| hit.point.y)
    }
}
