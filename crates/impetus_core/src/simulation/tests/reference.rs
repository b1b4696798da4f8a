//! The direct solver against the textbook: dense, scalar, in impulses rather than velocities, and with
//! Jacobians of its own. `(J M⁻¹ Jᵀ) λ = -J v`, and then `v' = v + M⁻¹ Jᵀ λ`.

use glam::DVec3;

use super::*;
use crate::common::Dice;

/// A row over all bodies' linear and angular velocities.
type Row = Vec<[DVec3; 2]>;

fn dot(a: &Row, b: &Row) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| a[0].dot(b[0]) + a[1].dot(b[1]))
        .sum()
}

fn locked_rows(rig: &Rig, id: JointId) -> Vec<Row> {
    let joint = rig.state().joint(id);
    let [first, second] = [0, 1].map(|side| rig.pose(joint.bodies[side]) * joint.frames[side]);
    let [x, y, z] = Vec3::AXES.map(|axis| first.rotation * axis);
    let (along, about) = match joint.kind {
        JointKind::Distance(_) => (vec![(second.position - first.position).normalize()], vec![]),
        JointKind::Spherical { .. } => (vec![x, y, z], vec![]),
        JointKind::Revolute(_) => (vec![x, y, z], vec![y, z]),
        JointKind::Prismatic(_) => (vec![y, z], vec![x, y, z]),
        JointKind::Fixed(_) => (vec![x, y, z], vec![x, y, z]),
        other => unreachable!("the reference knows only the named joints, not {other:?}"),
    };
    let forces = along.into_iter().map(|force| (force, Vec3::ZERO));
    let wrenches = forces.chain(about.into_iter().map(|torque| (Vec3::ZERO, torque)));
    let row = |(force, torque): (Vec3, Vec3)| {
        let mut row = vec![[DVec3::ZERO; 2]; rig.bodies as usize];
        for ((body, frame), sign) in joint
            .bodies
            .into_iter()
            .zip([first, second])
            .zip([-1.0, 1.0])
        {
            let arm = frame.position - rig.frame(body).position;
            row[usize::from(body)] =
                [force, torque + arm.cross(force)].map(|it| it.as_dvec3() * sign);
        }
        row
    };
    wrenches.map(row).collect()
}

/// The velocities that respect every lock. Rows are made orthogonal one by one, which skips those that repeat.
fn solve(rig: &Rig) -> Row {
    let bodies = Vec::from_iter((0..rig.bodies).map(|id| &rig[BodyId(id)]));
    let response = |row: &Row| -> Row {
        let each = row.iter().zip(&bodies).map(|([force, torque], body)| {
            [
                force * f64::from(body.inverse_mass),
                body.inverse_inertia_at(body.frame.rotation).as_dmat3() * *torque,
            ]
        });
        each.collect()
    };
    let subtract = |from: &mut Row, row: &Row, factor: f64| {
        for (from, row) in from.iter_mut().flatten().zip(row.iter().flatten()) {
            *from -= row * factor;
        }
    };
    let mut velocities = Vec::from_iter(
        bodies
            .iter()
            .map(|body| [body.linear_velocity.into(), body.angular_velocity.into()]),
    );
    let mut done: Vec<(Row, Row, f64)> = Vec::new();
    for mut row in rig.simulation.joints().flat_map(|id| locked_rows(rig, id)) {
        let whole = dot(&row, &response(&row));
        for (earlier, moved, inverse_mass) in &done {
            let factor = dot(&row, moved) / inverse_mass;
            subtract(&mut row, earlier, factor);
        }
        let moved = response(&row);
        let inverse_mass = dot(&row, &moved);
        if inverse_mass > 1e-10 * whole {
            let impulse = dot(&row, &velocities) / inverse_mass;
            subtract(&mut velocities, &moved, impulse);
            done.push((row, moved, inverse_mass));
        }
    }
    velocities
}

#[test]
fn one_solve_gives_the_textbooks_velocities_for_trees_and_loops() {
    // So slow that nothing turns, and no tension adds inertia.
    const SPEED: f32 = 1e-3;
    for seed in 0..60 {
        let mut dice = Dice(seed);
        let mut rig = Rig::weightless().with(|settings| settings.substeps = 1);
        rig.simulation.execution.simd = [SimdMode::Auto, SimdMode::Baseline][seed as usize % 2];
        for index in 0..3 + dice.below(12) {
            let mut body = shapes(0.3)[dice.below(6)]
                .clone()
                .placed(dice.vector(1.0))
                .turned(dice.vector(3.0));
            body.filter.mask = 0;
            let body = body.weighing(libm::powf(10.0, dice.between(-1.0, 1.0)));
            let body = body.moving(dice.vector(SPEED)).spinning(dice.vector(SPEED));
            let id = rig.add(if index == 0 && seed % 3 == 0 {
                body.fixed()
            } else {
                body
            });
            if index > 0 {
                let free = JointAxis::default();
                let kinds = [
                    ball_joint(),
                    JointKind::Revolute(free),
                    JointKind::Prismatic(free),
                    JointKind::Fixed(None),
                ];
                let (other, kind) = (BodyId(dice.below(index) as u32), kinds[dice.below(4)]);
                rig.join(
                    [other, id],
                    dice.vector(1.0),
                    dice.vector(1.0).normalize(),
                    kind,
                );
            }
        }
        if seed % 4 == 0 {
            rig.rod([BodyId(0), BodyId(rig.bodies - 1)]);
        }
        let energy = |rig: &Rig| {
            rig.simulation
                .bodies()
                .map(|id| rig.kinetic_energy(id))
                .sum::<f32>()
        };
        let (expected, whole) = (solve(&rig), energy(&rig));
        rig.step();
        for (id, [linear, angular]) in (0..).map(BodyId).zip(expected) {
            rig.apply(Command::SetLinearVelocity(
                id,
                rig[id].linear_velocity - linear.as_vec3(),
            ));
            rig.apply(Command::SetAngularVelocity(
                id,
                rig[id].angular_velocity - angular.as_vec3(),
            ));
        }
        // What is left is the error, which is to be under a hundredth of the speeds.
        assert!(
            energy(&rig) < 1e-4 * whole,
            "seed {seed}: {} J of {whole}",
            energy(&rig)
        );
    }
}
