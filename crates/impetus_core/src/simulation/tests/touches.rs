//! Layers, sensors, and the list of who touches.

use super::meshes::ground;
use super::*;

fn sensor(mut thing: Thing) -> Thing {
    thing.filter.is_sensor = true;
    thing
}

fn reporting(mut thing: Thing) -> Thing {
    thing.filter.reports = true;
    thing
}

/// The first touch of each spell of touching, with the spell's number of steps.
fn spells(rig: &mut Rig, seconds: f32) -> Vec<(Touch, usize)> {
    let steps = rig.watch(seconds, |rig| rig.state().touches().first().copied());
    let spells = steps.chunk_by(|a, b| a.is_some() == b.is_some());
    spells
        .filter_map(|spell| Some((spell[0]?, spell.len())))
        .collect()
}

#[test]
fn two_colliders_meet_only_if_each_is_in_a_layer_of_the_other() {
    for (memberships, mask, lands) in [(1, 1, true), (2, 1, false), (1, 2, false), (3, 3, true)] {
        let (mut rig, mut floor, mut body) = (Rig::new(), floor(), ball(0.5).at(0.0, 9.0, 0.0));
        floor.filter.mask = 1;
        (body.filter.memberships, body.filter.mask) = (memberships, mask);
        rig.add(floor);
        let body = rig.add(body.moving(Vec3::Y * -90.0));
        rig.run(1.0);
        assert_eq!(rig.position(body).y > 0.0, lands);
    }
}

#[test]
fn a_landing_is_one_touch_with_its_speed_and_lasts_through_sleep() {
    for surface in [floor(), ground(8, 4.0, |_, _| 0.0)] {
        for height in [0.2, 2.0, 80.0] {
            let mut rig = Rig::sleepy();
            rig.add(surface.clone());
            let body = rig.add(reporting(cube()).at(0.1, 0.5 + height, 0.2));
            let [(touch, _)] = spells(&mut rig, 6.0)[..] else {
                panic!("not one touch from {height} m");
            };
            assert!(rig.state().is_asleep(body) && rig.state().touches().len() == 1);
            assert_close(touch.approach_speed, (2.0 * G * height).sqrt(), G * STEP);
            assert_near(touch.normal, Vec3::Y, 1e-3);
            assert_close(touch.point.y as f32, 0.0, 0.005);
        }
    }
}

#[test]
fn a_near_miss_is_no_touch() {
    let mut rig = Rig::weightless();
    rig.add(floor());
    rig.add(reporting(cube()).at(0.0, 0.505, 0.0).moving(Vec3::X));
    assert!(spells(&mut rig, 1.0).is_empty());
}

#[test]
fn a_sensor_notices_whatever_passes_at_any_speed_and_slows_nothing() {
    let sheet = ground(2, 4.0, |_, _| 0.0);
    for gate in [block(4.0, 0.02, 4.0).fixed(), sheet] {
        for speed in [0.5, 7.0, 900.0] {
            for passer in [ball(0.05), ball(0.05).kinematic(), block(0.1, 0.1, 0.1)] {
                let mut rig = Rig::weightless();
                rig.add(sensor(gate.clone()));
                let body = rig.add(passer.at(0.3, -0.4, 0.5).moving(Vec3::Y * speed));
                let [(touch, steps)] = spells(&mut rig, 2.0)[..] else {
                    panic!("not one touch at {speed} m/s");
                };
                assert!(touch.is_sensor);
                assert_close(steps as f32, 0.11 / speed / STEP, 2.3);
                assert_near(rig[body].linear_velocity, Vec3::Y * speed, 0.0);
            }
        }
    }
}

#[test]
fn a_sensor_adds_no_mass() {
    let mut rig = Rig::new();
    let body = rig.add(cube());
    let Command::SetCollider(_, def) = sensor(ball(5.0)).collider(body) else {
        unreachable!()
    };
    rig.apply(Command::SetCollider(ColliderId(1), def));
    rig.apply(Command::Weigh(body));
    assert_close(rig[body].mass, 1.0, 1e-6);
}

#[test]
fn the_gap_between_two_colliders_is_their_distance() {
    for surface in [floor(), ground(8, 4.0, |_, _| 0.0)] {
        let mut rig = Rig::new();
        rig.add(surface);
        rig.add(ball(0.5).at(0.2, 3.0, 0.1));
        let gap = rig.simulation.gap_between([ColliderId(0), ColliderId(1)]);
        assert_close(gap.unwrap(), 2.5, 1e-4);
    }
}
