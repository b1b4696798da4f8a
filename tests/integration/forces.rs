//! Forces, torques and impulses.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// A weightless cube of 6 kg, whose inertia is 1 about any axis.
fn cube_at(transform: Transform) -> (Rig, Entity) {
    let mut rig = Rig::weightless();
    let cube = rig.spawn((
        RigidBody::Dynamic,
        Collider::default(),
        Mass(6.0),
        transform,
    ));
    (rig, cube)
}

#[test]
fn forces_add_up_and_last_one_step() {
    let (mut rig, cube) = cube_at(Transform::IDENTITY);
    rig.push(cube, |body| {
        body.apply_force(Vec3::X * 120.0);
        body.apply_force(Vec3::X * 240.0);
        body.apply_torque(Vec3::Y * 30.0);
    });
    rig.step(10);
    assert_near(rig.velocity(cube), Vec3::X * 60.0 * DT, 1e-5);
    assert_near(rig.spin(cube), Vec3::Y * 30.0 * DT, 1e-5);
}

#[test]
fn an_impulse_off_centre_turns_a_body_even_in_its_first_step() {
    let (mut rig, cube) = cube_at(at(100.0, 0.0, 0.0));
    rig.push(cube, |body| {
        body.apply_linear_impulse_at_point(Vec3::Y * 3.0, Vec3::new(100.5, 0.0, 0.0))
    });
    rig.step(1);
    assert_near(rig.velocity(cube), Vec3::Y * 0.5, 1e-5);
    assert_near(rig.spin(cube), Vec3::Z * 1.5, 1e-4);
}

#[test]
fn a_force_at_the_centre_of_mass_does_not_turn_a_body_whose_origin_is_elsewhere() {
    let mut rig = Rig::weightless();
    let offset_cube = Collider::compound([(Vec3::X * 2.0, Quat::IDENTITY, Collider::default())]);
    let body = rig.spawn((RigidBody::Dynamic, offset_cube));
    rig.push(body, |body| {
        body.apply_force_at_point(Vec3::Y * 60.0, Vec3::X * 2.0)
    });
    rig.step(1);
    assert_near(rig.velocity(body), Vec3::Y, 1e-5);
    assert_near(rig.spin(body), Vec3::ZERO, 1e-5);
}

#[test]
fn local_loads_turn_with_the_body() {
    let (mut rig, cube) = cube_at(Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)));
    rig.push(cube, |body| {
        body.apply_local_linear_impulse(Vec3::X * 6.0);
        body.apply_local_force(Vec3::Y * 360.0);
        body.apply_local_angular_impulse(Vec3::X * 2.0);
        body.apply_local_torque(Vec3::X * 60.0);
        body.apply_angular_impulse(Vec3::Y);
    });
    rig.step(1);
    assert_near(rig.velocity(cube), Vec3::new(-1.0, 1.0, 0.0), 1e-4);
    assert_near(rig.spin(cube), Vec3::Y * 4.0, 1e-4);
}

#[test]
fn constant_loads_act_until_they_are_changed_or_removed() {
    let (mut rig, cube) = cube_at(Transform::IDENTITY);
    rig.insert(
        cube,
        (
            ConstantForce::new(12.0, 0.0, 0.0),
            ConstantTorque::new(0.0, 0.0, 1.0),
        ),
    );
    rig.run_for(1.0);
    assert_near(rig.velocity(cube), Vec3::X * 2.0, 1e-4);
    rig.get_mut::<ConstantForce>(cube).0 = Vec3::Y * 6.0;
    rig.entity(cube).remove::<ConstantTorque>();
    rig.push(cube, |body| body.apply_linear_impulse(Vec3::Z * 6.0));
    rig.run_for(1.0);
    assert_near(rig.velocity(cube), Vec3::new(2.0, 1.0, 1.0), 1e-4);
    assert_near(rig.spin(cube), Vec3::Z, 1e-4);
}

#[test]
fn a_system_can_hold_a_body_up_against_gravity() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 5.0, 0.0);
    let hover = |mut bodies: Query<Forces>| {
        bodies
            .iter_mut()
            .for_each(|mut body| body.apply_force(Vec3::Y * G))
    };
    rig.add_systems(FixedUpdate, hover.before(PhysicsSystems::Prepare));
    rig.run_for(2.0);
    assert_near(rig.position(cube), Vec3::Y * 5.0, 1e-4);
}

#[test]
fn a_kinematic_body_ignores_loads_and_does_not_save_them_up() {
    let (mut rig, cube) = cube_at(Transform::IDENTITY);
    rig.insert(cube, RigidBody::Kinematic);
    rig.push(cube, |body| body.apply_linear_impulse(Vec3::X));
    rig.step(1);
    rig.insert(cube, RigidBody::Dynamic);
    rig.step(1);
    assert_eq!(rig.velocity(cube), Vec3::ZERO);
}
