//! Springs, motors and cone friction, against what mechanics says of them.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use bevy::reflect::serde::TypedReflectDeserializer;
use bevy_impetus::prelude::*;
use serde::de::DeserializeSeed;

use crate::support::*;

/// A cube of 1 m at the origin, on an upright slider. Gives the cube and the joint.
fn on_slider(
    rig: &mut Rig,
    mass: f32,
    fit: impl FnOnce(PrismaticJoint) -> PrismaticJoint,
) -> [Entity; 2] {
    let (rail, cube) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
    rig.insert(cube, Mass(mass));
    [
        cube,
        rig.spawn(fit(
            PrismaticJoint::new(rail, cube).with_slider_axis(Vec3::Y)
        )),
    ]
}

fn weld_on(rig: &mut Rig, bracket: Entity, mass: f32) {
    let load = rig.cube(0.0, 0.0, 0.0);
    rig.insert(load, Mass(mass));
    rig.spawn(FixedJoint::new(bracket, load));
}

#[test]
fn a_spring_sags_by_its_load_over_its_stiffness() {
    for load in [30.0, 300.0] {
        let mut rig = Rig::new();
        // The lighter load is overdamped, and would fall asleep while it creeps.
        rig.settings().sleeping = false;
        let spring = JointSpring::from_stiffness(20_000.0, 3_000.0);
        let [bracket, joint] = on_slider(&mut rig, 1.0, |it| it.with_spring(spring));
        weld_on(&mut rig, bracket, load);
        rig.run_for(3.0);
        let weight = (load + 1.0) * G;
        assert_close(-rig.position(bracket).y * 20_000.0, weight, 0.01 * weight);
        assert_close(
            rig.physics().joint(joint).unwrap().force.y,
            weight,
            0.01 * weight,
        );
    }
}

#[test]
fn a_frequency_counts_what_is_welded_on() {
    let mut rig = Rig::new();
    let [bracket, _] = on_slider(&mut rig, 1.0, |it| {
        it.with_spring(JointSpring::new(1.5, 1.0))
    });
    weld_on(&mut rig, bracket, 300.0);
    rig.run_for(3.0);
    assert_close(-rig.position(bracket).y, G / (1.5 * TAU).powi(2), 0.002);
}

#[test]
fn a_damper_lets_a_weight_down_at_its_terminal_speed() {
    let mut rig = Rig::new();
    let [cube, _] = on_slider(&mut rig, 10.0, |it| {
        it.with_spring(JointSpring::from_stiffness(0.0, 200.0))
    });
    rig.run_for(1.0);
    assert_close(rig.velocity(cube).y, -10.0 * G / 200.0, 0.005);
}

#[test]
fn a_stiffness_is_by_the_radian_in_a_hinge_and_serves_twice_in_a_weld() {
    let spring = JointSpring::from_stiffness(50.0, 10.0);
    for is_weld in [false, true] {
        let mut rig = Rig::new();
        let (post, cube) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
        rig.insert(cube, ConstantTorque(Vec3::Z * 5.0));
        let sag = if is_weld {
            rig.spawn(FixedJoint::new(post, cube).with_spring(spring));
            G / 50.0
        } else {
            rig.spawn(RevoluteJoint::new(post, cube).with_spring(spring));
            0.0
        };
        rig.run_for(3.0);
        assert_near(rig.rotation(cube).to_scaled_axis(), Vec3::Z * 0.1, 0.002);
        assert_near(rig.position(cube), Vec3::NEG_Y * sag, 0.002);
    }
}

#[test]
fn a_servo_travels_at_its_greatest_speed_and_holds_its_target() {
    let mut rig = Rig::new();
    let servo = JointMotor::to_position(1.0, 20_000.0).with_max_speed(0.5);
    let [cube, joint] = on_slider(&mut rig, 500.0, |it| it.with_motor(servo));
    rig.run_for(1.0);
    assert_close(rig.velocity(cube).y, 0.5, 0.005);
    rig.run_for(2.0);
    assert_close(rig.position(cube).y, 1.0, 0.001);
    let mut slider = rig.get_mut::<PrismaticJoint>(joint);
    slider.travel.motor.as_mut().unwrap().target_position = Some(0.25);
    rig.run_for(3.0);
    assert_close(rig.position(cube).y, 0.25, 0.001);
}

#[test]
fn a_slow_servo_does_not_fall_asleep_on_its_way() {
    let mut rig = Rig::new();
    let servo = JointMotor::to_position(0.01, 1000.0).with_max_speed(0.004);
    let [cube, _] = on_slider(&mut rig, 10.0, |it| it.with_motor(servo));
    rig.run_for(4.0);
    assert_close(rig.position(cube).y, 0.01, 0.0005);
}

#[test]
fn a_servo_with_no_greatest_speed_settles_at_its_target() {
    let mut rig = Rig::weightless();
    let (post, wheel) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
    let hinge =
        rig.spawn(RevoluteJoint::new(post, wheel).with_motor(JointMotor::to_position(8.0, 5.0)));
    // At 30 rad/s², speeding up and slowing down take 1.03 s.
    rig.run_for(3.0);
    assert_close(rig.physics().joint(hinge).unwrap().coordinate, 8.0, 0.01);
    assert_near(rig.spin(wheel), Vec3::ZERO, 0.01);
}

#[test]
fn a_servo_that_is_too_weak_gives_way_with_its_greatest_force() {
    let mut rig = Rig::new();
    let [cube, _] = on_slider(&mut rig, 100.0, |it| {
        it.with_motor(JointMotor::to_position(1.0, 600.0))
    });
    rig.run_for(1.0);
    assert_close(rig.velocity(cube).y, 600.0 / 100.0 - G, 0.02);
}

#[test]
fn a_limit_beats_any_motor() {
    for motor in [
        JointMotor::new(2.0, f32::INFINITY),
        JointMotor::to_position(3.0, 1e6),
    ] {
        let mut rig = Rig::weightless();
        let (post, door) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
        let hinge = RevoluteJoint::new(post, door).with_angle_limits(0.0, FRAC_PI_2);
        let hinge = rig.spawn(hinge.with_motor(motor));
        rig.run_for(2.0);
        assert_close(
            rig.physics().joint(hinge).unwrap().coordinate,
            FRAC_PI_2,
            0.005,
        );
        assert_near(rig.spin(door), Vec3::ZERO, 0.01);
    }
}

#[test]
fn a_cone_has_friction_only_when_it_is_asked_for() {
    // A ball on a stick of 1 m whirls round the rim, which it presses with m v² cot(angle) / length.
    let (angle, speed) = (0.5_f32, 1.0);
    let speed_after_a_second = |friction: f32| {
        let mut rig = Rig::weightless();
        let tilt = Quat::from_rotation_z(angle);
        let place = tilt * Vec3::Y;
        let (socket, ball) = (
            rig.spawn(RigidBody::Static),
            rig.ball(0.05, place, Vec3::Z * speed),
        );
        let pose = Transform::from_translation(place).with_rotation(tilt);
        rig.insert(ball, (pose, AngularVelocity(place.cross(Vec3::Z * speed))));
        let joint = SphericalJoint::new(socket, ball).with_anchor(Vec3::ZERO);
        rig.spawn(joint.with_swing_limit(angle).with_cone_friction(friction));
        rig.run_for(1.0);
        rig.velocity(ball).length()
    };
    for friction in [0.0, 0.2] {
        let expected = speed / (1.0 + friction * speed / libm::tanf(angle));
        assert_close(speed_after_a_second(friction), expected, 0.02);
    }
}

#[test]
fn a_faulty_spring_or_motor_is_reported_with_its_entity() {
    let spring = |change: fn(&mut JointSpring)| {
        let mut spring = JointSpring::from_stiffness(100.0, 1.0);
        change(&mut spring);
        (Some(spring), None)
    };
    let motor = |change: fn(&mut JointMotor)| {
        let mut motor = JointMotor::to_position(1.0, 100.0).with_max_speed(1.0);
        change(&mut motor);
        (None, Some(motor))
    };
    for (drives, word) in [
        (spring(|it| it.stiffness = Some(-1.0)), "stiffness is -1"),
        (spring(|it| it.damping = f32::NAN), "damping is NaN"),
        (spring(|it| it.frequency = 2.0), "`frequency`"),
        (spring(|it| it.stiffness = None), "no `stiffness`"),
        (
            motor(|it| it.target_position = Some(f32::INFINITY)),
            "position is inf",
        ),
        (motor(|it| it.max_speed = Some(-1.0)), "speed is -1"),
        (motor(|it| it.target_velocity = 1.0), "`target_velocity`"),
        (
            motor(|it| it.target_position = None),
            "no `target_position`",
        ),
    ] {
        let mut rig = Rig::new();
        let [_, joint] = on_slider(&mut rig, 1.0, |mut slider| {
            (slider.travel.spring, slider.travel.motor) = drives;
            slider
        });
        rig.insert(joint, Name::new("strut"));
        rig.step(5);
        let errors = Vec::from_iter(rig.errors().iter().map(ToString::to_string));
        assert!(
            matches!(&errors[..], [it] if it.contains("strut") && it.contains(word)),
            "{word}: {errors:?}"
        );
        assert_eq!(rig.diagnostics().joints, 0);
    }
}

#[test]
fn a_joint_that_was_stored_without_the_newer_fields_still_opens() {
    let (a, b) = (Entity::from_bits(1), Entity::from_bits(2));
    let expected = SphericalJoint::new(a, b)
        .with_twist_motor(JointMotor::new(1.0, 2.0))
        .with_spring(JointSpring::new(3.0, 0.5));
    let spring = "Some((target: 0.0, frequency: 3.0, damping_ratio: 0.5))";
    let frame = "(anchor: Local((0.0, 0.0, 0.0)), basis: Local((0.0, 0.0, 0.0, 1.0)))";
    let swing = format!("(limits: None, motor: None, spring: {spring})");
    let text = format!(
        "(body1: 1, body2: 2, frame1: {frame}, frame2: {frame}, collide: false, break_force: None,
        break_torque: None, twist_axis: (0.0, 1.0, 0.0), swing_limit: None,
        twist: (limits: None, motor: Some((target_velocity: 1.0, max_force: 2.0)), spring: {spring}),
        swing: ({swing}, {swing}))"
    );
    assert_eq!(ron::from_str(&text), Ok(expected));

    let mut registry = TypeRegistry::new();
    registry.register::<SphericalJoint>();
    let text = text.replace("body1: 1, body2: 2, ", "");
    let reader = TypedReflectDeserializer::of::<SphericalJoint>(&registry);
    let stored = reader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap());
    let mut stored = stored
        .unwrap()
        .reflect_ref()
        .as_struct()
        .unwrap()
        .to_dynamic_struct();
    stored.insert("body1", a);
    stored.insert("body2", b);
    assert_eq!(SphericalJoint::from_reflect(&stored), Some(expected));
}
