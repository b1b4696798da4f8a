//! The recordings of every command, and of an anomaly.

use bevy::math::dvec3;
use bevy::prelude::*;
use bevy_impetus::PhysicsRecording;
use impetus_core::simulation::{BodyId, ColliderId, Command, JointId, JointKind, Settings};

use super::programs::{anomaly, commands, game};
use crate::released::inventory::{assert_same, commands_of, components, definitions};
use crate::released::{named, sample};
use crate::support::*;

in_each_format! {
    it_has_every_command,
    it_shows_the_recorded_motion_and_ends_in_the_recorded_world,
    it_keeps_its_anomaly_and_its_bodies_labels,
}

fn stored(format: u32, name: &str) -> PhysicsRecording {
    PhysicsRecording::from_bytes(&sample(format, name)).unwrap()
}

fn it_has_every_command(format: u32) {
    use Command::*;
    const PUCK: BodyId = BodyId(0);
    const GUEST: BodyId = BodyId(1);

    let steps = commands_of(&stored(format, "commands.impetus"));
    assert_eq!(steps.len(), 7);
    assert!(matches!(
        &steps[0][..],
        [AddBody(GUEST, body, pose), SetCollider(ColliderId(1), collider), Weigh(GUEST), SetJoint(JointId(0), joint)]
        if (body.mass, pose.position) == (Some(2.0), dvec3(0.0, 5.0, 10.0))
            && &collider.solid.shape == bevy_impetus::Collider::sphere(0.5).shape()
            && joint.bodies == [PUCK, GUEST]
            && matches!(joint.kind, JointKind::Distance(it) if it.limits == Some((1.0, 50.0))
                && it.motor.is_some_and(|it| (it.velocity, it.max_force, it.target) == (0.5, 0.0, None)))
    ));
    assert!(matches!(
        steps[1][..],
        [EditBody(PUCK, body), RemoveCollider(ColliderId(1)), Weigh(GUEST), Sleep(PUCK), RemoveJoint(JointId(0)), RemoveBody(GUEST)]
        if body.mass == Some(4.0)
    ));
    assert!(matches!(steps[2][..], [Wake(PUCK)]));
    assert!(matches!(
        steps[3][..],
        [SetLinearVelocity(PUCK, velocity), SetAngularVelocity(PUCK, spin), Teleport(PUCK, pose)]
        if (velocity, spin, pose.position) == (Vec3::X * 6.0, Vec3::Y * 3.0, dvec3(1.0, 2.0, 3.0))
            && Quat::from_rotation_y(0.5).abs_diff_eq(pose.rotation.into(), 1e-6)
    ));
    assert!(matches!(steps[4][..], [Push(PUCK, push)] if push.impulse == Vec3::Z * 12.0));
    let expected = Settings {
        time_step: DT,
        gravity: Vec3::NEG_Z,
        substeps: 2,
        warm_starting: false,
        ccd: false,
        sleeping: false,
        integrator: bevy_impetus::Integrator::RungeKutta4,
        ..default()
    };
    assert!(matches!(
        &steps[5][..],
        [Configure(settings), SetFields(fields)] if *settings == expected && fields.len() == 2
    ));
    assert!(matches!(steps[6][..], [SetLinearVelocity(PUCK, it)] if it == Vec3::NEG_X));
}

fn it_shows_the_recorded_motion_and_ends_in_the_recorded_world(format: u32) {
    let (recording, mut rig) = (stored(format, "commands.impetus"), game());
    assert_eq!(recording.steps(), Some(2..=7));
    recording.open(rig.world_mut()).unwrap();
    let mut expected = commands();
    for list in [components, definitions] {
        assert_same(&list(rig.world_mut()), &list(expected.world_mut()));
    }
    let puck = named(&mut rig, "puck");
    assert_eq!(rig.velocity(puck), Vec3::NEG_X);
    for (step, position, velocity, angle) in [
        (2, vec3(0.0, 5.0, 0.0), Vec3::ZERO, 0.0),
        (5, vec3(1.1, 2.0, 3.0), vec3(6.0, 0.0, 0.0), 0.55),
        (6, vec3(1.2, 2.0, 3.05), vec3(6.0, 0.0, 3.0), 0.6),
    ] {
        rig.control().scrub_to(step);
        rig.update();
        assert_near(rig.position(puck), position, 1e-5);
        assert_near(rig.velocity(puck), velocity, 1e-5);
        assert_near(rig.spin(puck), Vec3::Y * 3.0 * f32::from(step > 4), 1e-5);
        assert_near(rig.rotation(puck).to_scaled_axis(), Vec3::Y * angle, 1e-4);
    }
}

fn it_keeps_its_anomaly_and_its_bodies_labels(format: u32) {
    let recording = stored(format, "anomaly.impetus");
    let said = "\"rocket\" gained 100.0 m/s in one step";
    assert_eq!(recording.anomaly(), Some(said));
    let folder = tempfile::tempdir().unwrap();
    anomaly(folder.path());
    let today = PhysicsRecording::read(folder.path().join("anomaly-2.impetus")).unwrap();
    assert_eq!(recording.steps(), today.steps());
    let difference = recording.first_difference(&stored(format, "commands.impetus"));
    assert!(difference.unwrap().to_string().contains("rocket"));
}
