//! The engine, the gearbox and the differential.

use std::f32::consts::TAU;

use super::*;

const FLAT_CURVE: [(f32, f32); 2] = [(1000.0, 200.0), (6000.0, 200.0)];

fn geared(rate: f64, friction: f32) -> Track {
    Track::new(rate, friction).with(
        Vehicle::new(wheels())
            .with_torque_curve(FLAT_CURVE)
            .with_gear_ratios([12.0, 6.0]),
    )
}

#[test]
fn a_manual_gear_multiplies_the_torque_and_limits_the_speed() {
    for (rate, (gear, ratio)) in RATES
        .into_iter()
        .zip([(1, 12.0), (2, 6.0), (-1, -12.0_f32)])
    {
        let mut track = geared(rate, 1.0);
        (track.input().throttle, track.input().gear) = (1.0, Some(gear));
        track.drive(1.5);
        let pull = 200.0 * ratio.abs() / RADIUS - 0.012 * MASS * G;
        assert_within(
            -track.acceleration(0.5).z,
            (pull / (1.04 * MASS)).copysign(ratio),
            0.02,
        );
        track.drive(if gear == 2 { 13.0 } else { 3.0 });
        assert_within(
            track.state().speed,
            6000.0 * TAU / 60.0 * RADIUS / ratio,
            0.005,
        );
        assert_within(track.state().rpm, 6000.0, 0.005);
    }
}

#[test]
fn a_wheels_visual_steers_rolls_and_rides_on_its_spring() {
    let mut track = Track::new(60.0, 1.0).at_speed(2.0);
    let parent = ChildOf(track.car);
    let visual = track.spawn((WheelVisual(0), parent));
    track.input().steer_angle = Some(0.3);
    track.drive(1.0);
    let before = track.drawn(visual);
    track.step(1);
    let after = track.drawn(visual);
    assert_close(after.translation().y, RADIUS, 0.002);
    // The point of the tread that is on the ground stands still.
    let tread = before
        .affine()
        .inverse()
        .transform_point3(before.translation().with_y(0.0));
    assert_near(after * tread, before * tread, 0.003);
}

#[test]
fn neutral_drives_nothing() {
    let mut track = geared(60.0, 1.0);
    (track.input().throttle, track.input().gear) = (1.0, Some(0));
    track.drive(1.0);
    assert!(track.speed() < 1e-3 && track.state().rpm == 6000.0);
}

#[test]
fn an_automatic_changes_up_in_order_then_brakes_and_reverses() {
    let mut track = Track::new(30.0, 1.0);
    let mut gears = Vec::new();
    for (throttle, seconds) in [(1.0, 30.0), (-1.0, 9.0)] {
        track.input().throttle = throttle;
        track.watch(seconds, |it| gears.push(it.state().gear));
        assert!(track.state().speed * throttle > 8.0);
    }
    gears.dedup();
    assert_eq!(gears, [1, 2, 3, 4, 5, 4, 3, 2, 1, -1]);
}

#[test]
fn with_one_wheel_on_ice_a_differential_gives_the_other_what_its_lock_allows() {
    for (differential, bias) in [
        (Differential::Open, 1.0),
        (Differential::LimitedSlip(0.5), 3.0),
    ] {
        let mut track = geared(60.0, 1.0).tuned(|it| {
            (it.differential, it.traction_control) = (differential, false);
            it.wheels[..2].iter_mut().for_each(|it| it.driven = false);
            it.wheels[2].grip = Vec2::splat(0.05);
        });
        track.input().throttle = 1.0;
        track.drive(2.0);
        let [icy, dry] = [2, 3].map(|it| track.state().wheels[it]);
        assert!(icy.spin > 10.0 * dry.spin);
        assert_within(icy.force.x, 0.05 * icy.load, 0.02);
        assert_within(dry.force.x, bias * icy.force.x, 0.15);
    }
}

#[test]
fn traction_control_keeps_the_wheels_from_spinning_and_most_of_the_pull() {
    for aids in [true, false] {
        let mut track = Track::new(60.0, 0.3).tuned(|it| it.traction_control = aids);
        track.input().throttle = 1.0;
        track.drive(1.0);
        // A patch that slides by 0.45, as the rear ones may, gives 1 - 0.55³ of its friction.
        let share = -track.acceleration(1.0).z / (0.3 * G);
        assert!(
            (if aids { 0.83 } else { 0.99 }..1.01).contains(&share),
            "{share}"
        );
        assert!(track.wheel_states().all(|it| (it.slip.x < 0.5) == aids));
    }
}

#[test]
fn it_starts_on_a_hill() {
    let mut track = Track::new(60.0, 1.0);
    track.slope(0.35, 0.0);
    track.drive(1.0);
    assert!(track.state().speed < -2.0);
    track.input().throttle = 1.0;
    track.drive(4.0);
    assert!(track.state().speed > 3.0);
}
