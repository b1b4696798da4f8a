//! Faulty values are reported once, harm nothing else, and can be corrected.

use std::time::Duration;

use bevy::prelude::*;
use bevy_impetus::ForcesItem;
use bevy_impetus::prelude::*;

use crate::support::*;

type Edit = fn(&mut Rig, Entity);

const NAN: Vec3 = Vec3::NAN;
const NO_ROTATION: Quat = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0);

/// Each fault of a body, its correction, and a word that the error must contain.
const BODY_FAULTS: &[(Edit, Edit, &str)] = &[
    (
        |rig, it| rig.insert(it, ContactHook::conveyor(NAN)),
        |rig, it| _ = rig.entity(it).remove::<ContactHook>(),
        "conveyor",
    ),
    (
        |rig, it| rig.insert(it, RollingResistance(-1.0)),
        |rig, it| rig.insert(it, RollingResistance(0.1)),
        "rolling",
    ),
    (
        |rig, it| rig.insert(it, Friction::ZERO.with_static_coefficient(f32::NAN)),
        |rig, it| rig.insert(it, Friction::ZERO),
        "static friction",
    ),
    (
        |rig, it| rig.insert(it, Collider::trimesh(vec![], vec![])),
        |rig, it| rig.insert(it, Collider::default()),
        "triangle",
    ),
    (
        |rig, it| rig.insert(it, Collider::trimesh(Vec3::AXES.into(), vec![[0, 1, 9]])),
        |rig, it| rig.insert(it, Collider::default()),
        "vertex 9",
    ),
    (
        |rig, it| rig.insert(it, Mass(0.0)),
        |rig, it| rig.get_mut::<Mass>(it).0 = 1.0,
        "mass",
    ),
    (
        |rig, it| rig.insert(it, Mass(-1.0)),
        |rig, it| _ = rig.entity(it).remove::<Mass>(),
        "mass",
    ),
    (
        |rig, it| rig.insert(it, Mass(f32::NAN)),
        |rig, it| rig.insert(it, Mass(2.0)),
        "mass",
    ),
    (
        |rig, it| rig.insert(it, ColliderDensity(0.0)),
        |rig, it| rig.insert(it, ColliderDensity(1.0)),
        "density",
    ),
    (
        |rig, it| rig.insert(it, Friction::new(-1.0)),
        |rig, it| rig.insert(it, Friction::ZERO),
        "friction",
    ),
    (
        |rig, it| rig.insert(it, Restitution::new(f32::NAN)),
        |rig, it| rig.insert(it, Restitution::ZERO),
        "restitution",
    ),
    (
        |rig, it| rig.insert(it, GravityScale(1e30)),
        |rig, it| rig.get_mut::<GravityScale>(it).0 = 1.0,
        "gravity scale",
    ),
    (
        |rig, it| rig.insert(it, LinearDamping(-1.0)),
        |rig, it| rig.insert(it, LinearDamping(0.0)),
        "damping",
    ),
    (
        |rig, it| rig.insert(it, ConstantForce(NAN)),
        |rig, it| rig.insert(it, ConstantForce(Vec3::ZERO)),
        "force",
    ),
    (
        |rig, it| rig.insert(it, Collider::sphere(-1.0)),
        |rig, it| rig.insert(it, Collider::default()),
        "collider",
    ),
    (
        |rig, it| rig.insert(it, Collider::cuboid(1.0, 0.0, 1.0)),
        |rig, it| rig.insert(it, Collider::default()),
        "collider",
    ),
    (
        |rig, it| rig.insert(it, Collider::convex_hull([Vec3::X; 50])),
        |rig, it| rig.insert(it, Collider::default()),
        "collider",
    ),
    (
        |rig, it| rig.insert(it, LinearVelocity(NAN)),
        |rig, it| rig.insert(it, LinearVelocity::ZERO),
        "linear velocity",
    ),
    (
        |rig, it| rig.insert(it, AngularVelocity(Vec3::X * 1e20)),
        |rig, it| rig.insert(it, AngularVelocity::ZERO),
        "angular",
    ),
    (
        |rig, it| rig.insert(it, Position(NAN)),
        |rig, it| rig.insert(it, Position(Vec3::Y * 2.0)),
        "position",
    ),
    (
        |rig, it| rig.insert(it, Position(Vec3::X * 1e30)),
        |rig, it| rig.insert(it, Position(Vec3::Y)),
        "position",
    ),
    (
        |rig, it| rig.insert(it, Rotation(NO_ROTATION)),
        |rig, it| rig.insert(it, Rotation::default()),
        "rotation",
    ),
    (
        |rig, it| rig.insert(it, Transform::from_translation(NAN)),
        |rig, it| rig.insert(it, at(0.0, 2.0, 0.0)),
        "translation",
    ),
    (
        |rig, it| rig.insert(it, Transform::from_rotation(NO_ROTATION)),
        |rig, it| rig.insert(it, at(0.0, 2.0, 0.0)),
        "rotation",
    ),
    (
        |rig, it| rig.insert(it, Transform::from_scale(NAN)),
        |rig, it| rig.insert(it, at(0.0, 2.0, 0.0)),
        "scale",
    ),
];

#[track_caller]
fn assert_one_error(rig: &mut Rig, entity: Option<Entity>, word: &str) {
    let errors = rig.errors();
    assert!(
        matches!(&errors[..], [error] if error.entity == entity && error.to_string().contains(word)),
        "{word}: {errors:?}"
    );
}

#[test]
fn a_faulty_body_is_named_once_and_set_aside_until_it_is_corrected() {
    for steps_before in [0, 3] {
        for &(spoil, correct, word) in BODY_FAULTS {
            let mut rig = Rig::new();
            rig.floor();
            let (faulty, neighbour) = (rig.cube(0.0, 2.0, 0.0), rig.cube(3.0, 2.0, 0.0));
            rig.insert(faulty, Name::new("crate"));
            let rope = rig.spawn(DistanceJoint::new(faulty, neighbour).with_limits(0.0, 10.0));
            rig.step(steps_before);
            spoil(&mut rig, faulty);
            rig.run_for(1.0);
            assert_one_error(&mut rig, Some(faulty), word);
            assert!(
                !rig.physics().has_body(faulty) && rig.physics().joint(rope).is_none(),
                "{word}"
            );
            assert_near(rig.position(neighbour), Vec3::new(3.0, 0.5, 0.0), 0.01);

            correct(&mut rig, faulty);
            rig.run_for(1.0);
            assert_close(rig.get::<Transform>(faulty).translation.y, 0.5, 0.01);
            assert!(rig.physics().joint(rope).is_some(), "{word}");
            assert_eq!((rig.errors(), rig.physics().validate()), (vec![], Ok(())));
        }
    }
}

#[test]
fn an_error_gives_the_name_the_value_and_the_range() {
    let mut rig = Rig::new();
    let body = rig.spawn((RigidBody::Dynamic, Mass(-2.0), Name::new("door")));
    rig.step(1);
    let expected =
        format!("\"door\" (entity {body}): the mass is -2.0, but must be from 1e-12 to 1e18");
    assert_eq!(rig.errors()[0].to_string(), expected);
}

#[test]
fn a_fault_that_is_written_in_every_step_is_reported_once_and_again_if_it_returns() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    for _ in 0..2 {
        for mass in [-1.0, -2.0, f32::NAN, 1.0] {
            rig.insert(cube, Mass(mass));
            rig.step(1);
        }
        assert_one_error(&mut rig, Some(cube), "mass");
    }
}

#[test]
fn position_and_transform_correct_each_other() {
    let mut rig = Rig::weightless();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.insert(cube, Position(NAN));
    rig.step(1);
    rig.insert(cube, at(1.0, 2.0, 3.0));
    rig.step(1);
    assert_eq!(rig.position(cube), Vec3::new(1.0, 2.0, 3.0));
    rig.insert(cube, (Transform::from_translation(NAN), Position(Vec3::X)));
    rig.step(1);
    assert_eq!(rig.get::<Transform>(cube).translation, Vec3::X);
}

#[test]
fn a_faulty_child_collider_is_left_out_alone() {
    let mut rig = Rig::weightless();
    let body = rig.cube(0.0, 0.0, 0.0);
    let child = rig.spawn((Collider::sphere(f32::NAN), ChildOf(body)));
    assert!(rig.get::<Collider>(child).error().is_some());
    rig.step(2);
    assert_one_error(&mut rig, Some(child), "collider");
    assert_eq!(rig.get::<ComputedMass>(body).value(), 1.0);
    rig.insert(child, Collider::default());
    rig.step(1);
    assert_eq!(rig.get::<ComputedMass>(body).value(), 2.0);
}

#[test]
fn a_faulty_load_is_dropped_and_the_body_goes_on() {
    let loads: [(fn(&mut ForcesItem), &str); 3] = [
        (|body| body.apply_force(NAN), "force"),
        (|body| body.apply_linear_impulse(Vec3::X * 1e20), "impulse"),
        (
            |body| body.apply_force_at_point(Vec3::X, Vec3::INFINITY),
            "torque",
        ),
    ];
    for (load, word) in loads {
        let mut rig = Rig::new();
        let cube = rig.cube(0.0, 0.0, 0.0);
        for _ in 0..60 {
            rig.push(cube, load);
            rig.step(1);
        }
        assert_one_error(&mut rig, Some(cube), word);
        assert_near(rig.velocity(cube), Vec3::NEG_Y * G, 1e-3);
    }
}

#[test]
fn a_faulty_joint_is_inert_until_it_is_corrected() {
    let joints: [(fn(&mut Rig, Entity, Entity) -> Entity, &str); 11] = [
        (|rig, a, _| rig.spawn(FixedJoint::new(a, a)), "itself"),
        (
            |rig, a, b| rig.spawn((FixedJoint::new(a, b), RevoluteJoint::new(a, b))),
            "several",
        ),
        (
            |rig, a, b| rig.spawn(FixedJoint::new(a, b).with_anchor(NAN)),
            "anchor",
        ),
        (
            |rig, a, b| rig.spawn(FixedJoint::new(a, b).with_basis(NO_ROTATION)),
            "basis",
        ),
        (
            |rig, a, b| rig.spawn(FixedJoint::new(a, b).with_spring(JointSpring::new(0.0, 1.0))),
            "frequency",
        ),
        (
            |rig, a, b| rig.spawn(RevoluteJoint::new(a, b).with_hinge_axis(Vec3::ZERO)),
            "axis",
        ),
        (
            |rig, a, b| rig.spawn(RevoluteJoint::new(a, b).with_angle_limits(1.0, -1.0)),
            "limit",
        ),
        (
            |rig, a, b| rig.spawn(DistanceJoint::new(a, b).with_length(-1.0)),
            "limit",
        ),
        (
            |rig, a, b| rig.spawn(SphericalJoint::new(a, b).with_swing_limit(f32::NAN)),
            "swing",
        ),
        (
            |rig, a, b| rig.spawn(PrismaticJoint::new(a, b).with_motor(JointMotor::new(1.0, -1.0))),
            "motor",
        ),
        (
            |rig, a, b| rig.spawn(SphericalJoint::new(a, b).with_cone_friction(-0.1)),
            "cone's friction",
        ),
    ];
    for (spawn, word) in joints {
        let mut rig = Rig::new();
        let (post, cube) = (rig.spawn(RigidBody::Static), rig.cube(0.0, -1.0, 0.0));
        let joint = spawn(&mut rig, post, cube);
        rig.run_for(0.5);
        assert_one_error(&mut rig, Some(joint), word);
        assert_close(rig.velocity(cube).y, -G / 2.0, 1e-3);
        rig.entity(joint)
            .clear()
            .insert(DistanceJoint::new(post, cube));
        rig.run_for(0.5);
        assert_close(rig.velocity(cube).y, 0.0, 0.05);
    }
}

#[test]
fn a_faulty_setting_keeps_its_last_good_value() {
    let settings: [(fn(&mut Rig), &str); 4] = [
        (|rig| _ = rig.insert_resource(Gravity(NAN)), "gravity"),
        (|rig| rig.settings().substeps = 0, "substeps"),
        (|rig| rig.settings().substeps = u32::MAX, "substeps"),
        (|rig| rig.settings().threads = Some(0), "threads"),
    ];
    for (spoil, word) in settings {
        let mut rig = Rig::new();
        let cube = rig.cube(0.0, 0.0, 0.0);
        rig.insert_resource(Gravity(Vec3::X)).update();
        spoil(&mut rig);
        rig.step(59);
        assert_one_error(&mut rig, None, word);
        assert_near(rig.velocity(cube), Vec3::X, 1e-4);
    }
}

#[test]
fn an_absurd_time_step_is_refused() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(1);
    rig.world_mut()
        .resource_mut::<Time<Fixed>>()
        .set_timestep(Duration::from_secs(1000));
    rig.world_mut().run_schedule(FixedUpdate);
    rig.world_mut().run_schedule(Last);
    assert_one_error(&mut rig, None, "time step");
    assert_close(rig.velocity(cube).y, -2.0 * G * DT, 1e-5);
}

#[test]
fn a_body_that_flies_out_of_the_world_is_stopped_and_reported_once() {
    let mut rig = Rig::weightless();
    let edge = ExactPosition(bevy::math::DVec3::X * (1e12 - 100.0));
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.insert(cube, (edge, LinearVelocity(Vec3::X * 1000.0)));
    rig.run_for(1.0);
    assert_one_error(&mut rig, Some(cube), "left the world");
    assert_eq!(rig.velocity(cube), Vec3::ZERO);
}

#[test]
fn bodies_without_a_position_are_warned_of_once_and_part() {
    let mut rig = Rig::weightless();
    let balls = [(); 200].map(|()| rig.spawn((RigidBody::Dynamic, Collider::sphere(0.5))));
    rig.run_for(5.0);
    let errors = rig.errors();
    let errors = Vec::from_iter(errors.into_iter().map(|it| (it.entity, it.problem)));
    assert_eq!(
        errors,
        [(Some(balls[0]), bevy_impetus::PhysicsProblem::Heaped(200))]
    );
    let places = balls.map(|ball| rig.position(ball));
    for (index, place) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|it| it.distance(*place) > 0.98));
    }
}

#[test]
fn a_jointed_body_with_no_usable_mass_harms_neither_itself_nor_its_partner() {
    for mass in [Some(0.0), Some(-1.0), Some(f32::NAN), None] {
        let mut rig = Rig::new();
        rig.floor();
        let (odd, partner) = (rig.cube(0.0, 0.5, 0.0), rig.cube(2.0, 0.5, 0.0));
        match mass {
            Some(mass) => rig.insert(odd, Mass(mass)),
            None => _ = rig.entity(odd).remove::<Collider>(),
        }
        rig.spawn(SphericalJoint::new(odd, partner).with_anchor(Vec3::new(1.5, 0.5, 0.0)));
        rig.step(600);
        assert_eq!(rig.errors().len(), usize::from(mass.is_some()));
        assert!(rig.position(odd).length() < 4.0);
        assert_close(rig.position(partner).y, 0.5, 0.25);
    }
}
