use super::*;

#[test]
fn put_into_the_floor_it_stands_on_it_after_one_step() {
    let floors = [Collider::half_space(Vec3::Y), tiled(16)];
    for (floor, center) in floors
        .iter()
        .flat_map(|it| [0.9, 0.7, 0.3, 0.0].map(|y| (it, y)))
    {
        for across in [0.0, 0.13, 0.25] {
            let mut rig = Rig::new();
            rig.spawn(floor.clone());
            let person = rig.spawn((CharacterController::default(), at(across, center, 0.1)));
            rig.step(1);
            assert!(rig.clearance(person) > 0.0, "from {center}");
            assert!(rig.velocity(person).length() < 1.0);
            rig.run_for(0.5);
            assert_near(rig.soles(person), vec3(across, 0.0, 0.1), MM);
            assert!(rig.ground(person).is_some());
        }
    }
}

#[test]
fn put_into_a_corner_it_comes_out_by_the_shortest_way() {
    for make in BOXES {
        let mut rig = Rig::new();
        rig.floor();
        rig.slab(make, Vec3::X, Vec3::NEG_X);
        rig.slab(make, Vec3::Z, Vec3::NEG_Z);
        let person = rig.person(vec3(0.9, -0.1, 0.8));
        assert_near(rig.soles(person), vec3(1.0 - REACH, 0.0, 1.0 - REACH), MM);
    }
}

#[test]
fn a_block_that_appears_around_it_does_not_put_it_behind_a_wall() {
    let mut rig = Rig::new();
    rig.floor();
    rig.block(BOXES[1], vec3(0.4, 0.0, -9.0), vec3(0.45, 9.0, 9.0));
    let person = rig.person(Vec3::ZERO);
    rig.block(BOXES[0], vec3(-1.5, 0.0, -9.0), vec3(0.4, 9.0, 9.0));
    rig.run_for(0.5);
    assert!(rig.position(person).x < -1.5 - RADIUS);
    assert_close(rig.soles(person).y, 0.0, MM);
}

#[test]
fn with_no_way_out_it_waits_until_there_is_one() {
    let mut rig = Rig::new();
    rig.floor();
    let person = rig.person(Vec3::ZERO);
    let tomb = [vec3(-30.0, 0.0, -30.0), vec3(0.1, 0.0, -30.0)]
        .map(|min| rig.block(BOXES[0], min, min + vec3(30.0, 30.0, 60.0)));
    rig.walk(person, Vec3::Z);
    rig.assert_still(person);
    tomb.into_iter().for_each(|half| rig.entity(half).despawn());
    rig.run_for(1.0);
    assert_near(rig.soles(person), Vec3::Z, MM);
}

#[test]
fn a_crate_that_it_is_put_into_gives_way() {
    let mut rig = Rig::new();
    rig.floor();
    let load = rig.cube(0.6, 0.5, 0.0);
    let person = rig.person(Vec3::ZERO);
    rig.run_for(1.0);
    assert_near(rig.soles(person), Vec3::ZERO, MM);
    assert!(rig.position(load).x > 0.5 + RADIUS - 5.0 * MM);
}

#[test]
fn two_characters_in_one_place_part() {
    let mut rig = Rig::new();
    rig.floor();
    let [one, other] =
        [(); 2].map(|()| rig.spawn((CharacterController::default(), at(0.0, STANDING, 0.0))));
    rig.run_for(1.0);
    assert!(rig.clearance(one) > 0.9 * SKIN);
    assert!(rig.position(one).distance(rig.position(other)) < 2.0);
    rig.assert_still(other);
}
