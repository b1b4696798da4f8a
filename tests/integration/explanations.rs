//! The answers of `why_not_colliding`.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{ColliderLoading, NoCollision, PhysicsProblem};

use crate::support::*;

#[test]
fn each_thing_that_keeps_a_cube_from_the_floor_is_named() {
    use NoCollision as Why;
    type Case = fn(&mut Rig, Entity) -> Option<Why>;
    fn with(rig: &mut Rig, cube: Entity, bundle: impl Bundle, why: Why) -> Option<Why> {
        rig.insert(cube, bundle);
        Some(why)
    }
    let cases: [Case; 10] = [
        |_, _| None,
        |rig, it| with(rig, it, CollisionLayers::NONE, Why::Layers),
        |rig, it| with(rig, it, Sensor, Why::Sensor(it)),
        |rig, it| with(rig, it, RigidBody::Static, Why::NeitherDynamic),
        |rig, it| with(rig, it, RigidBody::Kinematic, Why::NeitherDynamic),
        |rig, it| with(rig, it, Disabled, Why::Disabled(it)),
        |rig, it| with(rig, it, ColliderLoading, Why::Loading(it)),
        |rig, it| {
            with(
                rig,
                it,
                ContactHook::new(|it| it.keep = false),
                Why::Hook(it),
            )
        },
        |rig, it| {
            let flat = Transform::from_scale(Vec3::ZERO);
            with(rig, it, flat, Why::Faulty(it, PhysicsProblem::Flattened))
        },
        |rig, it| {
            rig.entity(it).despawn();
            Some(Why::NoCollider(it))
        },
    ];
    for case in cases {
        let mut rig = Rig::new();
        let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
        assert_eq!(
            why_not_colliding(rig.world(), floor, cube),
            Some(Why::NotStepped)
        );
        rig.step(2);
        let expected = case(&mut rig, cube);
        rig.step(2);
        assert_eq!(why_not_colliding(rig.world(), floor, cube), expected);
        assert_eq!(why_not_colliding(rig.world(), cube, floor), expected);
    }
}

#[test]
fn a_joint_between_the_bodies_is_named_until_it_is_disabled() {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    let joint = rig.spawn(FixedJoint::new(floor, cube).with_anchor(Vec3::ZERO));
    rig.step(2);
    assert_eq!(
        why_not_colliding(rig.world(), floor, cube),
        Some(NoCollision::Jointed(joint))
    );
    rig.insert(joint, JointDisabled);
    rig.step(5);
    assert_eq!(why_not_colliding(rig.world(), floor, cube), None);
}

#[test]
fn the_distance_is_that_of_the_nearest_collider_that_could_collide() {
    let mut rig = Rig::weightless();
    let floor = rig.floor();
    let group = rig.spawn(Transform::IDENTITY);
    let body = rig.spawn((RigidBody::Dynamic, ChildOf(group)));
    let parts =
        [1.0, 3.0, 2.0].map(|y| rig.spawn((Collider::default(), at(0.0, y, 0.0), ChildOf(body))));
    rig.insert(parts[0], Sensor);
    rig.step(1);
    for (entity, expected) in [(group, 1.5), (body, 1.5), (parts[1], 2.5)] {
        let Some(NoCollision::Apart(distance)) = why_not_colliding(rig.world(), entity, floor)
        else {
            panic!("they should be apart");
        };
        assert_close(distance, expected, 1e-4);
    }
    assert_eq!(
        why_not_colliding(rig.world(), parts[1], parts[2]),
        Some(NoCollision::SameBody)
    );
}
