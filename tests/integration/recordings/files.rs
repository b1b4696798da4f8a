//! The format: what an earlier release wrote, and what is damaged.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy_impetus::DecodeError;

use bevy_impetus::{ColliderShape, PhysicsRecording};

use super::*;

const SAMPLE: &str = "tests/data/version-1.impetus";

/// The medley for 12 steps, with a character and a rope. A ball comes, is pushed, and goes; and
/// another is thrown after the sixth step.
fn make_sample() -> PhysicsRecording {
    let mut rig = Rig::new();
    let scene = PhysicsScene::read("tests/data/medley.physics.ron").unwrap();
    let root = rig.spawn(());
    scene.spawn(rig.world_mut(), root);
    rig.spawn((CharacterController::default(), at(20.0, 0.0, 0.0)));
    let load = rig.ball(0.2, vec3(30.0, 2.0, 0.0), Vec3::ZERO);
    let rope = Rope::new(vec3(30.0, 4.0, 0.0), RopeEnd::Body(load, Vec3::ZERO), 2.0);
    (rope.with_segments(2)).spawn(&mut rig.world_mut().commands(), RopeWinch::new(1.0, 0.5));
    rig.step(1);
    rig.insert_resource(PhysicsHistory::default());
    let brief = rig.ball(0.1, Vec3::Y * 50.0, Vec3::ZERO);
    let tether = rig.spawn(DistanceJoint::new(brief, load));
    rig.push(brief, |it| it.apply_force(Vec3::X));
    rig.step(2);
    rig.insert(brief, (Mass(2.0), Position(Vec3::Y * 49.0), Sleeping));
    rig.step(3);
    [tether, brief]
        .into_iter()
        .for_each(|it| rig.entity(it).despawn());
    let thrown = rig.ball(0.5, Vec3::Y * 100.0, Vec3::X * 3.0);
    rig.insert(thrown, (PhysicsId(1), GravityScale(0.0)));
    rig.step(6);
    capture(&mut rig)
}

#[test]
fn the_sample_opens_whole() {
    let (recording, mut rig) = (PhysicsRecording::read(SAMPLE).unwrap(), Rig::new());
    assert_eq!(recording.steps(), Some(2..=12));
    recording.open(rig.world_mut()).unwrap();
    let mut named = rig.world_mut().query::<(&Name, &Collider)>();
    let shape_of = |wanted: &str| named.iter(rig.world()).find(|it| it.0.as_str() == wanted);
    let hammer = { shape_of }("hammer").unwrap().1.shape();
    assert!(matches!(hammer, ColliderShape::Compound { parts } if parts.len() == 2));
    for step in 2..12 {
        scrub_to(&mut rig, step);
        let flown = (step > 6).then(|| vec3(3.0 * DT * (step - 6) as f32, 100.0, 0.0));
        let shown = positions(&mut rig);
        assert_eq!(shown.len(), flown.iter().len());
        (shown.into_iter().zip(flown)).for_each(|((_, shown), it)| assert_near(shown, it, 1e-4));
    }
    rig.control().resume();
    rig.step(1);
    // The medley's, the character, the load, the rope's anchor and two segments, and the ball.
    assert_eq!(
        (rig.diagnostics().bodies, rig.diagnostics().joints),
        (31, 8)
    );
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_bad_file_is_named_with_what_is_wrong() {
    let (folder, good) = (tempfile::tempdir().unwrap(), std::fs::read(SAMPLE).unwrap());
    let path = folder.path().join("bad.impetus");
    let missing = PhysicsRecording::read(&path).unwrap_err();
    assert!(missing.to_string().contains("bad.impetus: cannot read it"));
    let mut damaged = good.clone();
    damaged[5000] ^= 1;
    let snapshot = PhysicsSnapshot::save(Rig::new().world_mut()).unwrap();
    for (bytes, problem) in [
        (&good[..5000], "it is cut short: it ends after 5000 bytes"),
        (&[], "it is cut short: it ends after 0 bytes"),
        (&damaged, "it is damaged: its checksum is wrong"),
        (b"(bodies: [])", "it is not a physics recording"),
        (
            &snapshot.to_bytes().unwrap(),
            "it is not a physics recording",
        ),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let error = PhysicsRecording::read(&path).unwrap_err();
        assert_eq!(error.to_string(), format!("{}: {problem}", path.display()));
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.impetus");
    std::fs::copy(SAMPLE, &path).unwrap();
    // Lengthened with a hole, which takes no room on most disks.
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_len((2 << 30) + 1).unwrap();
    let error = PhysicsRecording::read(&path).unwrap_err();
    let problem = "it is too large: a recording may hold at most 2 GiB";
    assert_eq!(error.to_string(), format!("{}: {problem}", path.display()));
}

#[test]
fn writing_replaces_a_file_whole_and_leaves_nothing_else() {
    let (folder, recording) = (tempfile::tempdir().unwrap(), capture(&mut Rig::new()));
    let [path, twin] = ["run", "twin"].map(|name| folder.path().join(name));
    std::fs::write(&path, "old").unwrap();
    // A link shares the old file's bytes, and would show a write into them.
    std::fs::hard_link(&path, &twin).unwrap();
    recording.write(&path).unwrap();
    assert!(PhysicsRecording::read(&path).is_ok());
    assert_eq!(std::fs::read(&twin).unwrap(), b"old");
    assert!(recording.write(folder.path()).is_err());
    assert!(
        recording
            .write(folder.path().join("no folder/run"))
            .is_err()
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

/// Makes the checksums right: those of the containers within, and then the whole's.
fn reseal(bytes: &mut [u8]) {
    let starts = (0..bytes.len() - 20).filter(|&place| bytes[place..].starts_with(b"IMPETUS"));
    for start in Vec::from_iter(starts).into_iter().rev() {
        let length = u32::from_le_bytes(*bytes[start + 12..].first_chunk().unwrap());
        let container = bytes[start..].get_mut(..length as usize + 24);
        if let Some((sealed, checksum)) = container.and_then(|it| it.split_last_chunk_mut()) {
            *checksum = crc32fast::hash(sealed).to_le_bytes();
        }
    }
}

#[test]
fn another_release_shows_every_recorded_frame() {
    let (mut game, _) = played(100);
    let mut bytes = capture(&mut game).to_bytes();
    for place in 0..bytes.len() {
        if bytes[place..].starts_with(b"\xa7release") {
            bytes[place + 9] = b'x';
        }
    }
    reseal(&mut bytes);
    let (recording, mut rig) = (PhysicsRecording::from_bytes(&bytes).unwrap(), spectator());
    // It has none of the first state's contacts.
    let first = recording.steps().map(|steps| *steps.start());
    assert_eq!(recording.open(rig.world_mut()).unwrap().departs_at, first);
    assert_same_frames(&mut rig, &mut game, &[99, 45, 70]);
    rig.control().resume();
    rig.step(5);
    assert_eq!(rig.physics().validate(), Ok(()));
}

#[test]
fn huge_lengths_and_endless_nesting_are_refused() {
    let unknown_field = b"\x90\x81\xa1?";
    for content in [
        // In MessagePack: a list, bytes and a text of four billion, and lists in lists.
        b"\xdd\xff\xff\xff\xff".to_vec(),
        [&unknown_field[..], b"\xc6\xff\xff\xff\xff"].concat(),
        [&unknown_field[..], b"\xdb\xff\xff\xff\xff"].concat(),
        [&unknown_field[..], &[0x91; 100_000]].concat(),
        [
            &b"\x91"[..],
            &b"\x81\xa8Compound\x91\x91\x93\x93\0\0\0\x94\0\0\0\x01".repeat(10_000),
        ]
        .concat(),
    ] {
        let length = (content.len() as u64).to_le_bytes();
        for version in [1, 2].map(u32::to_le_bytes) {
            let mut bytes = [&b"IMPETUSR"[..], &version, &length, &content, &[0; 4]].concat();
            reseal(&mut bytes);
            let outcome = PhysicsRecording::from_bytes(&bytes);
            assert!(matches!(outcome, Err(DecodeError::Invalid(_))));
        }
    }
}

#[test]
fn the_most_deeply_nested_compound_is_read_back() {
    let wrap = |inner| Collider::compound([(Vec3::X, Quat::IDENTITY, inner)]);
    let deepest = (0..16).fold(
        Collider::heightfield(vec![vec![0.0; 2]; 2], Vec3::ONE),
        |it, _| wrap(it),
    );
    assert!(deepest.error().is_none() && wrap(deepest.clone()).error().is_some());
    let mut rig = Rig::new();
    rig.insert_resource(PhysicsHistory::default());
    rig.spawn(deepest);
    rig.step(1);
    assert_eq!(capture(&mut rig).steps(), Some(1..=1));
}

fn mutate(bytes: &mut [u8], dice: &mut Dice) {
    const FLOATS: [f32; 7] = [f32::NAN, f32::INFINITY, f32::MAX, -1e30, 1e-40, 0.0, -1.0];

    // A field's name only ever gets the file refused, so the bytes that are no letters are favoured.
    let mut places = std::iter::repeat_with(|| 20 + dice.below(bytes.len() - 28));
    let first = places.next().unwrap();
    let place = places
        .take(3)
        .find(|&it| !bytes[it].is_ascii_alphabetic())
        .unwrap_or(first);
    match (bytes[place], dice.below(3)) {
        // MessagePack's mark of a float.
        (0xca, _) => {
            bytes[place + 1..place + 5].copy_from_slice(&FLOATS[dice.below(7)].to_be_bytes())
        }
        (_, 0) => bytes[place] ^= 1 << dice.below(8),
        (_, 1) => bytes[place] = dice.below(40) as u8,
        _ => bytes[place] = dice.below(256) as u8,
    }
}

/// Does all that the debugger can with it.
fn exercise(recording: &PhysicsRecording, original: &PhysicsRecording) {
    recording.first_difference(original);
    let mut rig = Rig::new();
    if recording.open(rig.world_mut()).is_ok() {
        rig.control().scrub_to(4);
        rig.control().step();
        rig.update();
        rig.control().continue_from_here();
        rig.step(2);
    }
}

#[test]
fn mutated_bytes_are_refused_or_can_be_opened() {
    fuzz(make_sample().to_bytes());
}

#[test]
fn mutated_bytes_of_version_1_are_refused_or_can_be_opened() {
    fuzz(std::fs::read(SAMPLE).unwrap());
}

/// `IMPETUS_FUZZ=FROM..TO` chooses other seeds.
fn fuzz(good: Vec<u8>) {
    let seeds = std::env::var("IMPETUS_FUZZ").unwrap_or("0..60".into());
    let (from, to) = seeds.split_once("..").unwrap();
    let original = PhysicsRecording::from_bytes(&good).unwrap();
    let (mut opened, mut failed) = (0, Vec::new());
    for seed in from.parse::<u64>().unwrap()..to.parse().unwrap() {
        let mut dice = Dice(seed);
        let mut bytes = good.clone();
        (0..=seed % 2).for_each(|_| mutate(&mut bytes, &mut dice));
        let unsealed = PhysicsRecording::from_bytes(&bytes).err();
        assert_eq!(unsealed, (bytes != good).then_some(DecodeError::Damaged));
        reseal(&mut bytes);
        let attempt = AssertUnwindSafe(|| {
            PhysicsRecording::from_bytes(&bytes).map(|it| exercise(&it, &original))
        });
        match catch_unwind(attempt) {
            Ok(outcome) => opened += usize::from(outcome.is_ok()),
            Err(_) => failed.push(seed),
        }
    }
    assert!(
        opened > 0 && failed.is_empty(),
        "these seeds panic: {failed:?}"
    );
}
