//! The six-axis joint, in every combination of locks.

use super::*;

fn general(axis_of: impl Fn(usize) -> JointAxis) -> GeneralJoint {
    GeneralJoint {
        linear: [0, 1, 2].map(&axis_of),
        angular: [3, 4, 5].map(&axis_of),
        swing_limit: None,
    }
}

/// A body at the origin, on a joint with the world's axes.
fn mount(rig: &mut Rig, body: Thing, joint: GeneralJoint) -> (BodyId, JointId) {
    let bodies = [rig.add(ball(0.01).fixed()), rig.add(body)];
    let frames = [Pose::new(Vec3::ZERO, joint.basis()); 2];
    (
        bodies[1],
        rig.join_at(bodies, frames, JointKind::General(joint)),
    )
}

fn with_locks(mask: usize, other: JointAxis) -> GeneralJoint {
    general(|index| [other, JointAxis::LOCKED][mask >> index & 1])
}

#[test]
fn a_kick_moves_the_free_axes_and_no_others() {
    let (velocity, spin) = (Vec3::new(1.0, -2.0, 3.0), Vec3::new(0.03, 0.02, -0.01));
    for mask in 0..64 {
        let mut rig = Rig::weightless();
        let body = ball(0.5).moving(velocity).spinning(spin);
        let (body, _) = mount(&mut rig, body, with_locks(mask, JointAxis::default()));
        rig.run(1.0);
        let free =
            |first: usize| Vec3::from([0, 1, 2].map(|it| (!mask >> (first + it) & 1) as f32));
        assert_near(rig.position(body), velocity * free(0), 1e-3);
        assert_near(
            rig[body].pose().rotation.to_scaled_axis(),
            spin * free(3),
            1e-3,
        );
    }
}

#[test]
fn a_lopsided_load_stays_within_its_limits_and_gains_no_energy() {
    for mask in 0..64 {
        let mut rig = Rig::new().with(|settings| settings.gravity = Vec3::new(3.0, -8.0, 5.0));
        let body = block(1.0, 0.2, 0.4).weighing(30.0);
        let (body, joint) = mount(&mut rig, body, with_locks(mask, limited(-0.4, 0.7)));
        let anchor = Vec3::new(0.5, 0.1, -0.2);
        rig.edit_joint(joint, |def| {
            def.frames.iter_mut().for_each(|it| it.position = anchor)
        });
        rig.watch(2.0, |rig| {
            let reading = rig.reading(joint);
            assert!(
                reading.linear_error < 3e-3 && reading.angular_error < 0.02,
                "{mask:06b}"
            );
            let fallen = 30.0 * rig.state().settings.gravity.dot(rig.position(body));
            assert!(rig.kinetic_energy(body) < fallen + 0.5, "{mask:06b}");
        });
    }
}

#[test]
fn a_lone_free_rotation_makes_whole_turns_about_any_axis() {
    for (index, axis) in Vec3::AXES.into_iter().enumerate() {
        let mut rig = Rig::new();
        let joint = with_locks(63 ^ (8 << index), JointAxis::default());
        let (body, joint) = mount(&mut rig, cube().spinning(axis * 5.0), joint);
        rig.run(4.0);
        assert_close(rig.reading(joint).coordinate, 20.0, 0.02);
        assert_near(rig[body].angular_velocity, axis * 5.0, 0.01);
    }
}

#[test]
fn a_wheel_steers_springs_and_spins_on_one_joint() {
    let motor = |velocity, target| JointAxis {
        motor: Some(MotorDef {
            velocity,
            target,
            max_force: 500.0,
        }),
        ..JointAxis::default()
    };
    let rate = SpringRate::Stiffness {
        stiffness: 2000.0,
        damping: 400.0,
    };
    let joint = general(|index| match index {
        1 => JointAxis {
            spring: Some(SpringDef { target: 0.0, rate }),
            ..JointAxis::default()
        },
        3 => motor(20.0, None),
        4 => motor(2.0, Some(0.5)),
        _ => JointAxis::LOCKED,
    });
    let mut rig = Rig::new();
    let (wheel, _) = mount(&mut rig, ball(0.3).weighing(20.0), joint);
    rig.run(3.0);
    let axle = Rot::from_scaled_axis(Vec3::Y * 0.5) * Vec3::X;
    assert_near(rig.position(wheel), Vec3::Y * (-20.0 * G / 2000.0), 1e-3);
    assert_near(rig[wheel].pose().rotation * Vec3::X, axle, 2e-3);
    assert_near(rig[wheel].angular_velocity, axle * 20.0, 0.1);
}
