use std::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::time::TimeUpdateStrategy;

use super::*;

/// A kinematic deck whose top is at the origin.
fn deck(rig: &mut Rig, width: f32) -> Entity {
    rig.spawn((
        RigidBody::Kinematic,
        Collider::cuboid(width, 0.2, width),
        at(0.0, -0.1, 0.0),
    ))
}

#[test]
fn it_and_a_crate_stay_on_a_lift() {
    let mut rig = Rig::new();
    let lift = deck(&mut rig, 4.0);
    let load = rig.cube(1.2, 0.5, 0.0);
    let person = rig.person(Vec3::ZERO);
    // It starts at the bottom, where it is at rest.
    let height = |step: usize| -2.0 * libm::cosf(step as f32 * DT);
    for step in 0..3600 {
        rig.insert(
            lift,
            LinearVelocity(Vec3::Y * (height(step + 1) - height(step)) / DT),
        );
        rig.step_grounded(person, 1);
        let top = rig.position(lift) + Vec3::Y * 0.1;
        assert_near(rig.soles(person), top, MM);
        assert_close(rig.position(load).y - top.y, 0.5, 5.0 * MM);
    }
    assert_eq!(rig.ground(person).unwrap().body, lift);
}

#[test]
fn it_keeps_its_place_and_heading_on_a_turntable() {
    let mut rig = Rig::new();
    let table = deck(&mut rig, 8.0);
    let person = rig.person(Vec3::X * 3.0);
    rig.insert(
        table,
        (
            AngularVelocity(Vec3::Y * 2.0),
            LinearVelocity(Vec3::Z * 0.5),
        ),
    );
    rig.step_grounded(person, 600);
    let (origin, turn) = (rig.position(table), rig.rotation(table));
    assert_near(
        turn.inverse() * (rig.soles(person) - origin),
        vec3(3.0, 0.1, 0.0),
        2.0 * MM,
    );
    assert_near(rig.rotation(person) * Vec3::X, turn * Vec3::X, 1e-3);
    rig.jump(person, 3.0);
    rig.step(2);
    assert_eq!(rig.spin(person), Vec3::ZERO);
}

#[test]
fn it_walks_and_is_walled_in_on_a_fast_wagon_as_on_the_ground() {
    let mut rig = Rig::new();
    let wagon = deck(&mut rig, 8.0);
    rig.spawn((
        Collider::cuboid(1.0, 3.0, 8.0),
        at(2.5, 1.5, 0.0),
        ChildOf(wagon),
    ));
    let person = rig.person(Vec3::ZERO);
    rig.insert(wagon, LinearVelocity(vec3(30.0, -5.0, 0.0)));
    rig.walk(person, vec3(2.0, 0.0, 1.0));
    rig.step_grounded(person, 120);
    let on_deck = rig.soles(person) - rig.position(wagon);
    assert_near(on_deck, vec3(2.0 - REACH, 0.1, 2.0), 2.0 * MM);
}

#[test]
fn a_jump_on_a_moving_deck_comes_down_on_the_same_spot() {
    for velocity in [Vec3::X * 5.0, Vec3::Y * 3.0, vec3(2.0, -6.0, 0.0)] {
        let mut rig = Rig::new();
        let wagon = deck(&mut rig, 2.0);
        let person = rig.person(Vec3::ZERO);
        rig.insert(wagon, LinearVelocity(velocity));
        rig.step(5);
        rig.jump(person, 0.5 * G);
        rig.run_for(0.5);
        let on_deck = |rig: &Rig| rig.soles(person) - rig.position(wagon) - Vec3::Y * 0.1;
        assert_near(on_deck(&rig), Vec3::Y * G / 8.0, 2.0 * MM);
        rig.run_for(0.7);
        assert_near(on_deck(&rig), Vec3::ZERO, 2.0 * MM);
        assert!(rig.ground(person).is_some());
    }
}

#[test]
fn jumps_on_a_fast_train_come_down_where_they_left_even_beside_its_wall() {
    for (speed, jump) in [(30.0, 5.0), (30.0, 3.3), (-80.0, 4.1)] {
        let mut rig = Rig::new();
        let wagon = deck(&mut rig, 4.0);
        for x in [-0.5, 0.5] {
            rig.spawn((
                Collider::cuboid(0.1, 4.0, 4.0),
                at(x, 2.0, 0.0),
                ChildOf(wagon),
            ));
        }
        let person = rig.person(Vec3::ZERO);
        rig.insert(wagon, LinearVelocity(Vec3::X * speed));
        for _ in 0..3 {
            rig.step(5);
            rig.jump(person, jump);
            rig.run_for(1.2);
            assert_near(
                rig.soles(person) - rig.position(wagon),
                Vec3::Y * 0.1,
                5.0 * MM,
            );
        }
    }
}

#[test]
fn a_deck_that_tilts_bears_it_up_to_the_slope_limit() {
    let mut rig = Rig::new();
    let seesaw = deck(&mut rig, 8.0);
    let person = rig.person(Vec3::X * 2.0);
    rig.insert(seesaw, AngularVelocity(Vec3::Z * 20f32.to_radians()));
    for _ in 0..120 {
        rig.step_grounded(person, 1);
        assert_close(rig.clearance(person), SKIN, MM);
    }
    assert_near(rig.rotation(person) * Vec3::Y, Vec3::Y, 1e-5);
    rig.run_for(0.5);
    assert_eq!(rig.ground(person), None);
}

#[test]
fn a_wall_scrapes_it_off_a_deck() {
    let mut rig = Rig::new();
    let wagon = deck(&mut rig, 8.0);
    rig.block(BOXES[1], vec3(1.0, 0.1, -4.0), vec3(1.1, 3.0, 4.0));
    let person = rig.person(Vec3::ZERO);
    rig.insert(wagon, LinearVelocity(Vec3::X * 3.0));
    rig.step_grounded(person, 60);
    assert_near(rig.soles(person), Vec3::X * (1.0 - REACH), MM);
}

#[test]
fn a_moving_wall_shoves_it_along_even_as_it_walks_against_it() {
    for (speed, walk) in [(0.1, 0.0), (8.0, 0.0), (2.0, -4.0)] {
        let mut rig = Rig::new();
        rig.floor();
        let person = rig.person(Vec3::ZERO);
        let wall = (
            RigidBody::Kinematic,
            Collider::cuboid(0.2, 3.0, 3.0),
            at(-0.5, 1.5, 0.0),
        );
        let wall = rig.spawn((wall, LinearVelocity(Vec3::X * speed)));
        rig.walk(person, Vec3::X * walk);
        for _ in 0..90 {
            rig.step_grounded(person, 1);
            assert_close(rig.clearance(person), SKIN, MM);
        }
        assert_close(
            rig.position(person).x - rig.position(wall).x,
            0.1 + REACH,
            MM,
        );
    }
}

#[test]
fn a_lift_that_comes_up_through_the_floor_takes_it_along() {
    let mut rig = Rig::new();
    rig.floor();
    let person = rig.person(Vec3::ZERO);
    let lift = deck(&mut rig, 2.0);
    rig.insert(lift, (at(0.0, -1.1, 0.0), LinearVelocity(Vec3::Y * 2.0)));
    rig.step_grounded(person, 90);
    assert_near(rig.soles(person), Vec3::Y * 2.0, MM);
}

#[test]
fn a_press_does_not_push_it_through_a_mesh_floor() {
    let mut rig = Rig::new();
    rig.spawn(tiled(40));
    let person = rig.person(Vec3::ZERO);
    let press = deck(&mut rig, 12.0);
    rig.insert(press, at(0.0, 2.5, 0.0));
    for speed in [-1.0, 1.0] {
        rig.insert(press, LinearVelocity(Vec3::Y * speed));
        for _ in 0..75 {
            rig.step(1);
            assert!(rig.soles(person).y > -SKIN, "{}", rig.soles(person));
        }
    }
    assert!(rig.clearance(person) > 0.0);
}

#[test]
fn it_rides_a_deck_that_is_moved_and_turned_by_its_transform_at_any_frame_rate() {
    fn sway(mut deck: Single<&mut Transform, With<Name>>, time: Res<Time>) {
        let swing = 2.0 - 2.0 * libm::cosf(time.elapsed_secs());
        deck.translation = vec3(swing, swing - 0.1, 0.0);
        deck.rotation = Quat::from_rotation_y(swing);
    }

    for (schedule, frames) in [
        (FixedUpdate.intern(), 60),
        (Update.intern(), 45),
        (Update.intern(), 144),
    ] {
        let mut rig = Rig::new();
        let lift = deck(&mut rig, 4.0);
        rig.insert(lift, Name::new("deck"));
        let person = rig.person(Vec3::X * 1.5);
        rig.add_systems(schedule, sway.before(PhysicsSystems::Prepare))
            .insert_resource(TimeUpdateStrategy::ManualDuration(
                Duration::from_secs(1) / frames,
            ));
        for _ in 0..6 * frames {
            rig.step_grounded(person, 1);
            let on_deck = rig.rotation(lift).inverse() * (rig.soles(person) - rig.position(lift));
            assert_near(on_deck, vec3(1.5, 0.1, 0.0), MM);
        }
    }
}
