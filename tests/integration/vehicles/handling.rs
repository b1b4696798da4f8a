//! Braking, cornering and standing.

use super::*;

#[test]
fn it_stops_in_the_distance_that_friction_allows() {
    for (rate, friction, aids) in RATES
        .into_iter()
        .flat_map(|it| [(it, 1.0, true), (it, 0.8, false), (it, 0.3, true)])
    {
        let speed = 25.0 * f32::sqrt(friction);
        let mut track = Track::new(rate, friction)
            .at_speed(speed)
            .tuned(|it| it.anti_lock = aids);
        track.input().brake = 1.0;
        track.drive(1.0);
        assert!(track.wheel_states().all(|it| (it.spin == 0.0) != aids));
        track.drive(speed / (friction * G));
        assert!(track.speed() < 0.01, "{}", track.speed());
        assert_within(-track.place().z, speed * speed / (2.0 * friction * G), 0.03);
    }
}

#[test]
fn braking_moves_load_to_the_front() {
    for rate in RATES {
        let mut track = Track::new(rate, 1.0).at_speed(30.0);
        track.input().brake = 0.25;
        track.drive(2.0);
        let deceleration = track.acceleration(0.5).z;
        let center = track.place() + track.up() * -0.2;
        let [front, rear] = [0, 2].map(|it| track.state().wheels[it]);
        let [ahead, behind] = [front, rear].map(|it| (it.ground.unwrap().point.z - center.z).abs());
        let standing = MASS * G * behind / (ahead + behind);
        assert!(deceleration > 4.0);
        assert_within(
            2.0 * front.load - standing,
            MASS * deceleration * center.y / WHEELBASE,
            0.02,
        );
    }
}

#[test]
fn a_slow_turn_follows_ackermanns_circle() {
    for (rate, degrees) in RATES.into_iter().zip([10.0_f32, -25.0, 40.0]) {
        let mut track = Track::new(rate, 1.0).at_speed(2.0);
        track.input().steer_angle = Some(degrees.to_radians());
        track.drive(2.0);
        let radius = ops::hypot(WHEELBASE / ops::tan(degrees.to_radians()), 0.5 * WHEELBASE);
        assert_within(
            track.speed() / track.spin(track.car).y,
            radius.copysign(degrees),
            0.01,
        );
        assert!(track.wheel_states().all(|it| it.slip.length() < 0.01));
    }
}

#[test]
fn a_fast_turn_is_limited_by_friction() {
    for (rate, friction) in RATES.into_iter().zip([1.0, 0.4, 0.8]) {
        let mut track = Track::new(rate, friction).at_speed(35.0);
        let (mut angle, mut greatest, mut last) = (0.0, 0.0_f32, Vec3::NEG_Z * 35.0);
        track.watch(5.0, |it| {
            angle += 0.04 / it.rate;
            it.input().steer_angle = Some(angle);
            let velocity = it.velocity(it.car);
            greatest = greatest.max(
                ((velocity - last) * it.rate)
                    .reject_from(velocity)
                    .xz()
                    .length(),
            );
            last = velocity;
        });
        assert_within(greatest, friction * G, 0.04);
    }
}

#[test]
fn a_tall_van_rolls_over_where_a_low_car_slides() {
    for (rate, height) in RATES.into_iter().flat_map(|it| [(it, 0.45), (it, 1.2)]) {
        let mut track = Track::new(rate, 1.0)
            .at_speed(25.0)
            .with(CenterOfMass(Vec3::Y * (height - RIDE)));
        track.input().steer_angle = Some(0.25);
        let (mut least_up, mut skid) = (1.0_f32, 0.0_f32);
        track.watch(3.0, |it| {
            (least_up, skid) = (least_up.min(it.up().y), skid.max(it.state().wheels[1].skid))
        });
        let rolls = 0.5 * TRACK / height < 1.0;
        assert!(
            if rolls {
                least_up < 0.2
            } else {
                least_up > 0.99 && skid > 0.99
            },
            "{least_up} {skid} at {rate} Hz"
        );
    }
}

#[test]
fn no_use_of_the_keys_spins_a_car_that_is_left_untuned() {
    let mut dice = Dice(5);
    for (rate, friction, drive) in [
        (30.0, 1.0, 0..4),
        (60.0, 0.5, 2..4),
        (64.0, 1.0, 0..2),
        (60.0, 1.0, 2..4),
    ] {
        let driven = |it: &mut Vehicle| {
            (0..4).for_each(|index| it.wheels[index].driven = drive.contains(&index))
        };
        let mut track = Track::new(rate, friction).at_speed(30.0).tuned(driven);
        for _ in 0..12 {
            let [steer, pedal] = [3, 4].map(|it| dice.below(it));
            *track.input() = VehicleInput {
                steer: steer as f32 - 1.0,
                throttle: f32::from(pedal >= 2),
                brake: f32::from(pedal == 0),
                ..default()
            };
            track.watch(dice.between(0.3, 1.5), |it| {
                let velocity = it.rotation(it.car).inverse() * it.velocity(it.car);
                let drift = ops::atan2(velocity.x.abs(), -velocity.z);
                assert!(
                    it.speed() < 8.0 || drift < 0.35,
                    "{drift} at {} m/s, {rate} Hz",
                    it.speed()
                );
            });
        }
    }
}

#[test]
fn a_parked_car_holds_on_any_slope_that_friction_allows_and_slides_on_the_rest() {
    for (rate, aside) in RATES.into_iter().zip([0.0, 0.8, 1.6]) {
        let mut track = Track::new(rate, 0.5).with(SleepingDisabled);
        track.slope(0.45, aside);
        track.input().brake = 1.0;
        track.drive(4.0);
        let parked = track.place();
        track.drive(4.0);
        assert_near(track.place(), parked, 1e-4);

        track.slope(0.6, aside);
        track.drive(1.5);
        let sliding = G * (0.6 - 0.5) / ops::hypot(0.6, 1.0);
        assert_within(track.acceleration(1.0).length(), sliding, 0.05);
    }
}

#[test]
fn a_weak_brake_slows_it_to_a_stop_without_jitter() {
    for rate in RATES {
        let mut track = Track::new(rate, 1.0).at_speed(0.5);
        track.input().brake = 0.005;
        let mut last = 0.5;
        track.watch(2.0, |it| {
            let speed = -it.velocity(it.car).z;
            assert!(speed < last && it.wheel_states().all(|it| it.force.x < 0.0));
            last = speed;
        });
        // The brakes hold twice the weight, and the wheels add 4% to the mass.
        assert_within(0.5 - last, 2.0 * (0.01 + 0.012) * G / 1.04, 0.02);
        track.drive(3.0);
        assert!(track.is_asleep(track.car));
    }
}

#[test]
fn a_tyres_force_stays_within_its_ellipse() {
    let grip = vec2(1.0, 0.6);
    let mut track = Track::new(60.0, 0.9)
        .at_speed(20.0)
        .tuned(|it| it.wheels.iter_mut().for_each(|it| it.grip = grip));
    (track.input().steer_angle, track.input().handbrake) = (Some(0.3), 1.0);
    track.drive(0.5);
    track.watch(1.0, |it| {
        for wheel in it.wheel_states() {
            assert!((wheel.force / (grip * 0.9)).length() < 1.03 * wheel.load);
            assert!(
                wheel
                    .force
                    .normalize()
                    .dot((wheel.slip * grip * grip).normalize())
                    > 0.99
            );
        }
        assert!(
            it.state().wheels[2..]
                .iter()
                .all(|it| it.skid > 0.97 && it.spin == 0.0)
        );
    });
}

#[test]
fn a_trailer_on_a_ball_joint_follows() {
    for rate in RATES {
        let (overhang, drawbar, angle) = (2.3, 3.0, 0.2_f32);
        let mut track = Track::new(rate, 1.0).at_speed(3.0);
        let wheels = [-0.8, 0.8].map(|x| Wheel::new(vec3(x, -DROP, 0.0), RADIUS));
        let body = (
            Collider::cuboid(1.6, 0.3, 2.0),
            Mass(500.0),
            at(0.0, RIDE, overhang + drawbar),
        );
        let trailer = track.spawn((
            Vehicle::new(wheels),
            body,
            LinearVelocity(Vec3::NEG_Z * 3.0),
        ));
        let hitch = SphericalJoint::new(track.car, trailer).with_local_anchor1(Vec3::Z * overhang);
        track.spawn(hitch.with_local_anchor2(Vec3::NEG_Z * drawbar));
        track.input().steer_angle = Some(angle);
        track.watch(8.0, |it| it.input().throttle = (3.0 - it.speed()).max(0.0));
        // The trailer's axle points at the centre of the turn too.
        let of_hitch = ops::hypot(WHEELBASE / ops::tan(angle), overhang - 0.5 * WHEELBASE);
        let radius = track.velocity(trailer).length() / track.spin(trailer).y;
        assert_within(
            radius,
            (of_hitch * of_hitch - drawbar * drawbar).sqrt(),
            0.02,
        );
    }
}
