//! Gears, racks, pulleys and a game's own rows.

use std::f32::consts::TAU;

use super::*;

fn hinge(motor: Option<(f32, f32)>) -> JointKind {
    JointKind::Revolute(JointAxis {
        motor: motor.map(|(velocity, max_force)| MotorDef {
            velocity,
            target: None,
            max_force,
        }),
        ..JointAxis::default()
    })
}

/// A ball on a hinge, whose moment of inertia is a tenth of its mass.
fn wheel(rig: &mut Rig, on: BodyId, at: Vec3, axis: Vec3, mass: f32) -> (BodyId, JointId) {
    let mut wheel = ball(0.5).placed(at).weighing(mass);
    wheel.filter.mask = 0;
    let wheel = rig.add(wheel);
    (wheel, rig.join([on, wheel], at, axis, hinge(None)))
}

/// Joins two unrotated bodies at their origins.
fn couple(rig: &mut Rig, bodies: [BodyId; 2], axes: [Vec3; 2], kind: JointKind) -> JointId {
    let frames = axes.map(|axis| Pose::new(Vec3::ZERO, Rot::from_arc(Vec3::X, axis)));
    rig.join_at(bodies, frames, kind)
}

/// Spur, bevel, worm and coaxial: the second wheel's place and axis. The first turns about Y.
const LAYOUTS: [(Vec3, Vec3); 4] = [
    (Vec3::new(2.0, 0.3, 0.0), Vec3::Y),
    (Vec3::new(1.0, 1.0, 0.0), Vec3::X),
    (Vec3::new(0.0, 0.0, 1.5), Vec3::X),
    (Vec3::new(0.0, 2.0, 0.0), Vec3::Y),
];

#[test]
fn a_torque_meets_the_inertia_of_the_whole_gear_train() {
    for (place, axis) in LAYOUTS {
        for ratio in [-5.0, 1.0, 0.02, 60.0] {
            let mut rig = Rig::new();
            let frame = rig.add(ball(0.01).at(0.0, -3.0, 0.0).turned(Vec3::ONE).fixed());
            let (a, _) = wheel(&mut rig, frame, Vec3::ZERO, Vec3::Y, 2.0);
            let (b, _) = wheel(&mut rig, frame, place, axis, 40.0);
            couple(&mut rig, [a, b], [Vec3::Y, axis], JointKind::Gear { ratio });
            let speed = 1.0 / f32::max(ratio.abs(), 1.0);
            let torque = Vec3::Y * speed * (0.2 + 4.0 * ratio * ratio);
            for _ in 0..60 {
                rig.apply(Command::Push(
                    a,
                    Push {
                        torque,
                        ..Push::default()
                    },
                ));
                rig.step();
            }
            assert_near(rig[a].angular_velocity / speed, Vec3::Y, 0.005);
            assert_near(rig[b].angular_velocity / (speed * ratio), axis, 0.005);
        }
    }
}

#[test]
fn gears_stay_in_mesh_on_a_carrier_that_tumbles_and_keep_its_momentum() {
    for (place, axis) in &LAYOUTS[..3] {
        let mut rig = Rig::weightless();
        let carrier = rig.add(block(2.0, 0.3, 1.0).at(0.0, -1.0, 0.0).weighing(20.0));
        let (a, first) = wheel(&mut rig, carrier, Vec3::ZERO, Vec3::Y, 2.0);
        let (b, second) = wheel(&mut rig, carrier, *place, *axis, 5.0);
        couple(
            &mut rig,
            [a, b],
            [Vec3::Y, *axis],
            JointKind::Gear { ratio: -3.0 },
        );
        rig.edit_joint(first, |def| def.kind = hinge(Some((8.0, 20.0))));
        let angular_impulse = Vec3::new(10.0, 25.0, -8.0);
        rig.apply(Command::Push(
            carrier,
            Push {
                angular_impulse,
                ..Push::default()
            },
        ));
        rig.run(10.0);
        let [turned, driven] = [first, second].map(|id| rig.reading(id).coordinate);
        assert!(turned > 70.0, "{turned}");
        assert_close(driven, -3.0 * turned, 0.02);
        let orbit = |id: BodyId| rig.frame(id).position.cross(rig[id].linear_velocity);
        let total = [carrier, a, b].map(|id| rig.angular_momentum(id) + orbit(id) * rig[id].mass);
        assert_near(
            total.into_iter().sum(),
            angular_impulse,
            0.03 * angular_impulse.length(),
        );
    }
}

#[test]
fn a_planet_rolls_round_a_fixed_sun() {
    let mut rig = Rig::weightless();
    let sun = rig.add(ball(0.01).fixed());
    let (arm, drive) = wheel(&mut rig, sun, Vec3::ZERO, Vec3::Y, 3.0);
    let (planet, _) = wheel(&mut rig, arm, Vec3::X * 3.0, Vec3::Y, 1.0);
    couple(
        &mut rig,
        [sun, planet],
        [Vec3::Y; 2],
        JointKind::Gear { ratio: -2.0 },
    );
    rig.edit_joint(drive, |def| def.kind = hinge(Some((1.0, 1e3))));
    rig.run(3.0);
    // A coin of half the size turns three times on its way round.
    assert_near(rig[planet].angular_velocity, Vec3::Y * 3.0, 0.01);
}

#[test]
fn a_hanging_rack_turns_its_pinion_and_is_held_by_its_brake() {
    for radius in [0.2, -0.05] {
        let mut rig = Rig::new();
        let frame = rig.add(ball(0.01).at(0.0, 0.0, 4.0).fixed());
        let (pinion, axle) = wheel(&mut rig, frame, Vec3::ZERO, Vec3::Z, 4.0);
        let rack = rig.add(block(0.1, 1.0, 0.1).at(1.0, 0.5, 0.0).weighing(7.0));
        let slider = JointKind::Prismatic(JointAxis::default());
        let rail = rig.join([frame, rack], rig.position(rack), Vec3::Y, slider);
        couple(
            &mut rig,
            [pinion, rack],
            [Vec3::Z, Vec3::Y],
            JointKind::RackAndPinion { radius },
        );
        rig.run(1.0);
        let speed = -G * 7.0 / (7.0 + 0.4 / (radius * radius));
        assert_close(rig[rack].linear_velocity.y / speed, 1.0, 0.005);
        assert_close(
            rig.reading(rail).coordinate,
            radius * rig.reading(axle).coordinate,
            1e-3,
        );
        rig.edit_joint(axle, |def| def.kind = hinge(Some((0.0, 500.0))));
        rig.run(1.0);
        assert_close(
            rig.reading(axle).motor_force / (7.0 * G * radius),
            1.0,
            0.01,
        );
    }
}

fn atwood(
    rig: &mut Rig,
    masses: [f32; 2],
    ratio: f32,
    length: JointAxis,
) -> ([BodyId; 2], JointId) {
    let bodies =
        [0, 1].map(|it| rig.add(ball(0.1).at(9.0 * it as f32, 0.0, 0.0).weighing(masses[it])));
    let kind = JointKind::Pulley {
        pulleys: bodies.map(|id| rig[id].pose().position + DVec3::Y * 20.0),
        ratio,
        length,
    };
    (bodies, couple(rig, bodies, [Vec3::X; 2], kind))
}

#[test]
fn a_pulley_is_atwoods_machine() {
    for (masses @ [first, second], ratio) in
        [([3.0, 5.0], 1.0), ([0.01, 900.0], 1.0), ([3.0, 5.0], 4.0)]
    {
        let mut rig = Rig::new();
        let (bodies, joint) = atwood(&mut rig, masses, ratio, limited(0.0, 20.0 + 20.0 * ratio));
        rig.run(1.0);
        let tension = G * (1.0 + ratio) / (1.0 / first + ratio * ratio / second);
        assert_close(rig[bodies[0]].linear_velocity.y, tension / first - G, 0.01);
        assert_close(rig.reading(joint).force.y / (ratio * tension), 1.0, 0.01);
        assert!(rig.reading(joint).linear_error < 1e-3);
    }
}

#[test]
fn a_pulleys_cable_goes_slack_and_never_pushes() {
    let mut rig = Rig::new();
    let (bodies, _) = atwood(&mut rig, [1.0, 1.0], 1.0, limited(0.0, 40.0));
    rig.apply(Command::SetLinearVelocity(bodies[0], Vec3::Y * 10.0));
    rig.run(0.5);
    assert_close(rig[bodies[1]].linear_velocity.y, -0.5 * G, 1e-3);
}

#[test]
fn a_weight_that_swings_from_a_pulley_keeps_its_energy() {
    let mut rig = Rig::new();
    let (bodies, _) = atwood(&mut rig, [1.0, 1.0], 1.0, limited(0.0, 40.0));
    rig.apply(Command::SetLinearVelocity(bodies[0], Vec3::Z * 4.0));
    let energy = |rig: &Rig| -> f32 {
        (bodies.map(|id| rig.kinetic_energy(id) + G * rig.position(id).y))
            .iter()
            .sum()
    };
    for energy in rig.watch(8.0, energy) {
        assert_close(energy, 8.0, 0.1);
    }
}

/// Holds the second frame on the bowl `y = (x² + z²) / 2 r`, or above it.
struct Bowl {
    radius: f32,
    most: f32,
}

impl Constraint for Bowl {
    fn rows(&self, [_, bead]: [WorldPose; 2], rows: &mut ConstraintRows) {
        let Vec3 { x, y, z } = bead.position.as_vec3();
        let slope = Vec3::new(-x / self.radius, 1.0, -z / self.radius);
        let row = ConstraintRow::linear(y - 0.5 * (x * x + z * z) / self.radius, slope);
        rows.add(row.with_limits(0.0, self.most));
    }
}

fn custom(rig: &mut Rig, bead: Thing, constraint: impl Constraint) -> BodyId {
    let bodies = [
        rig.add(ball(0.01).at(0.0, -5.0, 0.0).fixed()),
        rig.add(bead),
    ];
    let def = JointDef {
        constraint: Some(ConstraintFn::new(constraint)),
        ..JointDef::new(bodies, [Pose::IDENTITY; 2], JointKind::Custom)
    };
    rig.apply(Command::SetJoint(JointId(0), Box::new(def)));
    bodies[1]
}

#[test]
fn a_bead_in_a_custom_bowl_swings_with_its_period_and_keeps_its_energy() {
    for (start, most) in [(0.1, 0.0), (0.1, f32::INFINITY), (3.0, 0.0)] {
        let (mut rig, radius) = (Rig::new(), 2.0);
        let height = 0.5 * start * start / radius;
        let bead = custom(
            &mut rig,
            ball(0.05).at(start, height, 0.0).weighing(1.0),
            Bowl { radius, most },
        );
        rig.run(TAU * (radius / G).sqrt());
        if start < 1.0 {
            assert_close(rig.position(bead).x, start, 0.01 * start);
        }
        rig.run(5.0);
        let energy = rig.kinetic_energy(bead) + G * rig.position(bead).y;
        assert_close(energy / (G * height), 1.0, 0.03);
    }
}

/// Drives along X and hangs from a spring along Y, beside rows that make no sense.
struct Sloppy;

impl Constraint for Sloppy {
    fn rows(&self, [_, bead]: [WorldPose; 2], rows: &mut ConstraintRows) {
        rows.add(ConstraintRow::linear(f32::NAN, Vec3::Z));
        rows.add(ConstraintRow::linear(0.0, Vec3::X).with_motor(0.004, f32::INFINITY));
        rows.add(ConstraintRow::linear(1.0, Vec3::ZERO));
        rows.add(ConstraintRow::linear(bead.position.y as f32, Vec3::Y).with_spring(200.0, 40.0));
        for _ in 0..(bead.position.x * 1e3) as usize % 5 {
            rows.add(ConstraintRow::angular(0.0, Vec3::INFINITY));
        }
    }
}

#[test]
fn bad_rows_do_nothing_and_a_slow_custom_motor_stays_awake() {
    let mut rig = Rig::sleepy();
    let bead = custom(&mut rig, ball(0.5).weighing(2.0), Sloppy);
    rig.run(5.0);
    assert_near(
        rig.position(bead),
        Vec3::new(0.02, -2.0 * G / 200.0, 0.0),
        1e-3,
    );
}

#[test]
fn a_weight_that_reaches_its_pulley_stops_the_other() {
    for heavy in [10.0, 1000.0] {
        let mut rig = Rig::new();
        let (bodies, _) = atwood(&mut rig, [1.0, heavy], 1.0, limited(0.0, 40.0));
        rig.run(4.0);
        assert_close(rig.position(bodies[1]).y, -20.0, 0.25);
        assert_near(rig[bodies[1]].linear_velocity, Vec3::ZERO, 0.01);
    }
}

#[test]
fn a_motor_stalls_against_a_limit_through_a_high_reduction() {
    let mut rig = Rig::new();
    let frame = rig.add(ball(0.01).at(0.0, -3.0, 0.0).fixed());
    let wheels =
        [0.0, 1.0, 2.0, 3.0, 4.0].map(|x| wheel(&mut rig, frame, Vec3::X * x, Vec3::Y, 1.0));
    for &[(a, _), (b, _)] in wheels.array_windows() {
        couple(
            &mut rig,
            [a, b],
            [Vec3::Y; 2],
            JointKind::Gear { ratio: -0.2 },
        );
    }
    rig.edit_joint(wheels[0].1, |def| def.kind = hinge(Some((2.0, 10.0))));
    rig.edit_joint(wheels[4].1, |def| {
        def.kind = JointKind::Revolute(limited(-0.002, 0.002))
    });
    rig.run(4.0);
    assert_close(rig.reading(wheels[0].1).coordinate, 625.0 * 0.002, 0.1);
    assert_near(rig.position(wheels[4].0), Vec3::X * 4.0, 1e-3);
}
