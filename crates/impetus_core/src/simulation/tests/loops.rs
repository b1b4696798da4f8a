//! Loops of joints that are slightly out of line, as typed numbers and models leave them.

use super::*;

const HINGE: JointKind = JointKind::Revolute(JointAxis {
    limits: None,
    motor: None,
    spring: None,
});

/// A door that swings at 1 rad/s. Its upper hinge is moved by `shift` and tilted by `tilt`.
fn door(scale: f32, shift: Vec3, tilt: f32) -> (Rig, BodyId, [JointId; 2]) {
    let mut rig = Rig::new();
    let leaf = block(scale, 2.0 * scale, 0.05 * scale).at(0.5 * scale, 0.0, 0.0);
    let leaf = leaf
        .weighing(25.0)
        .moving(Vec3::NEG_Z * 0.5 * scale)
        .spinning(Vec3::Y);
    let bodies = [rig.add(ball(0.01).fixed()), rig.add(leaf)];
    let axis = Rot::from_scaled_axis(Vec3::X * tilt) * Vec3::Y;
    let hinges = [
        rig.join(bodies, Vec3::NEG_Y * 0.8 * scale, Vec3::Y, HINGE),
        rig.join(bodies, (Vec3::Y * 0.8 + shift) * scale, axis, HINGE),
    ];
    (rig, bodies[1], hinges)
}

#[test]
fn a_door_whose_hinges_are_slightly_out_of_line_swings_freely() {
    for scale in [0.2, 1.0, 5.0] {
        for (shift, tilt) in [
            (Vec3::X * 1e-3, 0.0),
            (Vec3::Z * 1.5e-3, 0.0),
            (Vec3::ZERO, 1e-3),
        ] {
            let (mut rig, leaf, hinges) = door(scale, shift, tilt);
            let spins = rig.watch(7.0, |rig| rig[leaf].angular_velocity.y);
            // It also rises and falls by the tilt of its true axis, which a small door feels most.
            assert!(
                spins.iter().all(|spin| (0.9..1.05).contains(spin)),
                "{scale}, {shift}, {tilt}"
            );
            assert!(
                hinges
                    .iter()
                    .all(|&id| rig.reading(id).linear_error < 0.004 * scale)
            );
        }
    }
}

#[test]
fn a_door_whose_hinges_are_far_out_of_line_binds_and_gains_nothing() {
    for shift in [0.004, 0.01, 0.03, 0.3] {
        let (mut rig, leaf, _) = door(1.0, Vec3::X * shift, 0.0);
        let energy = |rig: &Rig| rig.kinetic_energy(leaf) + 25.0 * G * rig.position(leaf).y;
        let start = energy(&rig);
        assert!(rig.most(5.0, energy) < start * 1.01);
        assert!(shift < 0.02 || energy(&rig) < 0.1 * start);
    }
}

/// The share of its energy that a four-bar linkage keeps for 5 s, with one hinge tilted by `skew`.
fn four_bar(skew: f32) -> f32 {
    let mut rig = Rig::weightless();
    let corners =
        [(0.0, 0.0), (0.0, 0.5), (1.5, 1.2), (1.6, 0.0)].map(|(x, y)| Vec3::new(x, y, 0.0));
    let mut links = vec![rig.add(ball(0.01).fixed())];
    for (index, &[from, to]) in corners.array_windows().enumerate() {
        let mut link = block(from.distance(to), 0.05, 0.05).placed(from.midpoint(to));
        link.pose.rotation = Rot::from_arc(Vec3::X, (to - from).normalize());
        link.filter.mask = 0;
        links.push(rig.add(link.weighing(3.0 - index as f32)));
    }
    for (index, corner) in corners.into_iter().enumerate() {
        let axis = Vec3::new(if index == 2 { skew } else { 0.0 }, 0.0, 1.0).normalize();
        rig.join([links[index], links[(index + 1) % 4]], corner, axis, HINGE);
    }
    rig.apply(Command::SetLinearVelocity(links[2], Vec3::X * 4.0));
    rig.step();
    let energy = |rig: &Rig| {
        links[1..]
            .iter()
            .map(|&id| rig.kinetic_energy(id))
            .sum::<f32>()
    };
    let start = energy(&rig);
    assert!(rig.most(5.0, energy) < 1.05 * start);
    energy(&rig) / start
}

#[test]
fn a_slightly_skewed_four_bar_keeps_running() {
    let kept @ [in_line, barely, slightly, badly] = [0.0, 3e-4, 1e-3, 0.02].map(four_bar);
    assert_close(in_line, 1.0, 0.01);
    // It drags until its joints have taken up their play. With none, one of 0.06° would stop dead.
    assert!(barely > 0.95 && slightly > 0.75, "{kept:?}");
    assert!(badly < 0.1);
}
