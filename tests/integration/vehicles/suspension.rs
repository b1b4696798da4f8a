//! Springs, dampers, bump stops and anti-roll bars.

use std::f32::consts::TAU;

use super::*;

fn sprung(rate: f64, stiffness: f32, damping: f32) -> Track {
    let tune = |it: &mut Wheel| *it = it.with_suspension(stiffness, damping, 0.3);
    Track::new(rate, 1.0).tuned(|it| it.wheels.iter_mut().for_each(tune))
}

#[test]
fn the_springs_sag_by_the_weight_over_their_stiffness() {
    for (rate, stiffness) in RATES.into_iter().zip([20_000.0, 40_000.0, 900_000.0]) {
        let mut track = sprung(rate, stiffness, 5000.0);
        track.drive(3.0);
        let sag = MASS * G / (4.0 * stiffness);
        assert_close(track.place().y, DROP + RADIUS - sag, 2e-4);
        for wheel in track.wheel_states() {
            assert_close(wheel.compression, sag, 2e-4);
            assert_within(wheel.load, MASS * G / 4.0, 0.01);
        }
    }
}

#[test]
fn it_bounces_with_the_period_of_its_springs() {
    for rate in RATES {
        let rest = DROP + RADIUS - MASS * G / 80_000.0;
        let mut track = sprung(rate, 20_000.0, 0.0).with(at(0.0, rest + 0.05, 0.0));
        let (mut crossings, mut last, mut time) = (Vec::new(), 0.05, 0.0);
        track.watch(3.0, |it| {
            let height = it.place().y - rest;
            time += it.rate.recip();
            if last > 0.0 && height <= 0.0 {
                crossings.push(time + height / (last - height) / it.rate);
            }
            last = height;
        });
        assert_within(
            (crossings[3] - crossings[0]) / 3.0,
            TAU * (MASS / 80_000.0).sqrt(),
            0.01,
        );
    }
}

#[test]
fn a_vehicle_of_any_size_and_balance_stands_level_on_its_defaults() {
    for (scale, mass, ahead, axles) in [
        (0.05, 0.2, 0.0, 2),
        (1.0, 900.0, 0.5, 2),
        (6.0, 4e5, -0.4, 5),
    ] {
        let axle = |index: u8| WHEELBASE * (f32::from(index) / f32::from(axles - 1) - 0.5);
        let wheels = (0..axles)
            .flat_map(|it| [-0.8, 0.8].map(|x| Wheel::new(vec3(x, -DROP, axle(it)), RADIUS)));
        let mut track = Track::new(60.0, 1.0).with((
            Vehicle::new(wheels),
            Mass(mass),
            CenterOfMass(vec3(0.1, 0.0, -ahead) * scale),
            at(0.0, scale, 0.0).with_scale(Vec3::splat(scale)),
        ));
        track.drive(8.0);
        assert_within(track.place().y, RIDE * scale, 0.002);
        assert_near(track.up(), Vec3::Y, 1e-3);
        assert!(track.is_asleep(track.car));
    }
}

#[test]
fn the_bump_stops_take_a_hard_landing_and_an_overload() {
    for rate in RATES {
        let mut track = sprung(rate, 5000.0, 500.0).with(at(0.0, 3.0, 0.0));
        let bottom = DROP + RADIUS - 0.3;
        track.watch(3.0, |it| {
            assert!(it.place().y > bottom - 0.002, "{}", it.place())
        });
        assert_close(track.place().y, bottom, 1e-3);
        assert_within(track.wheel_states().map(|it| it.load).sum(), MASS * G, 0.01);
    }
}

#[test]
fn anti_roll_bars_add_to_the_stiffness_in_roll_alone() {
    for bar in [0.0, 30_000.0] {
        let mut track = sprung(60.0, 40_000.0, 4000.0)
            .tuned(|it| {
                it.wheels
                    .iter_mut()
                    .for_each(|it| (it.anti_roll, it.grip) = (Some(bar), Vec2::ZERO))
            })
            .with(ConstantTorque(Vec3::Z * 1500.0));
        track.drive(3.0);
        let height = RIDE - 0.2 + SAG - MASS * G / 160_000.0;
        // The weight, over a point that the roll moves sideways, takes a little stiffness away.
        let stiffness =
            (40_000.0 + 2.0 * bar) * TRACK * TRACK - MASS * G * (height - 0.325 * RADIUS);
        assert_within(-track.up().x, 1500.0 / stiffness, 0.01);
        assert_close(track.place().y, height + 0.2, 1e-3);
    }
}

#[test]
fn a_teleport_does_not_kick_the_dampers() {
    let mut track = Track::new(60.0, 1.0).with(at(0.0, 30.0, 0.0));
    track.drive(0.5);
    let mut track = track.with((at(9.0, RIDE, 0.0), LinearVelocity::ZERO));
    track.watch(0.5, |it| assert!(it.speed() < 1e-3));
}

#[test]
fn coasting_over_rough_ground_never_gains_energy() {
    let mut dice = Dice(18);
    for rate in [30.0, 60.0, 60.0, 64.0, 120.0] {
        let heights = Vec::from_iter(
            (0..60).map(|_| Vec::from_iter((0..60).map(|_| dice.between(-0.12, 0.12)))),
        );
        let thrown = (
            at(0.0, 1.2, 30.0).with_rotation(Quat::from_scaled_axis(dice.vector(0.4))),
            AngularVelocity(dice.vector(1.0)),
        );
        let mut track = Track::bare(rate)
            .at_speed(dice.between(2.0, 20.0))
            .with(thrown);
        track.spawn((
            RigidBody::Static,
            Collider::heightfield(heights, vec3(90.0, 1.0, 90.0)),
            Friction::new(0.9),
        ));
        track.input().gear = Some(0);
        let mut least = f64::INFINITY;
        track.watch(3.0, |it| {
            let inertia = 0.01 * MASS * RADIUS * RADIUS;
            let spinning: f32 = it
                .wheel_states()
                .map(|it| 0.5 * inertia * it.spin * it.spin)
                .sum();
            let energy = it.physics().energy().total() + f64::from(spinning);
            // What would lift it by a centimetre.
            assert!(
                energy < least + f64::from(0.01 * MASS * G),
                "{energy} after {least} at {rate} Hz"
            );
            least = least.min(energy);
        });
    }
}
