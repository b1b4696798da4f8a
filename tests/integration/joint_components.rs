//! What the joint components' fields mean.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_impetus::JointAnchor;
use bevy_impetus::prelude::*;

use crate::support::*;

#[test]
fn a_world_anchor_and_basis_hold_turned_bodies_as_they_stand() {
    let mut rig = Rig::new();
    let post = rig.spawn((
        RigidBody::Static,
        at(0.0, 5.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2)),
    ));
    let pose = at(1.0, 5.0, 0.0).with_rotation(Quat::from_rotation_x(0.7));
    let cube = rig.spawn((RigidBody::Dynamic, Collider::default(), pose));
    let weld = FixedJoint::new(post, cube)
        .with_anchor(Vec3::new(0.5, 5.0, 0.0))
        .with_basis(Quat::IDENTITY);
    let weld = rig.spawn(weld);
    rig.run_for(0.4);
    assert_near(rig.position(cube), pose.translation, 0.01);
    assert!(rig.rotation(cube).angle_between(pose.rotation) < 0.01);
    let JointAnchor::Local(anchor) = rig.get::<FixedJoint>(weld).frame1.anchor else {
        panic!("it is still global")
    };
    assert_near(anchor, Vec3::NEG_Y * 0.5, 1e-5);
    assert_near(
        rig.physics().joint(weld).unwrap().force,
        Vec3::Y * G,
        0.02 * G,
    );
}

#[test]
fn a_hinges_motor_turns_it_about_its_axis_and_can_be_changed() {
    let mut rig = Rig::weightless();
    let (post, wheel) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
    let motor = JointMotor::new(4.0, f32::INFINITY);
    let hinge = rig.spawn(
        RevoluteJoint::new(post, wheel)
            .with_hinge_axis(Vec3::NEG_Y * 3.0)
            .with_motor(motor),
    );
    rig.run_for(2.0);
    assert_near(rig.spin(wheel), Vec3::NEG_Y * 4.0, 0.01);
    assert_close(rig.physics().joint(hinge).unwrap().coordinate, 8.0, 0.1);
    rig.get_mut::<RevoluteJoint>(hinge).angle.motor = Some(JointMotor::new(-1.0, 1000.0));
    rig.run_for(1.0);
    assert_close(rig.physics().joint(hinge).unwrap().coordinate, 7.0, 0.1);
}

#[test]
fn a_slider_stops_at_its_one_finite_limit() {
    let mut rig = Rig::new();
    let (rail, cube) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
    rig.spawn(
        PrismaticJoint::new(rail, cube)
            .with_slider_axis(Vec3::new(1.0, 1.0, 0.0))
            .with_limits(-2.0, f32::INFINITY),
    );
    rig.run_for(2.0);
    assert_near(
        rig.position(cube),
        Vec3::new(-1.0, -1.0, 0.0).normalize() * 2.0,
        0.02,
    );
}

#[test]
fn a_plain_distance_joint_keeps_the_distance_that_it_finds() {
    let mut rig = Rig::new();
    let (hook, cube) = (rig.spawn(RigidBody::Static), rig.cube(3.0, 0.0, 0.0));
    let rod = rig.spawn(DistanceJoint::new(hook, cube));
    rig.run_for(0.7);
    assert_eq!(
        rig.get::<DistanceJoint>(rod).distance.limits,
        Some((3.0, 3.0))
    );
    assert_close(rig.position(cube).length(), 3.0, 0.01);
    assert!(rig.position(cube).y < -1.0);
}

#[test]
fn a_ball_joints_swing_springs_act_about_its_swing_axes() {
    for index in 0..2 {
        let mut rig = Rig::weightless();
        let (socket, ball) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
        let mut joint = SphericalJoint::new(socket, ball).with_spring(JointSpring::new(3.0, 1.0));
        joint.swing[index].spring = Some(JointSpring::new(3.0, 1.0).with_target(0.5));
        rig.spawn(joint);
        rig.run_for(2.0);
        assert_near(
            rig.rotation(ball).to_scaled_axis(),
            joint.swing_axes()[index] * 0.5,
            0.02,
        );
    }
}

#[test]
fn jointed_bodies_collide_only_when_asked_to() {
    let mut rig = Rig::weightless();
    let (first, second) = (rig.cube(0.0, 0.0, 0.0), rig.cube(0.5, 0.0, 0.0));
    let rope = rig.spawn(DistanceJoint::new(first, second).with_limits(0.0, 5.0));
    rig.run_for(1.0);
    assert_close(
        rig.position(first).distance(rig.position(second)),
        0.5,
        1e-5,
    );
    rig.get_mut::<DistanceJoint>(rope).collide = true;
    rig.run_for(1.0);
    assert!(rig.position(first).distance(rig.position(second)) > 0.98);
}
