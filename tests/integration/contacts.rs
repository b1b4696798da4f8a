//! Reading manifolds and impulses.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

#[test]
fn the_floor_bears_a_columns_weight_awake_or_asleep_seen_from_either_side() {
    for sleeping in [false, true] {
        let mut rig = Rig::new();
        rig.settings().sleeping = sleeping;
        let floor = rig.floor();
        let cubes = [0.5, 1.5, 2.5].map(|y| rig.cube(0.0, y, 0.0));
        rig.run_for(2.0);
        for (first, second, up) in [(floor, cubes[0], Vec3::Y), (cubes[0], floor, Vec3::NEG_Y)] {
            let pair = rig.collisions(|all| all.get(first, second)).unwrap();
            assert_eq!((pair.collider1, pair.body2), (first, Some(second)));
            assert_near(pair.total_normal_impulse() / DT, up * 3.0 * G, 0.3);
            let points = &pair.manifolds[0].points;
            assert_eq!((pair.manifolds.len(), points.len()), (1, 4));
            for point in points {
                assert_near(point.point.abs(), Vec3::new(0.5, 0.0, 0.5), 0.01);
            }
        }
        assert_eq!(rig.collisions(|all| all.iter().count()), 3);
        assert!(!rig.collisions(|all| all.contains(floor, cubes[1])));
    }
}

#[test]
fn a_sliding_box_shows_its_friction() {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.insert(cube, LinearVelocity(Vec3::X * 5.0));
    rig.step(20);
    let pair = rig.collisions(|all| all.get(cube, floor)).unwrap();
    assert_close(pair.manifolds[0].friction_impulse / DT, 0.5 * G, 0.05);
}

#[test]
fn a_bullets_impulse_is_its_change_of_momentum() {
    let mut rig = Rig::weightless();
    let wall = rig.spawn((Collider::cuboid(0.1, 4.0, 4.0), Restitution::new(1.0)));
    let bullet = rig.ball(0.05, Vec3::NEG_X, Vec3::X * 100.0);
    rig.insert(bullet, (Mass(0.01), Restitution::new(1.0)));
    rig.step(1);
    let pair = rig.collisions(|all| all.get(wall, bullet)).unwrap();
    assert_near(pair.total_normal_impulse(), Vec3::X * -2.0, 1e-3);
    rig.step(1);
    assert!(!rig.collisions(|all| all.contains(wall, bullet)));
}

#[test]
fn a_body_stands_for_all_its_colliders_and_a_despawned_one_is_never_named() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let table = rig.spawn((RigidBody::Dynamic, at(0.0, 0.5, 0.0)));
    let legs =
        [-1.0, 1.0].map(|x| rig.spawn((Collider::default(), at(x, 0.0, 0.0), ChildOf(table))));
    rig.step(10);
    let own_colliders = |rig: &mut Rig, entity| {
        rig.collisions(|all| Vec::from_iter(all.collisions_with(entity).map(|it| it.collider1)))
    };
    assert_eq!(own_colliders(&mut rig, table), legs);
    assert_eq!(own_colliders(&mut rig, legs[1]), [legs[1]]);
    assert!(rig.collisions(|all| all.contains(floor, table)));
    rig.entity(legs[0]).despawn();
    assert_eq!(own_colliders(&mut rig, table), [legs[1]]);
}
