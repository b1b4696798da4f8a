use super::*;

/// A floor, and a slope that rises out of it at x = 1.
fn foot_of_slope(make: fn(Vec3) -> Collider, degrees: f32) -> (Rig, Entity) {
    let mut rig = Rig::new();
    rig.floor();
    let slope = rig.slab(make, Vec3::X, tilted(Vec3::Y, degrees));
    (rig, slope)
}

#[test]
fn it_keeps_its_level_speed_up_and_down_a_slope_and_stands_still_on_it() {
    for (make, degrees) in BOXES
        .into_iter()
        .flat_map(|it| [5.0, 30.0, 45.0].map(|to| (it, to)))
    {
        let (mut rig, slope) = foot_of_slope(make, degrees);
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, vec3(6.0, 0.0, 2.0));
        rig.step_grounded(person, 60);
        let normal = tilted(Vec3::Y, degrees);
        let height = 5.0 * tan(degrees) + REACH / normal.y - REACH;
        assert_near(rig.soles(person), vec3(6.0, height, 2.0), 2.0 * MM);
        let ground = rig.ground(person).unwrap();
        assert_eq!((ground.entity, ground.body), (slope, slope));
        assert_near(ground.normal, normal, 1e-3);

        rig.walk(person, Vec3::ZERO);
        rig.assert_still(person);
        rig.walk(person, vec3(-12.0, 0.0, -4.0));
        rig.step_grounded(person, 30);
        assert_near(rig.soles(person), Vec3::ZERO, 3.0 * MM);
    }
}

#[test]
fn a_slope_over_the_limit_is_a_wall() {
    for (make, degrees) in BOXES
        .into_iter()
        .flat_map(|it| [48.0, 60.0, 85.0].map(|to| (it, to)))
    {
        let (mut rig, _) = foot_of_slope(make, degrees);
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, vec3(4.0, 0.0, 1.0));
        rig.step_grounded(person, 120);
        let foot = 1.0 - REACH * tan(0.5 * degrees);
        assert_near(rig.soles(person), vec3(foot, 0.0, 2.0), 2.0 * MM);
    }
}

#[test]
fn the_limit_can_be_set() {
    for (limit, climbs) in [(20f32, false), (35.0, true)] {
        let (mut rig, _) = foot_of_slope(BOXES[0], 30.0);
        let controller = CharacterController::default().with_max_slope(limit.to_radians());
        let person = rig.person_with(controller, Vec3::ZERO);
        rig.walk(person, Vec3::X * 3.0);
        rig.step_grounded(person, 60);
        assert_eq!(rig.soles(person).y > MM, climbs);
    }
}

#[test]
fn it_slides_down_a_steep_slope_as_on_ice() {
    let mut rig = Rig::new();
    rig.slab(BOXES[0], Vec3::ZERO, tilted(Vec3::Y, 60.0));
    let person = rig.person(Vec3::Y * REACH);
    let before = rig.velocity(person);
    rig.run_for(1.0);
    assert_eq!(rig.ground(person), None);
    let uphill = tilted(Vec3::X, 60.0);
    assert_near(rig.velocity(person) - before, -G * uphill.y * uphill, 0.02);
}

#[test]
fn jumping_at_a_steep_slope_gets_no_higher_than_one_jump() {
    let (mut rig, _) = foot_of_slope(BOXES[1], 55.0);
    let person = rig.person(Vec3::ZERO);
    rig.walk(person, Vec3::X * 8.0);
    for _ in 0..300 {
        rig.jump(person, 4.0);
        rig.step(1);
        assert!(rig.soles(person).y < 16.0 / (2.0 * G) + MM);
    }
}

#[test]
fn it_stays_on_the_ground_over_a_ridge() {
    let mut rig = Rig::new();
    let heights = [0.0, 4.0, 0.0].map(|height| vec![height; 2]);
    rig.spawn(Collider::heightfield(heights.into(), vec3(10.0, 1.0, 10.0)));
    let person = rig.person(vec3(-4.0, 0.9, 0.0));
    rig.step(20);
    let start = rig.soles(person);
    rig.walk(person, Vec3::X * 16.0);
    rig.step_grounded(person, 30);
    assert_near(rig.soles(person), start + Vec3::X * 8.0, 2.0 * MM);
}

#[test]
fn a_crease_between_steep_slopes_bears_it_and_can_be_walked_and_jumped_from() {
    for make in BOXES {
        let mut rig = Rig::new();
        for degrees in [65.0, -65.0] {
            rig.slab(make, Vec3::ZERO, tilted(Vec3::Y, degrees));
        }
        let person = rig.person(vec3(0.4, 3.0, 0.0));
        rig.run_for(2.0);
        let height = REACH / tilted(Vec3::Y, 65.0).y - REACH;
        assert_near(rig.soles(person), Vec3::Y * height, 2.0 * MM);
        rig.assert_still(person);
        assert_near(rig.ground(person).unwrap().normal, Vec3::Y, 1e-3);

        rig.walk(person, vec3(1.0, 0.0, 2.0));
        rig.step_grounded(person, 60);
        assert_near(rig.soles(person), vec3(0.0, height, 2.0), 3.0 * MM);
        rig.walk(person, Vec3::ZERO);
        rig.jump(person, G * 0.5);
        rig.run_for(0.5);
        assert_close(rig.soles(person).y, height + G / 8.0, 3.0 * MM);
    }
}
