//! Contact hooks, one-way platforms and conveyors.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// A one-way slab whose top is at y = 2.
fn ledge(rig: &mut Rig) -> Entity {
    let slab = Collider::cuboid(4.0, 0.2, 4.0);
    rig.spawn((
        slab,
        at(0.0, 1.9, 0.0),
        ContactHook::one_way(Dir3::Y),
        CollisionEventsEnabled,
    ))
}

#[test]
fn a_jump_passes_up_through_a_one_way_platform_and_lands_on_it() {
    for (radius, speed) in [(0.5, 8.0), (0.05, 8.0), (0.05, 30.0)] {
        let mut rig = Rig::new();
        ledge(&mut rig);
        let ball = rig.ball(radius, Vec3::ZERO, Vec3::Y * speed);
        rig.run_for(0.8);
        assert_close(rig.velocity(ball).y, speed - 0.8 * G, 1e-3);
        assert_eq!(rig.messages::<CollisionStart>(), []);
        rig.run_for(speed / 4.0);
        assert_close(rig.position(ball).y, 2.0 + radius, 0.005);
        assert_eq!(rig.messages::<CollisionStart>().len(), 1);
    }
}

#[test]
fn a_jump_that_falls_short_drops_back_and_one_from_the_side_passes() {
    let mut rig = Rig::new();
    ledge(&mut rig);
    let speed = (2.0 * G * 2.3).sqrt();
    let short = rig.ball(0.5, Vec3::ZERO, Vec3::Y * speed);
    let sideways = rig.ball(0.2, Vec3::new(-3.0, 1.9, 1.5), Vec3::X * 3.0);
    rig.insert(sideways, GravityScale(0.0));
    rig.run_for(2.0);
    assert_close(rig.velocity(short).y, speed - 2.0 * G, 1e-3);
    assert_eq!(rig.velocity(sideways), Vec3::X * 3.0);
}

#[test]
fn a_jointed_body_that_is_flung_at_a_pane_was_not_kept_by_it() {
    let mut rig = Rig::weightless();
    let pane = ContactHook::new(|contact| contact.keep = contact.was_kept);
    rig.spawn((Collider::cuboid(0.02, 8.0, 8.0), at(0.5, 0.0, 0.0), pane));
    // Only the solver sets it moving, so it is the last guard that finds the pane.
    let flung = rig.ball(0.1, Vec3::ZERO, Vec3::ZERO);
    let tug = rig.ball(0.5, Vec3::X * 3.0, Vec3::X * 60.0);
    rig.spawn(DistanceJoint::new(tug, flung).with_limits(3.0, 3.0));
    rig.step(1);
    assert_close(rig.position(tug).x - rig.position(flung).x, 3.0, 0.05);
    assert_near(rig.velocity(flung), Vec3::X * 60.0 * 125.0 / 126.0, 1.0);
}

#[test]
fn a_conveyor_brings_a_box_up_to_its_speed_by_friction_along_its_own_axis() {
    let mut rig = Rig::new();
    let (belt, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.get_mut::<Transform>(belt).rotate_y(FRAC_PI_2);
    rig.run_for(1.0);
    assert!(rig.is_asleep(cube));
    rig.insert(belt, ContactHook::conveyor(Vec3::X * 2.0));
    rig.run_for(0.2);
    assert_near(rig.velocity(cube), Vec3::NEG_Z * 0.5 * G * 0.2, 0.05);
    rig.run_for(2.0);
    assert_near(rig.velocity(cube), Vec3::NEG_Z * 2.0, 0.01);
    rig.insert(belt, ContactHook::conveyor(Vec3::NEG_X));
    rig.run_for(2.0);
    assert_near(rig.velocity(cube), Vec3::Z, 0.01);
    rig.entity(belt).remove::<ContactHook>();
    rig.run_for(2.0);
    assert!(rig.is_asleep(cube));
}

#[test]
fn a_hook_picks_its_entities_and_its_faulty_numbers_are_ignored() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let cubes @ [ghost, skater, plain] = [0.0, 3.0, 6.0].map(|z| rig.cube(0.0, 0.5, z));
    cubes
        .into_iter()
        .for_each(|it| rig.insert(it, LinearVelocity(Vec3::X * 2.0)));
    let hook = ContactHook::new(move |contact| {
        contact.keep = contact.other != ghost;
        let friction = if contact.other == skater {
            0.0
        } else {
            f32::NAN
        };
        (contact.dynamic_friction, contact.static_friction) = (friction, friction);
        (contact.restitution, contact.surface_velocity) = (-1.0, Vec3::INFINITY);
    });
    rig.insert(floor, hook);
    rig.run_for(1.0);
    assert_close(rig.velocity(ghost).y, -G, 1e-3);
    assert_near(rig.velocity(skater), Vec3::X * 2.0, 1e-3);
    assert_close(rig.position(plain).x, 4.0 / G, 0.02);
}

#[test]
fn history_replays_a_hook() {
    let mut rig = Rig::with_history();
    let (belt, _) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.step(5);
    rig.insert(belt, ContactHook::conveyor(Vec3::X));
    rig.step(25);
    let hash = rig.physics().hash();
    rig.entity(belt).remove::<ContactHook>();
    rig.step(10);
    rig.control().scrub_to(30);
    rig.step(1);
    assert_eq!(rig.physics().hash(), hash);
}
