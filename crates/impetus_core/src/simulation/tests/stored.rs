//! States as bytes.

use super::archive::{DecodeError, Kind, ShapeTable, StoredState, decode, encode};
use super::stress_scene::StressScene;
use super::*;
use crate::common::Dice;

pub fn stored(state: &State) -> Vec<u8> {
    let mut shapes = ShapeTable::default();
    let stored = StoredState::of(state, &mut shapes);
    encode(Kind::Snapshot, &shapes, &stored)
}

pub fn read(bytes: &[u8]) -> Result<State, DecodeError> {
    let (shapes, stored) = decode::<StoredState>(Kind::Snapshot, bytes)?;
    stored.into_state(&shapes).map_err(DecodeError::Invalid)
}

fn resume(state: State) -> Simulation {
    Simulation {
        state,
        ..Simulation::default()
    }
}

fn reseal(bytes: &mut [u8]) {
    let (sealed, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(sealed).to_le_bytes();
}

/// With a mesh and a sensor.
fn scene(seed: u64, count: usize) -> StressScene {
    let mut scene = StressScene::new(seed, count, Vec3::new(1.0, 0.7, 1.0));
    let heights = vec![vec![0.1, 0.3, 0.1], vec![0.2, 0.0, 0.3], vec![0.1; 3]];
    let scale = Vec3::new(3.0, 1.0, 3.0);
    scene
        .rig
        .add(thing(ColliderShape::HeightField { heights, scale }).fixed());
    let mut sensor = cube().fixed();
    sensor.filter.is_sensor = true;
    scene.rig.add(sensor);
    scene
}

fn stirred(seed: u64) -> State {
    let mut scene = scene(seed, 10);
    for step in 0..40 {
        if step % 3 == 0 {
            scene.edit();
        }
        scene.rig.step();
    }
    scene.rig.simulation.state
}

#[test]
fn a_state_that_is_read_back_goes_on_bit_for_bit() {
    for seed in 0..3 {
        let (mut kept, mut reread) = (scene(seed, 25), scene(seed, 25));
        for step in 0..120 {
            kept.edit();
            reread.edit();
            if step % 5 == 0 {
                let state = read(&stored(reread.rig.state())).unwrap();
                assert!(state.is_exact());
                assert!(stored(&state) == stored(kept.rig.state()));
                reread.rig.simulation = resume(state);
            }
            kept.rig.step();
            reread.rig.step();
            assert_eq!(reread.rig.state().hash(), kept.rig.state().hash());
        }
    }
}

#[test]
fn a_shared_shape_is_stored_once_and_shared_again() {
    let mut rig = Rig::new();
    let bodies = [0.0, 2.0, 4.0].map(|x| rig.add(cube().at(x, 0.0, 0.0)));
    let solid_of = |state: &State, id| state.colliders[ColliderId(id)].clone().unwrap().solid;
    let mut def = rig.state().colliders[ColliderId(0)].clone().unwrap();
    def.body = bodies[1];
    rig.apply(Command::SetCollider(ColliderId(1), def));
    let bytes = stored(rig.state());
    assert_eq!(bytes.windows(6).filter(|&it| it == b"Cuboid").count(), 2);
    let state = read(&bytes).unwrap();
    assert!(Arc::ptr_eq(&solid_of(&state, 0), &solid_of(&state, 1)));
    assert!(!Arc::ptr_eq(&solid_of(&state, 0), &solid_of(&state, 2)));
}

#[test]
fn a_stored_command_names_its_shape_by_an_index_that_is_checked() {
    let (command, mut shapes) = (cube().collider(BodyId(0)), ShapeTable::default());
    let commands = [&command, &command].map(|it| shapes.store_command(it));
    let bytes = encode(Kind::Recording, &shapes, &commands);
    let (shapes, commands) = decode::<[Command<u32>; 2]>(Kind::Recording, &bytes).unwrap();
    let [a, b] = commands.each_ref().map(|it| match shapes.load_command(it) {
        Ok(Command::SetCollider(_, def)) => def.solid,
        other => panic!("{other:?}"),
    });
    assert!(Arc::ptr_eq(&a, &b));
    assert!(ShapeTable::default().load_command(&commands[0]).is_err());
}

#[test]
fn hooks_and_fields_come_back_unbound_and_can_be_rebound() {
    let hook = Hook::Custom(HookFn::new(|contact| contact.surface_velocity = Vec3::X));
    let fields = vec![Field::new(|sample| Vec3::Z * sample.mass * 6.0)];
    let (mut rig, mut belt) = (Rig::new(), floor());
    belt.hook = Some(hook.clone());
    rig.add(belt);
    rig.add(cube().at(0.0, 0.5, 0.0));
    rig.apply(Command::SetFields(fields.clone()));
    rig.run(0.1);

    let mut state = read(&stored(rig.state())).unwrap();
    assert!(state.placeholder_hooks().eq([ColliderId(0)]));
    assert!(matches!(state.fields(), [field] if field.is_placeholder()));
    state.rebind_hook(ColliderId(0), hook);
    state.rebind_fields(fields);
    let mut copy = resume(state);
    for _ in 0..30 {
        copy.step();
        rig.step();
    }
    assert_eq!(copy.state.hash(), rig.state().hash());
}

#[test]
fn a_shape_is_checked_when_it_is_read() {
    let mut rig = Rig::new();
    rig.add(ball(1.0));
    let mut bytes = stored(rig.state());
    let key = bytes.windows(6).position(|it| it == b"radius").unwrap();
    bytes[key + 7..key + 11].copy_from_slice(&(-1.0_f32).to_be_bytes());
    reseal(&mut bytes);
    assert!(matches!(read(&bytes), Err(DecodeError::Invalid(why)) if why.contains("radius")));
}

/// The state as another release would read it.
fn rebuilt(state: &State) -> State {
    let mut bytes = stored(state);
    let key = bytes.windows(7).position(|it| it == b"release").unwrap();
    bytes[key + 8] = b'x';
    reseal(&mut bytes);
    let state = read(&bytes).unwrap();
    assert!(!state.is_exact());
    state.validate().unwrap();
    state
}

#[test]
fn another_release_leaves_sleepers_where_they_are_until_they_are_disturbed() {
    let mut rig = Rig::sleepy();
    rig.add(floor());
    let stack = [0.5, 1.5, 2.5].map(|y| rig.add(cube().at(0.0, y, 0.0)));
    rig.run(2.0);
    let [hovering, falling] = [5.0, 8.0].map(|x| rig.add(cube().at(x, 5.0, 0.0)));
    rig.apply(Command::Sleep(hovering));
    rig.step();
    let old = rig.state().clone();

    rig.simulation = resume(rebuilt(&old));
    rig.run(0.1);
    for id in stack.into_iter().chain([hovering]) {
        assert!(rig.state().is_asleep(id));
        assert_near(
            rig.position(id),
            old.body(id).pose().position.as_vec3(),
            1e-6,
        );
    }
    assert!(rig.position(falling).y < 4.96);

    // Before the first step, the stack already wakes as one.
    rig.simulation = resume(rebuilt(&old));
    rig.apply(Command::SetLinearVelocity(stack[0], Vec3::Y * 3.0));
    rig.step();
    assert!(stack.iter().all(|&id| rig[id].linear_velocity.y > 0.5));
}

#[test]
fn another_release_keeps_touches_and_requests_to_sleep() {
    let (mut rig, mut leaving) = (Rig::weightless(), ball(0.5).at(0.0, 0.4999, 0.0));
    leaving.filter.reports = true;
    rig.add(floor());
    let leaving = rig.add(leaving.moving(Vec3::Y * 0.01));
    rig.run(0.1);
    assert!(rig.position(leaving).y > 0.5005);
    rig.apply(Command::Sleep(leaving));
    rig.simulation = resume(rebuilt(rig.state()));
    rig.step();
    assert_eq!(rig.state().touches().len(), 1);
    assert!(rig.state().is_asleep(leaving));
}

#[test]
fn another_release_reads_every_body_collider_and_joint() {
    let old = stirred(1);
    let new = rebuilt(&old);
    assert!(new.live_bodies.is(old.live_bodies.iter()));
    for id in old.live_bodies.iter() {
        let (new, old) = (new.body(id), old.body(id));
        assert!(new.pose().position.distance(old.pose().position) < 1e-5);
        assert_eq!((new.def, new.mass), (old.def, old.mass));
        assert_eq!(new.linear_velocity, old.linear_velocity);
    }
    assert_eq!(new.live_parts.len(), old.live_parts.len());
    assert!(old.live_joints.len() > 0 && new.joints.slots() == old.joints.slots());
}

#[test]
fn cut_damaged_and_foreign_bytes_are_told_apart() {
    let bytes = stored(&stirred(0));
    for length in (0..40).chain((40..bytes.len()).rev().step_by(97)) {
        let cut = read(&bytes[..length]).err();
        assert_eq!(cut, Some(DecodeError::CutShort { length }));
    }
    for place in (20..bytes.len()).step_by(101) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 4;
        assert_eq!(read(&damaged).err(), Some(DecodeError::Damaged));
    }
    let expected = "recording";
    let foreign = decode::<StoredState>(Kind::Recording, &bytes).err();
    assert_eq!(foreign, Some(DecodeError::WrongKind { expected }));
    let mut newer = bytes;
    newer[8] = 9;
    reseal(&mut newer);
    assert_eq!(read(&newer).err(), Some(DecodeError::TooNew { version: 9 }));
    newer[8] = 0;
    reseal(&mut newer);
    assert!(matches!(read(&newer), Err(DecodeError::Invalid(_))));
}

#[test]
fn two_contacts_of_a_body_in_one_colour_are_not_taken_in() {
    let mut rig = Rig::new();
    rig.add(floor());
    rig.add(cube().at(0.0, 0.5, 0.0));
    rig.add(cube().at(0.0, 1.5, 0.0));
    rig.run(0.1);
    let state = &mut rig.simulation.state;
    for id in state.touching_pairs.iter() {
        state.pairs[id].colour = Some(0);
    }
    assert!(state.validate().unwrap_err().contains("colour 0 twice"));
    let state = read(&stored(state)).unwrap();
    assert!(!state.is_exact());
    state.validate().unwrap();
}

/// `IMPETUS_FUZZ` sets the number of rounds.
#[test]
fn mutated_bytes_with_a_right_checksum_are_refused_or_can_be_stepped() {
    let rounds = std::env::var("IMPETUS_FUZZ").map_or(200, |it| it.parse().unwrap());
    let samples = [0, 1, 2].map(|seed| stored(&stirred(seed)));
    let (mut refused, mut exact) = (0, 0);
    for round in 0..rounds {
        let (mut dice, mut bytes) = (Dice(round), samples[round as usize % 3].clone());
        for _ in 0..=dice.below(3) {
            let place = 20 + dice.below(bytes.len() - 28);
            let floats = [f32::NAN, f32::INFINITY, f32::MAX, -1e30, 1e-40, 0.0, -1.0];
            match (bytes[place], dice.below(2)) {
                // MessagePack's mark of a float.
                (0xca, _) => bytes[place + 1..place + 5]
                    .copy_from_slice(&floats[dice.below(7)].to_be_bytes()),
                (_, 0) => bytes[place] ^= 1 << dice.below(8),
                _ => bytes[place] = dice.below(256) as u8,
            }
        }
        reseal(&mut bytes);
        let Ok(state) = read(&bytes) else {
            refused += 1;
            continue;
        };
        exact += u64::from(state.is_exact());
        let mut simulation = resume(state);
        let steps = std::panic::AssertUnwindSafe(|| (0..4).for_each(|_| simulation.step()));
        assert!(std::panic::catch_unwind(steps).is_ok(), "round {round}");
    }
    assert!(refused > rounds / 20 && exact > rounds / 20);
}
