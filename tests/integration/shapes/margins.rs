use bevy_impetus::NoCollision;
use bevy_impetus::scene::SavedScene;

use super::*;
use crate::scene_format::load;

/// Each with its top at zero.
fn floors() -> [(Collider, Transform); 5] {
    let grid = Voxels::from_boxes(
        Vec3::ONE,
        [
            [ivec3(-9, -1, -9), ivec3(9, -1, 9)],
            [ivec3(-9, -2, -9), ivec3(1, -2, 9)],
        ],
    );
    let under = at(0.0, -0.5, 0.0);
    [
        (Collider::cuboid(20.0, 1.0, 20.0), under),
        (box_mesh(vec3(20.0, 1.0, 20.0)), under),
        (
            Collider::heightfield(vec![vec![0.0; 30]; 30], vec3(20.0, 1.0, 20.0)),
            default(),
        ),
        (Collider::half_space(Vec3::Y), default()),
        (grid.into(), default()),
    ]
}

#[test]
fn bodies_land_and_slide_at_the_sum_of_their_margins() {
    let shapes = [
        Collider::sphere(0.25),
        Collider::cuboid(0.5, 0.5, 0.5),
        box_mesh(Vec3::splat(0.5)),
    ];
    for floor in floors() {
        for (shape, speed) in shapes.iter().flat_map(|it| [(it, 0.0), (it, 200.0)]) {
            let mut rig = Rig::new();
            let slick = Friction::new(0.0);
            rig.spawn((floor.clone(), CollisionMargin(0.2), slick));
            let body = rig.spawn((
                (
                    RigidBody::Dynamic,
                    shape.clone(),
                    CollisionMargin(0.1),
                    slick,
                ),
                (
                    at(0.0, 0.6 + 0.02 * speed, 0.0),
                    LinearVelocity(vec3(2.0, -speed, 0.0)),
                ),
            ));
            for _ in 0..120 {
                rig.step(1);
                assert!(
                    rig.position(body).y > 0.52,
                    "{} at {speed} m/s",
                    rig.position(body)
                );
            }
            assert_close(rig.position(body).y, 0.55, 0.005);
            assert_close(rig.velocity(body).x, 2.0, 0.05);
        }
    }
}

#[test]
fn a_new_margin_lifts_a_sleeper_and_a_bad_one_is_reported() {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.run_for(2.0);
    rig.insert(floor, CollisionMargin(0.05));
    rig.run_for(2.0);
    assert_close(rig.position(cube).y, 0.55, 0.003);
    rig.insert(cube, CollisionMargin(-1.0));
    rig.step(1);
    assert_eq!(rig.errors()[0].entity, Some(cube));
}

#[test]
fn a_disabled_collider_is_hidden_and_keeps_its_mass() {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    let heavy = rig.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(2.0, 2.0, 2.0),
        ColliderDisabled,
    ));
    rig.run_for(2.0);
    assert_close(rig.get::<ComputedMass>(heavy).value(), 8.0, 1e-4);
    assert!(rig.position(heavy).y < -10.0 && rig.is_asleep(cube));
    rig.insert(floor, ColliderDisabled);
    rig.run_for(1.0);
    assert!(rig.position(cube).y < -3.0 && from_above(&mut rig, 3.0, 0.0).is_none());
    assert_eq!(
        why_not_colliding(rig.world(), floor, cube),
        Some(NoCollision::Disabled(floor))
    );
    rig.entity(floor).remove::<ColliderDisabled>();
    assert!(from_above(&mut rig, 3.0, 0.0).is_some());
}

#[test]
fn margins_and_disabled_colliders_are_saved() {
    let (mut rig, _) = load(
        "(bodies: [(kind: Static, shape: HalfSpace(outward_normal: (0, 1, 0)), margin: 0.25),
        (shape: Sphere(radius: 1), position: (0, 2, 0)), (shape: Sphere(radius: 1), collider_disabled: true)])",
    );
    let text = SavedScene::capture(rig.world_mut()).unwrap().text;
    assert!(text.contains("margin: 0.25") && text.contains("collider_disabled: true"));
    let mut copy = copy_of(&mut rig, |_| ());
    rig.step(60);
    copy.step(60);
    assert_eq!(rig.physics().hash(), copy.physics().hash());
    crate::scene_errors::assert_refused(
        "(bodies: [(shape: Sphere(radius: 1), margin: ^-1)])",
        "margin",
    );
}
