//! Locked axes, and joints that break.

use super::*;

fn locked(mut thing: Thing, translation: [u8; 3], rotation: [u8; 3]) -> Thing {
    thing.def.locks = AxisLocks {
        translation: translation.map(|lock| lock == 1),
        rotation: rotation.map(|lock| lock == 1),
    };
    thing
}

#[test]
fn a_body_locked_into_a_plane_stays_there_whatever_hits_it() {
    let mut rig = Rig::new();
    rig.add(floor().turned(Vec3::X * 0.2));
    let body = rig.add(
        locked(cube(), [0, 0, 1], [1, 1, 0])
            .at(0.0, 2.0, 0.0)
            .turned(Vec3::Z * 0.4),
    );
    rig.add(
        ball(0.2)
            .at(0.3, 1.9, 9.0)
            .moving(Vec3::Z * -200.0)
            .weighing(5.0),
    );
    rig.add(cube().at(0.3, 5.0, 0.4).weighing(3.0));
    let strayed = rig.most(3.0, |rig| {
        let pose = rig.pose(body);
        pose.position.z.abs() + (pose.rotation * Vec3::Z).distance(Vec3::Z)
    });
    assert_close(strayed, 0.0, 1e-5);
    assert!(rig.position(body).y > 0.5);
}

#[test]
fn a_body_on_a_rail_slides_down_a_wedge_at_the_rate_that_the_rail_leaves() {
    // It may only sink, so a wedge that is pulled away at 1 m/s lowers it by the wedge's slope.
    let mut rig = Rig::new();
    let slope = 0.3_f32;
    rig.add(
        floor()
            .turned(Vec3::Z * slope)
            .kinematic()
            .moving(Vec3::X)
            .rough(0.0),
    );
    let body = rig.add(
        locked(ball(0.5), [1, 0, 1], [0; 3])
            .at(0.0, 0.7, 0.0)
            .rough(0.0),
    );
    rig.run(2.0);
    assert_near(
        rig[body].linear_velocity,
        Vec3::NEG_Y * libm::tanf(slope),
        1e-3,
    );
}

#[test]
fn a_skew_body_turns_about_its_one_free_axis_with_the_moment_about_that_axis() {
    let turn = Vec3::new(0.5, 0.2, 0.7);
    let axis = Rot::from_scaled_axis(turn).inverse() * Vec3::Y;
    let moment = (axis * axis).dot(Vec3::new(1.0 + 9.0, 0.04 + 9.0, 0.04 + 1.0)) / 12.0;
    let mut rig = Rig::weightless();
    let body = rig.add(
        locked(block(0.2, 1.0, 3.0), [0; 3], [1, 0, 1])
            .turned(turn)
            .weighing(1.0),
    );
    let angular_impulse = Vec3::new(3.0, 1.0, -2.0);
    rig.apply(Command::Push(
        body,
        Push {
            angular_impulse,
            ..Push::default()
        },
    ));
    rig.run(2.0);
    assert_near(rig[body].angular_velocity, Vec3::Y / moment, 1e-3);
}

#[test]
fn a_body_that_cannot_leave_a_wall_is_not_held_by_it() {
    let mut rig = Rig::new();
    rig.add(block(20.0, 100.0, 1.0).at(0.0, 0.0, 0.9).fixed());
    let body = rig.add(locked(cube(), [0, 0, 1], [1, 1, 0]));
    rig.run(1.0);
    assert_near(rig[body].linear_velocity, Vec3::NEG_Y * G, 1e-3);
}

#[test]
fn a_pendulum_locked_into_its_plane_swings_as_a_free_one() {
    let [free, flat] = [[0; 3], [0, 0, 1]].map(|translation| {
        let mut rig = Rig::new();
        let post = rig.add(ball(0.1).fixed());
        let bob = rig.add(
            locked(cube(), translation, [translation[2], translation[2], 0]).at(2.0, 0.0, 0.0),
        );
        rig.join(
            [post, bob],
            Vec3::ZERO,
            Vec3::Z,
            JointKind::Revolute(JointAxis::default()),
        );
        rig.run(3.0);
        rig.position(bob)
    });
    assert_near(flat, free, 1e-3);
}

#[test]
fn a_joint_breaks_just_over_its_limit_and_not_under_it() {
    // Two kilograms, welded a metre and a half out.
    let (force, torque) = (2.0 * G, 3.0 * G);
    for (shares, breaks) in [([1.2, 1.2], false), ([0.9, 9.0], true), ([9.0, 0.9], true)] {
        let mut rig = Rig::new();
        let wall = rig.add(ball(0.1).fixed());
        let load = rig.add(cube().at(1.5, 0.0, 0.0).weighing(2.0));
        let id = rig.join([wall, load], Vec3::ZERO, Vec3::X, JointKind::Fixed(None));
        let def = JointDef {
            break_force: Some(force * shares[0]),
            break_torque: Some(torque * shares[1]),
            ..rig.state().joint(id).clone()
        };
        rig.apply(Command::SetJoint(id, Box::new(def)));
        let reports = rig.watch(1.0, |rig| rig.simulation.broken_joints().len());
        assert_eq!(reports.iter().sum::<usize>(), usize::from(breaks));
        assert_eq!(rig.state().has_joint(id), !breaks);
        assert_eq!(rig.position(load).y < -1.0, breaks);
    }
}
