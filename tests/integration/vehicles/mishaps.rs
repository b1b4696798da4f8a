//! Ramps and kerbs at speed, debris, and cars that are not on their wheels.

use std::f32::consts::{FRAC_PI_2, PI};

use super::*;

/// With a body so small that only its wheels touch anything.
fn buggy(track: Track) -> Track {
    track.with((
        Collider::cuboid(1.0, 0.3, 1.0),
        AngularInertia::new(vec3(1900.0, 2200.0, 400.0)),
    ))
}

#[test]
fn a_ramp_of_triangles_turns_a_fast_car_upwards() {
    for (rate, speed, slope) in [
        (60.0, 30.0, 0.45),
        (60.0, 50.0, 0.45),
        (30.0, 40.0, 0.27_f32),
    ] {
        let mut track = buggy(Track::bare(rate).at_speed(speed));
        let profile =
            Vec::from_iter((0..=200_u8).map(|it| slope * (90.0 - 0.5 * f32::from(it)).max(0.0)));
        let road = Collider::heightfield(vec![profile; 21], vec3(10.0, 1.0, 100.0));
        track.spawn((
            RigidBody::Static,
            road,
            Friction::new(1.0),
            at(0.0, 0.0, -45.0),
        ));
        track.drive(0.6);
        // An inelastic turn keeps the cosine of the speed, and the climb takes a little more.
        let kept = track.speed() / speed;
        assert!(
            (0.85 / ops::hypot(slope, 1.0)..1.0).contains(&kept),
            "{kept} at {speed} m/s"
        );
        assert!(track.spin(track.car).y.abs() < 0.05);
    }
}

#[test]
fn a_kerb_that_is_higher_than_the_travel_neither_stops_nor_flips_it() {
    for (rate, speed) in RATES.into_iter().flat_map(|it| [(it, 15.0), (it, 50.0)]) {
        let mut track = buggy(Track::new(rate, 1.0).at_speed(speed));
        track.spawn((
            RigidBody::Static,
            Collider::cuboid(9.0, 0.44, 400.0),
            at(0.0, 0.0, -204.1),
        ));
        // A rigid rear tyre that meets it at 180 km/h kicks the tail up, and the car lands on its front wheels.
        let least_upright = if speed > 20.0 { 0.5 } else { 0.9 };
        track.watch(1.5, |it| {
            assert!(
                it.place().y < RIDE + 1.0 && it.up().y > least_upright,
                "{} at {speed} m/s, {rate} Hz",
                it.place()
            )
        });
        assert!(track.speed() > 0.75 * speed);
        track.drive(1.5);
        assert!(track.up().y > 0.99);
    }
}

#[test]
fn debris_is_a_bump_and_is_not_shot_away() {
    let mut dice = Dice(9);
    for _ in 0..16 {
        let (speed, mass) = (dice.between(2.0, 30.0), ops::exp(dice.between(-4.0, 3.0)));
        let size = vec3(
            dice.between(0.3, 3.0),
            dice.between(0.02, 0.15),
            dice.between(0.1, 0.6),
        );
        let mut track = Track::new(60.0, 1.0).at_speed(speed);
        let place = at(0.8, 0.5 * size.y, -3.0)
            .with_rotation(Quat::from_rotation_y(dice.between(-0.5, 0.5)));
        let plank = track.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(size.x, size.y, size.z),
            Mass(mass),
            place,
        ));
        track.input().gear = Some(0);
        track.watch(0.3 + 6.0 / speed, |it| {
            let context = (speed, mass, size, it.velocity(it.car), it.velocity(plank));
            assert!(
                it.speed() > 0.9 * speed - 1.0 && it.speed() < speed + 0.5,
                "{context:?}"
            );
            assert!(
                it.velocity(plank).length() < speed + 3.0 && it.place().y < RIDE + 0.2,
                "{context:?}"
            );
        });
    }
}

#[test]
fn an_overturned_car_rests_on_its_tyres() {
    // On its side the tyres' walls are lowest, and on its roof their tops.
    for (roll, height) in [(FRAC_PI_2, 0.5 * TRACK + 0.325 * 0.6), (PI, 0.6 - DROP)] {
        let mut track = buggy(Track::new(60.0, 1.0))
            .tuned(|it| {
                it.wheels.iter_mut().for_each(|it| {
                    (it.radius, it.position.y) = (0.6, if roll == PI { -DROP } else { 0.0 })
                })
            })
            .with((
                CenterOfMass(Vec3::ZERO),
                at(0.0, 1.1, 0.0).with_rotation(Quat::from_rotation_z(roll)),
            ));
        track.drive(3.0);
        assert_close(track.place().y, height, 0.01);
        assert!(track.is_asleep(track.car));
    }
}

#[test]
fn a_lift_that_reaches_only_the_wheels_wakes_it() {
    let mut track = Track::new(60.0, 1.0);
    let lift = track.spawn((
        RigidBody::Kinematic,
        Collider::cuboid(4.0, 0.2, 5.0),
        at(0.0, -0.6, 0.0),
    ));
    track.drive(1.0);
    assert!(track.is_asleep(track.car));
    track.insert(lift, LinearVelocity(Vec3::Y * 0.3));
    track.drive(2.3);
    assert_close(track.place().y, RIDE + 0.19, 0.03);
}

#[test]
fn a_ski_slides_forwards_and_still_steers() {
    let mut track = Track::new(60.0, 1.0)
        .at_speed(3.0)
        .tuned(|it| it.wheels[..2].iter_mut().for_each(|it| it.grip = Vec2::Y));
    track.input().steer_angle = Some(0.2);
    track.drive(1.5);
    assert_within(
        track.speed() / track.spin(track.car).y,
        WHEELBASE / ops::tan(0.2),
        0.03,
    );
}

#[test]
fn light_wheels_and_dominance_do_not_change_how_it_drives() {
    let distance = |mut track: Track| {
        let deck = (
            Collider::cuboid(9.0, 0.2, 60.0),
            Mass(9000.0),
            Friction::new(1.0),
            at(0.0, -0.1, 0.0),
        );
        track.spawn((RigidBody::Dynamic, deck, LockedAxes::ALL_LOCKED));
        track.input().throttle = 1.0;
        track.drive(1.5);
        -track.place().z
    };
    let usual = distance(Track::bare(60.0));
    let light =
        Track::bare(60.0).tuned(|it| it.wheels.iter_mut().for_each(|it| it.inertia = Some(0.003)));
    assert_within(distance(light), 1.04 * usual, 0.03);
    assert_within(distance(Track::bare(60.0).with(Dominance(5))), usual, 0.001);
}
