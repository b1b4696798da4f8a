//! The physics that glTF files describe.

mod bodies;
mod faults;
pub mod files;
mod joints;
mod loading;

use bevy::prelude::*;
use bevy_impetus::GltfPhysics;
use bevy_impetus::prelude::*;
use serde_json::{Value, json};

use crate::support::*;
use files::*;

fn read(file: &File) -> Result<GltfPhysics, String> {
    let folder = tempfile::tempdir().unwrap();
    GltfPhysics::read(file.write(folder.path(), "test.glb")).map_err(|error| error.to_string())
}

#[track_caller]
fn start_at(file: &File, root: Transform) -> Rig {
    let mut rig = Rig::new();
    let root = rig.spawn(root);
    read(file).unwrap().spawn(rig.world_mut(), root);
    rig.step(1);
    assert!(rig.errors().iter().all(|it| it.problem.is_warning()));
    rig
}

#[track_caller]
fn start(file: &File) -> Rig {
    start_at(file, Transform::IDENTITY)
}

/// All the entities with a name.
fn all(rig: &mut Rig, name: &str) -> Vec<Entity> {
    let mut names = rig.world_mut().query::<(Entity, &Name)>();
    let found = names
        .iter(rig.world())
        .filter(|(_, it)| it.as_str() == name);
    found.map(|(entity, _)| entity).collect()
}

fn the(rig: &mut Rig, name: &str) -> Entity {
    all(rig, name)[0]
}
