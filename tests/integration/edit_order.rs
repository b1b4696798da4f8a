//! Spawning, inserting, removing, disabling and despawning, in any order.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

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

#[test]
fn two_cubes_and_a_hinge_go_with_their_parent_or_one_by_one() {
    for order in ORDERS.map(Some).into_iter().chain([None]) {
        let mut rig = Rig::new();
        let root = rig.spawn(Transform::IDENTITY);
        let (held, hanging) = (rig.cube(0.0, 0.0, 0.0), rig.cube(0.0, -2.0, 0.0));
        rig.insert(held, LockedAxes::ALL_LOCKED);
        let hinge = rig.spawn(RevoluteJoint::new(held, hanging).with_anchor(Vec3::NEG_Y));
        let parts = [held, hanging, hinge];
        rig.entity(root).add_children(&parts);
        rig.run_for(2.0);
        assert!(rig.is_asleep(hanging));
        for (count, which) in order.into_iter().flatten().enumerate() {
            rig.entity(parts[which]).despawn();
            rig.step(6);
            assert_eq!(rig.physics().validate(), Ok(()));
            if count == 0 && parts[which] != hanging {
                assert_close(rig.velocity(hanging).y, -0.1 * G, 1e-3);
            }
        }
        rig.entity(root).despawn();
        rig.step(1);
        assert_eq!((rig.diagnostics().bodies, rig.diagnostics().joints), (0, 0));
        assert_eq!((rig.physics().validate(), rig.errors()), (Ok(()), vec![]));
    }
}
