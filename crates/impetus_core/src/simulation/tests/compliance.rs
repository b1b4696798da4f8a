//! Joints that yield, and joints that damp.

use super::*;

fn soft(compliance: f32) -> Compliance {
    Compliance {
        point: compliance,
        angle: compliance,
        limit: compliance,
        swing: compliance,
    }
}

#[test]
fn a_compliant_joint_sags_by_its_load_times_its_compliance() {
    let kinds = [
        ball_joint(),
        JointKind::Fixed(None),
        JointKind::Revolute(JointAxis::default()),
        JointKind::Prismatic(limited(0.0, 1.0)),
        JointKind::Distance(limited(0.0, 1.0)),
    ];
    for kind in kinds {
        for (mass, compliance) in [(2.0, 1e-3), (5000.0, 1e-7), (0.01, 1e-12)] {
            let mut rig = Rig::new();
            let bodies = [
                rig.add(ball(0.01).at(0.0, 1.0, 0.0).fixed()),
                rig.add(ball(0.2).weighing(mass)),
            ];
            let joint = match kind {
                JointKind::Distance(_) => rig.join_at(bodies, [Pose::IDENTITY; 2], kind),
                _ => rig.join(bodies, Vec3::ZERO, Vec3::Y, kind),
            };
            rig.edit_joint(joint, |def| def.compliance = soft(compliance));
            rig.run(8.0);
            let sag = mass * G * compliance;
            assert_close(rig.position(bodies[1]).y, -sag, 0.02 * sag + 2e-5);
            let energy = rig.state().spring_energy(joint, |body| body.frame);
            assert!(sag < 1e-3 || (energy / (0.5 * mass * G * sag) - 1.0).abs() < 0.05);
        }
    }
}

#[test]
fn a_hinge_that_bends_still_counts_its_turns() {
    let mut rig = Rig::new();
    let wheel = ball(0.3)
        .at(0.5, 0.0, 0.0)
        .weighing(2.0)
        .spinning(Vec3::X * 4.0);
    let bodies = [rig.add(ball(0.01).fixed()), rig.add(wheel)];
    let joint = rig.join(
        bodies,
        Vec3::ZERO,
        Vec3::X,
        JointKind::Revolute(JointAxis::default()),
    );
    rig.edit_joint(joint, |def| def.compliance.angle = 1e-3);
    rig.run(10.0);
    assert_close(rig.reading(joint).coordinate, 40.0, 0.2);
    assert_close(rig.reading(joint).angular_error, 2.0 * G * 0.5 * 1e-3, 1e-3);
}

/// Its columns hang from the top row. There are too many loops for the direct solver.
#[test]
fn a_compliant_net_stretches_by_the_force_on_each_joint() {
    const SIDE: usize = 30;
    for compliance in [2e-4, 1.5e-5] {
        let (mut rig, mut knots, mut column_joints) =
            (Rig::new(), Vec::<BodyId>::new(), Vec::new());
        for index in 0..SIDE * SIDE {
            let (row, column) = (index / SIDE, index % SIDE);
            let knot = ball(0.1)
                .at(column as f32, -(row as f32), 0.0)
                .weighing(1.0);
            let mut knot = if row == 0 { knot.fixed() } else { knot };
            knot.def.linear_damping = 8.0;
            knots.push(rig.add(knot));
            for step in [SIDE, 1]
                .into_iter()
                .filter(|&it| row > 0 && (it > 1 || column > 0))
            {
                let joint = rig.rod([knots[index - step], knots[index]]);
                rig.edit_joint(joint, |def| def.compliance = soft(compliance));
                column_joints.extend((step == SIDE && column == SIDE / 2).then_some(joint));
            }
        }
        rig.run(2.5);
        let forces: f32 = column_joints
            .iter()
            .map(|&id| rig.reading(id).force.y)
            .sum();
        assert_close(forces / (G * (SIDE * (SIDE - 1) / 2) as f32), 1.0, 0.05);
        let stretch = forces * compliance;
        let lowest = rig.position(knots[SIDE * SIDE - SIDE / 2]).y;
        assert_close(-lowest - (SIDE - 1) as f32, stretch, 0.01 * stretch);
    }
}

#[test]
fn damping_takes_relative_motion_at_its_rate_and_keeps_momentum() {
    for rate in [0.7, 1e6] {
        let mut rig = Rig::weightless();
        let bodies = [
            rig.add(
                ball(0.5)
                    .weighing(3.0)
                    .moving(Vec3::X)
                    .spinning(Vec3::X * 4.0),
            ),
            rig.add(ball(0.5).at(5.0, 0.0, 0.0).weighing(1.0)),
        ];
        let joint = rig.join_at(
            bodies,
            [Pose::IDENTITY; 2],
            JointKind::Distance(limited(0.0, 9.0)),
        );
        rig.edit_joint(joint, |def| def.damping = [rate, 2.0 * rate]);
        rig.run(1.0);
        let left = [libm::expf(-rate), libm::expf(-2.0 * rate)];
        assert_close(
            rig[bodies[0]].linear_velocity.x,
            0.75 + 0.25 * left[0],
            1e-4,
        );
        assert_close(
            rig[bodies[1]].linear_velocity.x,
            0.75 - 0.75 * left[0],
            1e-4,
        );
        assert_close(rig[bodies[1]].angular_velocity.x, 3.0 - 3.0 * left[1], 1e-3);
    }
}
