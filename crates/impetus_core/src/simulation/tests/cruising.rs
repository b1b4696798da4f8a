//! Galilean invariance: a scene plus a uniform velocity plays out alike, and takes as much work.

use super::voyage::*;
use super::*;

fn on_every_voyage(tolerance: f32, build: impl Fn(&mut Voyage)) {
    let mut failures = Vec::new();
    for (ship, course) in SHIPS.into_iter().flat_map(|it| COURSES.map(|c| (it, c))) {
        let both = at_rest_and_under_way(course, |course| {
            let mut voyage = Voyage::aboard(Rig::new(), ship, course);
            build(&mut voyage);
            voyage
        });
        let (off, [rest, fast]) = (difference(&both), both.each_ref().map(|it| it.work));
        let counts = |it: Work| [it.pairs, it.new_boxes, it.new_manifolds, it.sweeps];
        let is_alike = |(rest, fast)| fast <= rest + rest / 4 + 20;
        if off > tolerance || !counts(rest).into_iter().zip(counts(fast)).all(is_alike) {
            failures.push(format!("{ship:?} {course:?}: {off} m, {rest:?} {fast:?}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn stacks_stand_as_at_rest() {
    on_every_voyage(1e-3, |voyage| {
        voyage.add_stacks(6, 5);
        voyage.run(1.5);
    });
}

#[test]
fn things_slide_roll_and_bounce_as_at_rest() {
    on_every_voyage(5e-3, |voyage| {
        voyage.add_stacks(4, 2);
        voyage.add(cube().at(-9.0, 0.5, 5.0).moving(Vec3::X * 6.0));
        let marble = ball(0.1).at(3.0, 0.1, 7.0).moving(Vec3::X * 0.03125);
        voyage.add(marble.spinning(Vec3::Z * -0.3125));
        voyage.add(ball(0.2).at(-5.0, 2.0, -7.0).bouncy(0.8));
        voyage.add(block(1.0, 0.02, 1.0).at(5.0, 3.0, -7.0));
        voyage.run(1.5);
    });
}

#[test]
fn a_chain_swings_as_at_rest() {
    on_every_voyage(2e-3, |voyage| {
        let mut last = SHIP;
        for link in 0..8 {
            let place = Vec3::new(0.4 * link as f32, 5.0 - 0.3 * link as f32, 0.0);
            let next = voyage.add(ball(0.1).placed(place + Vec3::new(0.2, -0.15, 0.0)));
            let joint = voyage.rig.join([last, next], place, Vec3::Z, ball_joint());
            voyage.rig.edit_joint(joint, |it| it.damping = [0.1; 2]);
            last = next;
        }
        voyage.run(1.0);
    });
}

#[test]
fn bullets_bounce_off_the_deck_as_at_rest() {
    on_every_voyage(0.02, |voyage| {
        voyage.add_stacks(4, 2);
        voyage.run(0.2);
        let shots = [-400.0, -50.0].map(|speed| {
            let bullet = ball(0.01)
                .at(speed / 100.0, 5.0, 7.0)
                .bouncy(1.0)
                .rough(0.0);
            voyage.add(bullet.moving(Vec3::new(8.0, speed, 0.0)))
        });
        voyage.run(0.2);
        assert!(shots.iter().all(|&id| voyage.velocity_of(id).y > 20.0));
    });
}

#[test]
fn damping_and_speed_limits_are_relative_to_the_world() {
    let mut rig = Rig::weightless();
    let [mut damped, mut limited] = [0.0, 9.0].map(|z| cube().at(0.0, 0.0, z));
    (damped.def.linear_damping, limited.def.max_speeds[0]) = (0.5, 2001.0);
    let [damped, limited] = [damped, limited].map(|it| rig.add(it.moving(Vec3::X * 2000.0)));
    let mut rig = rig.with(|settings| settings.gravity = Vec3::X * 2.0);
    rig.run(1.0);
    let left = libm::expf(-0.5);
    let expected = 2000.0 * left + 4.0 * (1.0 - left);
    assert_close(rig[damped].linear_velocity.x, expected, 1.0);
    assert_close(rig[limited].linear_velocity.x, 2001.0, 0.01);
}

#[test]
fn a_faint_pull_is_not_lost_in_rounding() {
    for by_field in [false, true] {
        let pull = Vec3::X * 0.01;
        let mut voyage = Voyage::new(Rig::sleepy(), (240.0, Vec3::X * 8000.0));
        let gravity = if by_field { Vec3::ZERO } else { pull };
        voyage.rig = voyage.rig.with(|settings| settings.gravity = gravity);
        let field = Field::new(move |sample| (pull - gravity) * sample.mass);
        (voyage.rig).apply(Command::SetFields(Vec::from_iter(
            by_field.then_some(field),
        )));
        let probe = voyage.add(cube());
        voyage.run(4.0);
        assert_close(voyage.velocity_of(probe).x, 0.04, 1e-5);
        assert_close(voyage.position(probe).x, 0.08, 1e-4);
    }
}

#[test]
fn the_slowest_approach_is_seen() {
    let course = (30.0, Vec3::X * 8000.0);
    let mut voyage = Voyage::new(Rig::weightless(), course);
    let [near, far] = [0.0, 1.03].map(|x| voyage.add(cube().at(x, 0.0, 0.0)));
    voyage.step();
    let push = Push {
        impulse: Vec3::X * 4e-4,
        ..Push::default()
    };
    voyage.rig.apply(Command::Push(near, push));
    // They meet after 75 s, and go on together at half the speed.
    voyage.run(175.0);
    assert_close(voyage.position(far).x, 1.05, 1e-3);
    assert_close(voyage.position(near).x, 0.05, 1e-3);
}

#[test]
fn a_heap_disperses_as_at_rest() {
    let [rest, fast] = at_rest_and_under_way(COURSES[0], |course| {
        let mut voyage = Voyage::aboard(Rig::new(), Ship::Slab, course);
        (0..60).for_each(|_| _ = voyage.add(ball(0.2).at(0.0, 0.2, 0.0)));
        voyage.run(2.5);
        assert_eq!(voyage.rig.state().heaped_bodies.len(), 0);
        voyage
    });
    assert!(fast.work.pairs < 2 * rest.work.pairs);
}

#[test]
fn a_tumbling_pile_stays_on_deck_and_comes_to_rest() {
    for (ship, course) in SHIPS[..3].iter().flat_map(|&it| COURSES.map(|c| (it, c))) {
        let [rest, fast] = at_rest_and_under_way(course, |course| {
            let mut voyage = Voyage::aboard(Rig::sleepy(), ship, course);
            let dice = &mut crate::common::Dice(7);
            for level in 0..24 {
                let size = [Vec3::new(0.6, 0.01, 0.4), Vec3::splat(0.4)][level % 2];
                let place = dice.vector(1.5).with_y(1.0 + 0.6 * level as f32);
                let piece = block(size.x, size.y, size.z).turned(dice.vector(3.0));
                voyage.add(piece.placed(place));
            }
            voyage.run(6.0);
            voyage
        });
        for id in fast.rig.simulation.bodies().skip(1) {
            let place = fast.position(id);
            assert!(place.y > 0.0 && place.length() < 12.0, "{course:?} {place}");
        }
        assert!(fast.work.pairs < 3 * rest.work.pairs / 2);
        assert!(fast.work.sweeps < 2 * rest.work.sweeps);
        assert!(fast.work.solved_bodies < 2 * rest.work.solved_bodies);
    }
}

#[test]
fn things_stay_on_a_ship_that_speeds_up_from_rest() {
    let mut voyage = Voyage::aboard(Rig::sleepy(), Ship::Slab, (60.0, Vec3::ZERO));
    let crates = voyage.add_stacks(10, 1);
    voyage.run(1.0);
    let place = |rig: &Rig, id| rig[SHIP].pose().to_local(rig[id].pose()).position;
    let places = Vec::from_iter(crates.iter().map(|&id| place(&voyage.rig, id)));
    for step in 1..=2400 {
        let velocity = Vec3::new(0.01, 0.25, 0.0) * step as f32;
        (voyage.rig).apply(Command::SetLinearVelocity(SHIP, velocity));
        voyage.step();
    }
    voyage.run(1.5);
    assert_eq!(voyage.rig.simulation.counts().coasting_bodies, 11);
    assert_eq!(voyage.rig.simulation.counts().pairs, 10);
    for (id, start) in crates.into_iter().zip(places) {
        assert_near(place(&voyage.rig, id), start, 0.05);
    }
}
