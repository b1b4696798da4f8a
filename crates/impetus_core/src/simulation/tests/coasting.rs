//! What comes to rest at a high speed is carried along, and what wakes it.

use super::voyage::*;
use super::*;

/// Four stacks of three crates, at rest on a ship.
fn settled(ship: Ship, course: (f32, Vec3)) -> (Voyage, Vec<BodyId>) {
    let mut voyage = Voyage::aboard(Rig::sleepy(), ship, course);
    let crates = voyage.add_stacks(4, 3);
    voyage.run(1.5);
    assert_eq!(voyage.rig.state().awake_bodies.len(), 0, "{course:?}");
    (voyage, crates)
}

#[test]
fn cargo_at_rest_takes_no_work_and_keeps_its_place() {
    for (ship, course) in SHIPS[..3].iter().flat_map(|&it| COURSES.map(|c| (it, c))) {
        let (mut voyage, crates) = settled(ship, course);
        let places = Vec::from_iter(crates.iter().map(|&id| voyage.position(id)));
        voyage.step();
        voyage.work = Work::default();
        voyage.run(5.0);
        let Work {
            new_boxes,
            new_manifolds,
            sweeps,
            solved_bodies,
            ..
        } = voyage.work;
        assert_eq!([new_boxes, new_manifolds, sweeps, solved_bodies], [0; 4]);
        assert_eq!(voyage.rig.state().awake_pairs.len(), 0);
        assert_eq!(voyage.rig.simulation.stepped_bodies().len(), 13);
        for (id, place) in crates.into_iter().zip(places) {
            assert_near(voyage.position(id), place, 1e-6);
            assert_eq!(voyage.rig[id].linear_velocity, course.1);
            assert!(!voyage.rig.state().is_asleep(id));
        }
    }
}

#[test]
fn cargo_answers_the_helm_as_at_rest() {
    let changes = [
        (Vec3::X * 2.0, Vec3::ZERO),
        (Vec3::NEG_Y * 2.0, Vec3::ZERO),
        (Vec3::Z / 512.0, Vec3::ZERO),
        (Vec3::ZERO, Vec3::Y * 0.2),
    ];
    for (velocity, spin) in changes {
        let both = at_rest_and_under_way(COURSES[0], |course| {
            let (mut voyage, _) = settled(Ship::Slab, course);
            let rig = &mut voyage.rig;
            rig.apply(Command::SetLinearVelocity(SHIP, course.1 + velocity));
            rig.apply(Command::SetAngularVelocity(SHIP, spin));
            voyage.run(0.4);
            voyage
        });
        assert!(difference(&both) < 5e-3, "{velocity} {}", difference(&both));
    }
}

#[test]
fn a_bullet_wakes_the_stack_that_it_hits_and_no_other() {
    for course in COURSES {
        let (mut voyage, crates) = settled(Ship::Slab, course);
        let bullet = ball(0.01).weighing(0.001).moving(Vec3::X * 300.0);
        voyage.add(bullet.placed(voyage.position(crates[2]) - Vec3::X * 1.0));
        voyage.step();
        let coasts = crates.iter().map(|&id| voyage.rig.state().is_coasting(id));
        assert!(coasts.eq((0..12).map(|index| index >= 3)));
        assert_close(voyage.velocity_of(crates[2]).x, 0.3 / 0.126, 0.2);
    }
}

#[test]
fn cargo_hits_a_wall_that_the_ship_passes() {
    for (rate, speed) in [(60.0, 2000.0), (30.0, 8000.0), (240.0, 50.0)] {
        let (mut voyage, crates) = settled(Ship::Slab, (rate, Vec3::X * speed));
        let ahead = voyage.site() + DVec3::X * f64::from(0.31 * speed);
        // It takes the top crate off each stack.
        (voyage.rig).add_near(ahead, block(0.1, 0.3, 20.0).at(0.0, 1.25, 0.0).fixed());
        voyage.run(0.5);
        for (index, id) in crates.into_iter().enumerate() {
            let is_stopped = voyage.rig[id].linear_velocity.x < 0.5 * speed;
            assert_eq!(is_stopped, index % 3 == 2, "{speed} {index}");
        }
    }
}

#[test]
fn a_sensor_sees_cargo_pass() {
    let (mut voyage, _) = settled(Ship::Slab, COURSES[0]);
    let mut gate = block(1.0, 1.0, 20.0).at(0.0, 1.6, 0.0).fixed();
    gate.filter.is_sensor = true;
    (voyage.rig).add_near(voyage.site() + DVec3::X * 210.0, gate);
    let touches = voyage.rig.watch(0.3, |rig| rig.state().touches().len());
    assert_eq!(touches.iter().sum::<usize>(), 4);
    assert_eq!(voyage.rig.state().awake_bodies.len(), 0);
}

/// A free ship with crates that drift onto it, and others that stay adrift.
fn free_ship(course: (f32, Vec3)) -> Voyage {
    let rig = Rig::sleepy().with(|settings| settings.gravity = Vec3::ZERO);
    let mut voyage = Voyage::new(rig, course);
    let ship = voyage.add(block(9.0, 1.0, 9.0).at(0.0, -0.5, 0.0));
    for i in 0..8 {
        let place = Vec3::new(i as f32 - 3.5, 0.25, 0.0);
        let lashed = voyage.add(block(0.5, 0.5, 0.5).placed(place).moving(Vec3::NEG_Y));
        (voyage.rig).join([ship, lashed], place, Vec3::Y, JointKind::Fixed(None));
        voyage.add(ball(0.2).placed(place + Vec3::Y));
    }
    voyage.run(1.5);
    voyage
}

#[test]
fn a_free_ship_coasts_with_its_momentum() {
    for course in COURSES {
        let mut voyage = free_ship(course);
        assert_eq!(voyage.rig.simulation.counts().coasting_bodies, 17);
        voyage.run(1.0);
        assert_near(voyage.velocity_of(SHIP), Vec3::NEG_Y / 82.0, 1e-5);
    }
}

#[test]
fn a_ship_that_coasts_into_a_field_feels_it() {
    let mut voyage = free_ship(COURSES[0]);
    let field = Field::new(|sample| Vec3::Z * sample.mass * f32::from(sample.position.x > 6000.0));
    voyage.rig.apply(Command::SetFields(vec![field]));
    voyage.run(1.4);
    assert_eq!(voyage.rig.simulation.counts().coasting_bodies, 17);
    voyage.run(1.1);
    assert_close(voyage.velocity_of(SHIP).z, 1.0, 0.02);
}

#[test]
fn a_request_to_sleep_leaves_cargo_on_its_ship() {
    let (mut voyage, crates) = settled(Ship::Slab, COURSES[0]);
    let place = voyage.position(crates[0]);
    voyage.rig.apply(Command::Sleep(crates[0]));
    voyage.run(0.2);
    assert_near(voyage.position(crates[0]), place, 1e-4);
}

#[test]
fn a_ship_that_slows_to_a_halt_goes_to_sleep() {
    let (mut voyage, crates) = settled(Ship::Slab, (60.0, Vec3::Y * 50.0));
    for left in (0..500).rev() {
        let velocity = Vec3::Y * 0.1 * left as f32;
        (voyage.rig).apply(Command::SetLinearVelocity(SHIP, velocity));
        voyage.run(STEP);
    }
    voyage.run(1.5);
    assert_eq!(voyage.rig.simulation.counts().awake_bodies, 0);
    assert!(!voyage.rig.state().zones.are_several());
    let height = voyage.position(crates[11]).y - voyage.position(SHIP).y;
    assert_close(height, 1.75, 0.01);
}
