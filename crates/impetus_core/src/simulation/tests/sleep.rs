//! What falls asleep, and what wakes it.

use super::*;

/// Two cubes asleep on a pillar, whose top is at 2.
fn asleep_on_pillar(pillar: Thing) -> (Rig, [BodyId; 3]) {
    let mut rig = Rig::sleepy();
    let bodies = [
        pillar.at(0.0, 1.5, 0.0),
        cube().at(0.0, 2.5, 0.0),
        cube().at(0.0, 3.5, 0.0),
    ]
    .map(|body| rig.add(body));
    rig.run(1.0);
    assert_eq!(rig.simulation.counts().awake_bodies, 0);
    (rig, bodies)
}

#[test]
fn any_change_to_its_support_wakes_a_whole_island() {
    let pillar = BodyId(0);
    let changes = [
        Command::RemoveCollider(ColliderId(0)),
        Command::Teleport(pillar, WorldPose::new(DVec3::X * 9.0, Rot::IDENTITY)),
        Command::EditBody(pillar, BodyDef::default()),
        block(1.0, 0.01, 1.0).collider(pillar),
    ];
    for change in changes {
        for support in [cube().fixed(), cube().kinematic()] {
            let (mut rig, [.., top]) = asleep_on_pillar(support);
            rig.apply(change.clone());
            rig.run(0.25);
            assert_close(rig[top].linear_velocity.y, -0.25 * G, 0.05);
        }
    }
}

#[test]
fn a_change_of_gravity_wakes_everything() {
    let (rig, [.., top]) = asleep_on_pillar(cube().fixed());
    let mut rig = rig.with(|settings| settings.gravity = Vec3::Y);
    rig.run(1.0);
    assert_close(rig[top].linear_velocity.y, 1.0, 0.05);
}

#[test]
fn a_lift_keeps_its_riders_awake_however_slow_it_is() {
    let (mut rig, [lift, _, top]) = asleep_on_pillar(cube().kinematic());
    rig.apply(Command::SetLinearVelocity(lift, Vec3::NEG_Y * 0.002));
    assert!(
        rig.watch(10.0, |rig| rig.state().is_asleep(top))
            .iter()
            .all(|asleep| !asleep)
    );
    assert_close(rig.position(top).y, 3.48, 0.002);
}

#[test]
fn a_hit_wakes_the_island_that_it_hits_and_no_other() {
    let (mut rig, [_, lower, upper]) = asleep_on_pillar(cube().fixed());
    rig.add(cube().at(5.0, 1.5, 0.0).fixed());
    let other = rig.add(cube().at(5.0, 2.5, 0.0));
    rig.run(1.0);
    rig.add(ball(0.1).at(-2.0, 3.5, 0.0).moving(Vec3::X * 200.0));
    rig.step();
    assert_eq!(
        [lower, upper, other].map(|id| rig.state().is_asleep(id)),
        [false, false, true]
    );
    assert!(rig[upper].linear_velocity.x > 0.5);
}

#[test]
fn a_static_body_put_into_a_sleeper_pushes_it_out() {
    let (mut rig, [.., top]) = asleep_on_pillar(cube().fixed());
    rig.add(block(1.0, 0.5, 1.0).at(0.8, 3.5, 0.0).fixed());
    rig.run(1.0);
    assert_close(rig.position(top).x, -0.2, 0.02);
}

/// When all had fallen asleep, if that was within so many seconds.
fn time_to_sleep(rig: &mut Rig, seconds: f32) -> Option<f32> {
    let awake = rig.watch(seconds, |rig| rig.simulation.counts().awake_bodies);
    let steps = awake.iter().position(|&count| count == 0)?;
    Some(steps as f32 * STEP)
}

fn under(gravity: Vec3) -> Rig {
    Rig::sleepy().with(|settings| settings.gravity = gravity)
}

/// Gravity is tilted instead of the floor.
fn on_slope(gravity: f32, degrees: f32, friction: f32) -> Rig {
    let turn = Rot::from_scaled_axis(Vec3::Z * degrees.to_radians());
    let mut rig = under(turn * Vec3::NEG_Y * gravity);
    rig.add(floor().rough(friction));
    rig
}

#[test]
fn a_slow_drift_or_spin_in_empty_space_goes_on() {
    for size in [0.002, 0.1, 1.0, 50.0] {
        for (speed, spin) in [(0.01, 0.0), (1e-4, 0.0), (0.0, 0.02), (0.0, 1e-3)] {
            let mut rig = under(Vec3::ZERO);
            let body = block(size, size, size).moving(Vec3::X * speed);
            let body = rig.add(body.spinning(Vec3::Y * spin));
            assert_eq!(time_to_sleep(&mut rig, 5.0), None, "{size} {speed} {spin}");
            assert_close(rig.position(body).x, 5.0 * speed, 1e-3 * speed);
            assert_close(rig[body].angular_velocity.y, spin, 1e-3 * spin);
        }
    }
}

#[test]
fn what_is_still_in_empty_space_sleeps() {
    let mut rig = under(Vec3::ZERO);
    rig.add(cube().turned(Vec3::ONE));
    assert!(time_to_sleep(&mut rig, 0.6).is_some());
}

#[test]
fn a_body_falls_in_the_weakest_gravity() {
    let mut rig = under(Vec3::NEG_Y * 1e-4);
    let body = rig.add(cube());
    rig.run(10.0);
    assert_close(rig.position(body).y, -0.005, 1e-5);
}

#[test]
fn a_pendulum_does_not_sleep_at_the_end_of_its_swing() {
    let cases = [
        (G, 10.0_f32, 1.0_f32),
        (G, 1.0, 0.7),
        (G, 100.0, 0.02),
        (G, 0.05, 2.0),
        (0.05, 2.0, 5.0),
    ];
    for (gravity, length, degrees) in cases {
        for hangs_from_a_crate in [false, true] {
            let mut rig = under(Vec3::NEG_Y * gravity);
            rig.add(block(1.0, 1.0, 1.0).at(-0.7, -1.0, 0.0).fixed());
            let crate_ = cube().at(-0.7, 0.0, 0.0).weighing(1e3);
            // What friction holds may creep, and with it what hangs from it, by a few millimetres a second.
            let is_swift = gravity == G && length <= 10.0;
            let frame = rig.add(if hangs_from_a_crate && is_swift {
                crate_
            } else {
                crate_.fixed()
            });
            let place = Rot::from_scaled_axis(Vec3::X * degrees.to_radians()) * Vec3::NEG_Y;
            let bob = rig.add(
                ball(length.min(1.0) / 20.0)
                    .placed(place * length)
                    .weighing(1.0),
            );
            rig.join([frame, bob], Vec3::ZERO, Vec3::Y, ball_joint());
            let period = std::f32::consts::TAU * (length / gravity).sqrt();
            let slept = time_to_sleep(&mut rig, 2.0 * period + 2.0);
            assert_eq!(slept, None, "{gravity} {length} {hangs_from_a_crate}");
        }
    }
}

#[test]
fn a_chain_sleeps_if_it_hangs_plumb_and_not_if_it_sways() {
    for (angle, sleeps) in [(0.0, true), (0.02, false)] {
        let mut rig = Rig::sleepy();
        let down = Rot::from_scaled_axis(Vec3::Z * angle) * Vec3::NEG_Y;
        let mut last = rig.add(ball(0.1).fixed());
        for i in 1..=20 {
            let link = rig.add(ball(0.1).placed(down * 0.5 * i as f32));
            rig.rod([last, link]);
            last = link;
        }
        let slept = time_to_sleep(&mut rig, if sleeps { 1.0 } else { 12.0 });
        assert_eq!(slept.is_some(), sleeps);
    }
}

#[test]
fn a_pole_that_leans_ever_so_little_topples() {
    for (length, lean) in [(0.2_f32, 1e-4), (2.0, 1e-4), (2.0, 0.01), (20.0, 1e-3)] {
        let mut rig = on_slope(G, 0.0, 0.5);
        let radius = length / 40.0;
        let pole = thing(ColliderShape::Capsule { radius, length });
        let pole = pole.at(0.0, length / 2.0 + radius, 0.0);
        let pole = rig.add(pole.turned(Vec3::Z * lean));
        // The lean grows by a factor of e in about the root of 2 L / 3 g.
        rig.run(14.0 * (2.0 * length / (3.0 * G)).sqrt());
        assert_close(rig.position(pole).y, radius, 0.1 * radius);
    }
}

#[test]
fn a_plank_on_end_sleeps_short_of_its_tipping_point_and_topples_past_it() {
    let tipping = libm::atanf(0.1 / 4.0).to_degrees();
    for (share, height) in [(0.7, 2.0), (1.1, 0.05)] {
        let mut rig = on_slope(G, share * tipping, 0.8);
        let plank = rig.add(block(0.1, 4.0, 0.5).at(0.0, 2.0, 0.0));
        assert!(time_to_sleep(&mut rig, 8.0).is_some());
        assert_close(rig.position(plank).y, height, 0.005);
    }
}

#[test]
fn a_ball_rolls_down_a_slight_slope_and_back_from_rolling_up_it() {
    let cases = [
        (G, 0.05, 0.5),
        (G, 0.3, 0.005),
        (G, 0.1, 10.0),
        (0.1, 1.0, 0.5),
    ];
    for (gravity, degrees, radius) in cases {
        let acceleration = 5.0 / 7.0 * gravity * libm::sinf(f32::to_radians(degrees));
        for speed in [0.0, -0.4 * acceleration, -2.0 * acceleration] {
            let mut rig = on_slope(gravity, degrees, 0.5);
            let ball = ball(radius).at(0.0, radius, 0.0).moving(Vec3::X * speed);
            let ball = rig.add(ball.spinning(Vec3::NEG_Z * speed / radius));
            rig.run(5.0);
            let expected = speed + 5.0 * acceleration;
            assert_close(rig[ball].linear_velocity.x, expected, 0.02 * expected);
        }
    }
}

#[test]
fn a_slow_slide_on_ice_ends_where_friction_ends_it() {
    for (speed, friction) in [(0.02, 5e-4), (0.003, 1e-4), (0.003, 0.0)] {
        for height in [1, 3] {
            let mut rig = on_slope(G, 0.0, friction);
            let crates = (0..height).map(|level| {
                let crate_ = cube().at(0.0, 0.5 + level as f32, 0.0).rough(friction);
                rig.add(crate_.moving(Vec3::X * speed))
            });
            let crates: Vec<_> = crates.collect();
            let slept = time_to_sleep(&mut rig, 20.0);
            let time = (speed / (friction * G)).min(20.0);
            let way = (speed - 0.5 * friction * G * time) * time;
            let mean = crates.iter().map(|&id| rig.position(id).x).sum::<f32>() / height as f32;
            assert_close(mean, way, 0.05 * way);
            assert!(height > 1 || slept.is_some() == (friction > 0.0));
        }
    }
}

#[test]
fn a_cart_rolls_down_a_slight_slope() {
    let mut rig = on_slope(G, 0.2, 0.8);
    let chassis = rig.add(block(2.0, 0.2, 1.0).at(0.0, 0.3, 0.0).weighing(1e3));
    for (x, z) in [(-0.8, -0.9), (-0.8, 0.9), (0.8, -0.9), (0.8, 0.9)] {
        let wheel = rig.add(ball(0.3).at(x, 0.3, z).weighing(5.0));
        let hinge = JointKind::Revolute(JointAxis::default());
        rig.join([chassis, wheel], Vec3::new(x, 0.3, z), Vec3::Z, hinge);
    }
    rig.run(4.0);
    let speed = 4.0 * G * libm::sinf(0.2_f32.to_radians());
    assert_close(rig[chassis].linear_velocity.x, speed, 0.03 * speed);
}

#[test]
fn a_pyramid_sleeps_within_a_second() {
    let mut rig = on_slope(G, 0.0, 0.5);
    for row in 0..8 {
        for place in 0..8 - row {
            let x = 1.02 * (place as f32 + 0.5 * row as f32);
            rig.add(cube().at(x, 0.5 + row as f32, 0.0));
        }
    }
    assert!(time_to_sleep(&mut rig, 1.0).is_some());
}
