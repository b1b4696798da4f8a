use super::*;

/// A character at the origin that walks at 2 m/s toward a cube of 1 m.
fn pushing(mass: f32) -> (Rig, Entity, Entity) {
    let mut rig = Rig::new();
    rig.floor();
    let load = rig.cube(1.0, 0.5, 0.0);
    rig.insert(load, Mass(mass));
    let person = rig.person(Vec3::ZERO);
    rig.run_for(1.0);
    rig.walk(person, Vec3::X * 2.0);
    (rig, person, load)
}

#[test]
fn it_pushes_a_light_crate_at_its_own_pace_without_tipping_it() {
    for mass in [0.1, 20.0] {
        let (mut rig, person, load) = pushing(mass);
        rig.step_grounded(person, 60);
        let start = rig.position(load);
        rig.step_grounded(person, 60);
        // Within each step friction takes back some of the speed.
        assert_near(rig.position(load) - start, Vec3::X * 2.0, 0.5 * G * DT);
        assert_near(rig.rotation(load) * Vec3::Y, Vec3::Y, 0.01);
        assert_close(
            rig.position(load).x - rig.position(person).x,
            0.5 + REACH,
            2.0 * DT + MM,
        );
    }
}

#[test]
fn a_heavy_crate_gains_what_the_push_force_leaves_after_friction() {
    let (mut rig, person, load) = pushing(80.0);
    rig.step_grounded(person, 20);
    let before = rig.velocity(load).x;
    rig.step_grounded(person, 60);
    assert_close(rig.velocity(load).x - before, 500.0 / 80.0 - 0.5 * G, 0.03);
}

#[test]
fn a_crate_that_is_too_heavy_or_against_a_wall_stops_it() {
    for (mass, wall) in [(500.0, 9.0), (20.0, 1.5)] {
        let (mut rig, person, load) = pushing(mass);
        rig.slab(BOXES[0], Vec3::X * wall, Vec3::NEG_X);
        rig.step_grounded(person, 120);
        assert_near(rig.position(load), vec3(1.0, 0.5, 0.0), 10.0 * MM);
        assert_near(rig.soles(person), Vec3::X * (0.5 - REACH), 10.0 * MM);
    }
}

#[test]
fn it_kicks_a_ball_along_and_steps_onto_a_heavy_pallet() {
    let mut rig = Rig::new();
    rig.floor();
    let ball = rig.spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.12),
        Mass(0.4),
        at(1.0, 0.12, 0.0),
    ));
    let pallet = (
        RigidBody::Dynamic,
        Collider::cuboid(3.0, 0.2, 3.0),
        Mass(300.0),
    );
    let pallet = rig.spawn((pallet, at(3.0, 0.1, 5.0)));
    let [kicker, climber] = [0.0, 5.0].map(|z| rig.person(Vec3::Z * z));
    for person in [kicker, climber] {
        rig.walk(person, Vec3::X * 2.0);
    }
    for _ in 0..90 {
        rig.step_grounded(climber, 1);
        assert_close(rig.soles(kicker).y, 0.0, MM);
    }
    assert!(rig.position(ball).x > rig.position(kicker).x && rig.position(kicker).x > 2.5);
    assert_eq!(rig.ground(climber).unwrap().body, pallet);
    assert_near(rig.position(pallet), vec3(3.0, 0.1, 5.0), 2.0 * MM);
}

#[test]
fn it_rides_a_dynamic_raft() {
    let mut rig = Rig::new();
    let raft = (
        RigidBody::Dynamic,
        Collider::cuboid(3.0, 0.2, 3.0),
        GravityScale(0.0),
        LockedAxes::ROTATION_LOCKED.lock_translation_y(),
    );
    let raft = rig.spawn((raft, at(0.0, -0.1, 0.0)));
    let person = rig.person(Vec3::ZERO);
    rig.insert(raft, LinearVelocity(Vec3::X * 2.0));
    rig.step_grounded(person, 120);
    assert_near(rig.soles(person), Vec3::X * 4.0, 2.0 * MM);
}

#[test]
fn a_crate_that_it_stands_on_sleeps_and_one_thrown_at_it_does_not_move_it() {
    let mut rig = Rig::new();
    rig.floor();
    let stool = rig.cube(0.0, 0.5, 0.0);
    let person = rig.person(Vec3::Y);
    rig.run_for(2.0);
    assert!(rig.is_asleep(stool));
    let missile = rig.cube(-3.0, 2.3, 0.0);
    rig.insert(
        missile,
        (
            Collider::cuboid(0.3, 0.3, 0.3),
            LinearVelocity(Vec3::X * 15.0),
        ),
    );
    rig.run_for(1.0);
    assert!(rig.position(missile).x < 0.0);
    assert_near(rig.soles(person), Vec3::Y, 5.0 * MM);
}

#[test]
fn characters_stop_each_other() {
    for speeds in [[3.0, -3.0], [3.0, 0.0], [0.0, -3.0]] {
        let mut rig = Rig::new();
        rig.floor();
        let people = [-1.0, 1.0].map(|x| rig.person(Vec3::X * x));
        for (person, speed) in people.into_iter().zip(speeds) {
            rig.walk(person, Vec3::X * speed);
        }
        rig.run_for(1.0);
        let [left, right] = people.map(|person| rig.position(person).x);
        assert_close(right - left, RADIUS + REACH, MM);
        for (person, speed) in people.into_iter().zip(speeds) {
            rig.assert_still(person);
            assert!(speed != 0.0 || (rig.position(person).x.abs() - 1.0).abs() < MM);
        }
    }
}

#[test]
fn it_walks_through_a_sensor_which_reports_it_at_any_speed() {
    #[derive(Resource, Default)]
    struct Visitors(Vec<Entity>);

    for speed in [2.0, 100.0] {
        let mut rig = Rig::new();
        rig.floor();
        let gate = rig.spawn((Collider::cuboid(0.2, 3.0, 3.0), Sensor, at(2.5, 1.5, 0.0)));
        rig.init_resource::<Visitors>();
        rig.entity(gate)
            .observe(|start: On<CollisionStart>, mut all: ResMut<Visitors>| {
                all.0.push(start.collider2)
            });
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, Vec3::X * speed);
        rig.step_grounded(person, (300.0 / speed) as usize);
        assert_near(rig.soles(person), Vec3::X * 5.0, MM);
        assert_eq!(rig.world().resource::<Visitors>().0, [person]);
    }
}

#[test]
fn a_wall_stops_it_only_if_the_layers_of_both_agree() {
    for (wall_meets, person_meets, stops) in [
        (0b010, 0b101, true),
        (0b001, 0b101, false),
        (0b010, 0b001, false),
    ] {
        let mut rig = Rig::new();
        rig.floor();
        let wall = rig.slab(BOXES[0], Vec3::X, Vec3::NEG_X);
        rig.insert(
            wall,
            CollisionLayers::new(LayerMask(0b100), LayerMask(wall_meets)),
        );
        let person = rig.person(Vec3::ZERO);
        rig.insert(
            person,
            CollisionLayers::new(LayerMask(0b010), LayerMask(person_meets)),
        );
        rig.walk(person, Vec3::X * 3.0);
        rig.step_grounded(person, 60);
        assert_close(
            rig.soles(person).x,
            if stops { 1.0 - REACH } else { 3.0 },
            MM,
        );
    }
}
