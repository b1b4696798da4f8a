//! Contacts with what turns far in a step.

use std::f32::consts::TAU;

use glam::Quat;

use super::*;

/// A shape, turned about Z to each of so many places round a circle.
fn ring(count: usize, radius: f32, shape: &ColliderShape) -> Vec<(Vec3, Quat, ColliderShape)> {
    let turns = (0..count).map(|i| Quat::from_rotation_z(TAU * i as f32 / count as f32));
    turns
        .map(|turn| (turn * Vec3::X * radius, turn, shape.clone()))
        .collect()
}

#[test]
fn a_drum_holds_its_load_against_its_wall_with_the_centripetal_force() {
    for (radius, spin) in [(1.0, 8.0), (1.0, 30.0), (0.2, 40.0), (5.0, 10.0)] {
        let mut rig = Rig::weightless();
        let mut parts = ring(
            12,
            radius,
            &(block(0.04 * radius, 0.58 * radius, radius).shape),
        );
        let lid = block(2.2 * radius, 2.2 * radius, 0.04 * radius).shape;
        parts.extend([-0.5, 0.5].map(|z| (Vec3::Z * z * radius, Quat::IDENTITY, lid.clone())));
        rig.add(
            thing(ColliderShape::Compound { parts })
                .kinematic()
                .spinning(Vec3::Z * spin),
        );
        let load = Vec::from_iter((0..).zip(shapes(0.04 * radius)).map(|(i, shape)| {
            rig.add(
                shape
                    .placed(Vec3::new(0.0, 0.8, 0.14 * i as f32 - 0.35) * radius)
                    .moving(Vec3::NEG_X * radius)
                    .weighing(1.0),
            )
        }));
        let farthest = rig.most(4.0, |rig| {
            let distances = load
                .iter()
                .map(|&id| rig.frame(id).position.truncate().length());
            distances.fold(0.0, f32::max)
        });
        // No middle may get into the wall, even where two of its twelve sides meet.
        let corner = 0.98 * radius / libm::cosf(TAU / 24.0);
        assert!(farthest < corner, "{farthest} of {radius} at {spin} rad/s");
        let crate_ = load[1];
        let speed = spin * rig.position(crate_).truncate().length();
        assert_close(rig[crate_].linear_velocity.length(), speed, 0.02 * speed);
    }
}

fn gear(teeth: usize, module: f32) -> Thing {
    let outline = [(-1.4, 0.85), (0.0, 0.68), (0.9, 0.3)].into_iter();
    let corners = outline.flat_map(|(out, half)| {
        [(-1.0, -2.0), (-1.0, 2.0), (1.0, -2.0), (1.0, 2.0)]
            .map(|(side, z)| Vec3::new(out, side * half, z) * module)
    });
    let tooth = ColliderShape::ConvexHull {
        points: corners.collect(),
    };
    let parts = ring(teeth, 0.5 * teeth as f32 * module, &tooth);
    thing(ColliderShape::Compound { parts })
        .rough(0.1)
        .weighing(teeth as f32)
}

#[test]
fn gears_turn_in_the_ratio_of_their_teeth() {
    for (teeth, module, rpm) in [
        ([12, 24], 0.05, 300.0),
        ([16, 20], 0.01, 600.0),
        ([30, 14], 0.1, 120.0),
    ] {
        let mut rig = Rig::weightless();
        let frame = rig.add(ball(0.01).at(0.0, 0.0, 9.0).fixed());
        let apart = Vec3::X * 0.5 * module * (teeth[0] + teeth[1]) as f32;
        let driver = rig.add(gear(teeth[0], module));
        let half_tooth = Vec3::Z * 0.5 * TAU / teeth[1] as f32;
        let driven = rig.add(gear(teeth[1], module).placed(apart).turned(half_tooth));
        let velocity = rpm / 60.0 * TAU;
        let max_force = 40_000.0 * module * module * teeth[0] as f32;
        let motor = Some(MotorDef {
            velocity,
            target: None,
            max_force,
        });
        rig.join(
            [frame, driver],
            Vec3::ZERO,
            Vec3::Z,
            JointKind::Revolute(JointAxis {
                motor,
                ..JointAxis::default()
            }),
        );
        rig.join(
            [frame, driven],
            apart,
            Vec3::Z,
            JointKind::Revolute(JointAxis::default()),
        );
        rig.run(1.0);
        let spins = rig.watch(2.0, |rig| rig[driven].angular_velocity.z);
        let mean = spins.iter().sum::<f32>() / spins.len() as f32;
        let right = -velocity * teeth[0] as f32 / teeth[1] as f32;
        assert_close(mean, right, 0.03 * right.abs());
    }
}
