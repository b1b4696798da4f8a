//! What wheels roll on: tiles, kerbs, bridges, ferries, belts and ice.

use super::*;

fn block(size: Vec3, center: Vec3) -> impl Bundle {
    let shape = Collider::cuboid(size.x, size.y, size.z);
    (
        RigidBody::Static,
        shape,
        Transform::from_translation(center),
        Friction::new(1.0),
    )
}

#[test]
fn it_holds_a_straight_line_at_80_metres_a_second_over_tiles_and_triangles() {
    for (rate, is_mesh) in RATES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut track = Track::bare(rate).at_speed(80.0);
        if is_mesh {
            let road = Collider::heightfield(vec![vec![0.0; 300]; 6], vec3(4.0, 1.0, 400.0));
            track.spawn((RigidBody::Static, road, at(0.0, 0.0, -190.0)));
        }
        for (x, index) in (0..200)
            .filter(|_| !is_mesh)
            .flat_map(|it| [(-0.7, it), (2.3, it)])
        {
            track.spawn(block(
                vec3(3.0, 0.2, 2.0),
                vec3(x, -0.1, 4.0 - 2.0 * index as f32),
            ));
        }
        track.input().gear = Some(0);
        track.watch(4.0, |it| {
            assert_close(it.place().x, 0.0, 0.01);
            assert_close(it.place().y, RIDE, 0.001);
        });
        assert_close(track.speed(), 80.0 - 4.0 * 0.012 * G / 1.04, 0.02);
    }
}

#[test]
fn it_rolls_over_a_kerb_at_any_speed_and_is_not_launched() {
    for (rate, speed) in RATES
        .into_iter()
        .flat_map(|it| [(it, 1.0), (it, 6.0), (it, 30.0)])
    {
        let mut track = Track::new(rate, 1.0).at_speed(speed);
        track.spawn(block(vec3(9.0, 0.24, 400.0), vec3(0.0, 0.0, -202.5)));
        track.watch(2.5 + 5.0 / speed, |it| {
            it.input().throttle = (speed - it.speed()).clamp(0.0, 1.0);
            assert!(
                it.place().y < RIDE + 0.12 + 0.1,
                "{} at {speed} m/s, {rate} Hz",
                it.place()
            );
        });
        assert_close(track.place().y, RIDE + 0.12, 0.005);
    }
}

#[test]
fn a_wall_stops_a_wheel_that_sticks_out() {
    for speed in [0.5, 4.0] {
        let mut track = Track::new(60.0, 1.0)
            .at_speed(speed)
            .with(Collider::cuboid(1.0, 0.3, 1.0));
        track.spawn(block(vec3(9.0, 0.8, 1.0), vec3(0.0, 0.0, -3.0)));
        track.input().throttle = 0.3;
        track.drive(3.0);
        assert_close(track.place().z, -2.5 + RADIUS + 0.5 * WHEELBASE, 0.03);
        assert!(track.speed() < 0.01 && track.wheel_states().all(|it| it.load > 0.15 * MASS * G));
    }
}

#[test]
fn a_bridge_of_light_planks_bears_it_and_lets_it_sleep() {
    for rate in RATES {
        let mut track = Track::bare(rate).with(at(0.0, RIDE, 9.0));
        let banks = [1.0, -1.0]
            .map(|side| track.spawn(block(vec3(6.0, 1.0, 30.0), vec3(0.0, -0.5, side * 21.0))));
        let (mut last, mut end, mut joints) = (banks[0], vec3(0.0, 0.45, -15.0), Vec::new());
        for index in 0..=24 {
            let place = at(0.0, -0.05, 5.75 - 0.5 * index as f32);
            let (next, start) = match index {
                24 => (banks[1], vec3(0.0, 0.45, 15.0)),
                _ => (
                    track.spawn((
                        RigidBody::Dynamic,
                        Collider::cuboid(3.0, 0.1, 0.46),
                        Mass(5.0),
                        // The hinges have no friction, so nothing else stops the planks that bear no wheel.
                        LinearDamping(0.2),
                        Friction::new(1.0),
                        place,
                    )),
                    Vec3::Z * 0.252,
                ),
            };
            let hinge = RevoluteJoint::new(last, next)
                .with_local_anchor1(end)
                .with_local_anchor2(start);
            joints.push(track.spawn(hinge.with_hinge_axis(Vec3::X)));
            (last, end) = (next, Vec3::NEG_Z * 0.252);
        }
        track.watch(4.0, |it| {
            it.input().throttle = (2.2 - it.speed()).clamp(0.0, 1.0)
        });
        *track.input() = VehicleInput {
            brake: 1.0,
            ..default()
        };
        for _ in 0..25 {
            if !track.is_asleep(track.car) {
                track.drive(1.0);
            }
        }
        assert!(
            track.is_asleep(track.car) && track.place().z.abs() < 3.0,
            "{} at {rate} Hz",
            track.place()
        );
        let borne = [0, 24].map(|it| track.physics().joint(joints[it]).unwrap().force.y.abs());
        assert_within(borne[0] + borne[1], (MASS + 120.0) * G, 0.02);
        *track.input() = VehicleInput {
            throttle: 1.0,
            ..default()
        };
        track.drive(3.0);
        assert!(track.place().z < -8.0);
    }
}

#[test]
fn driving_on_a_ferry_pushes_it_back() {
    let mut track = Track::bare(60.0);
    let locks = LockedAxes::ROTATION_LOCKED.lock_translation_y();
    let ferry = track.spawn((
        block(vec3(8.0, 1.0, 60.0), Vec3::NEG_Y * 0.5),
        locks,
        Mass(3900.0),
    ));
    track.insert(ferry, RigidBody::Dynamic);
    track.input().throttle = 1.0;
    track.drive(1.5);
    assert!(track.speed() > 4.0);
    assert_near(
        track.velocity(ferry).with_y(0.0),
        track.velocity(track.car).with_y(0.0) / -3.0,
        0.002,
    );
    assert_within(track.state().speed, track.speed() * 4.0 / 3.0, 0.01);
}

#[test]
fn a_raft_sinks_by_the_weight_of_the_car_on_it() {
    for (rate, mass) in RATES.into_iter().flat_map(|it| [(it, 5.0), (it, 2000.0)]) {
        let mut track = Track::bare(rate).with(at(0.0, RIDE + 0.25, 0.0));
        track.spawn((Fluid::default(), Collider::half_space(Vec3::Y)));
        let raft = track.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(4.0, 0.5, 6.0),
            Mass(mass),
            at(0.0, 0.0, 0.0),
        ));
        track.input().brake = 1.0;
        track.drive(9.0);
        assert_close(
            0.25 - track.position(raft).y,
            (MASS + mass) / 24_000.0,
            0.002,
        );
        assert!(track.speed() < 0.01);
    }
}

#[test]
fn a_turntable_and_a_conveyor_carry_a_parked_car() {
    let mut track = Track::bare(60.0).with(at(6.0, RIDE, 0.0));
    let table = track.spawn((
        block(vec3(30.0, 1.0, 30.0), Vec3::NEG_Y * 0.5),
        AngularVelocity(Vec3::Y * 0.4),
    ));
    track.insert(table, RigidBody::Kinematic);
    track.input().brake = 1.0;
    track.drive(3.0);
    let parked = track.rotation(table).inverse() * track.place();
    track.drive(5.0);
    assert_near(
        track.rotation(table).inverse() * track.place(),
        parked,
        0.002,
    );

    let mut track = Track::bare(60.0);
    let belt = vec3(0.5, 0.0, 1.0);
    track.spawn((
        block(vec3(30.0, 1.0, 30.0), Vec3::NEG_Y * 0.5),
        ContactHook::conveyor(belt),
    ));
    track.input().brake = 1.0;
    track.drive(3.0);
    assert_near(track.velocity(track.car), belt, 1e-3);
}

#[test]
fn each_wheel_feels_the_material_of_its_own_cell() {
    let mut track = Track::bare(60.0)
        .at_speed(10.0)
        .tuned(|it| it.anti_lock = false);
    let materials = [0.1, 0.9].map(|it| SurfaceMaterial::default().with_friction(it));
    let road = Collider::heightfield(vec![vec![0.0; 2]; 3], vec3(20.0, 1.0, 99.0))
        .with_materials(materials, [0, 1]);
    track.spawn((RigidBody::Static, road));
    track.input().brake = 1.0;
    track.drive(0.2);
    for (wheel, friction) in track.wheel_states().zip([0.1, 0.9, 0.1, 0.9]) {
        assert_eq!(wheel.ground.unwrap().friction, friction);
        assert_within(wheel.force.length(), friction * wheel.load, 0.03);
    }
    assert!(track.spin(track.car).y < -0.1);
}

#[test]
fn a_light_board_under_a_wheel_is_not_pressed_into_the_ground() {
    let mut track = Track::new(60.0, 1.0).with(at(0.0, RIDE + 0.05, 0.0));
    let board = track.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(0.4, 0.04, 0.6),
        Mass(1.0),
        at(0.8, 0.02, 1.35),
    ));
    track.input().brake = 1.0;
    track.watch(4.0, |it| {
        assert_near(it.position(board), vec3(0.8, 0.02, 1.35), 0.002)
    });
    assert!(track.is_asleep(track.car) && track.is_asleep(board));
}

#[test]
fn wheels_pass_through_sensors_and_other_layers() {
    let mut track = Track::new(60.0, 1.0);
    let slab = || block(vec3(9.0, 0.2, 9.0), Vec3::ZERO);
    track.spawn((slab(), Sensor));
    track.spawn((slab(), CollisionLayers::new(2, 2)));
    track.drive(0.5);
    assert_close(track.place().y, RIDE, 1e-3);
}

#[test]
fn a_sleeping_car_wakes_when_its_input_its_wheels_or_its_ground_change() {
    let changes: [fn(&mut Track, Entity); 6] = [
        |it, _| it.input().throttle = 1.0,
        |it, _| it.rig.get_mut::<Vehicle>(it.car).wheels[0].radius = 0.2,
        |it, _| _ = it.rig.entity(it.car).remove::<Vehicle>(),
        |it, ground| it.entity(ground).despawn(),
        |it, ground| it.insert(ground, Collider::cuboid(50.0, 0.5, 50.0)),
        |it, ground| it.insert(ground, (RigidBody::Kinematic, LinearVelocity(Vec3::X))),
    ];
    for change in changes {
        let mut track = Track::bare(60.0);
        let ground = track.spawn(block(vec3(50.0, 1.0, 50.0), Vec3::NEG_Y * 0.5));
        track.drive(1.5);
        assert!(track.is_asleep(track.car));
        change(&mut track, ground);
        track.drive(0.5);
        assert!(track.place().distance(Vec3::Y * RIDE) > 0.01);
    }
}
