use super::*;

#[test]
fn it_slides_along_a_wall_at_the_rest_of_its_speed() {
    for make in BOXES {
        let mut rig = Rig::new();
        rig.floor();
        rig.slab(make, Vec3::X, Vec3::NEG_X);
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, vec3(3.0, 0.0, 2.0));
        rig.step_grounded(person, 120);
        assert_near(rig.soles(person), vec3(1.0 - REACH, 0.0, 4.0), MM);
        assert_near(rig.velocity(person), Vec3::Z * 2.0, 0.01);
    }
}

#[test]
fn it_comes_to_rest_in_a_corner_of_any_angle() {
    for (make, angle) in BOXES
        .into_iter()
        .flat_map(|it| [10f32, 45.0, 90.0, 150.0].map(|to| (it, to)))
    {
        let mut rig = Rig::new();
        rig.floor();
        let (sine, cosine) = libm::sincosf(0.5 * angle.to_radians());
        for side in [-1.0, 1.0] {
            rig.slab(make, Vec3::X * 6.0, vec3(-sine, 0.0, side * cosine));
        }
        let person = rig.person(Vec3::Z * 0.1);
        rig.walk(person, vec3(5.0, 0.0, 0.2));
        rig.step_grounded(person, 120);
        assert_near(rig.soles(person), Vec3::X * (6.0 - REACH / sine), 2.0 * MM);
        rig.assert_still(person);
        rig.walk(person, Vec3::NEG_X);
        rig.step(1);
        assert_near(rig.velocity(person), Vec3::NEG_X, 0.01);
    }
}

#[test]
fn it_goes_round_a_pillar() {
    let mut rig = Rig::new();
    rig.floor();
    rig.spawn((Collider::cylinder(0.5, 4.0), at(2.0, 2.0, -0.1)));
    let person = rig.person(Vec3::ZERO);
    rig.walk(person, Vec3::X * 3.0);
    rig.step_grounded(person, 180);
    let soles = rig.soles(person);
    assert!(soles.x > 5.0);
    assert_close(soles.z, 0.4 + REACH, 5.0 * MM);
}

#[test]
fn a_sloping_ceiling_stops_it_without_pressing_it_into_the_floor() {
    for (make, degrees) in BOXES
        .into_iter()
        .flat_map(|it| [10.0, 45.0].map(|to| (it, to)))
    {
        let mut rig = Rig::new();
        rig.floor();
        let normal = tilted(Vec3::NEG_Y, -degrees);
        rig.slab(make, Vec3::X * 15.0, normal);
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, Vec3::X * 8.0);
        rig.step_grounded(person, 150);
        let upper_cap = rig.position(person) + Vec3::Y * 0.6;
        assert_close(normal.dot(upper_cap - Vec3::X * 15.0), REACH, MM);
        assert_close(rig.soles(person).y, 0.0, MM);
        rig.assert_still(person);
    }
}

#[test]
fn a_ceiling_over_a_ramp_stops_it() {
    let mut rig = Rig::new();
    rig.floor();
    rig.slab(BOXES[1], Vec3::X, tilted(Vec3::Y, 20.0));
    rig.slab(BOXES[1], Vec3::Y * 2.5, Vec3::NEG_Y);
    let person = rig.person(Vec3::ZERO);
    rig.walk(person, Vec3::X * 4.0);
    rig.step_grounded(person, 90);
    assert_close(rig.position(person).y, 2.5 - STANDING, MM);
    rig.assert_still(person);
}

#[test]
fn the_seams_of_a_floor_and_a_wall_are_not_felt() {
    let upright = Quat::from_rotation_z(90f32.to_radians());
    for of_cubes in [false, true] {
        let mut rig = Rig::new();
        if of_cubes {
            for (x, z) in (-1..2).flat_map(|x| (-1..12).map(move |z| (x as f32, z as f32))) {
                rig.spawn((Collider::default(), at(x + 0.5, -0.5, z)));
                rig.spawn((Collider::default(), at(1.5, x + 0.5, z)));
            }
        } else {
            rig.spawn(tiled(48));
            rig.spawn((tiled(48), at(1.0, 0.0, 0.0).with_rotation(upright)));
        }
        let person = rig.person(Vec3::X * (1.0 - REACH));
        rig.walk(person, vec3(1.0, 0.0, 3.1));
        for _ in 0..200 {
            rig.step_grounded(person, 1);
            assert_near(rig.velocity(person), Vec3::Z * 3.1, 0.005);
            assert_near(rig.ground(person).unwrap().normal, Vec3::Y, 1e-3);
        }
    }
}

#[test]
fn no_speed_takes_it_through_a_sheet() {
    for speed in [30.0, 1e3, 1e6] {
        let mut rig = Rig::new();
        rig.spawn(tiled(16));
        let upright = Quat::from_rotation_z(90f32.to_radians());
        rig.spawn((tiled(16), at(2.0, 0.0, 0.0).with_rotation(upright)));
        let person = rig.person(Vec3::Y * 3.0);
        rig.get_mut::<CharacterState>(person).velocity = Vec3::NEG_Y * speed;
        rig.step(10);
        rig.walk(person, Vec3::X * speed);
        rig.step(10);
        assert_near(rig.soles(person), Vec3::X * (2.0 - REACH), 0.05);
    }
}

#[test]
fn a_ball_walks_ten_metres_at_the_origin_and_five_kilometres_from_it() {
    for offset in [0.0, 5000.0] {
        let mut rig = Rig::new();
        let start = vec3(offset, 0.0, offset);
        rig.spawn((tiled(48), Transform::from_translation(start)));
        let ball = rig.person_with(CharacterController::new(0.5, 1.0), start);
        rig.walk(ball, Vec3::X);
        for _ in 0..600 {
            let before = rig.position(ball);
            rig.step_grounded(ball, 1);
            assert_near(rig.position(ball) - before, Vec3::X * DT, MM);
        }
        assert_close(rig.position(ball).x - offset, 10.0, 0.2);
    }
}
