//! Scene files far from the origin, and in separate worlds.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::SavedScene;

use crate::support::*;

const FAR: DVec3 = DVec3::new(1e8 + 0.123, 1e6, -1e8 - 0.777);

/// One of each thing that has a point of the world in it, around `center`.
fn machinery(center: DVec3) -> String {
    let text = r#"(sleeping: false,
        bodies: [
            (name: "floor", kind: Static, shape: Cuboid(size: (40, 1, 40)), position: <0 -0.5 0>),
            (name: "box", shape: Cuboid(size: (0.3, 0.3, 0.3)), position: <1 0.15 1>,
             grid: (count: (2, 2, 1), spacing: (0.41, 0.3, 0))),
            (name: "door", shape: Cuboid(size: (1, 0.1, 0.1)), position: <3.5 3 0>),
            (name: "bob", shape: Sphere(radius: 0.1), position: <5.3 2 2>),
            (name: "heavy", shape: Sphere(radius: 0.1), position: <-2 3 0>, mass: 2),
            (name: "light", shape: Sphere(radius: 0.1), position: <-3.1 3 0>, mass: 1),
            (name: "lamp", shape: Sphere(radius: 0.2), position: <-6 1.8 0>, mass: 1),
            (name: "lift", kind: Kinematic, shape: Sphere(radius: 0.2), position: <7 1 7>,
             path: (offset: (0, 2, 0), period: 3)),
        ],
        joints: [
            Revolute(a: "floor", b: "door", anchor: <3 3 0>, axis: (0, 0, 1)),
            Distance(a: "floor", b: "bob", anchor_a: <5 3.1 2>, anchor_b: <5.3 2 2>),
            Pulley(a: "heavy", b: "light", over_a: <-2 5.1 0>, over_b: <-3.1 5.1 0>),
        ],
        ropes: [(anchor_a: <-6.2 4 0>, b: "lamp", anchor_b: <-6 2.01 0>, segments: 6)],
        ragdolls: [(name: "doll", position: <0 9 -5>, nested: true)],
    )"#;
    let pieces = text.split(['<', '>']).enumerate().map(|(index, piece)| {
        if index % 2 == 0 {
            return piece.to_owned();
        }
        let numbers = Vec::from_iter(piece.split(' ').map(|it| it.parse().unwrap()));
        let DVec3 { x, y, z } = center + DVec3::from_slice(&numbers);
        format!("({x}, {y}, {z})")
    });
    pieces.collect()
}

fn spawn(rig: &mut Rig, text: &str, root: impl Bundle) -> SpawnedScene {
    let scene: PhysicsScene = text.parse().unwrap_or_else(|error| panic!("{error}"));
    let root = rig.spawn(root);
    let spawned = scene.spawn(rig.world_mut(), root);
    sync_physics(rig.world_mut());
    spawned
}

fn rig_at(origin: DVec3) -> Rig {
    let mut rig = Rig::with_plugins((TransformPlugin, PhysicsPlugins::default()));
    rig.world_mut()
        .resource_mut::<PhysicsOrigin>()
        .move_to(origin);
    rig.step(1);
    rig
}

/// Where the bodies are after half a second, from `center`.
fn outcome(mut rig: Rig, text: &str, root: impl Bundle, center: DVec3) -> Vec<Vec3> {
    let spawned = spawn(&mut rig, text, root);
    rig.step(30);
    assert_eq!(rig.errors(), []);
    let places = spawned
        .bodies
        .iter()
        .map(|&it| rig.physics().exact_position(it).unwrap());
    places.map(|it| (it - center).as_vec3()).collect()
}

#[track_caller]
fn assert_alike(actual: &[Vec3], expected: &[Vec3], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert_near(*actual, *expected, tolerance);
    }
}

#[test]
fn a_far_scene_plays_as_a_near_one_wherever_the_origin_is() {
    let (near, far) = (machinery(DVec3::ZERO), machinery(FAR));
    let expected = outcome(Rig::new(), &near, (), DVec3::ZERO);
    for origin in [DVec3::ZERO, FAR, DVec3::splat(-7.7e8)] {
        let by_the_file = outcome(rig_at(origin), &far, ExactPosition(DVec3::ZERO), FAR);
        assert_alike(&by_the_file, &expected, 1e-4);
        let by_the_root = outcome(rig_at(origin), &near, ExactPosition(FAR), FAR);
        assert_alike(&by_the_root, &expected, 1e-4);
        assert_alike(&outcome(rig_at(origin), &near, (), origin), &expected, 1e-4);
    }
}

#[test]
fn a_far_scene_keeps_its_shape_under_a_root_that_is_turned_and_scaled() {
    let root =
        Transform::from_rotation(Quat::from_rotation_y(0.7)).with_scale(vec3(-2.0, 2.0, 2.0));
    let play = |center| {
        let mut rig = Rig::new();
        let floor = spawn(&mut rig, &machinery(center), root).bodies[0];
        let base = rig.physics().exact_position(floor).unwrap();
        outcome(Rig::new(), &machinery(center), root, base)
    };
    assert_alike(&play(FAR), &play(DVec3::ZERO), 2e-4);
}

#[test]
fn a_saved_far_scene_goes_on_as_a_near_one_does() {
    let reloaded = |center, origin| {
        let mut rig = rig_at(origin);
        spawn(&mut rig, &machinery(center), ExactPosition(DVec3::ZERO));
        rig.step(10);
        let saved = SavedScene::capture(rig.world_mut()).unwrap();
        assert!(saved.text.contains("ropes:"));
        outcome(Rig::new(), &saved.text, (), center)
    };
    let expected = reloaded(DVec3::ZERO, DVec3::ZERO);
    assert_alike(&reloaded(FAR, DVec3::ZERO), &expected, 1e-3);
    assert_alike(&reloaded(FAR, FAR), &expected, 1e-3);
}

#[test]
fn saved_points_are_short_near_the_origin_and_whole_far_from_it() {
    let mut rig = Rig::new();
    let ball = (RigidBody::Static, Collider::sphere(1.0));
    rig.spawn((ball.clone(), at(0.1, 300.3, -7.0)));
    rig.spawn((
        ball.clone(),
        ExactPosition(DVec3::new(1.0, 100.0, 0.0) / 3.0),
    ));
    rig.spawn((ball, ExactPosition(DVec3::new(123456789.125001, 0.1, -5e9))));
    let text = SavedScene::capture(rig.world_mut()).unwrap().text;
    for point in [
        "(0.1, 300.3, -7)",
        "(0.33333334, 33.333333, 0)",
        "(123456789.125001, 0.1, -5000000000)",
    ] {
        assert!(text.contains(point), "{text}");
    }
}

#[test]
fn a_far_scene_is_drawn_precisely_near_the_origin() {
    let mut rig = rig_at(FAR);
    let spawned = spawn(&mut rig, &machinery(FAR), ExactPosition(DVec3::ZERO));
    let badge = rig.spawn((at(0.0, 0.25, 0.0), ChildOf(spawned.bodies[0])));
    let segments = rig.get::<SpawnedRope>(spawned.ropes[0]).segments();
    let bodies = Vec::from_iter(segments.chain(spawned.bodies));
    for step in 0..20 {
        let origin = FAR + DVec3::splat(f64::from(step / 5) * 3.3);
        rig.world_mut()
            .resource_mut::<PhysicsOrigin>()
            .move_to(origin);
        rig.step(1);
        let drawn = |entity| rig.get::<GlobalTransform>(entity).translation();
        for &body in &bodies {
            assert_near(drawn(body), rig.position(body), 1e-5);
        }
        assert_near(
            drawn(badge),
            (FAR - origin).as_vec3() - 0.25 * Vec3::Y,
            1e-5,
        );
    }
}

#[test]
fn a_scene_below_a_separate_world_plays_and_is_saved_there_alone() {
    let text = machinery(DVec3::ZERO);
    let expected = outcome(Rig::new(), &text, (), DVec3::ZERO);
    let mut rig = Rig::new();
    rig.spawn((
        Name::new("outsider"),
        RigidBody::Static,
        RayCaster::default(),
    ));
    rig.step(7);
    rig.control().pause();
    let place = at(50.0, 3.0, 0.0).with_rotation(Quat::from_rotation_z(1.0));
    let arena = rig.spawn((SeparateWorld, place));
    let spawned = spawn(&mut rig, &text, ChildOf(arena));
    rig.step(30);
    let places = Vec::from_iter(spawned.bodies.iter().map(|&it| rig.position(it)));
    assert_alike(&places, &expected, 1e-5);

    let inner = with_world(rig.world_mut(), arena, SavedScene::capture)
        .unwrap()
        .unwrap();
    assert!(inner.text.contains("door") && !inner.text.contains("outsider"));
    assert!(inner.left_out.is_empty(), "{:?}", inner.left_out);
    let outer = SavedScene::capture(rig.world_mut()).unwrap();
    assert!(outer.text.contains("outsider") && !outer.text.contains("door"));
    assert_eq!(outer.left_out, ["1 caster"]);
}

#[cfg(feature = "gltf")]
#[test]
fn a_far_figure_falls_as_a_near_one_and_is_saved_whole() {
    let figure = |DVec3 { x, y, z }: DVec3| {
        format!(
            r#"(skinned_ragdolls: [(file: "assets/figure.glb", mode: Limp, position: ({x}, {y}, {z}))])"#
        )
    };
    let expected = outcome(Rig::new(), &figure(DVec3::ZERO), (), DVec3::ZERO);
    assert_alike(&outcome(Rig::new(), &figure(FAR), (), FAR), &expected, 1e-3);
    let mut rig = rig_at(FAR);
    spawn(&mut rig, &figure(FAR), ExactPosition(DVec3::ZERO));
    let saved = SavedScene::capture(rig.world_mut()).unwrap().text;
    assert!(
        saved.contains("position: (100000000.123, 1000000, -100000000.777)"),
        "{saved}"
    );
    assert_alike(&outcome(Rig::new(), &saved, (), FAR), &expected, 1e-3);
}
