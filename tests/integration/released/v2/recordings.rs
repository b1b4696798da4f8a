//! The recording of the outing.

use bevy::math::dvec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{NarrowPhaseMethod, PhysicsRecording};
use impetus_core::simulation::{Command, Settings};

use super::programs::{ORIGIN, outing};
use crate::released::inventory::{assert_same, commands_of, components, definitions};
use crate::released::stored_names::assert_none_lost;
use crate::released::{named, sample};
use crate::support::*;

/// As it was stored, and after it has been stored again.
fn stored() -> [PhysicsRecording; 2] {
    let stored = PhysicsRecording::from_bytes(&sample(2, "outing.impetus")).unwrap();
    let again = PhysicsRecording::from_bytes(&stored.to_bytes()).unwrap();
    [stored, again]
}

#[test]
fn every_field_of_each_is_still_stored() {
    for name in ["commands.impetus", "anomaly.impetus", "outing.impetus"] {
        let bytes = sample(2, name);
        let again = PhysicsRecording::from_bytes(&bytes).unwrap().to_bytes();
        assert_none_lost(bytes, again);
    }
}

#[test]
fn it_has_every_new_command_and_setting() {
    use Command::*;
    let settings = Settings {
        time_step: 1.0 / 32.0,
        gravity: Vec3::NEG_Y * 7.0,
        substeps: 3,
        warm_starting: false,
        ccd: false,
        sleeping: false,
        time_to_sleep: 1.5,
        narrow_phase: NarrowPhaseMethod::GjkEpa,
        integrator: Integrator::VelocityVerlet,
    };
    for recording in stored() {
        let steps = commands_of(&recording);
        let has = |step: usize, test: &dyn Fn(&Command) -> bool| steps[step].iter().any(test);
        for step in 0..4 {
            assert!(has(step, &|it| {
                matches!(it, SetWheels(_, wheels) if wheels.len() == 4 && wheels.iter().all(|(ground, wheel)| {
                    ground.is_some() && (wheel.suspension.stiffness, wheel.suspension.damping) == (9000.0, 700.0)
                }))
            }));
            assert!(has(step, &|it| {
                matches!(it, Touch(touch) if touch.load.is_some_and(|it| it.y < 0.0)
                    && touch.point.distance(ORIGIN + dvec3(-20.0, 1.0, 0.0)) < 0.05)
            }));
        }
        assert!(has(2, &|it| {
            matches!(it, Push(_, push) if push.lets_sleep && push.impulse == Vec3::Z * 12.0)
        }));
        assert!(has(3, &|it| matches!(it, Configure(it) if *it == settings)));
    }
}

#[test]
fn its_grid_has_each_edit() {
    let mut expected = Voxels::from_boxes(Vec3::splat(0.5), [[IVec3::ZERO, ivec3(19, 1, 1)]]);
    expected.dig(ivec3(1, 1, 1));
    let first = expected.clone();
    expected.dig(ivec3(2, 1, 1));
    expected.fill_box(ivec3(0, 2, 0), ivec3(2, 2, 0));
    for recording in stored() {
        let steps = commands_of(&recording);
        let grids = steps.iter().flatten().filter_map(|command| match command {
            Command::SetCollider(_, def) => def.solid.shape.as_voxels(),
            _ => None,
        });
        assert_eq!(Vec::from_iter(grids), [&first, &expected]);
    }
}

#[test]
fn it_shows_the_recorded_motion_and_ends_in_the_recorded_world() {
    for recording in stored() {
        assert_eq!(recording.steps(), Some(2..=5));
        let (mut rig, mut expected) = (Rig::new(), outing());
        recording.open(rig.world_mut()).unwrap();
        for list in [components, definitions] {
            assert_same(&list(rig.world_mut()), &list(expected.world_mut()));
        }
        let puck = named(&mut rig, "puck");
        for (step, place) in [(2, dvec3(0.002, 5.0, 0.0)), (4, dvec3(0.004, 5.0, 0.1))] {
            rig.control().scrub_to(step);
            rig.update();
            assert!(rig.exact_position(puck).distance(ORIGIN + place) < 1e-6);
        }
    }
}

#[test]
fn its_world_steps_on() {
    let ([recording, _], mut rig) = (stored(), Rig::new());
    recording.open(rig.world_mut()).unwrap();
    rig.control().resume();
    rig.step(10);
    assert_eq!(rig.physics().steps(), 15);
    assert_eq!(rig.physics().validate(), Ok(()));
    assert_eq!(rig.errors(), []);
}
