//! What follows a restore is what followed the save.

use super::fairground::{empty, fairground};
use super::*;

const STEPS: usize = 400;
const REPLAYED: usize = 200;

/// The run that nothing disturbs, and the steps to go back to: some at random, and some with impacts.
fn original() -> (Vec<Sight>, Vec<usize>) {
    let mut rig = fairground();
    let (mut sights, mut impacts, mut slept) = (Vec::new(), Vec::new(), false);
    for step in 1..=STEPS {
        sights.extend(rig.trace(1));
        impacts.extend((rig.diagnostics().impacts > 0).then_some(step));
        let world = rig.world_mut();
        slept |= world.query::<&Sleeping>().iter(world).next().is_some();
    }
    assert_eq!(rig.errors(), []);
    let events = Vec::from_iter(sights.iter().flat_map(|sight| &sight.events));
    for kind in ["start", "end", "break"] {
        assert!(events.iter().any(|event| event.starts_with(kind)), "{kind}");
    }
    assert!(slept && impacts.len() >= 3 && impacts[2] < STEPS - REPLAYED);

    let mut dice = Dice(7);
    let at_random = (0..3).map(|_| dice.below(STEPS - REPLAYED));
    let around_impacts = [impacts[0] - 1, impacts[2]];
    (sights, at_random.chain(around_impacts).chain([0]).collect())
}

/// A run that saves before every step, and the snapshots.
fn saving_run(expected: &[Sight]) -> (Rig, Vec<PhysicsSnapshot>) {
    let (mut rig, mut snapshots) = (fairground(), Vec::new());
    for sight in expected.chunks(1) {
        snapshots.push(rig.save());
        assert_same(&rig.trace(1), sight);
    }
    (rig, snapshots)
}

#[test]
fn every_feature_goes_on_as_it_did_in_the_same_app() {
    let (expected, starts) = original();
    let (mut rig, snapshots) = saving_run(&expected);
    for start in starts {
        rig.restore(&snapshots[start]);
        assert_same(&rig.trace(REPLAYED), &expected[start..][..REPLAYED]);
    }
    assert_eq!(rig.errors(), []);
}

#[test]
fn every_feature_goes_on_as_it_did_in_a_fresh_app() {
    let (expected, starts) = original();
    let (_, snapshots) = saving_run(&expected[..STEPS - REPLAYED]);
    for start in starts {
        let mut joiner = empty();
        (0..start).for_each(|_| _ = joiner.spawn(()));
        joiner.insert_resource(Time::<Fixed>::from_hz(50.0));
        joiner.restore(&through_bytes(&snapshots[start]));
        assert_same(&joiner.trace(REPLAYED), &expected[start..][..REPLAYED]);
        assert_eq!(joiner.errors(), []);
    }
}

#[test]
fn a_run_that_rolls_back_in_every_step_is_the_run_that_never_does() {
    let expected = fairground().trace(150);
    let (mut rig, mut dice) = (fairground(), Dice(3));
    let mut snapshots = Vec::new();
    for goal in 1..=expected.len() {
        snapshots.truncate(
            goal.saturating_sub(dice.below(6))
                .max(1)
                .min(snapshots.len()),
        );
        if let Some(snapshot) = snapshots.pop() {
            // Now and then the app is treated as a stranger, whose entities must be found anew.
            let is_abroad = goal.is_multiple_of(29);
            let read = is_abroad.then(|| through_bytes(&snapshot));
            rig.restore(read.as_ref().unwrap_or(&snapshot));
        }
        while snapshots.len() < goal {
            snapshots.push(rig.save());
            assert_same(&rig.trace(1), &expected[snapshots.len() - 1..][..1]);
        }
    }
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_pusher_in_crates_goes_on_as_it_did_whatever_came_and_went() {
    let mut rig = Rig::new();
    rig.floor();
    let crates = Vec::from_iter((0..27).map(|index| {
        let cube = rig.cube(
            (index % 3) as f32,
            0.5 + (index / 9) as f32,
            (index / 3 % 3) as f32,
        );
        rig.insert(cube, (PhysicsId(index), CollisionEventsEnabled));
        cube
    }));
    let wall = (RigidBody::Kinematic, Collider::cuboid(0.5, 3.0, 4.0));
    rig.spawn((wall, at(-4.0, 1.5, 1.0), LinearVelocity(Vec3::X * 2.0)));
    rig.step(90);
    let snapshot = rig.save();
    let expected = rig.trace(270);
    assert!(expected.iter().any(|sight| !sight.events.is_empty()));
    assert!(rig.position(crates[0]).x > 5.0);

    rig.restore(&snapshot);
    assert_same(&rig.trace(270), &expected);

    rig.restore(&snapshot);
    for round in 0..5 {
        rig.entity(crates[5 * round]).despawn();
        rig.cube(4.0, 5.0, 1.0);
        rig.step(20);
    }
    rig.restore(&snapshot);
    assert_same(&rig.trace(270), &expected);
}

#[test]
fn a_game_can_tell_replayed_events_from_new_ones() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    rig.insert(floor, CollisionEventsEnabled);
    let [first, second] = [0.0, 5.0].map(|x| rig.cube(x, 1.0, 0.0));
    let weight = rig.cube(10.0, 5.0, 0.0);
    rig.spawn(DistanceJoint::new(floor, weight).with_break_force(1.0));
    let snapshot = rig.save();
    let run = |rig: &mut Rig| {
        rig.step(40);
        let starts = rig.messages::<CollisionStart>().into_iter();
        let starts = Vec::from_iter(starts.map(|it| (it.collider2, it.step, it.is_replayed)));
        (starts, rig.messages::<JointBroken>()[0].is_replayed)
    };
    let (starts, is_replayed) = run(&mut rig);
    // Half a metre takes 0.32 s.
    let step = starts[0].1;
    assert!((19..=21).contains(&step));
    assert_eq!(starts, [(first, step, false), (second, step, false)]);
    assert!(!is_replayed);

    rig.restore(&snapshot);
    rig.insert(second, at(5.0, 2.0, 0.0));
    let (starts, is_replayed) = run(&mut rig);
    assert_eq!(starts[0], (first, step, true));
    assert!(matches!(starts[1], (it, later, false) if it == second && later > step));
    assert!(is_replayed);
}

#[test]
fn saving_and_restoring_between_drawn_frames_changes_no_bit() {
    let run = |meddles: bool| {
        let mut rig = Rig::new();
        rig.floor();
        let cube = rig.cube(0.0, 3.0, 0.0);
        rig.insert(cube, AngularVelocity(Vec3::ONE));
        rig.step(1);
        rig.render_at(144.0);
        for _ in 0..200 {
            rig.step(1);
            if meddles {
                let drawn = *rig.get::<Transform>(cube);
                let snapshot = rig.save();
                assert_eq!(*rig.get::<Transform>(cube), drawn);
                rig.restore(&snapshot);
                assert_eq!(rig.get::<Transform>(cube).translation, rig.position(cube));
            }
        }
        (rig.physics().steps(), rig.physics().hash())
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn the_live_state_is_saved_while_the_past_is_shown_and_history_starts_anew() {
    let mut rig = Rig::with_history();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(40);
    let (live, height) = (rig.physics().hash(), rig.position(cube).y);
    rig.control().scrub_to(10);
    rig.step(1);
    let shown = rig.position(cube);
    let snapshot = rig.save();
    assert_eq!((snapshot.steps(), snapshot.hash()), (40, live));
    assert_eq!((rig.physics().steps(), rig.position(cube)), (10, shown));

    rig.restore(&snapshot);
    assert!(rig.physics().is_live());
    assert_eq!(rig.position(cube).y, height);
    rig.control().resume();
    rig.step(5);
    let history = rig.world().resource::<PhysicsHistory>();
    assert_eq!(history.steps(), Some(41..=45));
}
