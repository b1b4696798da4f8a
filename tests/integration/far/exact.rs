//! Reading and writing exact places, with the origin left at zero.

use bevy::math::{DVec3, dvec3};
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{GlobalPose, PhysicsProblem};

use super::{REMOTE, assert_at};
use crate::support::{Rig, at};

fn ball_at(place: DVec3) -> impl Bundle {
    (
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        ExactPosition(place),
    )
}

#[test]
fn a_slow_drift_covers_the_same_ground_at_any_distance() {
    for distance in [0.0, 8e3, 16e3, 1e6, 1e9] {
        let mut rig = Rig::weightless();
        let start = DVec3::splat(distance);
        let ball = rig.spawn((ball_at(start), LinearVelocity(Vec3::X * 0.02)));
        rig.run_for(10.0);
        assert_at(
            rig.get::<ExactPosition>(ball).0,
            start + DVec3::X * 0.2,
            1e-4,
        );
        assert_eq!(rig.position(ball), rig.exact_position(ball).as_vec3());
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn a_write_teleports_any_kind_of_body_by_less_than_f32_can_show() {
    for kind in [RigidBody::Dynamic, RigidBody::Kinematic, RigidBody::Static] {
        let mut rig = Rig::weightless();
        let ball = rig.spawn((ball_at(REMOTE), at(1.0, 2.0, 3.0)));
        rig.insert(ball, kind);
        rig.step(1);
        assert_eq!(rig.exact_position(ball), REMOTE);
        rig.get_mut::<ExactPosition>(ball).y += 0.01;
        rig.step(1);
        assert_eq!(rig.exact_position(ball), REMOTE + DVec3::Y * 0.01);
        assert_eq!(rig.velocity(ball), Vec3::ZERO);
    }
}

#[test]
fn the_exact_place_zero_is_a_place_like_any_other() {
    let mut rig = Rig::weightless();
    rig.set_origin(REMOTE);
    let ball = rig.spawn(ball_at(DVec3::ZERO));
    rig.step(1);
    assert_eq!(rig.exact_position(ball), DVec3::ZERO);
}

#[test]
fn what_a_game_does_not_write_keeps_all_its_digits() {
    let writes: [fn(&mut Rig, Entity); 6] = [
        |rig, ball| rig.get_mut::<Transform>(ball).rotate_y(1.0),
        |rig, ball| rig.get_mut::<Rotation>(ball).0 = Quat::from_rotation_x(1.0),
        |rig, ball| rig.get_mut::<Transform>(ball).translation.y = 5.0,
        |rig, ball| rig.get_mut::<Position>(ball).y = 5.0,
        |rig, ball| {
            rig.insert(ball, bevy::ecs::entity_disabling::Disabled);
            rig.step(2);
            rig.entity(ball)
                .remove::<bevy::ecs::entity_disabling::Disabled>();
        },
        |rig, ball| {
            rig.insert(ball, Mass(-1.0));
            rig.step(2);
            rig.insert(ball, Mass(1.0));
        },
    ];
    for (number, write) in writes.into_iter().enumerate() {
        let mut rig = Rig::weightless();
        let ball = rig.spawn((ball_at(REMOTE), LinearVelocity(Vec3::X)));
        rig.step(60);
        rig.entity(ball)
            .remove::<ExactPosition>()
            .insert(LinearVelocity::ZERO);
        let before = rig.exact_position(ball);
        write(&mut rig, ball);
        rig.step(1);
        assert_eq!(rig.exact_position(ball).xz(), before.xz(), "write {number}");
    }
}

#[test]
fn bodies_below_a_far_parent_are_placed_exactly() {
    let turned = Transform::from_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    for kind in [None, Some(RigidBody::Static), Some(RigidBody::Kinematic)] {
        let mut rig = Rig::weightless();
        let parent = rig.spawn((ExactPosition(REMOTE), turned));
        if let Some(kind) = kind {
            rig.insert(parent, kind);
        }
        let by_transform = rig.spawn((RigidBody::Dynamic, at(0.25, 0.5, 0.0), ChildOf(parent)));
        let by_place = rig.spawn((ball_at(REMOTE + DVec3::Y * 3.001), ChildOf(parent)));
        rig.step(2);
        assert_at(
            rig.exact_position(by_transform),
            REMOTE + dvec3(0.0, 0.5, -0.25),
            1e-6,
        );
        assert_at(
            rig.exact_position(by_place),
            REMOTE + DVec3::Y * 3.001,
            1e-6,
        );
        assert!((rig.get::<Transform>(by_place).translation.y - 3.001).abs() < 1e-6);
    }
}

#[test]
fn a_parent_that_is_moved_by_a_centimetre_takes_its_bodies_along() {
    let mut rig = Rig::weightless();
    let parent = rig.spawn(ExactPosition(REMOTE));
    let wall = rig.spawn((Collider::sphere(1.0), at(1.0, 0.0, 0.0), ChildOf(parent)));
    rig.step(1);
    rig.get_mut::<ExactPosition>(parent).x += 0.01;
    rig.step(1);
    assert_at(rig.exact_position(wall), REMOTE + DVec3::X * 1.01, 1e-6);
}

#[test]
fn on_an_entity_that_is_no_body_it_sets_and_follows_the_transform() {
    let mut rig = Rig::new();
    let marker = rig.spawn(ExactPosition(REMOTE + DVec3::Y * 0.5));
    rig.step(1);
    rig.set_origin(REMOTE);
    assert_eq!(rig.get::<Transform>(marker).translation, Vec3::Y * 0.5);
    rig.get_mut::<Transform>(marker).translation.x += 2.0;
    rig.step(1);
    assert_eq!(
        rig.get::<ExactPosition>(marker).0,
        REMOTE + dvec3(2.0, 0.5, 0.0)
    );
    assert_eq!(
        GlobalPose::of(rig.world(), marker).exact.position,
        REMOTE + dvec3(2.0, 0.5, 0.0)
    );
}

#[test]
fn a_place_outside_the_world_is_reported_once_and_can_be_corrected() {
    for bad in [f64::NAN, f64::INFINITY, 2e12, -1e300] {
        let mut rig = Rig::weightless();
        let [ball, marker] = [
            rig.spawn(ball_at(DVec3::X * bad)),
            rig.spawn(ExactPosition(DVec3::X * bad)),
        ];
        rig.step(5);
        let mut errors = rig.errors();
        errors.sort_by_key(|it| it.entity != Some(ball));
        assert_eq!(
            Vec::from_iter(errors.iter().map(|it| it.entity)),
            [Some(ball), Some(marker)]
        );
        assert!(
            errors
                .iter()
                .all(|it| matches!(it.problem, PhysicsProblem::OutOfRange { .. }))
        );
        rig.get_mut::<ExactPosition>(ball).0 = REMOTE;
        rig.step(1);
        assert_eq!(rig.exact_position(ball), REMOTE);
    }
}

#[test]
fn snapshots_history_and_predictions_are_exact() {
    let mut rig = Rig::with_history();
    let ball = rig.spawn((ball_at(REMOTE), LinearVelocity(Vec3::X * 0.02)));
    rig.step(10);
    let early = rig.exact_position(ball);
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    let prediction = rig.physics().predict(20, []).unwrap();
    rig.step(20);
    let late = rig.exact_position(ball);
    assert_eq!(prediction.path(ball).last().unwrap().exact_position, late);

    rig.control().scrub_to(10);
    rig.step(1);
    assert_eq!(rig.get::<ExactPosition>(ball).0, early);
    rig.control().resume();
    snapshot.restore(rig.world_mut()).unwrap();
    assert_eq!(rig.get::<ExactPosition>(ball).0, early);

    let mut other = Rig::new();
    let read = PhysicsSnapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
    let twin = read.restore(other.world_mut()).unwrap().entity(ball);
    assert_eq!(other.get::<ExactPosition>(twin).0, early);
    for (rig, ball) in [(&mut rig, ball), (&mut other, twin)] {
        rig.step(20);
        assert_eq!(rig.get::<ExactPosition>(ball).0, late);
    }
}

#[test]
fn fields_hooks_and_events_get_exact_points() {
    let mut rig = Rig::weightless();
    rig.spawn(ForceField::new(|body| {
        (REMOTE - body.exact_position).as_vec3() * body.mass
    }));
    let only_on_top =
        ContactHook::new(|it| it.keep = (it.exact_point.y - it.exact_position.y - 1.0).abs() < 0.1);
    rig.spawn((Collider::sphere(1.0), ExactPosition(REMOTE), only_on_top));
    let ball = rig.spawn((ball_at(REMOTE + DVec3::Y * 2.0), CollisionEventsEnabled));
    rig.run_for(3.0);
    assert_at(rig.exact_position(ball), REMOTE + DVec3::Y * 1.5, 2e-3);
    assert_at(
        rig.messages::<CollisionStart>()[0].exact_point,
        REMOTE + DVec3::Y,
        0.02,
    );
}
