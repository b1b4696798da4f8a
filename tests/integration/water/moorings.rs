//! Floating bodies that are tied to something, or that carry something.

use super::*;
use crate::support::{G, assert_close};

const SEA: &str = "kind: Static, shape: Cuboid(size: (400, 40, 400)), position: (0, -20, 0)";

/// The clips and the solves of rows that a step takes on average.
fn mean_work(rig: &mut Rig, seconds: f32) -> [usize; 2] {
    let steps = watch(rig, seconds, work);
    let sum = |read: fn(&FluidDiagnostics) -> usize| steps.iter().map(read).sum::<usize>();
    [sum(|it| it.clips), sum(|it| it.row_solves)].map(|it| it / steps.len())
}

#[test]
fn a_taut_rope_under_water_does_not_tremble_and_takes_little_work() {
    let (mut rig, bodies) = load(&format!(
        r#"(bodies: [({SEA}, fluid: ()), (name: "buoy", shape: Sphere(radius: 0.4), position: (0.1, -4, 0), density: 100)],
        ropes: [(anchor_a: (0, -7.9, 0), b: "buoy", anchor_b: (0.1, -4.4, 0))])"#
    ));
    let [clips, row_solves] = mean_work(&mut rig, 2.0);
    assert!(clips < 4 * 21 && row_solves < 5000, "{clips} {row_solves}");
    let mut query = rig.world_mut().query::<(Entity, &LinearVelocity)>();
    let all = Vec::from_iter(query.iter(rig.world()).map(|it| it.0));
    let track = watch(&mut rig, 0.5, |rig| {
        Vec::from_iter(all.iter().map(|&it| rig.velocity(it)))
    });
    let pairs = track.windows(2).flat_map(|it| it[0].iter().zip(&it[1]));
    let jolt = greatest(pairs.map(|(a, b)| a.distance(*b)));
    // Nothing accelerates more than the swing did at first: 9 g, for 0.1 m in 3.9 m.
    assert!(jolt < 9.0 * G * 0.1 / 3.9 / 60.0, "{jolt}");
    assert_close(rig.position(bodies[1]).y, -4.0, 0.05);
}

#[test]
fn an_anchor_rope_holds_a_boat_in_a_current_with_little_work() {
    let (mut rig, bodies) = load(&format!(
        r#"(bodies: [({SEA}, fluid: (current: (1, 0, 0))),
            (name: "boat", shape: Cuboid(size: (2, 0.6, 4)), position: (3, 0.1, 0), density: 300)],
        ropes: [(anchor_a: (0, -4, 0), b: "boat", anchor_b: (3, -0.2, 0), length: 5)])"#
    ));
    let [clips, _] = mean_work(&mut rig, 3.0);
    assert!(clips < 4 * 21, "{clips}");
    // The rope is 5 m long, and rises by 3.8 m.
    assert_close(
        rig.position(bodies[1]).x,
        (25.0_f32 - 3.8 * 3.8).sqrt(),
        0.15,
    );
}

#[test]
fn a_light_buoy_that_is_tied_by_its_side_stops_turning() {
    for hertz in [30.0, 60.0] {
        let mut rig = still_sea(hertz);
        let anchor = rig.spawn((RigidBody::Static, at(0.0, -7.9, 0.0)));
        let buoy = body(&mut rig, Collider::sphere(0.4), 1.0, at(0.5, -4.0, 0.0));
        let line = DistanceJoint::new(anchor, buoy).with_local_anchor2(Vec3::Y * -0.4);
        let line = rig.spawn(line.with_limits(0.0, 4.0));
        pass(&mut rig, 8.0);
        let spin = greatest(watch(&mut rig, 0.5, |rig| rig.spin(buoy).length()));
        assert!(spin < 0.05, "{spin} at {hertz}");
        let lift = (WATER - 1.0) * G * Collider::sphere(0.4).volume();
        let pull = rig.physics().joint(line).unwrap().force.length();
        assert_close(pull, lift, 0.01 * lift);
    }
}

#[test]
fn a_loaded_raft_does_not_sleep_in_a_slow_current_but_a_sunken_stack_does() {
    let drowsy = "sleep_threshold: (0.15, 0.15)";
    let block = "shape: Cuboid(size: (0.5, 0.5, 0.5))";
    let (mut rig, bodies) = load(&format!(
        "(bodies: [({SEA}, fluid: (current: (0.1, 0, 0))),
        (shape: Cuboid(size: (3, 0.4, 3)), position: (0, 0.04, 0), density: 400, {drowsy}),
        ({block}, position: (0, 0.49, 0), density: 500, {drowsy}),
        (kind: Static, shape: Cuboid(size: (9, 1, 9)), position: (0, -5.5, 0)),
        ({block}, position: (0, -4.75, 0), density: 2500), ({block}, position: (0, -4.25, 0), density: 2500)])"
    ));
    let slept = watch(&mut rig, 5.0, |rig| rig.is_asleep(bodies[1]));
    assert!(!slept.contains(&true));
    assert_close(rig.velocity(bodies[1]).x, 0.1, 0.02);
    assert!(rig.is_asleep(bodies[5]));
}

#[test]
fn a_dominant_raft_does_not_feel_its_load() {
    let mut rig = still_sea(60.0);
    let raft = body(
        &mut rig,
        Collider::cuboid(3.0, 0.3, 3.0),
        20.0,
        at(0.0, 0.144, 0.0),
    );
    rig.insert(raft, Dominance(1));
    body(
        &mut rig,
        Collider::cuboid(1.0, 1.0, 1.0),
        500.0,
        at(0.0, 0.8, 0.0),
    );
    pass(&mut rig, 3.0);
    assert_close(rig.position(raft).y, 0.15 - 0.3 * 20.0 / WATER, 1e-4);
    assert!(rig.is_asleep(raft));
}
