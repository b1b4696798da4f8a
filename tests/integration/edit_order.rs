//! Spawning, inserting, removing, disabling and despawning, in any order.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const ORDERS: [[usize; 3]; 6] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

/// Gives one of three entities its part in a cube that hangs from a hook.
fn fit_out(rig: &mut Rig, [hook, cube, rod]: [Entity; 3], which: usize) {
    match which {
        0 => rig.insert(hook, RigidBody::Static),
        1 => rig.insert(
            cube,
            (RigidBody::Dynamic, Collider::default(), at(0.0, -2.0, 0.0)),
        ),
        _ => rig.insert(rod, DistanceJoint::new(hook, cube).with_length(2.0)),
    }
}

#[test]
fn a_joint_waits_for_its_bodies_and_outlives_them_in_any_order() {
    for (order, steps_between) in ORDERS
        .into_iter()
        .flat_map(|order| [(order, 0), (order, 1)])
    {
        let mut rig = Rig::new();
        let entities = [(); 3].map(|()| rig.spawn(()));
        for which in order {
            fit_out(&mut rig, entities, which);
            rig.step(steps_between);
        }
        rig.run_for(2.0);
        assert_close(rig.position(entities[1]).y, -2.0, 0.01);
        for which in order {
            rig.entity(entities[which]).despawn();
            rig.step(steps_between);
            assert_eq!(rig.physics().validate(), Ok(()));
        }
        rig.step(1);
        assert_eq!(
            (
                rig.diagnostics().bodies,
                rig.diagnostics().joints,
                rig.errors()
            ),
            (0, 0, vec![])
        );
    }
}

#[test]
fn a_hanging_sleeper_falls_when_its_hook_or_joint_goes() {
    for (which, despawn) in [(0, true), (2, true), (0, false), (2, false)] {
        let mut rig = Rig::new();
        let entities = [(); 3].map(|()| rig.spawn(()));
        (0..3).for_each(|which| fit_out(&mut rig, entities, which));
        rig.run_for(2.0);
        assert!(rig.is_asleep(entities[1]));
        if despawn {
            rig.entity(entities[which]).despawn();
        } else {
            rig.insert(entities[which], Disabled);
        }
        rig.run_for(1.0);
        assert_close(rig.velocity(entities[1]).y, -G, 1e-3);
    }
}

#[test]
fn a_disabled_body_keeps_its_motion_for_when_it_is_enabled() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.run_for(0.5);
    rig.insert(cube, Disabled);
    rig.run_for(1.0);
    assert_eq!(rig.diagnostics().bodies, 0);
    rig.entity(cube).remove::<Disabled>();
    rig.run_for(0.5);
    assert_close(rig.velocity(cube).y, -G, 1e-3);
    assert_close(rig.position(cube).y, -G / 2.0, 0.03);
}

#[test]
fn a_new_body_inherits_nothing_from_one_that_has_just_gone() {
    let mut rig = Rig::weightless();
    let old = rig.cube(0.0, 0.0, 0.0);
    rig.insert(old, (ConstantForce(Vec3::X), AngularVelocity(Vec3::Y)));
    rig.step(5);
    rig.push(old, |body| body.apply_linear_impulse(Vec3::Z));
    rig.entity(old).despawn();
    sync_physics(rig.world_mut());
    let new = rig.cube(0.0, 0.0, 0.0);
    rig.step(5);
    assert_eq!(
        [rig.position(new), rig.velocity(new), rig.spin(new)],
        [Vec3::ZERO; 3]
    );
}

#[test]
fn results_do_not_depend_on_entity_values_or_on_other_components() {
    #[derive(Component)]
    struct Marker;

    let run = |cluttered: bool| {
        let mut rig = Rig::new();
        if cluttered {
            let clutter = Vec::from_iter((0..1000).map(|_| rig.spawn(Marker)));
            clutter
                .into_iter()
                .step_by(3)
                .for_each(|entity| rig.entity(entity).despawn());
        }
        rig.floor();
        let cubes = Vec::from_iter(
            (0..30).map(|i| rig.cube(0.3 * (i % 4) as f32, 0.5 + 1.1 * i as f32, 0.0)),
        );
        cubes
            .iter()
            .step_by(2)
            .filter(|_| cluttered)
            .for_each(|&cube| rig.insert(cube, Marker));
        for step in 0..150 {
            for &cube in cubes.iter().skip(step % 7).step_by(5) {
                rig.get_mut::<LinearVelocity>(cube).z += 0.01;
                rig.get_mut::<Transform>(cube).translation.x += 0.001;
                rig.push(cube, |body| body.apply_torque(Vec3::Y));
            }
            rig.step(1);
        }
        rig.physics().hash()
    };
    assert_eq!(run(true), run(false));
}

const ENTITIES: usize = 8;

/// Does one of many things to an entity. One value in eight is faulty.
fn act(
    rig: &mut Rig,
    entities: &mut [Entity; ENTITIES],
    (action, first, second, value): (u8, usize, usize, u8),
) {
    let (entity, other) = (entities[first], entities[second]);
    let number = if value == 0 {
        f32::NAN
    } else {
        f32::from(value) * 0.2
    };
    let kind = [RigidBody::Static, RigidBody::Kinematic]
        .get(usize::from(value))
        .copied()
        .unwrap_or_default();
    let is_ancestor = std::iter::successors(Some(other), |&it| {
        Some(rig.world().get::<ChildOf>(it)?.parent())
    })
    .any(|it| it == entity);
    match action {
        0 | 1 => rig.insert(entity, kind),
        2 | 3 => rig.insert(entity, Collider::sphere(number)),
        4 => rig.insert(entity, at(number, 1.0, 0.5 * second as f32)),
        5 => rig.insert(entity, (Mass(number), LinearVelocity(Vec3::X * number))),
        6 => rig.insert(
            entity,
            SphericalJoint::new(other, entities[usize::from(value)]),
        ),
        7 if !is_ancestor => rig.insert(entity, ChildOf(other)),
        8 => rig.insert(entity, Disabled),
        9 | 10 => _ = rig.entity(entity).remove::<Disabled>(),
        11 => _ = rig.entity(entity).remove::<RigidBody>(),
        12 => _ = rig.entity(entity).remove::<(Collider, SphericalJoint)>(),
        13 => _ = rig.entity(entity).remove::<(ChildOf, Mass)>(),
        14 => _ = rig.entity(entity).remove::<(LinearVelocity, Position)>(),
        15 => rig.insert(entity, Sleeping),
        16 => rig.entity(entity).despawn(),
        17 => rig.control().scrub_to(u64::from(value) * 3),
        18 => rig.control().step(),
        19 => rig.control().edit(
            entity,
            [BodyEdit::Kind(kind), BodyEdit::Friction(number)][second % 2],
        ),
        20 => rig.control().continue_from_here(),
        21 => rig.control().resume(),
        _ => rig.step(1),
    }
    for entity in entities {
        if rig.world().get_entity(*entity).is_err() {
            *entity = rig.spawn(());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..default() })]

    #[test]
    fn random_edits_and_rewinds_break_and_leak_nothing(
        actions in prop::collection::vec((0..30u8, 0..ENTITIES, 0..ENTITIES, 0..8u8), 0..400),
    ) {
        let mut rig = Rig::with_plugins((PhysicsPlugins::default(), PhysicsHistoryPlugin));
        rig.floor();
        let mut entities = [(); ENTITIES].map(|()| rig.spawn(()));
        for action in actions {
            act(&mut rig, &mut entities, action);
            prop_assert_eq!(rig.physics().validate(), Ok(()));
        }
        rig.control().resume();
        rig.step(30);
        for entity in entities {
            prop_assert!(!rig.physics().has_body(entity) || rig.position(entity).is_finite());
        }
        for entity in entities {
            _ = rig.world_mut().try_despawn(entity);
        }
        rig.step(1);
        prop_assert_eq!((rig.diagnostics().bodies, rig.diagnostics().pairs, rig.diagnostics().joints), (1, 0, 0));
        prop_assert_eq!(rig.physics().validate(), Ok(()));
    }
}
