//! A saved frame loads to the same bodies and joints.

use std::f32::consts::TAU;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::ColliderLoading;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::{BodyColor, SaveSceneError, SavedScene};

use crate::scene_format::load;
use crate::support::*;

pub const VERSION_1: &str = include_str!("../data/version-1.physics.ron");

fn save(rig: &mut Rig) -> SavedScene {
    SavedScene::capture(rig.world_mut()).unwrap()
}

fn named(rig: &mut Rig, name: &str) -> Entity {
    let world = rig.world_mut();
    let mut bodies = world.query_filtered::<(Entity, &Name), With<Position>>();
    let found = bodies.iter(world).find(|(_, it)| it.as_str() == name);
    found.expect(name).0
}

/// Gives the loaded rig, after checking that these bodies are the same and then move alike in both.
#[track_caller]
pub fn assert_goes_on_alike(rig: &mut Rig, names: &[&str], steps: usize, tolerance: f32) -> Rig {
    let (mut copy, _) = load(&save(rig).text);
    for (steps, tolerance) in [(0, 1e-5), (steps, tolerance)] {
        rig.step(steps);
        copy.step(steps);
        for name in names {
            let (old, new) = (named(rig, name), named(&mut copy, name));
            println!("{name}, after {steps} steps");
            assert_near(copy.position(new), rig.position(old), tolerance);
            for axis in [Vec3::X, Vec3::Y] {
                let (new, old) = (copy.rotation(new) * axis, rig.rotation(old) * axis);
                assert_near(new, old, 4.0 * tolerance);
            }
            let mass = rig.get::<ComputedMass>(old).value();
            if *rig.get::<RigidBody>(old) == RigidBody::Dynamic {
                assert_near(copy.velocity(new), rig.velocity(old), 20.0 * tolerance);
                assert_close(copy.get::<ComputedMass>(new).value(), mass, 1e-5 * mass);
            }
        }
    }
    let counts = |rig: &Rig| (rig.diagnostics().bodies, rig.diagnostics().joints);
    assert_eq!(counts(&copy), counts(rig));
    assert_eq!(copy.errors(), []);
    copy
}

#[test]
fn the_sample_of_version_1_still_loads() {
    let (mut rig, spawned) = load(VERSION_1);
    let counts = [&spawned.bodies, &spawned.joints, &spawned.ropes].map(Vec::len);
    assert_eq!(counts, [9 + 6 + 14, 6 + 13, 2]);
    let mallet = named(&mut rig, "mallet");
    let ball = |radius: f32| 2.0 / 3.0 * TAU * radius.powi(3);
    let rod = |radius: f32, length: f32| 0.5 * TAU * radius * radius * length;
    let mass = rod(0.05, 0.6) + ball(0.05) + ball(0.07) + 8.0 * rod(0.1, 0.3);
    assert_close(rig.get::<ComputedMass>(mallet).value(), mass, 1e-6);
    // The lift is an eighth of the way round its path, and then three eighths.
    rig.step(50);
    let lift = named(&mut rig, "lift");
    assert_close(rig.position(lift).y, 1.0 + 2.0_f32.sqrt(), 1e-3);
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_frame_reads_as_a_person_would_write_it() {
    let text = r#"// Saved at step 0.
(
    version: 1,
    steps_per_second: 60,
    bodies: [
        (name: "post", kind: Static, shape: Cylinder(radius: 0.1, height: 2), position: (0, 1, 0)),
        (name: "Tür \"7\"", shape: Cuboid(size: (1, 1.8, 0.05)), position: (0, 1, -0.6), rotation: Degrees(0, 90, 0), mass: 20),
        (position: (3, 0, 0), lock_rotation: [X, Z], colliders: [
            (shape: Sphere(radius: 0.2), density: 8),
            (shape: Sphere(radius: 1), position: (0, 1, 0), sensor: true),
        ]),
    ],
    joints: [
        Revolute(a: "post", b: "Tür \"7\"", frame_a: (), frame_b: (position: (-0.6, 0, 0)), axis: (0, 1, 0), limits_degrees: (-100, 100)),
    ],
)
"#;
    assert_eq!(save(&mut load(text).0).text, text);
}

#[test]
fn every_field_comes_through_a_save() {
    let (mut rig, _) = load(VERSION_1);
    let saved = save(&mut rig);
    assert_eq!(saved.left_out, [""; 0]);
    // Those that give a body, a joint or a rope by a shorter way are written out in full.
    let written_out = [
        "anchor", "count", "grid", "nested", "ragdolls", "sag", "segments", "spacing",
    ];
    let words = VERSION_1
        .split([' ', '('])
        .filter_map(|it| it.strip_suffix(':'));
    for field in words.filter(|field| !written_out.contains(field)) {
        assert!(
            saved.text.contains(&format!("{field}: ")),
            "{field}\n{}",
            saved.text
        );
    }
    // It ends just before the doll lands, since legs that buckle turn 10 µm into 2 cm.
    rig.step(4);
    let names = [
        "lift",
        "ball",
        "gem",
        "mallet",
        "doll head",
        "link 2",
        "link 4",
        "link 6",
    ];
    assert_goes_on_alike(&mut rig, &names, 5, 0.005);
}

#[test]
fn a_games_own_world_is_saved_at_its_size_and_with_its_materials() {
    let mut rig = Rig::new();
    rig.spawn((Collider::cuboid(50.0, 1.0, 50.0), at(0.0, -0.5, 0.0)));
    let turn = Quat::from_rotation_y(0.7);
    let parent = rig.spawn(
        at(1.0, 0.0, 2.0)
            .with_rotation(turn)
            .with_scale(vec3(2.0, 1.0, -0.5)),
    );
    let (grip, speed) = (Friction::new(0.1), LinearVelocity(Vec3::X * 3.0));
    let sled = rig.spawn((
        Name::new("sled"),
        RigidBody::Dynamic,
        at(0.0, 0.1, 0.0),
        grip,
        speed,
    ));
    rig.insert(sled, ChildOf(parent));
    let runner = |z| {
        (
            Collider::cuboid(1.0, 0.2, 0.4),
            at(0.0, 0.0, z),
            ChildOf(sled),
        )
    };
    rig.spawn(runner(-1.0));
    rig.spawn((runner(1.0), ColliderDensity(3.0)));
    rig.spawn((Collider::sphere(0.2), at(0.0, 0.3, 0.0), ChildOf(sled)));
    rig.step(10);
    let mut copy = assert_goes_on_alike(&mut rig, &["sled"], 50, 0.005);
    let sled = named(&mut copy, "sled");
    assert_close(copy.velocity(sled).x, 3.0 - 0.5 * (0.1 + 0.5) * G, 0.05);
}

#[test]
fn a_joint_keeps_its_angle_and_its_limits_whichever_way_its_axis_points() {
    for axis in [
        Vec3::Y,
        Vec3::NEG_X,
        vec3(-0.8, 0.36, 0.48),
        vec3(-1.0, 0.01, 0.0),
    ] {
        let mut rig = Rig::weightless();
        let [post, wheel] = [0.0, 0.0].map(|x| rig.cube(x, 0.0, 0.0));
        rig.insert(post, RigidBody::Static);
        rig.insert(wheel, Name::new("wheel"));
        let hinge = RevoluteJoint::new(post, wheel)
            .with_hinge_axis(axis)
            .with_angle_limits(-1.0, 15.0)
            .with_motor(JointMotor::new(10.0, 50.0));
        let hinge = rig.spawn(hinge);
        rig.run_for(1.2);
        // It has made nearly two turns, and has half a turn left.
        assert_goes_on_alike(&mut rig, &["wheel"], 40, 0.001);
        assert_close(rig.physics().joint(hinge).unwrap().coordinate, 15.0, 0.02);
    }
}

#[test]
fn names_are_made_unique_and_those_that_are_stay() {
    let mut rig = Rig::new();
    let long = "é".repeat(200);
    let names = [
        Some("box"),
        Some("box"),
        Some("box 2"),
        None,
        Some("body 1"),
        None,
        Some(&long),
    ];
    let bodies = names.map(|name| {
        let body = rig.cube(0.0, 0.0, 0.0);
        if let Some(name) = name {
            rig.insert(body, Name::new(name.to_owned()));
        }
        sync_physics(rig.world_mut());
        body
    });
    rig.spawn(FixedJoint::new(bodies[1], bodies[3]));
    let (copy, spawned) = load(&save(&mut rig).text);
    let name = |&body| copy.world().get::<Name>(body).map_or("", Name::as_str);
    let names: Vec<_> = spawned.bodies.iter().map(name).collect();
    assert_eq!(
        names[..6],
        ["box", "box 3", "box 2", "body 2", "body 1", ""]
    );
    assert!(names[6].starts_with("ééé"));
    let weld = copy.get::<FixedJoint>(spawned.joints[0]);
    assert_eq!(
        [weld.body1, weld.body2],
        [1, 3].map(|it| spawned.bodies[it])
    );
}

#[test]
fn a_past_frame_is_saved_as_it_is_shown() {
    let mut rig = Rig::with_history();
    let ball = rig.ball(0.5, Vec3::ZERO, Vec3::X);
    rig.step(10);
    let then = rig.position(ball);
    rig.step(10);
    rig.cube(5.0, 0.0, 0.0);
    rig.step(10);
    rig.control().scrub_to(10);
    rig.step(1);
    let (copy, spawned) = load(&save(&mut rig).text);
    assert_eq!(spawned.bodies.len(), 1);
    assert_eq!(copy.position(spawned.bodies[0]), then);
}

#[test]
fn what_a_file_cannot_say_is_listed_and_a_winch_stops() {
    let mut rig = Rig::new();
    let ball = rig.ball(0.2, Vec3::NEG_Y * 2.2, Vec3::ZERO);
    rig.insert(
        ball,
        (
            Name::new("load"),
            Mass(1.0),
            Restitution::new(2.0),
            ContactHook::new(|_| {}),
        ),
    );
    rig.spawn(ForceField::new(|_| Vec3::ZERO));
    rig.spawn(ForceField::new(|_| Vec3::ZERO));
    let rope = Rope::new(Vec3::ZERO, RopeEnd::Body(ball, Vec3::Y * 0.2), 2.0).with_segments(6);
    let rope = rope.spawn(&mut rig.world_mut().commands(), RopeWinch::new(9.0, 0.5));
    rig.world_mut().flush();
    rig.run_for(1.0);
    // A file's rope has no such segment, so this one is saved as bodies and joints.
    let segment = rig.get::<SpawnedRope>(rope).segments().next().unwrap();
    rig.insert(segment, CollisionEventsEnabled);
    let saved = save(&mut rig);
    let listed = "2 force fields, 1 winch, 1 contact hook, 1 restitution above 1";
    assert_eq!(saved.left_out.join(", "), listed);
    assert!(saved.text.contains(&format!("// Left out: {listed}.\n")));
    let (mut copy, _) = load(&saved.text);
    copy.run_for(1.0);
    let load = named(&mut copy, "load");
    assert_near(copy.position(load), rig.position(ball), 0.02);
}

#[test]
fn what_is_not_simulated_is_listed_and_a_waiting_body_keeps_its_kind() {
    let mut rig = Rig::new();
    let [off, a, b, waiting] = [0.0, 2.0, 4.0, 6.0].map(|x| rig.cube(x, 0.0, 0.0));
    rig.insert(off, Disabled);
    rig.insert(waiting, (ColliderLoading, Name::new("waiting")));
    rig.spawn((FixedJoint::new(a, b), JointDisabled));
    rig.spawn(Collider::sphere(-1.0));
    rig.settings().substeps = 8;
    let saved = save(&mut rig);
    let listed = "3 disabled or faulty entities, 1 unloaded collider, 1 solver setting";
    assert_eq!(saved.left_out.join(", "), listed);
    let (mut copy, _) = load(&saved.text);
    let waiting = named(&mut copy, "waiting");
    assert_eq!(*copy.get::<RigidBody>(waiting), RigidBody::Dynamic);
}

/// A load of 5 kg that swings while its rope is wound in, and a slack line between two points.
const HOIST: &str = r##"(
    bodies: [(name: "load", shape: Sphere(radius: 0.2), position: (0, 0.8, 0), linear_velocity: (1, 0, 0), mass: 5)],
    ropes: [
        (name: "hoist", anchor_a: (0, 4, 0), b: "load", anchor_b: (0, 1, 0), segments: 8, friction: 0.8,
            winch: (length: 1.5, speed: 1), color: "#102030"),
        (anchor_a: (5, 4, 0), anchor_b: (7, 4, 0), length: 3, segments: 6, sag: (0, 0, 1)),
    ],
)"##;

#[test]
fn a_rope_comes_back_as_a_rope_and_its_winch_goes_on() {
    let (mut rig, old) = load(HOIST);
    rig.run_for(1.0);
    let saved = save(&mut rig);
    assert_eq!(saved.left_out, [""; 0]);
    let (mut copy, new) = load(&saved.text);
    assert_eq!(
        [&new.bodies, &new.joints, &new.ropes].map(Vec::len),
        [1, 0, 2]
    );
    for (&old, &new) in old.ropes.iter().zip(&new.ropes) {
        let (was, is) = (rig.get::<SpawnedRope>(old), copy.get::<SpawnedRope>(new));
        assert_close(is.length(), was.length(), 1e-5);
        assert_eq!(
            (is.radius(), is.segments().len()),
            (was.radius(), was.segments().len())
        );
        for (old, new) in was.segments().zip(is.segments()) {
            assert_near(copy.position(new), rig.position(old), 1e-3);
            assert_near(copy.velocity(new), rig.velocity(old), 0.05);
            assert_close(copy.get::<Mass>(new).0, rig.get::<Mass>(old).0, 1e-6);
            assert_eq!(copy.get::<Friction>(new), rig.get::<Friction>(old));
        }
    }
    assert_eq!(copy.get::<Name>(new.ropes[0]).as_str(), "hoist");
    assert_eq!(copy.get::<BodyColor>(new.ropes[0]).0, [0x10, 0x20, 0x30]);
    copy.run_for(2.0);
    assert_close(copy.get::<SpawnedRope>(new.ropes[0]).length(), 1.5, 1e-3);
    assert_close(
        copy.position(new.bodies[0]).distance(Vec3::Y * 4.0),
        1.7,
        0.05,
    );
    assert_eq!(copy.errors(), []);
}

#[test]
fn a_rope_with_a_body_hung_on_it_is_saved_as_bodies_and_joints() {
    let (mut rig, spawned) = load(HOIST);
    let segment = rig.get::<SpawnedRope>(spawned.ropes[1]).segments().nth(2);
    let lamp = rig.ball(0.1, Vec3::X * 6.0, Vec3::ZERO);
    rig.spawn(DistanceJoint::new(lamp, segment.unwrap()));
    let (_, new) = load(&save(&mut rig).text);
    // The load, the lamp, and the line's two fixed points and six segments.
    assert_eq!(
        [&new.bodies, &new.joints, &new.ropes].map(Vec::len),
        [10, 8, 1]
    );
}

#[test]
fn a_rope_in_a_past_frame_is_saved_as_it_was() {
    let (mut rig, old) = load(HOIST);
    rig.init_resource::<PhysicsHistory>();
    rig.step(10);
    let place = rig.position(old.bodies[0]);
    let length = rig.get::<SpawnedRope>(old.ropes[0]).length();
    rig.step(5);
    rig.control().scrub_to(10);
    rig.step(1);
    let (copy, new) = load(&save(&mut rig).text);
    assert_eq!(copy.position(new.bodies[0]), place);
    // The lead's limit is a step behind the winch.
    assert_close(copy.get::<SpawnedRope>(new.ropes[0]).length(), length, DT);
}

#[test]
fn a_posture_that_does_not_fit_its_rope_is_refused() {
    let points = "points: [(0, 0, 0), (1, 0, 0), (2, 0, 0)]";
    for (fields, cause) in [
        (
            format!("posture: (lead: 0.5, {points}), segments: 3"),
            "one more point",
        ),
        (
            format!("posture: (lead: 0.5, {points}), length: 9"),
            "from the point before",
        ),
        (format!("posture: (lead: 3, {points})"), "`lead` is 3"),
        (
            format!("posture: (lead: 0.5, {points}, velocities: [(0, 0, 0)])"),
            "for each point",
        ),
        (
            format!("posture: (lead: 0.5, {points}), sag: (0, 1, 0)"),
            "not both",
        ),
    ] {
        let text = format!("(ropes: [(anchor_a: (0, 0, 0), anchor_b: (2, 0, 0), {fields})])");
        let error = text.parse::<PhysicsScene>().unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn saving_between_two_stages_leaves_the_step_alone() {
    use PhysicsSystems::*;
    let hash = |stages: &[PhysicsSystems], saves: bool| {
        let mut rig = Rig::new();
        rig.floor();
        let [lower, _] = [0.5, 1.5].map(|y| rig.cube(0.0, y, 0.0));
        rig.step(5);
        let meddle = move |world: &mut World| {
            if world.try_despawn(lower).is_ok() && saves {
                SavedScene::capture(world).unwrap();
            }
        };
        rig.add_systems(FixedUpdate, meddle.after(stages[0]).before(stages[1]));
        rig.step(5);
        rig.physics().hash()
    };
    for stages in [Prepare, Integrate, BroadPhase, NarrowPhase, Ccd, Solve].windows(2) {
        assert_eq!(hash(stages, true), hash(stages, false), "{stages:?}");
    }
}

#[test]
fn a_world_that_would_not_load_again_is_refused() {
    assert_eq!(
        SavedScene::capture(&mut World::new()),
        Err(SaveSceneError::NoPhysics)
    );
    let mut rig = Rig::new();
    let [a, b] = [0.0, 2.0].map(|x| rig.cube(x, 0.0, 0.0));
    rig.spawn(PrismaticJoint::new(a, b).with_spring(JointSpring::new(1.0, 0.5).with_target(1e8)));
    let error = SavedScene::capture(rig.world_mut())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("Prismatic(a: \"body 1\"") && error.contains("`target`"),
        "{error}"
    );
}

#[test]
fn a_save_replaces_a_file_whole_or_leaves_all_as_it_was() {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), Rig::new());
    let saved = save(&mut rig);
    let (file, other) = (
        folder.path().join("my level.ron"),
        folder.path().join("old"),
    );
    std::fs::write(&file, VERSION_1).unwrap();
    // A second name for the old contents shows that they were never written into.
    std::fs::hard_link(&file, &other).unwrap();
    saved.write(&file).unwrap();
    assert_eq!(PhysicsScene::read(&file).unwrap().body_count(), 0);
    assert_eq!(std::fs::read_to_string(other).unwrap(), VERSION_1);
    assert!(saved.write(folder.path()).is_err());
    assert!(
        saved
            .write(folder.path().join("no folder/level.ron"))
            .is_err()
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_save_follows_a_link_and_heeds_the_files_permissions() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, saved) = (tempfile::tempdir().unwrap(), save(&mut Rig::new()));
    let [file, link] = ["level", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    symlink(&file, &link).unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o400)).unwrap();
    assert!(saved.write(&file).is_err());
    fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
    saved.write(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), saved.text);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn stiffnesses_targets_and_cone_friction_come_through_a_save() {
    for (kind, fields) in [
        (
            "Prismatic",
            "axis: (1, 0, 0), spring: (stiffness: 20000, damping: 3000, target: 0.5)",
        ),
        (
            "Prismatic",
            "axis: (1, 0, 0), motor: (target: -2, max_speed: 0.5, max_force: 80)",
        ),
        (
            "Revolute",
            "axis: (1, 0, 0), motor: (target_degrees: 450, max_torque: inf)",
        ),
        (
            "Revolute",
            "axis: (1, 0, 0), motor: (target_degrees: 0, max_degrees_per_second: 30, max_torque: 9)",
        ),
        (
            "Revolute",
            "axis: (1, 0, 0), spring: (stiffness: 0, damping: 2, target_degrees: 0)",
        ),
        (
            "Spherical",
            "swing_degrees: 40, cone_friction: 0.2, spring: (stiffness: 5)",
        ),
        ("Fixed", "spring: (stiffness: 50000000, damping: 100)"),
    ] {
        let joint = format!(r#"{kind}(a: "a", b: "b", frame_a: (), frame_b: (), {fields})"#);
        let bodies =
            r#"(name: "a", shape: Sphere(radius: 1)), (name: "b", shape: Sphere(radius: 1))"#;
        let saved = save(
            &mut load(&format!(
                "(version: 1, bodies: [{bodies}], joints: [{joint}])"
            ))
            .0,
        );
        assert!(saved.text.contains(&joint), "{joint}\n{}", saved.text);
    }
}

#[test]
fn a_servo_that_is_saved_after_whole_turns_has_as_far_to_go() {
    let mut rig = Rig::weightless();
    let (post, wheel) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
    rig.insert(wheel, Name::new("wheel"));
    let servo = JointMotor::to_position(2.0 * TAU + 1.0, 100.0).with_max_speed(TAU);
    rig.spawn(RevoluteJoint::new(post, wheel).with_motor(servo));
    rig.run_for(2.0);
    assert_goes_on_alike(&mut rig, &["wheel"], 30, 0.01);
    assert!(
        rig.rotation(wheel)
            .angle_between(Quat::from_rotation_z(1.0))
            < 0.01
    );
}
