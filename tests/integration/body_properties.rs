//! Mass properties that are given, speed limits, dominance, disabling, sleep settings and accelerations.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::PhysicsScene;

use crate::scene_format::load;
use crate::scene_saving::assert_goes_on_alike;
use crate::support::*;

fn cube_with(rig: &mut Rig, height: f32, bundle: impl Bundle) -> Entity {
    let cube = rig.cube(0.0, height, 0.0);
    rig.insert(cube, bundle);
    cube
}

#[test]
fn a_body_without_a_collider_has_the_mass_properties_of_its_bundle() {
    let mut rig = Rig::weightless();
    let weight = MassPropertiesBundle::from_shape(&Cuboid::new(1.0, 2.0, 3.0), 2.0);
    let body = rig.spawn((RigidBody::Dynamic, weight));
    rig.push(body, |it| {
        it.apply_linear_impulse_at_point(Vec3::Y * 6.0, Vec3::X)
    });
    rig.step(1);
    // 12 kg, and about Z 12 (1 + 4) / 12.
    assert_near(rig.velocity(body), Vec3::Y * 0.5, 1e-5);
    assert_near(rig.spin(body), Vec3::Z * 1.2, 1e-4);
}

#[test]
fn a_tensor_is_simulated_as_given() {
    let tensor = Mat3::from_cols_array(&[4.0, 1.0, 0.5, 1.0, 5.0, -1.0, 0.5, -1.0, 6.0]);
    let mut rig = Rig::weightless();
    let body = cube_with(
        &mut rig,
        0.0,
        (AngularInertia::from_tensor(tensor), Mass(9.0)),
    );
    rig.push(body, |it| it.apply_angular_impulse(Vec3::X * 0.01));
    rig.step(1);
    assert_near(tensor * rig.spin(body), Vec3::X * 0.01, 1e-5);
}

#[test]
fn a_ball_with_a_low_centre_of_mass_rights_itself_and_sleeps() {
    for depth in [0.3, 1.5] {
        let mut rig = Rig::new();
        rig.floor();
        let pose = at(0.0, 0.5, 0.0).with_rotation(Quat::from_rotation_z(1.0));
        let weight = (
            CenterOfMass::new(0.0, -depth, 0.0),
            AngularDamping(4.0),
            LinearDamping(2.0),
        );
        let ball = rig.spawn((RigidBody::Dynamic, Collider::sphere(0.5), pose, weight));
        for _ in 0..900 {
            rig.step(1);
            assert_close(rig.position(ball).y, 0.5, 0.02);
        }
        assert_near(rig.rotation(ball) * Vec3::Y, Vec3::Y, 0.02);
        assert!(rig.is_asleep(ball), "{depth}");
    }
}

#[test]
fn a_shape_that_swings_about_a_far_centre_does_not_tunnel() {
    let mut rig = Rig::weightless();
    rig.spawn((
        RigidBody::Static,
        Collider::cuboid(0.02, 4.0, 4.0),
        at(0.0, 3.0, 0.0),
    ));
    let swing = (
        CenterOfMass::new(-3.0, 0.0, 0.0),
        AngularVelocity(Vec3::Z * 60.0),
    );
    let pinned = (LockedAxes::TRANSLATION_LOCKED, at(3.0, 0.0, 0.0));
    let ball = rig.spawn((RigidBody::Dynamic, Collider::sphere(0.1), swing, pinned));
    for _ in 0..10 {
        rig.step(1);
        assert!(rig.position(ball).x > 0.0, "{}", rig.position(ball));
    }
}

#[test]
fn zero_or_infinite_inertia_locks_an_axis_of_the_body() {
    for moment in [0.0, f32::INFINITY] {
        let mut rig = Rig::weightless();
        let inertia = AngularInertia::new(Vec3::new(moment, 2.0, 2.0));
        let body = cube_with(&mut rig, 0.0, (inertia, AngularVelocity(Vec3::X)));
        rig.push(body, |it| {
            it.apply_angular_impulse(Vec3::new(5.0, 2.0, 0.0))
        });
        rig.step(120);
        assert_near(rig.spin(body), Vec3::Y, 1e-3);
        assert!(rig.errors().is_empty());
    }
}

#[test]
fn speed_limits_hold_under_forces_and_once_an_impact_is_over() {
    let mut rig = Rig::new();
    let limits = (MaxLinearSpeed(2.0), MaxAngularSpeed(1.0));
    let body = cube_with(&mut rig, 0.0, (limits, ConstantTorque::new(0.0, 50.0, 0.0)));
    rig.step(30);
    let before = rig.position(body);
    rig.step(60);
    assert_near(rig.position(body) - before, Vec3::NEG_Y * 2.0, 1e-3);
    assert_near(rig.spin(body), Vec3::Y, 1e-4);

    for speed in [4.0, 300.0] {
        let mut rig = Rig::weightless();
        let body = cube_with(&mut rig, 0.0, (limits, Restitution::new(1.0)));
        rig.ball(0.3, Vec3::new(-2.0, 0.2, 0.0), Vec3::X * speed);
        rig.step(40);
        let before = rig.position(body);
        rig.step(1);
        assert!(rig.position(body).distance(before) <= 2.01 * DT);
        assert!(rig.velocity(body).length() <= 2.0001 && rig.spin(body).length() <= 1.0001);
        assert!(rig.position(body).x > 0.1, "{speed}");
    }
}

#[test]
fn a_lift_carries_a_body_past_its_speed_limit() {
    let mut rig = Rig::new();
    let lift = (
        RigidBody::Kinematic,
        Collider::cuboid(4.0, 1.0, 4.0),
        LinearVelocity(Vec3::Y * 2.0),
    );
    rig.spawn((lift, at(0.0, -1.0, 0.0)));
    let body = cube_with(&mut rig, 0.0, MaxLinearSpeed(1.0));
    rig.run_for(2.0);
    assert_near(rig.position(body), Vec3::Y * 4.0, 0.03);
    assert_near(rig.velocity(body), Vec3::Y * 2.0, 0.01);
}

#[test]
fn dominance_does_not_let_a_jointed_pair_push_itself_along() {
    let mut rig = Rig::weightless();
    let (a, b) = (
        cube_with(&mut rig, 0.0, Dominance(1)),
        rig.cube(1.5, 0.0, 0.0),
    );
    let spring = JointSpring::from_stiffness(100.0, 1.0);
    rig.spawn(
        DistanceJoint::new(a, b)
            .with_spring(spring)
            .with_collision(true),
    );
    rig.run_for(3.0);
    assert_near(rig.position(a) + rig.position(b), Vec3::X * 1.5, 0.01);
}

#[test]
fn a_body_with_far_too_little_inertia_still_rests_on_the_floor() {
    for (mass, moments) in [(1e4, Vec3::ONE), (1.0, Vec3::new(1e-3, 1.0, 1e3))] {
        let mut rig = Rig::new();
        rig.floor();
        let place = at(0.0, 1.2, 0.0).with_rotation(Quat::from_rotation_x(0.1));
        let car = (RigidBody::Dynamic, Collider::cuboid(2.0, 1.0, 4.0), place);
        let car = rig.spawn((car, Mass(mass), AngularInertia::new(moments)));
        rig.run_for(4.0);
        assert_close(rig.position(car).y, 0.5, 0.01);
        assert!(rig.is_asleep(car));
    }
}

#[test]
fn a_dominant_body_is_not_pushed_by_a_lesser_one() {
    for speed in [2.0, 300.0] {
        let mut rig = Rig::weightless();
        let body = cube_with(&mut rig, 0.0, Dominance(1));
        let ball = rig.ball(0.3, Vec3::new(-1.5, 0.2, 0.0), Vec3::X * speed);
        rig.insert(ball, Mass(1000.0));
        rig.step(60);
        assert_near(rig.position(body), Vec3::ZERO, 1e-6);
        assert_near(rig.spin(body), Vec3::ZERO, 1e-6);
        assert_close(rig.position(ball).x, -0.8, 0.03);
    }
}

#[test]
fn a_dominant_body_carries_a_heavy_stack_on_nothing() {
    let mut rig = Rig::new();
    let rising = (GravityScale(0.0), LinearVelocity(Vec3::Y * 0.5));
    let base = cube_with(&mut rig, 0.0, (Dominance(1), rising));
    let light = cube_with(&mut rig, 1.0, Mass(1.0));
    let heavy = cube_with(&mut rig, 2.0, Mass(5000.0));
    rig.step(120);
    assert_near(rig.position(base), Vec3::Y, 1e-4);
    assert_near(rig.position(light), Vec3::Y * 2.0, 0.01);
    assert_near(rig.position(heavy), Vec3::Y * 3.0, 0.02);
}

#[test]
fn a_disabled_body_is_seen_but_not_felt_and_then_goes_on() {
    let mut rig = Rig::new();
    let body = cube_with(&mut rig, 0.0, LinearVelocity(Vec3::X));
    let hung = rig.cube(0.0, -3.0, 0.0);
    let joint = rig.spawn(FixedJoint::new(body, hung).with_local_anchor2(Vec3::Y * 3.0));
    rig.step(1);
    let (position, velocity) = (rig.position(body), rig.velocity(body));
    rig.insert(body, RigidBodyDisabled);
    let ball = rig.ball(0.2, Vec3::Y, Vec3::ZERO);
    rig.step(60);
    assert_near(rig.position(body), position, 1e-6);
    assert!(rig.position(ball).y < -3.0 && rig.position(hung).y < -7.0);
    assert_eq!(
        rig.ray(Vec3::Y * 5.0, Dir3::NEG_Y).map(|it| it.entity),
        Some(body)
    );
    rig.entity(joint).despawn();
    rig.entity(body).remove::<RigidBodyDisabled>();
    rig.step(1);
    assert_near(rig.velocity(body), velocity - Vec3::Y * G * DT, 1e-4);
    assert!(rig.errors().is_empty());
}

#[test]
fn sleep_follows_the_threshold_and_the_time() {
    let mut rig = Rig::weightless();
    rig.world_mut().insert_resource(TimeToSleep(0.1));
    let drift = Vec3::X * 0.1;
    let [usual, lax, never, still] = [
        (0.0, drift),
        (2.0, drift),
        (4.0, Vec3::ZERO),
        (6.0, Vec3::ZERO),
    ]
    .map(|(y, velocity)| rig.ball(0.5, Vec3::Y * y, velocity));
    rig.insert(lax, SleepThreshold::default());
    rig.insert(
        never,
        SleepThreshold {
            linear: -1.0,
            ..default()
        },
    );
    let asleep = |rig: &Rig| [usual, lax, never, still].map(|it| rig.is_asleep(it));
    rig.step(4);
    assert_eq!(asleep(&rig), [false; 4]);
    rig.step(6);
    assert_eq!(asleep(&rig), [false, true, false, true]);
}

#[test]
fn the_substep_count_and_the_settings_follow_each_other() {
    let mut rig = Rig::new();
    rig.world_mut().insert_resource(SubstepCount(10));
    let body = rig.cube(0.0, 0.0, 0.0);
    rig.step(1);
    // Semi-implicit Euler falls g t² (n + 1) / 2n.
    assert_close(rig.position(body).y, -G * DT * DT * 0.55, 1e-7);
    assert_eq!(rig.settings().substeps, 10);
    rig.settings().substeps = 2;
    rig.step(1);
    assert_eq!(*rig.world_mut().resource::<SubstepCount>(), SubstepCount(2));
}

#[test]
fn accelerations_ignore_mass_and_local_loads_turn_with_the_body() {
    let mut rig = Rig::weightless();
    let turned = Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let loads = (
        ConstantLocalForce::new(50.0, 0.0, 0.0),
        ConstantLinearAcceleration::new(0.0, 0.0, 3.0),
        ConstantLocalAngularAcceleration::new(2.0, 0.0, 0.0),
    );
    let body = cube_with(&mut rig, 0.0, (turned, Mass(50.0), loads));
    rig.step(60);
    assert_near(rig.velocity(body), Vec3::new(0.0, 1.0, 3.0), 1e-3);
    assert_near(rig.spin(body), Vec3::Y * 2.0, 1e-3);
    rig.get_mut::<ConstantLinearAcceleration>(body).z = 0.0;
    rig.push(body, |it| {
        it.apply_local_linear_acceleration(Vec3::X * 60.0);
        assert_near(it.accumulated_linear_acceleration(), Vec3::Y * 60.0, 0.01);
        it.apply_torque(Vec3::X * 100.0);
        it.reset_accumulated_angular_acceleration();
    });
    rig.step(1);
    assert_near(rig.velocity(body), Vec3::new(0.0, 2.0 + DT, 3.0), 1e-3);
    assert_near(rig.spin(body), Vec3::Y * (2.0 + 2.0 * DT), 1e-3);
}

#[test]
fn forces_write_velocities_beside_other_access_to_the_body() {
    fn steer(mut bodies: Query<(Forces, &LinearVelocity, &mut Position, &mut Rotation)>) {
        for (mut body, ..) in &mut bodies {
            *body.linear_velocity_mut() = Vec3::X;
            body.angular_velocity_mut().z = 2.0;
            let velocity = body.velocity_at_point(body.position().0 + Vec3::X);
            assert_near(velocity, Vec3::new(1.0, 2.0, 0.0), 1e-5);
        }
    }
    let mut rig = Rig::weightless();
    let body = rig.cube(5.0, 0.0, 0.0);
    rig.step(60);
    rig.world_mut().run_system_cached(steer).unwrap();
    rig.step(60);
    assert_near(rig.position(body), Vec3::X * 6.0, 1e-4);
    assert_near(rig.spin(body), Vec3::Z * 2.0, 1e-4);
}

#[test]
fn a_gravity_that_does_not_wake_lets_a_body_land_and_sleep() {
    let mut rig = Rig::weightless();
    rig.floor();
    let body = rig.cube(0.0, 1.0, 0.0);
    for _ in 0..240 {
        rig.push(body, |it| {
            it.non_waking().apply_linear_acceleration(Vec3::NEG_Y * G)
        });
        rig.step(1);
    }
    assert_close(rig.position(body).y, 0.5, 0.01);
    assert!(rig.is_asleep(body));
}

#[test]
fn bad_values_are_reported() {
    fn assert_reported(bundle: impl Bundle) {
        let mut rig = Rig::new();
        let body = cube_with(&mut rig, 0.0, bundle);
        rig.step(3);
        assert_eq!(
            Vec::from_iter(rig.errors().iter().map(|it| it.entity)),
            [Some(body)]
        );
    }
    assert_reported(CenterOfMass(Vec3::NAN));
    assert_reported(AngularInertia::new(Vec3::NEG_ONE));
    assert_reported(AngularInertia::from_tensor(Mat3::NAN));
    assert_reported(MaxLinearSpeed(-1.0));
    assert_reported(MaxAngularSpeed(f32::NAN));
    assert_reported(ConstantLocalTorque(Vec3::INFINITY));
    assert_reported(MassPropertiesBundle::from_shape(
        &Collider::sphere(-1.0),
        1.0,
    ));
    let text = "(bodies: [(shape: Sphere(radius: 1),\nangular_inertia: (1, -1, 1))])";
    let error = text.parse::<PhysicsScene>().err().unwrap().to_string();
    assert!(
        error.contains("moment of inertia") && error.contains('2'),
        "{error}"
    );
}

const EVERYTHING: &str = r#"(bodies: [
    (name: "a", shape: Cuboid(size: (1, 2, 3)), center_of_mass: (0.1, 2, 0), angular_inertia: (2, 3, 4),
     inertia_rotation: Degrees(10, 20, 30), max_linear_speed: 3, max_angular_speed: 0.5, dominance: -3,
     sleep_threshold: (0.1, 0.2), local_force: (1, 0, 0), local_torque: (0, 1, 0), linear_acceleration: (0, 0, 1),
     angular_acceleration: (1, 0, 0), local_linear_acceleration: (0, 2, 0), local_angular_acceleration: (0, 0, 1)),
    (name: "b", shape: Sphere(radius: 1), position: (9, 0, 0), linear_velocity: (1, 0, 0), disabled: true),
])"#;

#[test]
fn scene_files_keep_them() {
    let (mut rig, _) = load(EVERYTHING);
    rig.step(10);
    let mut copy = assert_goes_on_alike(&mut rig, &["a", "b"], 60, 1e-3);
    let world = copy.world_mut();
    assert_eq!(world.query::<&Sensor>().iter(world).count(), 0);
    assert_eq!(world.query::<&Dominance>().single(world).unwrap().0, -3);
    assert_eq!(
        world
            .query::<&SleepThreshold>()
            .single(world)
            .unwrap()
            .angular,
        0.2
    );
}

#[test]
fn snapshots_keep_them() {
    let (mut rig, _) = load(EVERYTHING);
    rig.step(10);
    let bytes = PhysicsSnapshot::save(rig.world_mut())
        .unwrap()
        .to_bytes()
        .unwrap();
    rig.step(30);
    let hash = rig.physics().hash();
    rig.world_mut().insert_resource(SubstepCount(9));
    rig.step(1);
    PhysicsSnapshot::from_bytes(&bytes)
        .unwrap()
        .restore(rig.world_mut())
        .unwrap();
    rig.step(30);
    assert_eq!(rig.physics().hash(), hash);
}
