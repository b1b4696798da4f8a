//! Snapshots, history and recordings of a separate world.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{PhysicsRecording, Restored};

use crate::support::Rig;

/// An arena in which two joined cubes tumble.
fn busy_arena(rig: &mut Rig) -> (Entity, Entity) {
    let arena = rig.add_world();
    let cubes = [0.0, 1.5].map(|x| rig.cube_in(arena, x, 1.0 + x, 0.3 * x));
    rig.insert(cubes[0], (PhysicsId(1), AngularVelocity(Vec3::ONE)));
    rig.spawn(DistanceJoint::new(cubes[0], cubes[1]));
    rig.own::<Gravity>(arena).y = -5.0;
    (arena, cubes[0])
}

fn save(rig: &mut Rig, id: impl Into<WorldId>) -> PhysicsSnapshot {
    with_world(rig.world_mut(), id, PhysicsSnapshot::save)
        .unwrap()
        .unwrap()
}

fn restore(rig: &mut Rig, id: impl Into<WorldId>, snapshot: &PhysicsSnapshot) -> Restored {
    with_world(rig.world_mut(), id, |it| snapshot.restore(it))
        .unwrap()
        .unwrap()
}

#[test]
fn a_snapshot_of_one_world_continues_in_any_other() {
    let mut rig = Rig::new();
    let (arena, cube) = busy_arena(&mut rig);
    rig.step(20);
    let snapshot = save(&mut rig, arena);
    let read = PhysicsSnapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
    let copies = [
        rig.spawn(SeparateWorld).into(),
        rig.add_world().into(),
        WorldId::Main,
    ];
    for (id, snapshot) in copies.into_iter().zip([&snapshot, &read, &read]) {
        let twin = restore(&mut rig, id, snapshot).entity(cube);
        assert_eq!(
            (
                WorldId::of(rig.world(), twin),
                WorldId::of(rig.world(), cube)
            ),
            (id, arena.into())
        );
    }
    rig.step(40);
    assert_eq!(copies.map(|it| rig.hash_of(it)), [rig.hash_of(arena); 3]);
    assert_eq!(rig.errors(), []);
}

#[test]
fn restoring_the_main_world_leaves_the_others_alone() {
    let mut rig = Rig::new();
    rig.cube(0.0, 0.0, 0.0);
    let snapshot = save(&mut rig, WorldId::Main);
    let (arena, cube) = busy_arena(&mut rig);
    rig.step(20);
    rig.get_mut::<LinearVelocity>(cube).y = 30.0;
    let hash = rig.hash_of(arena);
    let read = PhysicsSnapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
    for snapshot in [snapshot, read] {
        assert!(
            restore(&mut rig, WorldId::Main, &snapshot)
                .despawned
                .is_empty()
        );
    }
    assert_eq!(rig.hash_of(arena), hash);
    rig.step(1);
    assert!(rig.velocity(cube).y > 10.0);
}

#[test]
fn a_restore_brings_back_a_body_that_has_left() {
    let mut rig = Rig::new();
    let (arena, cube) = busy_arena(&mut rig);
    let other = rig.add_world();
    rig.step(10);
    let snapshot = save(&mut rig, arena);
    rig.step(30);
    let hash = rig.hash_of(arena);
    rig.insert(cube, ChildOf(other));
    rig.step(10);
    restore(&mut rig, arena, &snapshot);
    rig.step(30);
    assert_eq!((rig.hash_of(arena), rig.bodies_in(other)), (hash, 1));
}

#[test]
fn one_world_is_scrubbed_and_recorded_while_the_others_run() {
    let mut rig = Rig::new();
    let (arena, cube) = busy_arena(&mut rig);
    rig.insert(arena, PerWorld(PhysicsHistory::default()));
    rig.step(10);
    let early = rig.position(cube);
    rig.step(20);
    let hash = rig.hash_of(arena);
    rig.own::<PhysicsControl>(arena).scrub_to(10);
    rig.step(5);
    assert_eq!((rig.position(cube), rig.physics().steps()), (early, 35));
    assert!(!rig.world().contains_resource::<PhysicsHistory>());

    let recording = with_world(rig.world_mut(), arena, PhysicsRecording::capture)
        .unwrap()
        .unwrap();
    let mut other = Rig::new();
    let opened = PhysicsRecording::from_bytes(&recording.to_bytes())
        .unwrap()
        .open(other.world_mut());
    assert_eq!(
        (opened.unwrap().departs_at, other.physics().hash()),
        (None, hash)
    );
}
