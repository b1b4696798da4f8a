//! Limits against motors, springs under loads, and what joints and contacts report.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::*;

fn motor(velocity: f32, target: Option<f32>, max_force: f32) -> Option<MotorDef> {
    Some(MotorDef {
        velocity,
        target,
        max_force,
    })
}

fn door(rig: &mut Rig, mass: f32, kind: JointKind) -> (BodyId, JointId) {
    let bodies = [
        rig.add(ball(0.01).fixed()),
        rig.add(block(1.0, 2.0, 0.05).at(0.5, 0.0, 0.0).weighing(mass)),
    ];
    (bodies[1], rig.join(bodies, Vec3::ZERO, Vec3::Y, kind))
}

#[test]
fn a_limit_beats_any_motor() {
    for kind in [JointKind::Revolute, JointKind::Prismatic] {
        for (mass, force) in [(0.1, 10.0), (0.1, 1e6), (40.0, 1e4), (40.0, 1e12)] {
            let mut rig = Rig::new();
            let (door, joint) = door(
                &mut rig,
                mass,
                kind(JointAxis {
                    motor: motor(2.0, None, force),
                    ..limited(0.0, FRAC_PI_2)
                }),
            );
            let farthest = rig.most(3.0, |rig| rig.reading(joint).coordinate);
            assert_close(farthest, FRAC_PI_2, 1e-3);
            assert_close(rig[door].linear_velocity.length(), 0.0, 0.01);
        }
    }
}

#[test]
fn a_motor_takes_a_load_to_its_target_and_holds_it_if_it_is_strong_enough() {
    for (mass, strength, expected) in [(1.0, 3.0, 0.7), (500.0, 1.5, 0.7), (500.0, 0.9, -1.0)] {
        let mut rig = Rig::sleepy();
        let lift = JointAxis {
            motor: motor(10.0, Some(0.7), strength * mass * G),
            ..limited(-1.0, 2.0)
        };
        let (door, joint) = door(&mut rig, mass, JointKind::Prismatic(lift));
        assert!(rig.most(4.0, |rig| rig.reading(joint).coordinate) < 0.71);
        assert_close(rig.reading(joint).coordinate, expected, 1e-3);
        assert!(rig.state().is_asleep(door));
    }
}

#[test]
fn a_slow_motor_stays_awake_on_the_way_to_its_target() {
    let mut rig = Rig::sleepy();
    let lift = JointAxis {
        motor: motor(0.01, Some(0.05), 100.0),
        ..JointAxis::default()
    };
    let (door, joint) = door(&mut rig, 1.0, JointKind::Prismatic(lift));
    rig.run(7.0);
    assert_close(rig.reading(joint).coordinate, 0.05, 1e-3);
    assert!(rig.state().is_asleep(door));
}

#[test]
fn a_springs_frequency_counts_what_hangs_rigidly_from_it() {
    let rate = SpringRate::Frequency {
        frequency: 1.5,
        damping_ratio: 1.0,
    };
    let spring = SpringDef { target: 0.0, rate };
    let slider = JointKind::Prismatic(JointAxis {
        spring: Some(spring),
        ..JointAxis::default()
    });
    for (kind, attachment, aside) in [
        (slider, JointKind::Fixed(None), 0.4),
        (slider, ball_joint(), 0.0),
        (JointKind::Fixed(Some(spring)), JointKind::Fixed(None), 0.4),
    ] {
        let mut rig = Rig::new();
        let (hook, bracket) = (
            rig.add(ball(0.01).at(0.0, 2.0, 0.0).fixed()),
            rig.add(ball(0.1).weighing(1.0)),
        );
        rig.join([hook, bracket], Vec3::ZERO, Vec3::Y, kind);
        rig.run(3.0);
        let sag = G / (1.5 * TAU * 1.5 * TAU);
        assert_close(rig.position(bracket).y, -sag, 1e-3);
        let load = rig.add(ball(0.3).at(aside, -0.7, 0.0).weighing(300.0));
        rig.join([bracket, load], Vec3::Y * -0.3, Vec3::Y, attachment);
        rig.run(3.0);
        assert_close(rig.position(load).y, -0.7, 2e-3);
    }
}

#[test]
fn a_spring_of_a_given_stiffness_swings_as_its_load_says() {
    let (mut rig, stiffness, mass) = (Rig::new(), 20_000.0, 300.0);
    let spring = Some(SpringDef {
        target: 0.0,
        rate: SpringRate::Stiffness {
            stiffness,
            damping: 0.0,
        },
    });
    let (bracket, _) = door(
        &mut rig,
        1.0,
        JointKind::Prismatic(JointAxis {
            spring,
            ..JointAxis::default()
        }),
    );
    let load = rig.add(ball(0.3).at(0.5, -2.0, 0.0).weighing(mass - 1.0));
    rig.join(
        [bracket, load],
        Vec3::NEG_Y,
        Vec3::Y,
        JointKind::Fixed(None),
    );
    let (sag, rate) = (mass * G / stiffness, (stiffness / mass).sqrt());
    for (step, height) in (1..).zip(rig.watch(2.0, |rig| rig.position(bracket).y)) {
        assert_close(
            height,
            sag * (libm::cosf(rate * step as f32 * STEP) - 1.0),
            0.03 * sag,
        );
    }
}

#[test]
fn a_chain_that_is_too_short_for_its_posts_settles() {
    for kind in [
        ball_joint(),
        JointKind::Revolute(JointAxis::default()),
        JointKind::Fixed(None),
    ] {
        let mut rig = Rig::sleepy();
        let mut chain = vec![rig.add(ball(0.01).fixed())];
        chain.extend((0..6).map(|i| {
            rig.add(
                block(0.5, 0.05, 0.05)
                    .at(0.25 + 0.5 * i as f32, 0.0, 0.0)
                    .weighing(1.0),
            )
        }));
        chain.push(rig.add(ball(0.01).at(3.0, 0.0, 0.0).fixed()));
        for (i, link) in chain.windows(2).enumerate() {
            rig.join([link[0], link[1]], Vec3::X * 0.5 * i as f32, Vec3::Z, kind);
        }
        rig.run(0.3);
        rig.teleport(chain[7], Pose::new(Vec3::new(5.0, 1.0, 0.5), Rot::IDENTITY));
        let fastest = rig.most(3.0, |rig| {
            chain
                .iter()
                .map(|&id| rig[id].linear_velocity.length())
                .fold(0.0, f32::max)
        });
        assert!(fastest < 1.0, "{fastest} m/s with {kind:?}");
        assert!(rig.state().is_asleep(chain[3]), "{kind:?}");
    }
}

#[test]
fn jointed_bodies_leave_an_overlap_without_being_thrown() {
    let mut rig = Rig::new();
    rig.add(floor());
    let links = Vec::from_iter(
        (0..10)
            .map(|i| rig.add(block(0.5, 0.2, 0.2).at(0.5 * i as f32, 0.1 - 0.02 * i as f32, 0.0))),
    );
    for (i, link) in links.windows(2).enumerate() {
        rig.join(
            [link[0], link[1]],
            Vec3::new(0.25 + 0.5 * i as f32, 0.09 - 0.02 * i as f32, 0.0),
            Vec3::Z,
            ball_joint(),
        );
    }
    let highest = rig.most(2.0, |rig| {
        links
            .iter()
            .map(|&id| rig.position(id).y)
            .fold(0.0, f32::max)
    });
    assert_close(highest, 0.1, 0.03);
    assert_close(rig.position(links[9]).y, 0.1, 0.02);
}

/// The impulses that a body's contacts and impacts reported in the last step: along the normal, and across it.
fn reported(rig: &Rig, id: BodyId) -> (f32, f32) {
    let views = rig
        .simulation
        .manifolds_of(id)
        .filter_map(|key| rig.simulation.manifold(key));
    views.fold((0.0, 0.0), |(normal, friction), view| {
        let own: f32 = view.points.iter().map(|point| point.impulse).sum();
        (normal + own, friction + view.friction_impulses.0)
    })
}

#[test]
fn the_impulses_of_a_landing_add_up_to_its_momentum() {
    // Softly, through the queue of impacts, with a bounce, and under a weld.
    for (size, height, restitution, is_welded) in [
        (1.0, 0.1, 0.0, false),
        (1.0, 10.0, 0.0, false),
        (0.2, 10.0, 0.0, false),
        (1.0, 3.0, 0.5, false),
        (0.4, 5.0, 0.0, true),
        (0.4, 5.0, 0.5, true),
    ] {
        let mut rig = Rig::new();
        rig.add(floor().bouncy(restitution).rough(0.2));
        let crate_ = block(size, 0.5 * size, size)
            .at(0.0, height + 0.25 * size, 0.0)
            .moving(Vec3::X * 2.0);
        let id = rig.add(
            crate_
                .clone()
                .weighing(if is_welded { 1.0 } else { 100.0 })
                .bouncy(restitution)
                .rough(0.2),
        );
        if is_welded {
            let load = rig.add(crate_.at(0.0, height + 0.5 * size, 0.0).weighing(99.0));
            rig.join(
                [id, load],
                Vec3::Y * height,
                Vec3::Y,
                JointKind::Fixed(None),
            );
        }
        let steps = rig.watch(5.0, |rig| reported(rig, id));
        let (normal, friction) = steps
            .iter()
            .fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        assert_close(normal, 100.0 * G * 5.0, 0.002 * normal);
        // After a bounce it rocks, and friction turns both ways.
        assert!(
            restitution > 0.0 || (friction - 100.0 * 2.0).abs() < 2.0,
            "{friction} N s from {height} m, welded: {is_welded}"
        );
    }
}

#[test]
fn a_tethers_forces_add_up_to_the_momentum_that_it_stops() {
    for (mass, drop) in [(1.0, 0.37), (100.0, 1.9), (2000.0, 5.0)] {
        let mut rig = Rig::new();
        let bodies = [
            rig.add(ball(0.01).fixed()),
            rig.add(ball(0.2).at(0.0, -1.0, 0.0).weighing(mass)),
        ];
        let tether = rig.join_at(
            bodies,
            [Pose::IDENTITY; 2],
            JointKind::Distance(limited(0.0, 1.0 + drop)),
        );
        let impulse: f32 = rig
            .watch(2.0, |rig| rig.reading(tether).force.y * STEP)
            .iter()
            .sum();
        assert_close(impulse, mass * G * 2.0, 0.001 * impulse);
    }
}

#[test]
fn a_gyroscope_precesses_at_its_torque_over_its_momentum() {
    for spin in [60.0, 150.0, 400.0] {
        let (mut rig, rate) = (Rig::new(), G * 0.2 / (0.5 * 0.3 * 0.3 * spin));
        let wheel = thing(ColliderShape::Cylinder {
            radius: 0.3,
            height: 0.05,
        })
        .at(0.2, 0.0, 0.0)
        .turned(Vec3::Z * FRAC_PI_2);
        let bodies = [
            rig.add(ball(0.005).fixed()),
            rig.add(
                wheel
                    .spinning(Vec3::new(spin, rate, 0.0))
                    .moving(Vec3::Z * -0.2 * rate),
            ),
        ];
        rig.join(bodies, Vec3::ZERO, Vec3::X, ball_joint());
        rig.run(3.0);
        assert_near(
            rig.position(bodies[1]),
            heading((-3.0 * rate).to_degrees()) * 0.2,
            0.003,
        );
    }
}

#[test]
fn a_pendulum_bounces_off_a_wall_by_its_restitution() {
    // A light ball meets it softly, and one with a load behind it in the direct solver.
    for (degrees, wall, load) in [
        (30.0, 0.0, 0.01),
        (90.0, 0.0, 0.01),
        (70.0, 0.03, 0.01),
        (60.0, 0.0, 50.0),
    ] {
        let (mut rig, start) = (
            Rig::new(),
            Rot::from_scaled_axis(Vec3::Z * -f32::to_radians(degrees)) * Vec3::NEG_Y,
        );
        rig.add(
            cube()
                .at(0.6 + wall, -1.0, 0.0)
                .fixed()
                .bouncy(0.9)
                .rough(0.0),
        );
        let bodies = [
            rig.add(ball(0.01).fixed()),
            rig.add(ball(0.1).placed(start).weighing(1.0).bouncy(0.9).rough(0.0)),
        ];
        rig.join(
            bodies,
            Vec3::ZERO,
            Vec3::Z,
            JointKind::Revolute(JointAxis::default()),
        );
        let core = rig.add(ball(0.05).placed(start).weighing(load));
        rig.join([bodies[1], core], start, Vec3::Z, JointKind::Fixed(None));
        rig.run(0.7);
        let height = 1.0 + rig.most(0.8, |rig| rig.position(core).y);
        assert_close(height / (1.0 + start.y), 0.81, 0.04);
    }
}

#[test]
fn a_whirling_weld_keeps_its_spin() {
    for spin in [30.0, 100.0, 300.0] {
        let mut rig = Rig::weightless();
        let ends = [-0.5, 0.5].map(|x| {
            rig.add(
                ball(0.05)
                    .at(x, 0.0, 0.0)
                    .moving(Vec3::Y * x * spin)
                    .spinning(Vec3::Z * spin),
            )
        });
        rig.join(ends, Vec3::ZERO, Vec3::X, JointKind::Fixed(None));
        rig.run(3.0);
        assert_close(rig[ends[0]].angular_velocity.z, spin, 0.05 * spin);
    }
}

#[test]
fn a_tilted_four_bar_far_from_the_origin_swings_on() {
    let (mut rig, tilt) = (Rig::new(), Rot::from_scaled_axis(Vec3::new(0.3, 0.7, 0.0)));
    let corners = [
        Vec3::ZERO,
        Vec3::new(0.7, -0.7, 0.0),
        Vec3::new(1.7, -0.7, 0.0),
        Vec3::X,
    ];
    let corners = corners.map(|corner| tilt * corner + Vec3::new(100.0, 0.0, 100.0));
    let mut bodies = vec![rig.add(ball(0.01).placed(corners[0]).fixed())];
    for ends in corners.windows(2) {
        let mut bar = block(0.9, 0.04, 0.04)
            .placed(ends[0].midpoint(ends[1]))
            .weighing(1.0);
        bar.pose.rotation = Rot::from_arc(Vec3::X, (ends[1] - ends[0]).normalize());
        bodies.push(rig.add(bar));
    }
    for (i, corner) in corners.into_iter().enumerate() {
        rig.join(
            [bodies[i], bodies[(i + 1) % 4]],
            corner,
            tilt * Vec3::Z,
            JointKind::Revolute(JointAxis::default()),
        );
    }
    let [first, _, last] = [(); 3].map(|()| rig.most(5.0, |rig| rig.kinetic_energy(bodies[2])));
    assert_close(last, first, 0.02 * first);
}
