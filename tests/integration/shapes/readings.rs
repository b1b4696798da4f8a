use super::*;

fn reading_rig() -> Rig {
    let mut rig = Rig::with_history();
    rig.add_systems(
        Update,
        |_: Query<(&ColliderOf, &ColliderAabb, &RigidBodyColliders)>| (),
    );
    rig
}

#[test]
fn readings_do_not_exist_until_a_query_names_them() {
    let mut rig = Rig::with_history();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.step(60);
    PhysicsSnapshot::save(rig.world_mut()).unwrap();
    let components = rig.world().components();
    assert_eq!(components.component_id::<ColliderOf>(), None);
    assert_eq!(components.component_id::<ColliderAabb>(), None);
    assert_eq!(components.component_id::<RigidBodyColliders>(), None);
    rig.add_systems(Update, |_: Query<&ColliderAabb>| ());
    rig.step(2);
    assert_close(rig.get::<ColliderAabb>(floor).max.y, 0.0, 1e-6);
    assert_near(rig.get::<ColliderAabb>(cube).size(), Vec3::ONE, 1e-3);
    assert!(!rig.entity(cube).contains::<ColliderOf>());
}

#[test]
fn a_collider_and_its_body_name_each_other() {
    let mut rig = reading_rig();
    let (first, second) = (
        rig.cube(0.0, 0.0, 0.0),
        rig.spawn((RigidBody::Kinematic, at(9.0, 0.0, 0.0))),
    );
    let child = rig.spawn((Collider::sphere(1.0), ChildOf(first)));
    rig.step(2);
    assert_eq!(rig.get::<ColliderOf>(child).body, first);
    assert_eq!(**rig.get::<RigidBodyColliders>(first), [first, child]);
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    rig.insert(child, ChildOf(second));
    rig.step(1);
    assert_eq!(rig.get::<ColliderOf>(child).body, second);
    assert_eq!(**rig.get::<RigidBodyColliders>(first), [first]);
    rig.entity(child).remove::<Collider>();
    rig.step(1);
    assert!(
        !rig.entity(child).contains::<ColliderOf>()
            && !rig.entity(child).contains::<ColliderAabb>()
    );
    assert!(!rig.entity(second).contains::<RigidBodyColliders>());
    rig.entity(child).despawn();
    let child = snapshot.restore(rig.world_mut()).unwrap().entity(child);
    assert_eq!(rig.get::<ColliderOf>(child).body, first);
    assert_eq!(**rig.get::<RigidBodyColliders>(first), [first, child]);
}

#[test]
fn boxes_and_touches_follow_steps_history_and_restores() {
    let mut rig = reading_rig();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 3.0, 0.0));
    let sensor = rig.spawn((Collider::sphere(1.0), Sensor, CollidingEntities::default()));
    rig.insert(cube, (CollidingEntities::default(), CollisionMargin(0.1)));
    let check = |rig: &Rig, has_landed: bool| {
        let aabb = rig.get::<ColliderAabb>(cube);
        assert_near(aabb.center(), rig.position(cube), 1e-5);
        assert_near(aabb.size(), Vec3::splat(1.2), 5e-3);
        assert_eq!(
            rig.get::<CollidingEntities>(cube).contains(&floor),
            has_landed
        );
        assert_eq!(
            rig.get::<CollidingEntities>(sensor).contains(&cube),
            has_landed
        );
    };
    rig.step(10);
    check(&rig, false);
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    rig.step(110);
    check(&rig, true);
    for (step, has_landed) in [(15, false), (100, true)] {
        rig.control().scrub_to(step);
        rig.step(1);
        check(&rig, has_landed);
    }
    snapshot.restore(rig.world_mut()).unwrap();
    check(&rig, false);
}

#[test]
fn a_scale_replaces_the_one_before() {
    let mut collider = Collider::cuboid(1.0, 2.0, 3.0);
    collider.set_scale(Vec3::ZERO, 10);
    assert!(collider.error().is_some());
    collider.set_scale(vec3(2.0, 1.0, 3.0), 10);
    assert_eq!(collider.scale(), vec3(2.0, 1.0, 3.0));
    let aabb = collider.aabb(Vec3::X, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    assert_near(aabb.size(), vec3(9.0, 2.0, 2.0), 1e-4);
    assert_near(aabb.center(), Vec3::X, 1e-5);
}
