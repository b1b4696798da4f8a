//! `SpatialQuery` against closed forms.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_4, SQRT_2};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::ColliderShape;
use bevy_impetus::prelude::*;

use super::{ALL, ask, box_mesh};
use crate::support::*;

fn down_from(rig: &mut Rig, x: f32) -> Option<RayHitData> {
    ask(rig, |space| {
        space.cast_ray(Vec3::new(x, 10.0, 0.0), Dir3::NEG_Y, 100.0, true, ALL)
    })
}

fn synced(rig: &mut Rig, bundle: impl Bundle) -> Entity {
    let entity = rig.spawn(bundle);
    sync_physics(rig.world_mut());
    entity
}

/// Shapes whose top is flat, or at its highest, at y = 1 over the origin.
fn tops() -> [(Collider, f32); 8] {
    let corners = (0..8).map(|i| IVec3::new(i & 1, i >> 1 & 1, i >> 2).as_vec3() * 2.0 - 1.0);
    [
        (Collider::sphere(1.0), 0.0),
        (Collider::cuboid(2.0, 2.0, 2.0), 0.0),
        (Collider::capsule(0.5, 1.0), 0.0),
        (Collider::cylinder(1.0, 2.0), 0.0),
        (Collider::convex_hull(corners), 0.0),
        (box_mesh(Vec3::splat(2.0)), 0.0),
        (
            Collider::heightfield(vec![vec![1.0; 5]; 5], Vec3::new(4.0, 1.0, 4.0)),
            0.0,
        ),
        (Collider::half_space(Vec3::Y), 1.0),
    ]
}

#[test]
fn every_question_finds_the_top_of_every_kind_of_shape() {
    for (shape, y) in tops() {
        let mut rig = Rig::new();
        let target = synced(&mut rig, (shape, at(0.0, y, 0.0)));
        ask(&mut rig, |space| {
            let above = Vec3::Y * 10.0;
            let ray = space
                .cast_ray(above, Dir3::NEG_Y, 9.001, true, ALL)
                .unwrap();
            assert_eq!((ray.entity, ray.body), (target, target));
            assert_close(ray.distance, 9.0, 1e-5);
            assert_near(ray.point, Vec3::Y, 1e-5);
            assert_near(ray.normal, Vec3::Y, 1e-5);
            assert_eq!(space.cast_ray(above, Dir3::NEG_Y, 8.999, true, ALL), None);
            assert_eq!(
                space.cast_ray(above, Dir3::Y, f32::INFINITY, true, ALL),
                None
            );

            let nearest = space.project_point(above, true, ALL).unwrap();
            assert_near(nearest.point, Vec3::Y, 1e-5);
            assert!(!nearest.is_inside);

            for (probe, _) in &tops()[..6] {
                let config = ShapeCastConfig::DEFAULT.with_target_distance(0.25);
                let hit = space.cast_shape(probe, above, Quat::IDENTITY, Dir3::NEG_Y, &config, ALL);
                let hit = hit.unwrap();
                assert_close(hit.distance, 7.75, 1e-4);
                assert_close(hit.point1.y, 1.0, 1e-4);
                assert_close(hit.point2.y, 1.25, 1e-4);
                assert_near(hit.normal1, Vec3::Y, 2e-3);
                let overlaps =
                    |y| space.shape_intersections(probe, Vec3::Y * y, Quat::IDENTITY, ALL);
                assert_eq!((overlaps(1.99), overlaps(2.01)), (vec![target], vec![]));
            }
        });
    }
}

#[test]
fn a_ray_from_inside_ends_at_once_or_at_the_surface() {
    for (shape, y) in tops() {
        let is_mesh = matches!(
            shape.shape(),
            ColliderShape::TriangleMesh { .. } | ColliderShape::HeightField { .. }
        );
        let mut rig = Rig::new();
        let target = synced(&mut rig, (shape, at(0.0, y, 0.0)));
        ask(&mut rig, |space| {
            let inside = Vec3::Y * 0.75;
            let ray = |solid| space.cast_ray(inside, Dir3::Y, 5.0, solid, ALL).unwrap();
            assert_close(ray(true).distance, if is_mesh { 0.25 } else { 0.0 }, 1e-6);
            assert_close(ray(false).distance, 0.25, 1e-6);
            assert_near(ray(false).normal, Vec3::NEG_Y, 1e-5);
            assert_eq!(space.cast_ray(inside, Dir3::Y, 0.2, false, ALL), None);

            let nearest = |solid| space.project_point(inside, solid, ALL).unwrap();
            assert_eq!(nearest(true).is_inside, !is_mesh);
            assert_near(
                nearest(true).point,
                if is_mesh { Vec3::Y } else { inside },
                1e-5,
            );
            assert_near(nearest(false).point, Vec3::Y, 1e-5);
            let holders = space.point_intersections(inside, ALL);
            assert_eq!(holders, Vec::from_iter((!is_mesh).then_some(target)));
        });
    }
}

#[test]
fn a_ball_meets_a_cubes_edge_and_a_turned_cube_meets_a_face() {
    let mut rig = Rig::new();
    synced(&mut rig, Collider::cuboid(2.0, 2.0, 2.0));
    ask(&mut rig, |space| {
        let cast = |shape: Collider, from, turn| {
            space.cast_shape(
                &shape,
                from,
                turn,
                Dir3::NEG_X,
                &ShapeCastConfig::DEFAULT,
                ALL,
            )
        };
        let hit = cast(
            Collider::sphere(0.5),
            Vec3::new(5.0, 1.3, 0.0),
            Quat::IDENTITY,
        )
        .unwrap();
        assert_close(hit.distance, 3.6, 1e-5);
        assert_near(hit.point1, Vec3::new(1.0, 1.0, 0.0), 1e-5);
        assert_near(hit.normal1, Vec3::new(0.8, 0.6, 0.0), 2e-4);
        assert_eq!(
            cast(
                Collider::sphere(0.5),
                Vec3::new(5.0, 1.501, 0.0),
                Quat::IDENTITY
            ),
            None
        );

        let hit = cast(
            Collider::default(),
            Vec3::X * 5.0,
            Quat::from_rotation_y(FRAC_PI_4),
        );
        assert_close(hit.unwrap().distance, 4.0 - FRAC_1_SQRT_2, 1e-5);
    });
}

#[test]
fn a_shape_may_leave_what_it_starts_in_but_not_go_deeper() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let wall = synced(&mut rig, (Collider::default(), at(5.0, 0.5, 0.0)));
    ask(&mut rig, |space| {
        let (ball, sunk) = (Collider::sphere(0.5), Vec3::Y * 0.4);
        let cast = |direction, config: ShapeCastConfig| {
            let hit = space.cast_shape(&ball, sunk, Quat::IDENTITY, direction, &config, ALL);
            hit.map(|hit| (hit.entity, (hit.distance * 1e3).round()))
        };
        let leaving = ShapeCastConfig::DEFAULT.ignoring_origin_penetration();
        assert_eq!(cast(Dir3::Y, ShapeCastConfig::DEFAULT), Some((floor, 0.0)));
        assert_eq!(cast(Dir3::Y, leaving), None);
        assert_eq!(cast(Dir3::X, leaving), Some((wall, 4000.0)));
        assert_eq!(cast(Dir3::NEG_Y, leaving), Some((floor, 0.0)));

        let contacts = space.shape_contacts(&ball, sunk, Quat::IDENTITY, 4.5, ALL);
        assert_eq!(
            Vec::from_iter(contacts.iter().map(|it| it.entity)),
            [floor, wall]
        );
        assert_close(contacts[0].distance, -0.1, 1e-6);
        assert_near(contacts[0].normal, Vec3::Y, 1e-6);
        assert_near(contacts[1].point, Vec3::new(4.5, 0.4, 0.0), 1e-6);
    });
}

#[test]
fn all_hits_come_nearest_first_and_once_for_each_collider() {
    let mut rig = Rig::new();
    let pair =
        Collider::compound([-1.0, 1.0].map(|x| (Vec3::X * x, Quat::IDENTITY, Sphere::new(0.5))));
    let [far, near, middle] =
        [30.0, 10.0, 20.0].map(|x| synced(&mut rig, (pair.clone(), at(x, 0.0, 0.0))));
    ask(&mut rig, |space| {
        let rays = |most| {
            let hits = space.ray_hits(Vec3::ZERO, Dir3::X, 100.0, most, true, ALL);
            Vec::from_iter(hits.iter().map(|hit| (hit.entity, hit.distance)))
        };
        assert_eq!(rays(9), [(near, 8.5), (middle, 18.5), (far, 28.5)]);
        assert_eq!(rays(1), [(near, 8.5)]);
        let config = ShapeCastConfig::from_max_distance(20.0);
        let hits = space.shape_hits(&pair, Vec3::ZERO, Quat::IDENTITY, Dir3::X, 9, &config, ALL);
        assert_eq!(
            Vec::from_iter(hits.iter().map(|hit| hit.entity)),
            [near, middle]
        );
        assert_close(hits[1].distance, 17.0, 1e-5);
    });
}

#[test]
fn hits_name_the_collider_and_its_body_and_either_can_be_left_out() {
    let mut rig = Rig::weightless();
    let floor = rig.floor();
    let turned = at(0.0, 3.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_4));
    let body = rig.spawn((RigidBody::Dynamic, Collider::sphere(0.5), turned));
    let child = synced(
        &mut rig,
        (Collider::sphere(0.5), at(1.0, 1.0, 0.0), ChildOf(body)),
    );
    ask(&mut rig, |space| {
        let ray = |excluded: &[Entity], predicate: &dyn Fn(Entity) -> bool| {
            let filter = SpatialQueryFilter::from_excluded_entities(excluded.iter().copied());
            space
                .cast_ray_predicate(Vec3::Y * 10.0, Dir3::NEG_Y, 20.0, true, &filter, predicate)
                .unwrap()
        };
        let hit = ray(&[], &|_| true);
        assert_eq!((hit.entity, hit.body), (child, body));
        assert_close(hit.point.y, 3.5 + SQRT_2, 1e-5);
        assert_eq!(ray(&[child], &|_| true).entity, body);
        assert_eq!(ray(&[body], &|_| true).entity, floor);
        assert_eq!(ray(&[], &|entity| entity != child).entity, body);
    });

    let other = rig.cube(0.0, 2.0, 0.0);
    rig.insert(child, (ChildOf(other), at(0.0, 3.0, 0.0)));
    rig.step(1);
    let hit = down_from(&mut rig, 0.0).unwrap();
    assert_eq!((hit.entity, hit.body), (child, other));
}

#[test]
fn a_ray_follows_a_falling_cube_step_by_step_until_it_sleeps() {
    let mut rig = Rig::new();
    rig.floor();
    let cube = rig.cube(0.0, 5.0, 0.0);
    for _ in 0..150 {
        rig.step(1);
        let top = rig.position(cube).y + 0.5;
        assert_close(down_from(&mut rig, 0.0).unwrap().point.y, top, 1e-4);
    }
    assert!(rig.is_asleep(cube));
}

#[test]
fn edits_in_a_pause_are_seen_by_the_next_frame() {
    for kind in [RigidBody::Dynamic, RigidBody::Static, RigidBody::Kinematic] {
        let mut rig = Rig::weightless();
        let cube = rig.spawn((kind, Collider::default(), at(0.0, 0.5, 0.0)));
        rig.step(2);
        rig.control().pause();
        assert!(down_from(&mut rig, 0.0).is_some());
        rig.get_mut::<Transform>(cube).translation.x = 5.0;
        rig.step(1);
        assert_close(down_from(&mut rig, 5.0).unwrap().distance, 9.0, 1e-6);
        assert_eq!(down_from(&mut rig, 0.0), None);
        rig.insert(cube, Collider::sphere(2.0));
        rig.step(1);
        assert_close(down_from(&mut rig, 5.0).unwrap().distance, 7.5, 1e-6);
    }
}

#[test]
fn a_despawned_or_disabled_collider_is_never_hit() {
    let mut rig = Rig::new();
    let [low, middle, high] =
        [0.0, 2.0, 4.0].map(|y| synced(&mut rig, (Collider::default(), at(0.0, y, 0.0))));
    assert_eq!(down_from(&mut rig, 0.0).unwrap().entity, high);
    rig.entity(high).despawn();
    assert_eq!(down_from(&mut rig, 0.0).unwrap().entity, middle);
    rig.insert(middle, Disabled);
    assert_eq!(down_from(&mut rig, 0.0).unwrap().entity, low);
}

#[test]
fn a_scrubbed_frame_answers_as_it_did_then() {
    let mut rig = Rig::with_history();
    rig.cube(0.0, 5.0, 0.0);
    let mut then = Vec::new();
    for _ in 0..40 {
        rig.step(1);
        then.push((rig.physics().steps(), down_from(&mut rig, 0.0)));
    }
    let newcomer = rig.cube(0.0, 8.0, 0.0);
    rig.step(5);
    for index in [30, 5, 6, 20] {
        rig.control().scrub_to(then[index].0);
        rig.step(1);
        assert_eq!(down_from(&mut rig, 0.0), then[index].1);
    }
    rig.control().resume();
    rig.step(1);
    assert_eq!(down_from(&mut rig, 0.0).unwrap().entity, newcomer);
}

#[test]
fn bad_arguments_find_nothing() {
    let mut rig = Rig::new();
    tops()
        .into_iter()
        .for_each(|(shape, _)| _ = synced(&mut rig, shape));
    ask(&mut rig, |space| {
        let (ball, above, still) = (Collider::sphere(1.0), Vec3::Y * 3.0, Quat::IDENTITY);
        let cast = |shape: &Collider, from, turn, config: ShapeCastConfig| {
            space.cast_shape(shape, from, turn, Dir3::NEG_Y, &config, ALL)
        };
        assert!(cast(&ball, above, still, default()).is_some());
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX] {
            let point = above.with_y(bad);
            assert_eq!(
                space.cast_ray(point, Dir3::NEG_Y, f32::INFINITY, true, ALL),
                None
            );
            assert_eq!(space.ray_hits(point, Dir3::NEG_Y, 9.0, 9, false, ALL), []);
            assert_eq!(space.project_point(point, true, ALL), None);
            assert_eq!(space.point_intersections(point, ALL), []);
            assert_eq!(space.shape_intersections(&ball, point, still, ALL), []);
            assert_eq!(cast(&ball, point, still, default()), None);
            assert_eq!(
                cast(&ball, above, Quat::from_xyzw(bad, 0.0, 0.0, 1.0), default()),
                None
            );
            assert_eq!(
                cast(
                    &ball,
                    above,
                    still,
                    ShapeCastConfig::DEFAULT.with_target_distance(bad)
                ),
                None
            );
        }
        for bad in [f32::NAN, -1.0] {
            assert_eq!(
                space.cast_ray(Vec3::ZERO, Dir3::NEG_Y, bad, true, ALL),
                None
            );
            assert_eq!(space.shape_contacts(&ball, Vec3::ZERO, still, bad, ALL), []);
            assert_eq!(
                cast(&ball, above, still, ShapeCastConfig::from_max_distance(bad)),
                None
            );
            assert_eq!(cast(&Collider::sphere(bad), above, still, default()), None);
        }
    });
}

#[test]
fn a_filter_chooses_among_layers_and_sensors() {
    let mut rig = Rig::new();
    let cube = |y, layers| {
        (
            Collider::default(),
            at(0.0, y, 0.0),
            CollisionLayers::new(LayerMask(layers), LayerMask::NONE),
        )
    };
    let sensor = synced(&mut rig, (cube(6.0, 0b01), Sensor));
    let [outsider, first, second] =
        [(4.0, 0), (2.0, 0b01), (0.0, 0b10)].map(|(y, layers)| synced(&mut rig, cube(y, layers)));
    let cases = [
        (ALL.clone(), vec![sensor, outsider, first, second]),
        (ALL.clone().without_sensors(), vec![outsider, first, second]),
        (
            SpatialQueryFilter::from_mask(LayerMask(0b01)),
            vec![sensor, first],
        ),
        (SpatialQueryFilter::from_mask(LayerMask(0b10)), vec![second]),
    ];
    for (filter, expected) in cases {
        let hits = ask(&mut rig, |space| {
            space.ray_hits(Vec3::Y * 9.0, Dir3::NEG_Y, 20.0, 9, true, &filter)
        });
        assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.entity)), expected);
    }
}
