//! Scenes that come through Bevy's loader.

use std::time::Duration;

use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::world_serialization::WorldSerializationPlugin;
use tempfile::TempDir;

use super::joints::hung;
use super::*;

fn game(file: &File, name: &str) -> (Rig, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    file.write(folder.path(), name);
    let assets = AssetPlugin {
        file_path: folder.path().display().to_string(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let loaders = (
        assets,
        MeshPlugin,
        WorldSerializationPlugin,
        GltfPlugin::default(),
    );
    (
        Rig::with_plugins((PhysicsPlugins::default(), loaders)),
        folder,
    )
}

fn spawn(rig: &mut Rig, name: &str, place: Transform) -> Entity {
    let scene = rig
        .world()
        .resource::<AssetServer>()
        .load(format!("{name}#Scene0"));
    rig.spawn((WorldAssetRoot(scene), place))
}

/// The bound only keeps a failure from hanging.
fn wait(rig: &mut Rig, mut is_done: impl FnMut(&mut Rig) -> bool) {
    let mut tries = 0..5000;
    while !is_done(rig) {
        tries.next().expect("it never happened");
        std::thread::sleep(Duration::from_millis(2));
        rig.update();
    }
}

#[test]
fn two_instances_are_two_machines() {
    let tether = json!({"limits": [{"linearAxes": [0, 1, 2], "max": 1}]});
    let (mut rig, _folder) = game(&hung(tether, json!({})), "machine.glb");
    let first = spawn(&mut rig, "machine.glb", at(-5.0, 0.0, 0.0));
    spawn(&mut rig, "machine.glb", at(5.0, 3.0, 0.0));
    wait(&mut rig, |rig| all(rig, "ball").len() == 2);
    rig.step(90);
    let mut balls = all(&mut rig, "ball");
    balls.sort_by_key(|&ball| rig.position(ball).x > 0.0);
    assert_near(rig.position(balls[0]), vec3(-5.0, -1.0, 0.0), 2e-3);
    assert_near(
        rig.get::<Transform>(balls[1]).translation,
        Vec3::NEG_Y,
        2e-3,
    );
    rig.entity(first).despawn();
    rig.step(30);
    assert_near(rig.position(balls[1]), vec3(5.0, 2.0, 0.0), 2e-3);
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_body_waits_for_the_files_floor_and_a_bad_node_spoils_no_other() {
    // The tetrahedron hangs below its flat side.
    let ground = node(
        "ground",
        [-5.0, 0.0, -5.0],
        json!({"collider": {"geometry": {"mesh": 0}}}),
    );
    let ground = and(ground, json!({"scale": [30, -1, 30]}));
    let bad = node(
        "bad",
        [0.0, 9.0, 0.0],
        json!({"motion": {}, "collider": shape(7)}),
    );
    let (mut rig, _folder) = game(&File::new([ground, bad]), "level.gltf");
    spawn(&mut rig, "level.gltf", Transform::IDENTITY);
    let cube = rig.cube(0.0, 1.0, 0.0);
    wait(&mut rig, |rig| !all(rig, "ground").is_empty());
    assert_eq!(rig.position(cube), Vec3::Y);
    rig.step(60);
    assert_near(rig.position(cube), 0.5 * Vec3::Y, 0.01);

    let [error] = &rig.errors()[..] else {
        panic!("there should be one")
    };
    let bad = the(&mut rig, "bad");
    assert_eq!(error.entity, Some(bad));
    assert!(
        error
            .to_string()
            .starts_with("level.gltf: node 1 \"bad\": collider")
    );
    assert!(!rig.entity(bad).contains::<RigidBody>());
}

#[test]
fn bodies_stop_waiting_for_a_file_that_is_missing_or_has_no_physics() {
    for name in ["plain.glb", "missing.glb"] {
        let (mut rig, _folder) = game(&File::new([json!({"mesh": 0})]), "plain.glb");
        spawn(&mut rig, name, Transform::IDENTITY);
        let cube = rig.cube(0.0, 1.0, 0.0);
        wait(&mut rig, |rig| rig.position(cube).y < 0.0);
        assert_eq!(rig.errors(), []);
    }
}
