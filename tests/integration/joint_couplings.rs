//! The six-axis joint, gears, racks, pulleys and custom joints, and the components that go beside a joint.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::SavedScene;
use bevy_impetus::{Constraint, ConstraintRow, ConstraintRows, PhysicsProblem, WorldPose};

use crate::scene_format::{load, load_at};
use crate::scene_saving::assert_goes_on_alike;
use crate::support::*;

/// One of each plain kind, all moving, and none upright.
const WORKSHOP: &str = r#"(sleeping: false, bodies: [
    (name: "frame", kind: Static, shape: Sphere(radius: 0.1), position: (0, -9, 9), rotation: Degrees(10, 20, 30)),
    (name: "crank", shape: Sphere(radius: 0.4), rotation: Degrees(50, 0, 20), mass: 2),
    (name: "wheel", shape: Sphere(radius: 0.4), position: (1, 1, 0), rotation: Degrees(0, 70, 0), mass: 3),
    (name: "rack", shape: Cuboid(size: (0.2, 0.2, 1)), position: (1, 2, 0), mass: 4),
    (name: "light", shape: Sphere(radius: 0.2), position: (4, 0, 0), mass: 3, linear_velocity: (0, 0, 1)),
    (name: "heavy", shape: Sphere(radius: 0.2), position: (6, 0, 0), mass: 8),
    (name: "nut", shape: Cuboid(size: (0.6, 0.2, 0.3)), position: (-3, 0, 0), rotation: Degrees(5, 15, 25), mass: 2),
], joints: [
    Revolute(a: "frame", b: "crank", anchor: (0, 0, 0), axis: (0, 1, 0), motor: (degrees_per_second: 90, max_torque: 99)),
    Revolute(a: "frame", b: "wheel", anchor: (1, 1, 0), axis: (1, 0, 0)),
    Prismatic(a: "frame", b: "rack", anchor: (1, 2, 0), axis: (0, 0, 1)),
    Gear(a: "crank", b: "wheel", axis_a: (0, 1, 0), axis_b: (1, 0, 0), ratio: -2),
    RackAndPinion(a: "wheel", b: "rack", axis_a: (1, 0, 0), axis_b: (0, 0, 1), radius: 0.3),
    Pulley(a: "light", b: "heavy", over_a: (4, 9, 0), over_b: (6, 9, 0), ratio: 2, damping: (linear: 0.2)),
    SixAxis(a: "frame", b: "nut", anchor: (-3, 0, 0), compliance: (point: 1e-4),
        slide_x: (limits: (-0.1, 0.3), motor: (speed: 0.5, max_force: 50)), slide_y: (limits: (-0.2, 0)),
        turn_z: (motor: (degrees_per_second: 200, max_torque: 50))),
])"#;

#[test]
fn a_scene_of_couplings_moves_as_its_ratios_say_and_is_saved_whole() {
    let (mut rig, scene) = load(WORKSHOP);
    rig.run_for(1.5);
    let [_, crank, wheel, rack, _, _, nut] = scene.bodies[..] else {
        panic!("the scene has seven bodies");
    };
    let speed = 90_f32.to_radians();
    assert_near(rig.spin(crank), Vec3::Y * speed, 0.01);
    assert_near(rig.spin(wheel), Vec3::X * -2.0 * speed, 0.01);
    assert_near(rig.velocity(rack), Vec3::Z * -0.6 * speed, 0.01);
    assert_near(rig.position(nut), vec3(-2.7, -0.2, 0.0), 0.002);
    assert_near(rig.spin(nut), Vec3::Z * 200_f32.to_radians(), 0.01);
    let names = ["crank", "wheel", "rack", "light", "heavy", "nut"];
    assert_goes_on_alike(&mut rig, &names, 40, 0.005);
}

#[test]
fn a_scene_of_couplings_plays_alike_when_it_is_moved_or_mirrored() {
    let still = WORKSHOP.replace("linear_velocity: (0, 0, 1)", "");
    let (mut plain, bodies) = load(&still);
    plain.run_for(1.0);
    let moved = at(30.0, -7.0, 2.0).with_rotation(Quat::from_rotation_y(1.0));
    for scale in [Vec3::ONE, vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, -1.0)] {
        let place = moved.with_scale(scale);
        let (mut rig, scene) = load_at(&still, place);
        rig.run_for(1.0);
        for (&old, &new) in bodies.bodies.iter().zip(&scene.bodies) {
            assert_near(rig.position(new), place * plain.position(old), 0.005);
            let spin = place.rotation * (plain.spin(old) * scale * scale.element_product());
            assert_near(rig.spin(new), spin, 0.02);
        }
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn a_snapshot_of_couplings_goes_on_bit_for_bit_from_bytes() {
    let (mut rig, _) = load(WORKSHOP);
    rig.step(40);
    let bytes = PhysicsSnapshot::save(rig.world_mut())
        .unwrap()
        .to_bytes()
        .unwrap();
    let mut other = Rig::new();
    PhysicsSnapshot::from_bytes(&bytes)
        .unwrap()
        .restore(other.world_mut())
        .unwrap();
    rig.step(40);
    other.step(40);
    assert_eq!(other.physics().hash(), rig.physics().hash());
}

/// Holds the second frame at this height.
struct Shelf(f32);

impl Constraint for Shelf {
    fn rows(&self, [_, second]: [WorldPose; 2], rows: &mut ConstraintRows) {
        rows.add(ConstraintRow::linear(
            second.position.y as f32 - self.0,
            Vec3::Y,
        ));
    }
}

fn shelved(rig: &mut Rig, height: f32) -> [Entity; 2] {
    let wall = rig.spawn((RigidBody::Static, PhysicsId(1)));
    let ball = rig.ball(0.5, Vec3::ZERO, Vec3::X);
    rig.insert(ball, (Mass(2.0), PhysicsId(2)));
    let joint = CustomJoint::new(wall, ball, Shelf(height));
    [ball, rig.spawn((joint, PhysicsId(3), JointForces::new()))]
}

#[test]
fn a_custom_joint_holds_is_replayed_and_takes_its_function_from_the_app_that_restores() {
    let mut rig = Rig::with_history();
    let [ball, joint] = shelved(&mut rig, 0.0);
    rig.step(30);
    let (hash, saved) = (
        rig.physics().hash(),
        PhysicsSnapshot::save(rig.world_mut()).unwrap(),
    );
    assert_near(
        rig.get::<JointForces>(joint).force(),
        Vec3::NEG_Y * 2.0 * G,
        0.01,
    );
    rig.step(30);
    assert_close(rig.position(ball).y, 0.0, 1e-4);
    let end = rig.physics().hash();
    assert_eq!(
        SavedScene::capture(rig.world_mut()).unwrap().left_out,
        ["1 custom joint"]
    );
    rig.control().scrub_to(30);
    rig.update();
    assert_eq!(rig.physics().hash(), hash);

    let saved = PhysicsSnapshot::from_bytes(&saved.to_bytes().unwrap()).unwrap();
    let mut other = Rig::new();
    shelved(&mut other, 0.0);
    other.step(1);
    saved.restore(other.world_mut()).unwrap();
    other.step(30);
    assert_eq!((other.physics().hash(), other.errors()), (end, vec![]));

    let mut bare = Rig::new();
    saved.restore(bare.world_mut()).unwrap();
    bare.step(1);
    let problems = Vec::from_iter(bare.errors().into_iter().map(|it| it.problem));
    assert_eq!(problems, [PhysicsProblem::MissingFunction("CustomJoint")]);
}

#[test]
fn a_bad_joint_is_named_and_does_not_act() {
    let spoilers: [fn(&mut EntityWorldMut, Entity, Entity); 8] = [
        |it, a, b| _ = it.insert(GearJoint::new(a, b, 0.0)),
        |it, a, b| _ = it.insert(GearJoint::new(a, b, 1.0).with_axes(Vec3::X, Vec3::ZERO)),
        |it, a, b| _ = it.insert(RackAndPinionJoint::new(a, b, f32::NAN)),
        |it, a, b| _ = it.insert(PulleyJoint::new(a, b, Vec3::Y, Vec3::Y).with_ratio(-1.0)),
        |it, a, b| {
            _ = it.insert(SixAxisJoint::new(a, b).with_linear([JointFreedom::limited(1.0, 0.0); 3]))
        },
        |it, a, b| _ = it.insert(CustomJoint::new(a, b, Shelf(f32::NAN))),
        |it, a, b| _ = it.insert(FixedJoint::new(a, b).with_compliance(-1.0)),
        |it, a, b| {
            _ = it.insert((
                FixedJoint::new(a, b),
                JointDamping {
                    linear: f32::NAN,
                    angular: 0.0,
                },
            ))
        },
    ];
    for spoil in spoilers {
        let mut rig = Rig::new();
        let (wall, cube, joint) = (
            rig.spawn(RigidBody::Static),
            rig.cube(0.0, 0.0, 0.0),
            rig.spawn(()),
        );
        spoil(&mut rig.entity(joint), wall, cube);
        rig.step(1);
        let named = Vec::from_iter(rig.errors().into_iter().map(|it| it.entity));
        assert_eq!((named, rig.diagnostics().joints), (vec![Some(joint)], 0));
    }
}

#[test]
fn damping_can_be_added_written_and_removed() {
    let mut rig = Rig::weightless();
    let (wall, ball) = (
        rig.spawn(RigidBody::Static),
        rig.ball(0.5, Vec3::ZERO, Vec3::X * 8.0),
    );
    let joint = rig.spawn(PrismaticJoint::new(wall, ball));
    rig.step(1);
    let halving = std::f32::consts::LN_2;
    rig.insert(
        joint,
        JointDamping {
            linear: halving,
            angular: 0.0,
        },
    );
    rig.run_for(1.0);
    assert_close(rig.velocity(ball).x, 4.0, 0.01);
    rig.get_mut::<JointDamping>(joint).linear *= 2.0;
    rig.run_for(1.0);
    rig.entity(joint).remove::<JointDamping>();
    rig.run_for(1.0);
    assert_close(rig.velocity(ball).x, 1.0, 0.01);
}

#[test]
fn disabling_a_joints_collision_overrides_its_own_field() {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    let joint = rig.spawn(
        DistanceJoint::new(floor, cube)
            .with_limits(0.0, 99.0)
            .with_collision(true),
    );
    rig.run_for(1.0);
    assert_close(rig.position(cube).y, 0.5, 0.01);
    rig.insert(joint, JointCollisionDisabled);
    rig.run_for(1.0);
    assert_close(rig.position(cube).y, 0.5 - 0.5 * G, 0.05);
}
