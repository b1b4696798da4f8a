//! Snapshots, history and recordings give the same bits.

use bevy_impetus::PhysicsRecording;

use super::*;

/// A rough sea and a pond. A ball wakes a raft in the pond after about 100 steps, and a stone first gets wet at 85.
fn harbour(mut rig: Rig) -> Rig {
    let waves = Fluid::default().with_wave(Wave::new(0.2, 6.0, Vec3::X));
    sea(&mut rig, waves.with_current(Vec3::Z * 0.3));
    rig.spawn((
        Fluid::default(),
        Collider::cuboid(9.0, 2.0, 9.0),
        at(30.0, 9.0, 0.0),
    ));
    let raft = || Collider::cuboid(2.0, 0.4, 2.0);
    body(&mut rig, raft(), 500.0, at(30.0, 10.0, 0.0));
    body(&mut rig, Collider::sphere(0.2), 900.0, at(30.3, 24.0, 0.0));
    let foam = body(&mut rig, raft(), 10.0, at(0.0, 0.4, 0.0));
    body(
        &mut rig,
        Collider::cuboid(0.5, 0.5, 0.5),
        900.0,
        at(0.2, 0.9, 0.0),
    );
    let buoy = body(&mut rig, Collider::sphere(0.3), 1.0, at(2.0, 0.5, 0.0));
    rig.spawn(DistanceJoint::new(foam, buoy));
    body(&mut rig, Collider::sphere(0.2), 2500.0, at(-9.0, 10.0, 0.0));
    rig
}

fn hashes(rig: &mut Rig, steps: usize) -> Vec<u64> {
    watch(rig, steps as f32 / 60.0, |rig| rig.physics().hash())
}

#[test]
fn a_snapshot_continues_with_the_same_bits_here_and_in_a_fresh_app() {
    let expected = hashes(&mut harbour(Rig::new()), 150);
    let mut rig = harbour(Rig::new());
    for start in (5..=120).step_by(5) {
        rig.step(start - rig.physics().steps() as usize);
        let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
        assert_eq!(hashes(&mut rig, 30), expected[start..start + 30], "{start}");
        let copy = PhysicsSnapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
        let mut fresh = Rig::new();
        fresh.spawn(Name::new("shifts the entities"));
        copy.restore(fresh.world_mut()).unwrap();
        assert_eq!(
            hashes(&mut fresh, 30),
            expected[start..start + 30],
            "{start}"
        );
        snapshot.restore(rig.world_mut()).unwrap();
    }
}

#[test]
fn history_shows_past_waves_and_resumes_with_the_same_bits() {
    let height = |rig: &mut Rig| ask(rig, |it| it.surface_at(Vec3::Y)).unwrap().depth;
    for start in [60, 90, 99, 100, 101, 102, 103] {
        let mut rig = harbour(Rig::with_history());
        rig.step(start);
        let (then, expected) = (height(&mut rig), hashes(&mut rig, 60));
        assert_ne!(height(&mut rig), then);
        rig.control().scrub_to(start as u64);
        rig.update();
        assert_eq!(height(&mut rig), then);
        rig.control().continue_from_here();
        rig.control().resume();
        while rig.physics().steps() < start as u64 + 60 {
            rig.update();
        }
        assert_eq!(rig.physics().hash(), expected[59], "{start}");
    }
}

#[test]
fn a_recording_replays_in_another_app() {
    let mut rig = harbour(Rig::with_history());
    let expected = hashes(&mut rig, 110);
    let bytes = PhysicsRecording::capture(rig.world_mut())
        .unwrap()
        .to_bytes();
    let mut viewer = Rig::with_history();
    let recording = PhysicsRecording::from_bytes(&bytes).unwrap();
    recording.open(viewer.world_mut()).unwrap();
    for step in [20, 105, 70] {
        viewer.control().scrub_to(step);
        viewer.update();
        assert_eq!(viewer.physics().hash(), expected[step as usize - 1]);
    }
}
