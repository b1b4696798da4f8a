//! History in files.

mod anomalies;
mod differences;
mod files;

use bevy::prelude::*;
use bevy_impetus::PhysicsRecording;
use bevy_impetus::prelude::*;

use crate::snapshots::fairground;
use crate::support::*;

fn capture(rig: &mut Rig) -> PhysicsRecording {
    let recording = PhysicsRecording::capture(rig.world_mut()).unwrap();
    PhysicsRecording::from_bytes(&recording.to_bytes()).unwrap()
}

fn scrub_to(rig: &mut Rig, step: u64) {
    rig.control().scrub_to(step);
    rig.update();
    assert_eq!(rig.physics().steps(), step);
    assert_eq!(rig.physics().validate(), Ok(()));
}

/// The bodies that exist in the step that is shown, in order of their ids.
fn positions(rig: &mut Rig) -> Vec<(PhysicsId, Vec3)> {
    let mut bodies = rig.world_mut().query::<(Entity, &PhysicsId, &Position)>();
    let shown = bodies
        .iter(rig.world())
        .filter(|it| rig.physics().has_body(it.0));
    let mut shown = Vec::from_iter(shown.map(|(_, id, position)| (*id, position.0)));
    shown.sort_by_key(|&(id, _)| id);
    shown
}

fn assert_same_frames(rig: &mut Rig, game: &mut Rig, steps: &[u64]) {
    for &step in steps {
        scrub_to(rig, step);
        scrub_to(game, step);
        let (shown, recorded) = (positions(rig), positions(game));
        assert!(shown.len() > 20 && shown.len() == recorded.len());
        for (shown, recorded) in shown.into_iter().zip(recorded) {
            assert_eq!(shown.0, recorded.0);
            assert_near(shown.1, recorded.1, 1e-4);
        }
    }
}

/// A game with every feature, which keeps 60 steps, and its hash after each number of steps.
fn played(steps: usize) -> (Rig, Vec<u64>) {
    let mut rig = fairground::fairground();
    rig.insert_resource(PhysicsHistory::new(60));
    let hashes = (0..=steps).map(|step| {
        rig.step(step.min(1));
        rig.physics().hash()
    });
    let hashes = hashes.collect();
    (rig, hashes)
}

/// An app that has the game's functions, but runs none of its systems.
fn spectator() -> Rig {
    let (mut rig, mut game) = (Rig::new(), fairground::empty());
    let mut functions = game
        .world_mut()
        .query::<(&PhysicsId, AnyOf<(&ForceField, &ContactHook)>)>();
    for (&id, (field, hook)) in functions.iter(game.world()) {
        let entity = rig.spawn(id);
        field
            .into_iter()
            .for_each(|it| rig.insert(entity, it.clone()));
        hook.into_iter()
            .for_each(|it| rig.insert(entity, it.clone()));
    }
    rig
}

#[test]
fn in_another_app_each_frame_is_as_it_was_and_steps_on_to_the_next() {
    let (mut game, hashes) = played(110);
    let (recording, mut rig) = (capture(&mut game), spectator());
    let steps = recording.steps().unwrap();
    assert!(*steps.start() <= 51 && *steps.end() == 110, "{steps:?}");
    assert_eq!(recording.open(rig.world_mut()).unwrap().departs_at, None);
    assert_eq!(rig.physics().hash(), hashes[110]);
    // A pause takes in what the game wrote after its last step.
    game.control().pause();
    game.update();
    rig.update();
    assert_eq!(rig.physics().hash(), game.physics().hash());
    assert_eq!(
        rig.world().resource::<PhysicsHistory>().steps(),
        Some(steps.clone())
    );
    for step in steps.rev().skip(1) {
        scrub_to(&mut rig, step);
        assert_eq!(rig.physics().hash(), hashes[step as usize], "step {step}");
        rig.control().step();
        rig.update();
        assert_eq!(
            rig.physics().hash(),
            hashes[step as usize + 1],
            "after {step}"
        );
    }
    assert_eq!(rig.errors(), []);
}

#[test]
fn the_game_goes_on_from_a_recording_as_it_did_itself() {
    let (mut game, _) = played(70);
    let (recording, mut rig) = (capture(&mut game), fairground::empty());
    recording.open(rig.world_mut()).unwrap();
    rig.control().resume();
    for _ in 0..80 {
        game.step(1);
        rig.step(1);
        assert_eq!(rig.physics().hash(), game.physics().hash());
    }
    assert_eq!(
        capture(&mut rig).first_difference(&capture(&mut game)),
        None
    );
}

#[test]
fn without_the_games_functions_the_frames_still_show_the_recorded_motion() {
    let (mut game, _) = played(60);
    let (recording, mut rig) = (capture(&mut game), Rig::new());
    // The wind acts from the first step on.
    assert_eq!(recording.open(rig.world_mut()).unwrap().departs_at, Some(1));
    assert_same_frames(&mut rig, &mut game, &[59, 3, 30, 31, 17, 45]);
}

#[test]
fn a_recording_can_be_continued_from_its_middle_and_recorded_again() {
    let (mut game, _) = played(80);
    let mut rig = spectator();
    capture(&mut game).open(rig.world_mut()).unwrap();
    scrub_to(&mut rig, 40);
    rig.control().step();
    rig.control().continue_from_here();
    rig.step(10);
    let (again, mut other) = (capture(&mut rig), spectator());
    assert_eq!(again.open(other.world_mut()).unwrap().departs_at, None);
    assert_eq!(other.physics().hash(), rig.physics().hash());
    assert_eq!(
        again.first_difference(&capture(&mut game)).unwrap().step,
        42
    );
}

#[test]
fn a_component_that_the_app_lacks_or_has_changed_is_left_out() {
    #[derive(Component, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Health(u32);
    #[derive(Component, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Wounds(Vec<String>);

    let (mut game, mut later) = (Rig::new(), Rig::new());
    game.add_to_snapshots::<Health>("Health");
    later.add_to_snapshots::<Wounds>("Health");
    let cube = game.cube(0.0, 3.0, 0.0);
    game.insert(cube, Health(3));
    game.step(5);
    let recording = capture(&mut game);
    assert_eq!(recording.steps(), None);
    for mut rig in [Rig::new(), later] {
        let opened = recording.open(rig.world_mut()).unwrap();
        assert_eq!(
            rig.position(opened.restored.entity(cube)),
            game.position(cube)
        );
    }
}
