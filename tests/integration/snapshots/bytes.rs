//! What bytes cannot hold, and bytes that are not right.

use bevy_impetus::{DecodeError, PhysicsRecording};
use serde::{Deserialize, Serialize};

use bevy_impetus::SnapshotError;

use super::*;

fn small_scene() -> Rig {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.insert(
        cube,
        (CollisionEventsEnabled, ConstantForce::new(1.0, 0.0, 0.0)),
    );
    let ball = rig.ball(0.3, vec3(0.0, 2.0, 0.0), Vec3::X);
    rig.insert(floor, ContactHook::conveyor(Vec3::Z));
    rig.spawn(DistanceJoint::new(cube, ball));
    rig.step(5);
    rig
}

#[test]
fn a_function_that_the_app_does_not_supply_is_reported_by_name() {
    let mut host = Rig::new();
    let floor = host.floor();
    host.insert(
        floor,
        (
            Name::new("trapdoor"),
            ContactHook::new(|it| it.keep = false),
        ),
    );
    host.spawn((
        Name::new("updraught"),
        ForceField::new(|it| Vec3::Y * it.mass),
    ));
    let cube = host.cube(0.0, 1.0, 0.0);
    host.step(1);

    let mut joiner = Rig::new();
    let cube = joiner.restore(&through_bytes(&host.save())).entity(cube);
    joiner.step(60);
    let mut errors = Vec::from_iter(joiner.errors().iter().map(PhysicsError::to_string));
    errors.sort();
    assert_eq!(errors.len(), 2);
    assert!(errors[0].contains("trapdoor") && errors[0].contains("ContactHook"));
    assert!(errors[1].contains("updraught") && errors[1].contains("ForceField"));
    assert_close(joiner.position(cube).y, 0.5, 0.01);
}

#[test]
fn a_snapshot_in_memory_brings_its_functions_to_another_app() {
    let mut host = small_scene();
    host.spawn(ForceField::new(|it| Vec3::Y * it.mass));
    host.step(1);
    let mut other = Rig::new();
    other.restore(&host.save());
    assert_same(&other.trace(30), &host.trace(30));
    assert_eq!(other.errors(), []);
}

#[test]
fn a_component_that_the_app_cannot_read_is_refused_before_any_change() {
    #[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
    struct Score(u32);
    #[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
    struct Motto(String);

    let mut host = small_scene();
    host.add_to_snapshots::<Score>("Score");
    host.spawn(Score(3));
    let snapshot = through_bytes(&host.save());

    let mut joiner = Rig::new();
    let own = joiner.cube(0.0, 0.0, 0.0);
    joiner.add_to_snapshots::<Motto>("Score");
    let refusal = snapshot.restore(joiner.world_mut()).unwrap_err();
    assert!(matches!(refusal, SnapshotError::UnreadableComponent(name, _) if name == "Score"));
    assert!(joiner.exists(own));
}

#[test]
fn a_games_component_may_have_the_name_of_one_of_ours() {
    #[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
    struct Mood(u32);

    let mut rig = Rig::new();
    rig.add_to_snapshots::<Mood>("CharacterState");
    let hero = rig.spawn(Mood(1));
    let snapshot = rig.save();
    rig.insert(hero, Mood(2));
    rig.restore(&snapshot);
    assert_eq!(rig.get::<Mood>(hero).0, 1);
}

#[test]
fn a_component_that_cannot_be_written_fails_a_save_but_not_a_recording() {
    #[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
    enum Door {
        Shut,
        #[serde(skip)]
        Opening,
    }

    let (mut host, mut joiner) = (small_scene(), Rig::new());
    host.add_to_snapshots::<Door>("Door");
    joiner.add_to_snapshots::<Door>("Door");
    let doors = [Door::Shut, Door::Opening].map(|door| host.spawn((door, Collider::default())));
    let refusal = host.save().to_bytes().unwrap_err();
    assert!(matches!(refusal, SnapshotError::UnwritableComponent(name, _) if name == "Door"));
    assert!(serde_json::to_string(&host.save()).is_err());

    let bytes = PhysicsRecording::capture(host.world_mut())
        .unwrap()
        .to_bytes();
    let recording = PhysicsRecording::from_bytes(&bytes).unwrap();
    let restored = recording.open(joiner.world_mut()).unwrap().restored;
    let [shut, opening] = doors.map(|door| joiner.world().entity(restored.entity(door)));
    assert!(shut.contains::<Door>() && opening.contains::<Collider>());
    assert!(!opening.contains::<Door>());
}

#[test]
fn a_world_with_faults_is_read_back_with_them() {
    let mut host = small_scene();
    let wrap = |inner| Collider::compound([(Vec3::X, Quat::IDENTITY, inner)]);
    let too_deep = host.spawn((0..40).fold(Collider::default(), |it, _| wrap(it)));
    host.step(1);
    host.insert_resource(Time::<Fixed>::from_seconds(5.0));
    let mut joiner = Rig::new();
    let too_deep = joiner
        .restore(&through_bytes(&host.save()))
        .entity(too_deep);
    assert!(joiner.get::<Collider>(too_deep).error().is_some());
}

/// Replaces the small number under a name, and makes the checksum right again.
fn with_the_greatest(name: &[u8], bytes: &[u8]) -> Vec<u8> {
    let start = bytes.windows(name.len()).position(|it| it == name).unwrap();
    let (before, after) = bytes[..bytes.len() - 4].split_at(start + name.len());
    let mut bytes = [before, b"\xcf", &[0xff; 8], &after[1..]].concat();
    let length = bytes.len() as u64 - 20;
    bytes[12..20].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_count_that_would_overflow_is_refused() {
    let sound = small_scene().save().to_bytes().unwrap();
    for name in [&b"\xa5steps"[..], b"\xa6serial"] {
        let outcome = PhysicsSnapshot::from_bytes(&with_the_greatest(name, &sound));
        assert!(matches!(outcome, Err(DecodeError::Invalid(why)) if why.contains("too high")));
    }
}

#[test]
fn a_rope_that_is_read_with_a_bad_length_is_not_wound() {
    let mut rig = Rig::new();
    let rope = Rope::new(Vec3::ZERO, Vec3::X, 2.0).with_segments(3);
    let root = rope.spawn(&mut rig.world_mut().commands(), RopeWinch::new(0.0, 1.0));
    rig.step(2);
    let mut stored = serde_json::to_value(rig.get::<SpawnedRope>(root)).unwrap();
    stored["segment_length"] = 0.into();
    rig.insert(root, SpawnedRope::deserialize(stored).unwrap());
    rig.step(2);
    assert_eq!(rig.get::<SpawnedRope>(root).segments().len(), 3);
}

#[test]
fn a_snapshot_travels_inside_any_serde_format() {
    let mut host = small_scene();
    let json = serde_json::to_string(&host.save()).unwrap();
    let mut joiner = Rig::new();
    joiner.restore(&serde_json::from_str(&json).unwrap());
    assert_same(&joiner.trace(30), &host.trace(30));
}

#[test]
fn cut_or_damaged_bytes_are_refused() {
    let mut bytes = small_scene().save().to_bytes().unwrap();
    let read = |bytes: &[u8]| PhysicsSnapshot::from_bytes(bytes).unwrap_err();
    for length in (0..bytes.len()).step_by(97) {
        assert_eq!(read(&bytes[..length]), DecodeError::CutShort { length });
    }
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    assert_eq!(read(&bytes), DecodeError::Damaged);
}

/// As if a faulty program had written them, so the checksum is no help.
#[test]
fn wrong_content_under_a_right_checksum_is_refused_or_runs() {
    let sound = small_scene().save().to_bytes().unwrap();
    let (mut dice, mut joiner, mut refused) = (Dice(1), Rig::new(), 0);
    for _ in 0..1500 {
        let mut bytes = sound[..sound.len() - 4].to_vec();
        let place = 20 + dice.below(bytes.len() - 20);
        bytes[place] = [0, 1, 2, 0xc0, 0xc3, 0xff, bytes[place] ^ 1][dice.below(7)];
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        match PhysicsSnapshot::from_bytes(&bytes) {
            Ok(snapshot) => {
                joiner.restore(&snapshot);
                joiner.step(2);
                assert_eq!(joiner.physics().validate(), Ok(()), "byte {place}");
            }
            Err(error) => refused += usize::from(matches!(error, DecodeError::Invalid(_))),
        }
    }
    assert!((100..1400).contains(&refused), "{refused}");
}
