//! What a scene file's fields do.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;

use crate::support::*;

/// A rig with the scene's settings, and the scene under a root at `place`.
pub fn load_at(text: &str, place: Transform) -> (Rig, SpawnedScene) {
    let scene: PhysicsScene = text.parse().unwrap_or_else(|error| panic!("{error}"));
    let mut rig = Rig::new();
    let root = rig.spawn(place);
    scene.apply_settings(rig.world_mut());
    let spawned = scene.spawn(rig.world_mut(), root);
    sync_physics(rig.world_mut());
    (rig, spawned)
}

pub fn load(text: &str) -> (Rig, SpawnedScene) {
    load_at(text, Transform::IDENTITY)
}

fn askew() -> Transform {
    at(5.0, -3.0, 2.0).with_rotation(Quat::from_euler(EulerRot::XYZ, 0.4, 1.1, -0.7))
}

/// A tilted cube at the origin, held to a tilted post by `joint`, with no gravity.
fn jointed(motion: &str, joint: &str) -> String {
    format!(
        r#"(gravity: (0, 0, 0), sleeping: false, joints: [{joint}], bodies: [
            (name: "post", kind: Static, shape: Sphere(radius: 0.1), position: (0, 2, 0), rotation: Degrees(70, -20, 10)),
            (name: "cube", shape: Cuboid(size: (1, 1, 1)), rotation: Degrees(15, 40, -65), {motion}),
        ])"#
    )
}

#[test]
fn an_empty_scene_has_the_default_settings() {
    let (mut rig, spawned) = load("()");
    assert!(spawned.bodies.is_empty() && spawned.joints.is_empty());
    assert_eq!(rig.world().resource::<Gravity>().0, Vec3::NEG_Y * G);
    assert_close(
        rig.world()
            .resource::<Time<Fixed>>()
            .timestep()
            .as_secs_f32(),
        DT,
        1e-8,
    );
    assert!(rig.settings().sleeping);
}

#[test]
fn a_body_with_only_a_shape_is_dynamic_at_the_origin_with_density_one() {
    let (mut rig, spawned) = load("(bodies: [(shape: Cuboid(size: (1, 2, 3)))])");
    let body = spawned.bodies[0];
    assert_eq!(rig.position(body), Vec3::ZERO);
    assert_close(rig.get::<ComputedMass>(body).value(), 6.0, 1e-5);
    rig.run_for(1.0);
    assert_near(rig.velocity(body), Vec3::NEG_Y * G, 1e-3);
}

#[test]
fn every_field_of_a_body_reaches_its_component() {
    let (rig, spawned) = load(
        r##"(bodies: [(
            name: "дверь 門", kind: Kinematic, shape: Capsule(radius: 0.5, length: 2), position: (1, 2, 3),
            linear_velocity: (4, 5, 6), angular_velocity: (7, 8, 9), mass: 20, friction: 0.25, restitution: 0.75,
            linear_damping: 0.1, angular_damping: 0.2, gravity_scale: -1, color: "#0a80FF",
        ), (shape: Cylinder(radius: 1, height: 2), density: 3)])"##,
    );
    let body = spawned.bodies[0];
    assert_eq!(rig.get::<Name>(body).as_str(), "дверь 門");
    assert_eq!(*rig.get::<RigidBody>(body), RigidBody::Kinematic);
    assert_eq!(
        rig.get::<Collider>(body).shape(),
        Collider::capsule(0.5, 2.0).shape()
    );
    assert_eq!(rig.position(body), vec3(1.0, 2.0, 3.0));
    assert_eq!(rig.velocity(body), vec3(4.0, 5.0, 6.0));
    assert_eq!(rig.spin(body), vec3(7.0, 8.0, 9.0));
    assert_eq!(*rig.get::<Mass>(body), Mass(20.0));
    assert_eq!(*rig.get::<Friction>(body), Friction::new(0.25));
    assert_eq!(*rig.get::<Restitution>(body), Restitution::new(0.75));
    assert_eq!(*rig.get::<LinearDamping>(body), LinearDamping(0.1));
    assert_eq!(*rig.get::<AngularDamping>(body), AngularDamping(0.2));
    assert_eq!(*rig.get::<GravityScale>(body), GravityScale(-1.0));
    assert_eq!(*rig.get::<BodyColor>(body), BodyColor([10, 128, 255]));
    let mass = rig.get::<ComputedMass>(spawned.bodies[1]).value();
    assert_close(mass, 6.0 * std::f32::consts::PI, 1e-4);
}

#[test]
fn degrees_turn_as_glams_xyz_and_quaternions_are_normalised() {
    let (rig, spawned) = load(
        "(bodies: [(shape: Sphere(radius: 1), rotation: Degrees(30, 50, 470)),
                   (shape: Sphere(radius: 1), rotation: Quat(0, 3, 0, 3))])",
    );
    let [x, y, z] = [30.0, 50.0, 110.0].map(f32::to_radians);
    let expected = [
        Quat::from_euler(EulerRot::XYZ, x, y, z),
        Quat::from_rotation_y(90f32.to_radians()),
    ];
    for (body, expected) in spawned.bodies.into_iter().zip(expected) {
        assert!(rig.rotation(body).abs_diff_eq(expected, 1e-6));
    }
}

#[test]
fn a_compounds_parts_are_placed_and_weighed() {
    let (rig, spawned) = load(
        "(bodies: [(shape: Compound(parts: [
            (shape: Cuboid(size: (1, 1, 1))),
            (position: (4, 0, 0), rotation: Degrees(0, 0, 90), shape: Compound(parts: [
                (shape: Cuboid(size: (3, 1, 1)), position: (4, 0, 0)),
            ])),
        ]))])",
    );
    assert_near(
        **rig.get::<ComputedCenterOfMass>(spawned.bodies[0]),
        vec3(3.0, 3.0, 0.0),
        1e-5,
    );
}

#[test]
fn equal_shapes_are_built_once() {
    let (rig, spawned) = load(
        "(bodies: [(shape: Sphere(radius: 1)), (shape: Sphere(radius: 1.0000001)), (shape: Sphere(radius: 1.0))])",
    );
    let shape = |index: usize| rig.get::<Collider>(spawned.bodies[index]).shape();
    assert!(std::ptr::eq(shape(0), shape(2)));
    assert!(!std::ptr::eq(shape(0), shape(1)));
}

#[test]
fn a_grid_numbers_its_copies_along_x_then_z_then_y() {
    let (rig, spawned) = load(
        r#"(bodies: [(name: "b", shape: Sphere(radius: 0.1), position: (10, 0, 0),
                      grid: (count: (2, 4, 3), spacing: (1, 2, -3)))])"#,
    );
    assert_eq!(spawned.bodies.len(), 24);
    for (number, place) in [
        (2, [11, 0, 0]),
        (3, [10, 0, -3]),
        (7, [10, 2, 0]),
        (24, [11, 6, -6]),
    ] {
        let body = spawned.bodies[number - 1];
        assert_eq!(rig.get::<Name>(body).as_str(), format!("b {number}"));
        assert_eq!(rig.position(body), IVec3::from(place).as_vec3());
    }
}

#[test]
fn the_root_places_the_bodies_and_turns_their_velocities() {
    let text = "(bodies: [(shape: Sphere(radius: 1), position: (1, 0, 0), linear_velocity: (0, 2, 0), angular_velocity: (0, 0, 3))])";
    let (rig, spawned) = load_at(text, askew());
    assert_near(rig.position(spawned.bodies[0]), askew() * Vec3::X, 1e-5);
    assert_near(rig.velocity(spawned.bodies[0]), askew().up() * 2.0, 1e-5);
    assert_near(rig.spin(spawned.bodies[0]), askew().back() * 3.0, 1e-5);
}

#[test]
fn a_path_goes_out_and_back_in_its_period() {
    let text = "(bodies: [(kind: Kinematic, shape: Sphere(radius: 1), path: (offset: (4, 0, 0), period: 2))])";
    let (mut rig, spawned) = load_at(text, askew());
    for x in [2.0, 4.0, 2.0, 0.0, 2.0, 4.0] {
        rig.run_for(0.5);
        assert_near(
            rig.position(spawned.bodies[0]),
            askew() * (Vec3::X * x),
            1e-4,
        );
    }
}

#[test]
fn the_files_pose_satisfies_every_joint_under_any_root() {
    for joint in [
        r#"Distance(a: "post", b: "cube", anchor_a: (0, 2, 0), anchor_b: (0.3, 0.2, 0))"#,
        r#"Distance(a: "post", b: "cube", anchor_a: (0, 2, 0), anchor_b: (0, 0, 0), spring: (frequency: 3))"#,
        r#"Spherical(a: "post", b: "cube", anchor: (0, 1, 0), axis: (1, 2, 3), swing_degrees: 1, twist_degrees: (-1, 1))"#,
        r#"Revolute(a: "post", b: "cube", anchor: (0, 1, 0), axis: (1, 2, 3), limits_degrees: (0, 0))"#,
        r#"Prismatic(a: "post", b: "cube", anchor: (0, 1, 0), axis: (1, 2, 3), limits: (0, 0))"#,
        r#"Fixed(a: "post", b: "cube", anchor: (0, 1, 0), spring: (frequency: 5))"#,
    ] {
        let (mut rig, spawned) = load_at(&jointed("", joint), askew());
        let (cube, turned) = (spawned.bodies[1], rig.rotation(spawned.bodies[1]));
        rig.run_for(0.5);
        assert!(rig.physics().joint(spawned.joints[0]).is_some(), "{joint}");
        assert_near(rig.position(cube), askew().translation, 1e-4);
        assert!(rig.rotation(cube).abs_diff_eq(turned, 1e-4), "{joint}");
    }
}

#[test]
fn a_hinges_motor_turns_right_handed_up_to_its_limit() {
    let joint = r#"Revolute(a: "post", b: "cube", anchor: (0, 0, 0), axis: (0, 0, 5), limits_degrees: (-10, 60),
                            motor: (degrees_per_second: 90, max_torque: 100))"#;
    let (mut rig, spawned) = load_at(&jointed("", joint), askew());
    let start = rig.rotation(spawned.bodies[1]);
    for degrees in [45f32, 60.0] {
        rig.run_for(0.5);
        let turn = (rig.rotation(spawned.bodies[1]) * start.inverse()).to_scaled_axis();
        assert_near(turn, askew().back() * degrees.to_radians(), 0.01);
    }
}

#[test]
fn springs_and_limits_bring_a_body_to_rest_where_they_say() {
    let cases = [
        (
            r#"Prismatic(a: "post", b: "cube", anchor: (0, 0, 0), axis: (1, 0, 0), spring: (frequency: 2, damping_ratio: 1, target: -0.5))"#,
            vec3(-0.5, 0.0, 0.0),
        ),
        (
            r#"Prismatic(a: "post", b: "cube", anchor: (0, 0, 0), axis: (0, 0, 1), limits: (-1, 0.7), motor: (speed: 1, max_force: 10))"#,
            vec3(0.0, 0.0, 0.7),
        ),
        (
            r#"Distance(a: "post", b: "cube", anchor_a: (0, 2, 0), anchor_b: (0, 0, 0), limits: (1, 3), motor: (speed: 1, max_force: 10))"#,
            vec3(0.0, -1.0, 0.0),
        ),
        (
            r#"Revolute(a: "post", b: "cube", anchor: (0, 1, 0), axis: (0, 0, 1), spring: (frequency: 4, damping_ratio: 1, target_degrees: 90))"#,
            vec3(1.0, 1.0, 0.0),
        ),
    ];
    for (joint, rest) in cases {
        let (mut rig, spawned) = load(&jointed("", joint));
        rig.run_for(3.0);
        assert_near(rig.position(spawned.bodies[1]), rest, 0.005);
    }
}

#[test]
fn a_sockets_friction_slows_a_spin_by_its_torque() {
    let joint = r#"Spherical(a: "post", b: "cube", anchor: (0, 0, 0), friction_torque: 0.5)"#;
    let (mut rig, spawned) = load(&jointed("angular_velocity: (0, 4, 0)", joint));
    rig.run_for(0.5);
    // The cube's inertia is 1/6 about any axis.
    assert_near(
        rig.spin(spawned.bodies[1]),
        Vec3::Y * (4.0 - 0.5 * 0.5 * 6.0),
        0.03,
    );
}

#[test]
fn jointed_bodies_collide_only_when_asked() {
    let height = |collide: &str| {
        let joint = format!(
            r#"Prismatic(a: "post", b: "cube", anchor: (0, 0, 0), axis: (0, 1, 0), {collide})"#
        );
        let (mut rig, spawned) = load(&jointed("linear_velocity: (0, 3, 0)", &joint));
        rig.run_for(1.0);
        rig.position(spawned.bodies[1]).y
    };
    assert_close(height(""), 3.0, 1e-3);
    assert!(height("collide: true") < 1.5);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_spelt() {
    let clean = "(\nbodies: [(name: \"é😀\", shape: Sphere(radius: 1.0), mass: 2.0)],\n)\n";
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{feff}{clean}");
    let variants: [Vec<u8>; 12] = [
        format!("// A ball.\n{clean}").replace('\n', "\r").into(),
        format!("Сцена{clean}").into(),
        clean
            .replace("bodies", "steps_per_second: Some(60), bodies")
            .into(),
        marked.clone().into(),
        clean.replace('\n', "\r\n").into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(clean, u16::to_le_bytes),
        clean.replace("2.0", "Some(2)").into(),
        format!("// A ball.\nScene{clean}// The end.").into(),
        format!("#![enable(implicit_some)]\nPhysicsScene {clean}").into(),
        clean.replace("(name", "Body(/* the ball */ name").into(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my scene.ron");
    let expected = format!("{:?}", clean.parse::<PhysicsScene>().unwrap());
    for bytes in variants {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(
            format!("{:?}", PhysicsScene::read(&path).unwrap()),
            expected
        );
    }
}

#[test]
fn the_manuals_scenes_parse() {
    let blocks = include_str!("../../docs/scene-format.md")
        .split("```ron")
        .skip(1);
    let scenes: Vec<_> = blocks
        .filter_map(|block| block.split("```").next())
        .collect();
    assert!(!scenes.is_empty());
    for text in scenes {
        assert!(text.parse::<PhysicsScene>().unwrap().body_count() > 0);
    }
}

#[test]
fn surfaces_layers_locks_and_strengths_reach_their_components() {
    let (mut rig, spawned) = load(
        r#"(bodies: [
            (name: "a", shape: Sphere(radius: 1), friction: 0.3, static_friction: 0.6, friction_combine: Min,
                restitution_combine: Max, rolling_resistance: 0.1, layers: [1, 3], events: true,
                lock_translation: [Z], lock_rotation: [X, Y]),
            (name: "b", shape: Sphere(radius: 1), sensor: true, collides_with: []),
        ], joints: [Fixed(a: "a", b: "b", anchor: (0, 0, 0), break_force: 10, break_torque: 20)])"#,
    );
    let (a, b) = (spawned.bodies[0], spawned.bodies[1]);
    let friction = Friction::new(0.3).with_static_coefficient(0.6);
    assert_eq!(
        *rig.get::<Friction>(a),
        friction.with_combine_rule(CoefficientCombine::Min)
    );
    assert_eq!(
        rig.get::<Restitution>(a).combine_rule,
        CoefficientCombine::Max
    );
    assert_eq!(*rig.get::<RollingResistance>(a), RollingResistance(0.1));
    assert_eq!(
        *rig.get::<CollisionLayers>(a),
        CollisionLayers::new(0b1010, LayerMask::ALL)
    );
    assert_eq!(*rig.get::<CollisionLayers>(b), CollisionLayers::new(1, 0));
    let planar = LockedAxes::ROTATION_LOCKED
        .unlock_rotation_z()
        .lock_translation_z();
    assert_eq!(*rig.get::<LockedAxes>(a), planar);
    assert!(
        rig.entity(a).contains::<CollisionEventsEnabled>() && !rig.entity(a).contains::<Sensor>()
    );
    assert!(rig.entity(b).contains::<Sensor>());
    let weld = rig.get::<FixedJoint>(spawned.joints[0]);
    assert_eq!(
        (weld.break_force, weld.break_torque),
        (Some(10.0), Some(20.0))
    );
}

#[test]
fn a_files_conveyor_carries_and_its_one_way_platform_catches() {
    let (mut rig, spawned) = load(
        "(bodies: [
            (kind: Static, shape: Cuboid(size: (20, 1, 2)), position: (0, -0.5, 0), conveyor: (1.5, 0, 0)),
            (shape: Cuboid(size: (1, 1, 1)), position: (0, 0.5, 0)),
            (kind: Static, shape: Cuboid(size: (2, 0.2, 2)), position: (0, 1.9, 5), one_way: (0, 3, 0)),
            (shape: Sphere(radius: 0.5), position: (0, 0, 5), linear_velocity: (0, 8, 0)),
        ])",
    );
    rig.run_for(2.0);
    assert_near(rig.velocity(spawned.bodies[1]), Vec3::X * 1.5, 0.01);
    assert_close(rig.position(spawned.bodies[3]).y, 2.5, 0.005);
}
