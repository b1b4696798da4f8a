//! Snapshots, history and recordings of skinned ragdolls.

use bevy_impetus::PhysicsRecording;

use super::*;

fn scene() -> Rig {
    let mut rig = Rig::with_history();
    let root = rig.spawn(Name::new("scene"));
    PhysicsScene::read("assets/figure.physics.ron")
        .unwrap()
        .spawn(rig.world_mut(), root);
    rig
}

fn hashes(rig: &mut Rig, steps: usize) -> Vec<u64> {
    Vec::from_iter((0..steps).map(|_| {
        rig.step(1);
        rig.physics().hash()
    }))
}

/// Steps on while every figure changes its mode twice.
fn eventful_hashes(rig: &mut Rig) -> Vec<u64> {
    let mut all = hashes(rig, 15);
    for _ in 0..2 {
        let world = rig.world_mut();
        for mut ragdoll in world.query::<&mut SkinnedRagdoll>().iter_mut(world) {
            ragdoll.mode = [Limp, Animated, Powered][ragdoll.mode as usize];
        }
        all.extend(hashes(rig, 15));
    }
    all
}

#[test]
fn a_snapshot_gives_the_same_bits_in_its_own_app_and_through_bytes_in_another() {
    let mut rig = scene();
    rig.step(20);
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    let expected = eventful_hashes(&mut rig);
    for _ in 0..2 {
        snapshot.restore(rig.world_mut()).unwrap();
        assert_eq!(eventful_hashes(&mut rig), expected);
    }
    let mut other = scene();
    other.step(3);
    let snapshot = PhysicsSnapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
    snapshot.restore(other.world_mut()).unwrap();
    assert_eq!(eventful_hashes(&mut other), expected);

    // With no model, the figures hold their last pose.
    let mut empty = Rig::new();
    snapshot.restore(empty.world_mut()).unwrap();
    empty.step(10);
    assert_eq!(empty.diagnostics().bodies, rig.diagnostics().bodies);
    assert_eq!([rig.errors(), other.errors(), empty.errors()].concat(), []);
}

#[test]
fn bones_that_are_posed_in_each_step_give_the_same_bits_at_any_frame_rate() {
    let expected = hashes(&mut scene(), 50);
    for hertz in [23.0, 144.0] {
        let mut rig = scene();
        rig.render_at(hertz);
        rig.step((0.75 * hertz) as usize);
        assert_eq!(
            rig.physics().hash(),
            expected[rig.physics().steps() as usize - 1]
        );
    }
}

#[test]
fn history_shows_and_resumes_the_same_bits_and_a_recording_holds_them() {
    let mut rig = scene();
    let expected = hashes(&mut rig, 60);
    let recording = PhysicsRecording::capture(rig.world_mut()).unwrap();
    for step in [45, 7, 30] {
        rig.control().scrub_to(step);
        rig.update();
        assert_eq!(rig.physics().hash(), expected[step as usize - 1]);
    }
    rig.control().continue_from_here();
    rig.control().resume();
    assert_eq!(hashes(&mut rig, 30), expected[30..]);

    let mut other = Rig::with_history();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("figures");
    recording.write(&file).unwrap();
    let recording = PhysicsRecording::read(file).unwrap();
    recording.open(other.world_mut()).unwrap();
    other.control().scrub_to(40);
    other.update();
    assert_eq!(other.physics().hash(), expected[39]);
}

#[test]
fn a_game_that_seeks_its_animation_back_after_a_restore_gets_the_same_bits() {
    let mut stage = Stage::walking(SkinnedRagdoll::new(Powered));
    let snapshot = PhysicsSnapshot::save(stage.world_mut()).unwrap();
    let player = stage.player().clone();
    let expected = eventful_hashes(&mut stage);
    snapshot.restore(stage.world_mut()).unwrap();
    *stage.player() = player;
    assert_eq!(eventful_hashes(&mut stage), expected);
}

#[test]
fn the_bones_show_the_step_that_is_scrubbed_to() {
    let mut stage = Stage::walking(default());
    stage.init_resource::<PhysicsHistory>();
    stage.step(5);
    let (step, foot) = (
        stage.physics().steps(),
        stage.position(stage.part("LeftFoot").body),
    );
    stage.ragdoll().mode = Limp;
    stage.step(60);
    let fallen = stage.shown("Head");
    stage.control().scrub_to(step);
    stage.step(10);
    assert_near(stage.shown("LeftFoot"), foot, 1e-4);
    assert_eq!(stage.part("Head").mode, Animated);
    stage.control().scrub_to(u64::MAX);
    stage.step(1);
    assert_near(stage.shown("Head"), fallen, 1e-4);
}
