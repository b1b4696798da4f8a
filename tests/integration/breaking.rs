//! Joints that break.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// A cube of 1 kg welded 2 m out from a wall: the weld bears its weight, and twice that as a torque.
fn bracket(rig: &mut Rig, weaken: impl Fn(FixedJoint) -> FixedJoint) -> [Entity; 3] {
    let (wall, cube) = (rig.spawn(RigidBody::Static), rig.cube(2.0, 0.0, 0.0));
    let weld = rig.spawn(weaken(FixedJoint::new(wall, cube).with_anchor(Vec3::ZERO)));
    [wall, cube, weld]
}

#[test]
fn a_joint_holds_under_its_strength_and_breaks_once_above_it() {
    let strengths: [fn(FixedJoint) -> FixedJoint; 2] = [
        |weld| weld.with_break_force(2.0 * G),
        |weld| weld.with_break_torque(4.0 * G),
    ];
    for strength in strengths {
        let mut rig = Rig::new();
        let [wall, cube, weld] = bracket(&mut rig, strength);
        // The load grows slowly, so that the weld does not swing.
        let mut scale = 1.0;
        while rig.world().get::<JointDisabled>(weld).is_none() && scale < 3.0 {
            scale += 0.01;
            rig.insert(cube, (GravityScale(scale), SleepingDisabled));
            rig.step(1);
        }
        assert_close(scale, 2.0, 0.05);
        assert_eq!(rig.physics().joint(weld), None);
        rig.run_for(1.0);
        let [broken] = rig.messages::<JointBroken>()[..] else {
            panic!("it should break once");
        };
        assert_eq!(
            (broken.entity, broken.body1, broken.body2),
            (weld, wall, cube)
        );
        assert_close(broken.force, 2.0 * G, 0.5);
        assert_close(broken.torque, 4.0 * G, 1.0);
        assert_close(rig.velocity(cube).y, -scale * G, 0.05);
        assert_eq!(rig.physics().validate(), Ok(()));
    }
}

#[test]
fn an_observer_can_mend_a_joint_or_despawn_it() {
    for mends in [true, false] {
        let mut rig = Rig::new();
        let [_, cube, weld] = bracket(&mut rig, |weld| weld.with_break_force(1.0));
        rig.entity(weld).observe(
            move |on: On<JointBroken>,
                  mut weld: Single<&mut FixedJoint>,
                  mut commands: Commands| {
                weld.break_force = None;
                if mends {
                    commands.entity(on.entity).remove::<JointDisabled>();
                } else {
                    commands.entity(on.entity).despawn();
                }
            },
        );
        rig.run_for(1.0);
        assert_eq!(rig.messages::<JointBroken>().len(), 1);
        assert_eq!(rig.position(cube).y > -0.01, mends);
    }
}

#[test]
fn a_break_in_speculative_steps_never_leaves_a_joint_slack_unannounced() {
    let mut rig = Rig::with_history();
    rig.init_resource::<AutoPause>();
    let [_, cube, weld] = bracket(&mut rig, |weld| weld.with_break_force(5.0 * G));
    rig.step(20);
    rig.control().scrub_to(10);
    rig.control()
        .edit(cube, BodyEdit::LinearVelocity(Vec3::X * 2.0));
    rig.control().step();
    rig.step(1);
    assert_eq!(rig.physics().joint(weld), None);
    rig.control().continue_from_here();
    rig.step(1);
    let is_whole = rig.physics().joint(weld).is_some();
    assert_eq!(rig.messages::<JointBroken>().len(), usize::from(!is_whole));
    assert_eq!(rig.entity(weld).contains::<JointDisabled>(), !is_whole);
}

#[test]
fn a_faulty_strength_is_named() {
    let mut rig = Rig::new();
    let [.., weld] = bracket(&mut rig, |weld| weld.with_break_torque(f32::NAN));
    rig.step(2);
    let errors = rig.errors();
    assert_eq!((errors.len(), errors[0].entity), (1, Some(weld)));
    assert!(errors[0].to_string().contains("breaking torque"));
}
