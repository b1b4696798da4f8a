//! Thousands of random edits in any order, against what must hold whatever the order.

pub mod actions;

use std::collections::BTreeSet;

use actions::{Action, ENTITIES, KINDS, VALUES, act};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{ColliderLoading, NoCollision};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// The listeners and colliders of the collisions that have started and not ended.
#[derive(Resource, Default)]
struct Open(BTreeSet<[Entity; 3]>);

fn watched_rig() -> Rig {
    let mut rig = Rig::with_history();
    rig.init_resource::<Open>()
        .add_observer(|on: On<CollisionStart>, mut open: ResMut<Open>| {
            assert!(
                open.0.insert([on.entity, on.collider1, on.collider2]),
                "a second start"
            );
            assert!(
                on.point.is_finite() && on.normal.is_normalized(),
                "{:?}",
                on.event()
            );
        })
        .add_observer(|on: On<CollisionEnd>, mut open: ResMut<Open>| {
            assert!(
                open.0.remove(&[on.entity, on.collider1, on.collider2]),
                "no start"
            );
        });
    rig
}

/// What must hold at any time.
fn check(rig: &mut Rig, entities: &[Entity; ENTITIES], (_, first, second, _): Action) {
    assert_eq!(rig.physics().validate(), Ok(()));
    let why = why_not_colliding(rig.world(), entities[first], entities[second]);
    assert!(!matches!(why, Some(NoCollision::Apart(gap)) if !gap.is_finite()));
    for pair in rig.collisions(|all| all.iter()) {
        assert!(pair.total_normal_impulse().is_finite());
        assert!(rig.entity(pair.collider1).contains::<Collider>());
        assert!(rig.entity(pair.collider2).contains::<Collider>());
    }
}

/// Once every fault is corrected, what is simulated depends on the components and not on their past.
fn check_recovery(rig: &mut Rig, entities: &[Entity; ENTITIES]) {
    rig.step(1);
    for (index, &entity) in entities.iter().enumerate() {
        let mut entity = rig.entity(entity);
        entity.remove::<(Disabled, ColliderLoading, Mass, Friction, RollingResistance)>();
        entity.remove::<(SphericalJoint, ContactHook, Sensor, LockedAxes, Sleeping)>();
        let place = at(0.0, 5.0, 3.0 * index as f32);
        entity.insert((Collider::default(), place, LinearVelocity::ZERO));
        entity.insert(Position(place.translation));
    }
    rig.errors();
    rig.control().resume();
    rig.render_at(59.0);
    rig.step(2);
    assert_eq!(rig.errors(), []);
    let owners = entities.map(|entity| {
        let parent = |&it: &Entity| rig.world().get(it).map(ChildOf::parent);
        let mut lineage = std::iter::successors(Some(entity), parent);
        let owner = lineage.find(|&it| rig.world().get::<RigidBody>(it).is_some());
        owner.unwrap_or(entity)
    });
    for entity in *entities {
        let cubes = owners.iter().filter(|&&owner| owner == entity).count();
        assert_eq!(rig.physics().has_body(entity), cubes > 0);
        assert!(cubes == 0 || rig.position(entity).is_finite());
        if rig.world().get(entity) == Some(&RigidBody::Dynamic) {
            assert_close(rig.get::<ComputedMass>(entity).value(), cubes as f32, 1e-3);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..default() })]

    #[test]
    fn random_edits_and_rewinds_break_and_leak_nothing(
        actions in prop::collection::vec((0..KINDS, 0..ENTITIES, 0..ENTITIES, 0..VALUES), 0..500),
    ) {
        let mut rig = watched_rig();
        rig.floor();
        let mut entities = [(); ENTITIES].map(|()| rig.spawn(()));
        for action in actions {
            act(&mut rig, &entities, action);
            for entity in &mut entities {
                if rig.world().get_entity(*entity).is_err() {
                    *entity = rig.spawn(());
                }
            }
            check(&mut rig, &entities, action);
        }
        check_recovery(&mut rig, &entities);
        for entity in entities {
            _ = rig.world_mut().try_despawn(entity);
        }
        rig.step(2);
        let counts = rig.diagnostics();
        prop_assert_eq!((counts.bodies, counts.pairs, counts.joints), (1, 0, 0));
        prop_assert_eq!(rig.physics().validate(), Ok(()));
        prop_assert!(rig.world().resource::<Open>().0.is_empty());
        prop_assert_eq!(rig.messages::<CollisionStart>().len(), rig.messages::<CollisionEnd>().len());
    }
}
