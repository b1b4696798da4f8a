//! Each kind of joint, with its limits, motors and springs.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use super::*;

/// A bar from the origin to `Vec3::X`, of 1 kg, jointed at the origin to a post.
fn bar_on_post(rig: &mut Rig, axis: Vec3, kind: JointKind) -> (BodyId, JointId) {
    let bodies = [
        rig.add(ball(0.05).fixed()),
        rig.add(block(1.0, 0.1, 0.1).at(0.5, 0.0, 0.0).weighing(1.0)),
    ];
    (bodies[1], rig.join(bodies, Vec3::ZERO, axis, kind))
}

/// The bar's moment of inertia about its end.
const BAR_INERTIA: f32 = 1.01 / 12.0 + 0.25;

fn driven(velocity: f32, max_force: f32) -> JointAxis {
    JointAxis {
        motor: Some(MotorDef {
            velocity,
            target: None,
            max_force,
        }),
        ..JointAxis::default()
    }
}

fn sprung(target: f32, frequency: f32, damping_ratio: f32) -> JointAxis {
    JointAxis {
        spring: Some(SpringDef {
            target,
            rate: SpringRate::Frequency {
                frequency,
                damping_ratio,
            },
        }),
        ..JointAxis::default()
    }
}

#[test]
fn a_pendulum_keeps_its_period_and_its_energy() {
    for kind in [JointKind::Revolute(JointAxis::default()), ball_joint()] {
        let mut rig = Rig::new();
        let (bar, _) = bar_on_post(&mut rig, Vec3::Z, kind);
        let track = rig.watch(20.0, |rig| rig.position(bar));
        // From the horizontal, a quarter swing is the elliptic integral K(1/2) over the small-swing rate.
        let quarter = 1.854_075 * (BAR_INERTIA / (0.5 * G)).sqrt();
        assert_close(
            track.iter().position(|place| place.x < 0.0).unwrap() as f32 * STEP,
            quarter - 0.5 * STEP,
            STEP,
        );
        assert_close(
            track[1080..]
                .iter()
                .map(|place| place.y)
                .fold(f32::MIN, f32::max),
            0.0,
            0.025,
        );
    }
}

#[test]
fn a_rope_is_slack_between_its_limits_and_holds_at_them() {
    for (start, rest) in [(-1.5, -2.0), (1.5, 1.0)] {
        let mut rig = Rig::new();
        let bodies = [
            rig.add(ball(0.05).fixed()),
            rig.add(ball(0.1).at(0.0, start, 0.0).weighing(3.0)),
        ];
        let rope = rig.join_at(
            bodies,
            [Pose::IDENTITY; 2],
            JointKind::Distance(limited(1.0, 2.0)),
        );
        rig.run(0.2);
        assert_close(rig[bodies[1]].linear_velocity.y, -0.2 * G, 1e-4);
        assert!(rig.most(1.0, |rig| rig.reading(rope).linear_error) < 1e-3);
        assert_close(rig.position(bodies[1]).y, rest, 1e-3);
        assert_near(rig.reading(rope).force, Vec3::Y * 3.0 * G, 0.01);
    }
}

#[test]
fn a_motor_takes_a_hinge_past_the_half_turn_to_its_limit() {
    let (mut rig, end) = (Rig::weightless(), 3.0 * FRAC_PI_2);
    let (_, hinge) = bar_on_post(
        &mut rig,
        Vec3::Y,
        JointKind::Revolute(JointAxis {
            limits: Some((0.0, end)),
            ..driven(1.0, 500.0)
        }),
    );
    for (step, angle) in rig
        .watch(6.0, |rig| rig.reading(hinge).coordinate)
        .into_iter()
        .enumerate()
    {
        assert_close(angle, ((step + 1) as f32 * STEP).min(end), 0.017);
    }
}

#[test]
fn a_free_hinge_counts_its_turns() {
    let mut rig = Rig::weightless();
    let bodies = [
        rig.add(ball(0.05).fixed()),
        rig.add(block(0.2, 1.0, 1.0).spinning(Vec3::X * -200.0)),
    ];
    let axle = rig.join(
        bodies,
        Vec3::ZERO,
        Vec3::X,
        JointKind::Revolute(JointAxis::default()),
    );
    rig.run(1.0);
    assert_close(rig.reading(axle).coordinate, -200.0, 0.2);
}

#[test]
fn a_weak_motor_speeds_up_by_its_force_over_the_true_inertia() {
    for (kind, inertia) in [
        (JointKind::Revolute as fn(_) -> _, BAR_INERTIA),
        (JointKind::Prismatic, 1.0),
    ] {
        let mut rig = Rig::weightless();
        let (_, joint) = bar_on_post(&mut rig, Vec3::Y, kind(driven(100.0, 0.5)));
        rig.run(2.0);
        assert_close(rig.reading(joint).coordinate * inertia, 1.0, 0.005);
    }
}

#[test]
fn springs_swing_at_their_frequency_and_die_down_by_their_damping() {
    let about = |axis: usize| {
        move |spring| {
            let mut turns = [JointAxis::default(); 3];
            turns[axis] = spring;
            JointKind::Spherical {
                swing_limit: None,
                cone_friction: 0.0,
                turns,
            }
        }
    };
    let kinds: [&dyn Fn(JointAxis) -> JointKind; 3] =
        [&JointKind::Revolute, &JointKind::Prismatic, &about(0)];
    for kind in kinds {
        for ratio in [0.0, 0.1] {
            let mut rig = Rig::weightless();
            let (_, joint) = bar_on_post(&mut rig, Vec3::Y, kind(sprung(0.2, 1.0, ratio)));
            let (rate, decay) = (TAU * (1.0 - ratio * ratio).sqrt(), TAU * ratio);
            for (step, value) in rig
                .watch(3.0, |rig| rig.reading(joint).coordinate)
                .into_iter()
                .enumerate()
            {
                let time = (step + 1) as f32 * STEP;
                let (sine, cosine) = libm::sincosf(rate * time);
                assert_close(
                    value,
                    0.2 - 0.2 * libm::expf(-decay * time) * (cosine + decay / rate * sine),
                    0.005,
                );
            }
        }
    }
}

#[test]
fn a_weight_stretches_a_spring_by_gravity_over_its_rate_squared() {
    let weld = JointKind::Fixed(Some(SpringDef {
        target: 0.0,
        rate: SpringRate::Frequency {
            frequency: 2.0,
            damping_ratio: 1.0,
        },
    }));
    for (kind, start) in [
        (JointKind::Distance(sprung(1.0, 2.0, 1.0)), -1.0),
        (weld, 0.0),
    ] {
        let mut rig = Rig::new();
        let bodies = [
            rig.add(ball(0.05).fixed()),
            rig.add(ball(0.1).at(0.0, start, 0.0)),
        ];
        rig.join_at(bodies, [Pose::IDENTITY; 2], kind);
        rig.run(3.0);
        assert_close(
            rig.position(bodies[1]).y,
            start - G / (4.0 * TAU * TAU),
            1e-4,
        );
    }
}

#[test]
fn a_spring_far_too_stiff_for_the_step_is_stable() {
    let mut rig = Rig::weightless();
    let (_, hinge) = bar_on_post(
        &mut rig,
        Vec3::Y,
        JointKind::Revolute(sprung(0.2, 5000.0, 0.0)),
    );
    rig.run(1.0);
    assert_close(rig.reading(hinge).coordinate, 0.2, 1e-3);
}

#[test]
fn a_slider_runs_down_its_axis_without_turning_and_stops() {
    let (mut rig, axis) = (Rig::new(), Vec3::new(0.0, -0.6, 0.8));
    let (bar, slider) = bar_on_post(&mut rig, axis, JointKind::Prismatic(limited(-1.0, 2.0)));
    rig.run(0.5);
    assert_near(rig[bar].linear_velocity, axis * 0.6 * G * 0.5, 0.01);
    assert!(
        rig.most(1.0, |rig| rig
            .reading(slider)
            .angular_error
            .max(rig.reading(slider).linear_error))
            < 0.002
    );
    assert_near(rig.position(bar), Vec3::X * 0.5 + axis * 2.0, 0.002);
}

#[test]
fn a_weld_bears_the_weight_and_its_moment() {
    let mut rig = Rig::new();
    let (bar, weld) = bar_on_post(&mut rig, Vec3::Z, JointKind::Fixed(None));
    rig.run(1.0);
    assert_near(rig.position(bar), Vec3::X * 0.5, 1e-3);
    assert_near(rig.reading(weld).force, Vec3::Y * G, 0.01);
    assert_near(rig.reading(weld).torque, Vec3::Z * 0.5 * G, 0.01);
}

#[test]
fn a_ball_joint_keeps_to_its_cone_and_its_twist_and_comes_to_rest() {
    let mut rig = Rig::sleepy();
    // The cone's friction does not stop a twist, so that has a slight brake.
    let twist = JointAxis {
        motor: driven(0.0, 1e-4).motor,
        ..limited(-0.2, 0.4)
    };
    let turns = [twist, JointAxis::default(), JointAxis::default()];
    let (bar, joint) = bar_on_post(
        &mut rig,
        Vec3::X,
        JointKind::Spherical {
            swing_limit: Some(0.5),
            cone_friction: 0.2,
            turns,
        },
    );
    rig.apply(Command::SetAngularVelocity(bar, Vec3::new(20.0, 15.0, 0.0)));
    let readings = rig.watch(8.0, |rig| rig.reading(joint));
    assert!(
        readings
            .iter()
            .all(|reading| reading.angular_error < 0.01 && reading.linear_error < 0.002)
    );
    assert_close(
        readings
            .iter()
            .map(|reading| reading.coordinate)
            .fold(0.0, f32::max),
        0.4,
        0.01,
    );
    assert_close(rig.position(bar).angle_between(Vec3::X), 0.5, 0.005);
    assert!(rig.state().is_asleep(bar));
}

#[test]
fn a_ball_joints_motors_turn_it_about_each_axis() {
    for axis in 0..3 {
        let mut rig = Rig::weightless();
        let turns = [0, 1, 2].map(|other| driven(if other == axis { 0.5 } else { 0.0 }, 100.0));
        let (bar, _) = bar_on_post(
            &mut rig,
            Vec3::X,
            JointKind::Spherical {
                swing_limit: None,
                cone_friction: 0.0,
                turns,
            },
        );
        rig.run(1.0);
        assert_near(rig[bar].angular_velocity, Vec3::AXES[axis] * 0.5, 0.005);
    }
}

#[test]
fn joints_between_free_bodies_keep_both_momenta() {
    let kinds = [
        JointKind::Revolute(driven(3.0, 2.0)),
        JointKind::Prismatic(limited(-0.3, 0.3)),
        JointKind::Fixed(None),
        ball_joint(),
    ];
    for kind in kinds {
        let mut rig = Rig::weightless();
        let [first, .., hull, _] = shapes(0.4);
        let bodies = [
            rig.add(first.moving(Vec3::Z).spinning(Vec3::ONE)),
            rig.add(hull.at(1.0, 0.2, 0.0).weighing(0.5)),
        ];
        let joint = rig.join(bodies, Vec3::X * 0.5, Vec3::new(0.6, 0.8, 0.0), kind);
        let momenta = |rig: &Rig| {
            let linear = bodies.map(|id| rig[id].linear_velocity * rig[id].mass);
            let angular = [0, 1].map(|i| {
                rig.angular_momentum(bodies[i]) + rig.frame(bodies[i]).position.cross(linear[i])
            });
            (linear[0] + linear[1], angular[0] + angular[1])
        };
        let before = momenta(&rig);
        assert!(
            rig.most(5.0, |rig| rig
                .reading(joint)
                .linear_error
                .max(rig.reading(joint).angular_error))
                < 0.002
        );
        assert_near(momenta(&rig).0, before.0, 1e-4);
        assert_near(momenta(&rig).1, before.1, 0.01 * before.1.length());
    }
}

#[test]
fn a_kinematic_body_drags_what_is_jointed_to_it() {
    let mut rig = Rig::sleepy();
    let bodies = [
        rig.add(cube().kinematic()),
        rig.add(cube().at(0.0, -2.0, 0.0)),
    ];
    rig.rod(bodies);
    rig.run(1.0);
    assert!(rig.state().is_asleep(bodies[1]));
    rig.apply(Command::SetLinearVelocity(bodies[0], Vec3::Y * 0.01));
    rig.run(5.0);
    assert_close(rig.position(bodies[1]).y, -1.95, 1e-3);
}

/// A joint closes at up to 20 metres and radians a second on each of three axes, which is 35 in all.
#[test]
fn joints_that_are_torn_far_apart_or_half_a_turn_round_close_calmly() {
    let slider = JointKind::Prismatic(limited(-0.5, 0.5));
    let hinge = JointKind::Revolute(JointAxis::default());
    let turns = [Vec3::X * PI, Vec3::Y * PI, Vec3::Z * 3.1, Vec3::ONE];
    for kinds in [&[JointKind::Fixed(None)][..], &[hinge], &[slider, hinge]] {
        for (shift, turn) in [0.0, 6.0].into_iter().flat_map(|s| turns.map(|t| (s, t))) {
            let mut rig = Rig::weightless();
            let bodies = [
                rig.add(block(0.2, 0.1, 0.15)),
                rig.add(ball(0.05).at(0.0, -0.3, 0.0).fixed()),
            ];
            for &kind in kinds {
                rig.join(bodies, Vec3::ZERO, Vec3::X, kind);
            }
            let torn = Pose::new(Vec3::splat(shift), Rot::from_scaled_axis(turn));
            rig.teleport(bodies[0], torn);
            let speed = rig.most(2.0, |rig| rig[bodies[0]].linear_velocity.length());
            assert!(speed < 35.0, "{speed} m/s: {kinds:?}, {shift}, {turn}");
            assert_near(rig.position(bodies[0]), Vec3::ZERO, 1e-3);
            assert!(rig.reading(JointId(0)).angular_error < 1e-3);
            let spin = rig[bodies[0]].angular_velocity.length();
            assert!(spin < 35.0, "{spin} rad/s: {kinds:?}, {shift}, {turn}");
        }
    }
}

#[test]
fn a_cone_without_friction_lets_its_bar_swing_round_the_rim() {
    let mut rig = Rig::weightless();
    let kind = JointKind::Spherical {
        swing_limit: Some(0.5),
        cone_friction: 0.0,
        turns: Default::default(),
    };
    let (bar, _) = bar_on_post(&mut rig, Vec3::X, kind);
    rig.teleport(
        bar,
        Pose::new(
            heading(0.5_f32.to_degrees()) * 0.5,
            Rot::from_scaled_axis(Vec3::Y * -0.5),
        ),
    );
    rig.apply(Command::SetAngularVelocity(bar, Vec3::X * 3.0));
    rig.apply(Command::SetLinearVelocity(
        bar,
        (Vec3::X * 3.0).cross(rig.position(bar)),
    ));
    let energy = rig.kinetic_energy(bar);
    rig.run(5.0);
    assert_close(rig.position(bar).angle_between(Vec3::X), 0.5, 0.005);
    assert_close(rig.kinetic_energy(bar), energy, 0.01 * energy);
}

#[test]
fn a_tethered_body_falls_freely_past_its_anchor() {
    let mut rig = Rig::new();
    let bodies = [
        rig.add(ball(0.01).fixed()),
        rig.add(cube().at(0.0, 1.0, 0.0)),
    ];
    rig.join_at(
        bodies,
        [Pose::IDENTITY; 2],
        JointKind::Distance(limited(0.0, 9.0)),
    );
    rig.run(1.0);
    assert_close(rig[bodies[1]].linear_velocity.y, -G, 1e-3);
}
