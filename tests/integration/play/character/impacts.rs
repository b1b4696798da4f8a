//! Forces on a character, and bodies that hit it.

use super::*;

/// On a floor with this friction.
fn standing(friction: f32) -> (Rig, Entity) {
    let mut rig = Rig::new();
    let floor = rig.floor();
    rig.insert(
        floor,
        Friction::new(friction).with_combine_rule(CoefficientCombine::Multiply),
    );
    let person = rig.person(Vec3::ZERO);
    rig.insert(person, Friction::new(1.0));
    rig.step(1);
    (rig, person)
}

#[test]
fn it_shares_momentum_with_what_slides_into_it() {
    for (mass, speed, start) in [
        (20_000.0, 10.0, 3.0),
        (20_000.0, 60.0, 7.3),
        (80.0, 6.0, 2.04),
        (15.0, 25.0, 4.1),
    ] {
        let (mut rig, person) = standing(0.0);
        let truck = (
            RigidBody::Dynamic,
            Collider::cuboid(2.0, 2.0, 2.0),
            Mass(mass),
            LockedAxes::ROTATION_LOCKED,
        );
        let truck = rig.spawn((truck, at(-start, 1.0, 0.0), LinearVelocity(Vec3::X * speed)));
        let shared = speed * mass / (mass + 80.0);
        for _ in 0..60 {
            rig.step_grounded(person, 1);
            assert!(
                rig.velocity(truck).x > 0.99 * shared,
                "{mass} kg: {}",
                rig.velocity(truck)
            );
        }
        assert_near(rig.velocity(truck), Vec3::X * shared, 0.01 * shared);
        assert_near(rig.velocity(person), Vec3::X * shared, 0.01 * shared);
    }
}

#[test]
fn a_truck_drives_it_along_against_its_friction_whether_or_not_it_walks_back() {
    for walk in [0.0, -3.0] {
        let (mut rig, person) = standing(0.5);
        let truck = (
            RigidBody::Dynamic,
            Collider::cuboid(2.0, 2.0, 2.0),
            Mass(2000.0),
            Friction::ZERO,
        );
        let truck = rig.spawn((
            truck,
            at(-1.32, 1.0, 0.0),
            ConstantForce::new(6000.0, 0.0, 0.0),
        ));
        rig.walk(person, Vec3::X * walk);
        rig.step_grounded(person, 120);
        let drag = if walk == 0.0 { 0.5 * 80.0 * G } else { 500.0 };
        assert_close(rig.velocity(truck).x, 2.0 * (6000.0 - drag) / 2080.0, 0.1);
        assert_close(
            rig.position(person).x - rig.position(truck).x,
            1.0 + REACH,
            SKIN,
        );
    }
}

#[test]
fn a_truck_does_not_crush_it_through_a_wall() {
    let (mut rig, person) = standing(0.0);
    rig.block(BOXES[1], vec3(2.0, 0.0, -5.0), vec3(2.1, 3.0, 5.0));
    let truck = (
        RigidBody::Dynamic,
        Collider::cuboid(2.0, 2.0, 2.0),
        Mass(20_000.0),
    );
    rig.spawn((truck, at(-3.0, 1.0, 0.0), LinearVelocity(Vec3::X * 10.0)));
    rig.run_for(2.0);
    assert_near(rig.soles(person), Vec3::X * (2.0 - REACH), 2.0 * SKIN);
}

#[test]
fn a_bullet_gives_it_its_momentum() {
    let (mut rig, person) = standing(0.0);
    let bullet = rig.ball(0.01, vec3(-12.0, 1.0, 0.0), Vec3::X * 400.0);
    rig.insert(bullet, (Mass(0.1), GravityScale(0.0)));
    rig.step(10);
    assert_close(rig.velocity(person).x, 400.0 * 0.1 / 80.1, 0.01);
}

#[test]
fn a_level_impulse_sends_it_skidding_as_far_as_friction_lets_it() {
    for (friction, mass) in [(0.5, 80.0), (1.0, 40.0)] {
        let (mut rig, person) = standing(friction);
        rig.insert(person, Mass(mass));
        rig.push(person, |it| it.apply_linear_impulse(Vec3::X * 400.0));
        rig.step_grounded(person, 120);
        let speed = 400.0 / mass;
        assert_close(
            rig.soles(person).x,
            speed * speed / (2.0 * friction * G),
            speed * DT,
        );
        rig.assert_still(person);
    }
}

#[test]
fn an_upward_impulse_throws_it_and_it_regains_its_footing() {
    let (mut rig, person) = standing(0.5);
    rig.push(person, |it| {
        it.apply_linear_impulse(80.0 * vec3(3.0, 0.5 * G, 0.0))
    });
    rig.run_for(0.5);
    assert_near(rig.soles(person), vec3(1.5, G / 8.0, 0.0), MM);
    rig.run_for(2.0);
    assert_near(rig.soles(person), Vec3::X * (3.0 + 9.0 / G), 3.0 * DT);
    rig.assert_still(person);
}

#[test]
fn forces_and_fields_move_it_once_they_beat_friction_or_its_weight() {
    let ways: [fn(&mut Rig, Entity, Vec3); 2] = [
        |rig, person, force| rig.insert(person, ConstantForce(force)),
        |rig, _, force| _ = rig.spawn(ForceField::new(move |it| force * it.mass / 80.0)),
    ];
    let cases = [
        (Vec3::X * 300.0, Vec3::ZERO),
        (Vec3::X * 800.0, Vec3::X * (10.0 - 0.5 * G)),
        (Vec3::Y * 1000.0, Vec3::Y * (12.5 - G)),
    ];
    for apply in ways {
        for (force, acceleration) in cases {
            let (mut rig, person) = standing(0.5);
            apply(&mut rig, person, force);
            rig.run_for(1.0);
            assert_near(
                rig.soles(person),
                0.5 * acceleration,
                acceleration.length() * DT + MM,
            );
        }
    }
}

#[test]
fn thrown_at_a_crate_it_takes_that_along() {
    let (mut rig, person) = standing(0.0);
    let load = rig.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 2.0, 1.0),
        Mass(20.0),
        LockedAxes::ROTATION_LOCKED,
        at(2.0, 1.0, 0.0),
    ));
    rig.push(person, |it| it.apply_linear_impulse(Vec3::X * 400.0));
    rig.run_for(1.0);
    for body in [person, load] {
        assert_near(rig.velocity(body), Vec3::X * 4.0, 0.05);
    }
}

#[test]
fn a_truck_drives_a_row_of_them_along() {
    for places in [[3.0, 6.0], [-2.0, 2.0]] {
        let (mut rig, person) = standing(0.0);
        let others = places.map(|x| rig.person(Vec3::X * x));
        let truck = (
            RigidBody::Dynamic,
            Collider::cuboid(2.0, 2.0, 2.0),
            Mass(20_000.0),
        );
        let truck = rig.spawn((truck, at(-5.0, 1.0, 0.0), LinearVelocity(Vec3::X * 10.0)));
        rig.run_for(2.0);
        assert_close(rig.velocity(truck).x, 10.0 * 20_000.0 / 20_240.0, 0.02);
        // The row buckles, since they are round.
        for body in [person, others[0], others[1]] {
            assert!(rig.position(body).x > rig.position(truck).x + 1.0);
        }
    }
}

#[test]
fn walking_across_a_skid_does_not_shorten_it_for_any_size() {
    for height in [1.8, 0.5] {
        let mut rig = Rig::new();
        rig.floor();
        let person = rig.person_with(CharacterController::new(height / 6.0, height), Vec3::ZERO);
        let mass = rig.get::<Mass>(person).0;
        rig.walk(person, Vec3::Z);
        rig.push(person, |it| it.apply_linear_impulse(Vec3::X * 5.0 * mass));
        rig.run_for(2.0);
        assert_close(rig.position(person).x, 25.0 / G, 5.0 * DT);
    }
}
