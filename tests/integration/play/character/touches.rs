//! Collision events, `Collisions` and the list of hits.

use std::collections::BTreeSet;

use super::*;

#[test]
fn what_it_walks_into_starts_once_and_ends_once() {
    for kind in [RigidBody::Static, RigidBody::Kinematic, RigidBody::Dynamic] {
        for person_asks in [true, false] {
            let mut rig = Rig::new();
            let floor = rig.spawn(tiled(60));
            let thing = rig.spawn((kind, Collider::default(), Mass(20.0), at(2.0, 0.5, 0.0)));
            let person = rig.person(Vec3::ZERO);
            rig.insert(
                if person_asks { person } else { thing },
                CollisionEventsEnabled,
            );
            let is_theirs = |pair: [Entity; 2]| pair.contains(&person) && pair.contains(&thing);

            rig.walk(person, Vec3::X * 3.0);
            rig.run_for(2.0);
            let mut starts = rig.messages::<CollisionStart>();
            starts.retain(|it| is_theirs([it.collider1, it.collider2]));
            assert_eq!(starts.len(), 1, "{kind:?}");
            assert_close(starts[0].approach_speed, 3.0, 0.01);
            assert_near(
                starts[0].normal,
                if person_asks { Vec3::X } else { Vec3::NEG_X },
                0.01,
            );
            assert!(rig.collisions(|it| it.contains(person, thing) && it.contains(floor, person)));
            assert_eq!(why_not_colliding(rig.world(), person, thing), None);

            rig.walk(person, Vec3::NEG_X);
            rig.run_for(1.0);
            let mut ends = rig.messages::<CollisionEnd>();
            ends.retain(|it| is_theirs([it.collider1, it.collider2]));
            assert_eq!(ends.len(), 1, "{kind:?}");
            assert!(!rig.collisions(|it| it.contains(person, thing)));
        }
    }
}

#[test]
fn a_saw_that_comes_to_it_is_reported_and_the_floor_bears_its_weight() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let person = rig.person(Vec3::ZERO);
    let saw = (
        RigidBody::Kinematic,
        Collider::cylinder(0.5, 0.02),
        CollisionEventsEnabled,
    );
    let saw = rig.spawn((
        saw,
        at(-2.0, 1.0, 0.0),
        LinearVelocity(Vec3::X * 2.0),
        AngularVelocity(Vec3::Y * 20.0),
    ));
    rig.run_for(2.0);
    let starts = rig.messages::<CollisionStart>();
    assert_eq!(
        Vec::from_iter(starts.iter().map(|it| (it.collider1, it.collider2))),
        [(saw, person)]
    );
    assert_eq!(rig.messages::<CollisionEnd>(), []);
    let pair = rig.collisions(|it| it.get(floor, person)).unwrap();
    assert_near(pair.total_normal_impulse() / DT, Vec3::Y * 80.0 * G, 0.1);
}

#[test]
fn it_lists_the_walls_and_the_ceiling_that_it_hits() {
    for make in BOXES {
        let mut rig = Rig::new();
        rig.floor();
        let walls = [Vec3::X, Vec3::Z].map(|way| rig.slab(make, way, -way));
        let ceiling = rig.slab(make, Vec3::Y * 2.0, Vec3::NEG_Y);
        let person = rig.person(Vec3::ZERO);
        let hits = |rig: &Rig| {
            let hits = rig.get::<CharacterState>(person).hits();
            BTreeSet::from_iter(hits.map(|hit| (hit.entity, hit.is_ceiling)))
        };
        assert_eq!(hits(&rig), [].into());
        rig.walk(person, vec3(2.0, 0.0, 2.0));
        rig.run_for(1.0);
        assert_eq!(hits(&rig), walls.map(|wall| (wall, false)).into());
        rig.jump(person, 7.0);
        rig.step(2);
        assert_eq!(
            hits(&rig),
            [(walls[0], false), (walls[1], false), (ceiling, true)].into()
        );
    }
}

#[test]
fn rewinding_takes_its_state_back_and_resuming_brings_it_forward() {
    let mut rig = Rig::with_history();
    rig.floor();
    let person = rig.person(Vec3::ZERO);
    rig.walk(person, Vec3::X);
    rig.jump(person, 5.0);
    rig.step(10);
    let state = |rig: &Rig| *rig.get::<CharacterState>(person);
    let (step, rising) = (rig.physics().steps(), state(&rig));
    rig.step(70);
    let (landed, hash) = (state(&rig), rig.physics().hash());

    for goes_back in [false, true] {
        rig.control().scrub_to(step);
        rig.step(1);
        assert_eq!(state(&rig), rising);
        if goes_back {
            rig.control().continue_from_here();
            rig.step(70);
        } else {
            rig.control().scrub_to(u64::MAX);
            rig.step(1);
        }
        assert_eq!((state(&rig), rig.physics().hash()), (landed, hash));
    }
}
