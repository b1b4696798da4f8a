use super::*;

/// Ten steps from x = 1, and a landing.
fn staircase(rig: &mut Rig, make: fn(Vec3) -> Collider, rise: f32, tread: f32) {
    rig.floor();
    for step in 0..10 {
        let (x, y) = (1.0 + tread * step as f32, rise * step as f32);
        rig.block(make, vec3(x, y, -20.0), vec3(20.0, y + rise, 20.0));
    }
}

fn ledge(make: fn(Vec3) -> Collider, height: f32) -> Rig {
    let mut rig = Rig::new();
    rig.floor();
    rig.block(make, vec3(1.0, 0.0, -20.0), vec3(20.0, height, 20.0));
    rig
}

#[test]
fn stairs_are_climbed_and_come_down_on_the_ground_at_any_rate() {
    for (make, rate) in BOXES
        .into_iter()
        .flat_map(|it| [30, 60, 300].map(|rate| (it, rate)))
    {
        let mut rig = Rig::new();
        rig.insert_resource(Time::<Fixed>::from_hz(rate as f64));
        staircase(&mut rig, make, 0.2, 0.3);
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, Vec3::X * 2.0);
        rig.step_grounded(person, 3 * rate);
        assert_near(rig.soles(person), vec3(6.0, 2.0, 0.0), 10.0 * MM);
        rig.walk(person, Vec3::X * -2.0);
        rig.step_grounded(person, 3 * rate);
        assert_near(rig.soles(person), Vec3::ZERO, 20.0 * MM);
    }
}

#[test]
fn steep_stairs_are_climbed_at_a_crawl_at_a_sprint_and_aslant() {
    let ways = [
        (vec3(0.2, 0.0, 0.0), 1200),
        (vec3(12.0, 0.0, 0.0), 20),
        (vec3(1.0, 0.0, 3.0), 240),
    ];
    for (make, (velocity, steps)) in BOXES.into_iter().flat_map(|it| ways.map(|way| (it, way))) {
        let mut rig = Rig::new();
        staircase(&mut rig, make, 0.28, 0.22);
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, velocity);
        rig.step_grounded(person, steps);
        let end = velocity * steps as f32 * DT;
        assert_near(rig.soles(person), end.with_y(2.8), 10.0 * MM);
        rig.walk(person, -velocity);
        rig.step_grounded(person, steps);
        assert_close(rig.soles(person).y, 0.0, MM);
    }
}

#[test]
fn a_ledge_is_climbed_up_to_the_step_height_and_blocks_above_it() {
    for (make, speed) in BOXES
        .into_iter()
        .flat_map(|it| [0.5, 2.0, 9.0].map(|speed| (it, speed)))
    {
        for height in [0.02, 0.1, 0.3, 0.32, 0.4, 1.0] {
            let mut rig = ledge(make, height);
            let person = rig.person(Vec3::ZERO);
            rig.walk(person, Vec3::X * speed);
            rig.step_grounded(person, (120.0 / speed) as usize);
            let soles = rig.soles(person);
            if height <= 0.3 {
                assert_close(soles.y, height, MM);
            } else {
                assert_near(soles, Vec3::X * (1.0 - REACH), MM);
            }
        }
    }
}

#[test]
fn a_step_may_be_higher_than_the_radius() {
    let mut rig = ledge(BOXES[0], 0.55);
    let person = rig.person_with(
        CharacterController::default().with_step_height(0.6),
        Vec3::ZERO,
    );
    rig.walk(person, Vec3::X);
    rig.step_grounded(person, 120);
    assert_near(rig.soles(person), vec3(2.0, 0.55, 0.0), 5.0 * MM);
}

#[test]
fn a_bevelled_step_is_climbed() {
    let mut rig = Rig::new();
    rig.floor();
    let profile = [
        (1.0, 0.0),
        (1.0, 0.18),
        (1.04, 0.26),
        (9.0, 0.26),
        (9.0, 0.0),
    ];
    let points = profile
        .into_iter()
        .flat_map(|(x, y)| [vec3(x, y, -2.0), vec3(x, y, 2.0)]);
    rig.spawn(Collider::convex_hull(points));
    let person = rig.person(Vec3::ZERO);
    rig.walk(person, Vec3::X);
    rig.step_grounded(person, 120);
    assert_near(rig.soles(person), vec3(2.0, 0.26, 0.0), 5.0 * MM);
}

#[test]
fn it_stands_on_the_edge_of_a_stair_and_names_the_tread() {
    for make in BOXES {
        let mut rig = ledge(make, 0.25);
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, Vec3::X);
        rig.step(45);
        rig.walk(person, Vec3::ZERO);
        rig.step(1);
        // The lower cap's centre is 0.25 from the edge across, and a reach away from it.
        let over_edge = (REACH * REACH - 0.25 * 0.25).sqrt();
        assert_near(
            rig.soles(person),
            vec3(0.75, 0.25 + over_edge - REACH, 0.0),
            2.0 * MM,
        );
        rig.assert_still(person);
        let ground = rig.ground(person).unwrap();
        assert_near(ground.normal, Vec3::Y, 1e-4);
        assert_near(ground.point, vec3(1.0, 0.25, 0.0), MM);
    }
}

#[test]
fn a_step_is_taken_under_a_lintel_only_if_it_fits() {
    for (headroom, fits) in [(1.85, true), (1.75, false)] {
        let mut rig = ledge(BOXES[0], 0.14);
        rig.block(
            BOXES[0],
            vec3(1.0, 0.14 + headroom, -2.0),
            vec3(9.0, 4.0, 2.0),
        );
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, Vec3::X * 2.0);
        rig.step_grounded(person, 90);
        assert_eq!(rig.soles(person).x > 2.9, fits, "{}", rig.soles(person));
        assert!(rig.clearance(person) > 0.9 * SKIN);
    }
}

#[test]
fn it_walks_down_a_drop_within_the_snap_distance_and_falls_down_a_deeper_one() {
    for speed in [0.5, 2.0, 9.0] {
        for (height, falls) in [(0.29, false), (0.35, true), (2.0, true)] {
            let mut rig = ledge(BOXES[1], height);
            let person = rig.person(vec3(1.5, height, 0.0));
            rig.walk(person, Vec3::X * -speed);
            let mut fell = false;
            for _ in 0..150 {
                rig.step(1);
                fell |= rig.ground(person).is_none();
            }
            assert_eq!(fell, falls, "from {height} at {speed}");
            assert_close(rig.soles(person).y, 0.0, MM);
        }
    }
}
