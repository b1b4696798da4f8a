//! Ray casters and shape casters.

use std::f32::consts::{FRAC_PI_2, SQRT_2};

use bevy::prelude::*;
use bevy_impetus::PhysicsProblem;
use bevy_impetus::prelude::*;

use crate::support::{DT, Rig, assert_close, assert_near, at};

fn down() -> RayCaster {
    RayCaster::new(Vec3::ZERO, Dir3::NEG_Y)
}

fn ball_down() -> ShapeCaster {
    ShapeCaster::new(Sphere::new(0.25), Vec3::ZERO, Quat::IDENTITY, Dir3::NEG_Y)
}

fn block(rig: &mut Rig, x: f32) -> Entity {
    rig.spawn((Collider::cuboid(1.0, 1.0, 1.0), at(x, 0.0, 0.0)))
}

fn struck(rig: &Rig, caster: Entity) -> Vec<Entity> {
    let rays = rig.world().get::<RayHits>(caster).into_iter().flatten();
    let shapes = rig.world().get::<ShapeHits>(caster).into_iter().flatten();
    let rays = rays.map(|hit| hit.entity);
    rays.chain(shapes.map(|hit| hit.entity)).collect()
}

/// A falling cube with both casters, above a floor.
fn altimeter(rig: &mut Rig) -> Entity {
    rig.floor();
    let cube = rig.cube(0.0, 20.0, 0.0);
    rig.insert(cube, (down(), ball_down()));
    cube
}

#[track_caller]
fn assert_reads_its_height(rig: &Rig, cube: Entity) {
    let position = rig.position(cube);
    assert_close(rig.get::<RayHits>(cube)[0].distance, position.y, 1e-4);
    let ball = rig.get::<ShapeHits>(cube)[0];
    assert_close(ball.distance, position.y - 0.25, 1e-3);
    assert_eq!(rig.get::<RayCaster>(cube).global_origin(), position);
}

#[test]
fn hits_are_those_of_the_step_that_has_just_ended() {
    let mut rig = Rig::new();
    let cube = altimeter(&mut rig);
    for _ in 0..30 {
        rig.step(1);
        assert_reads_its_height(&rig, cube);
    }
    rig.render_at(144.0);
    for _ in 0..30 {
        rig.update();
        assert_reads_its_height(&rig, cube);
    }
}

#[test]
fn max_hits_keeps_the_nearest_and_the_other_settings_apply() {
    let mut rig = Rig::new();
    let [far, near, middle] = [9.0, 3.0, 6.0].map(|x| block(&mut rig, x));
    let all = [near, middle, far];
    let not_near = || SpatialQueryFilter::from_excluded_entities([near]);
    let (ray, shape) = (RayCaster::default, ShapeCaster::default);
    let mut cases = vec![
        (rig.spawn(ray()), &all[..]),
        (rig.spawn(shape()), &all[..1]),
        (rig.spawn(ray().with_max_distance(5.6)), &all[..2]),
        (rig.spawn(shape().with_max_distance(2.4)), &[]),
        (rig.spawn(ray().with_query_filter(not_near())), &all[1..]),
        (rig.spawn(shape().with_query_filter(not_near())), &all[1..2]),
    ];
    for most in 0..=3 {
        let both = [
            rig.spawn(ray().with_max_hits(most)),
            rig.spawn(shape().with_max_hits(most)),
        ];
        cases.extend(both.map(|caster| (caster, &all[..most as usize])));
    }
    let hollow = rig.spawn(ray().with_origin(Vec3::X * 3.0).with_solidness(false));
    let wary = rig.spawn(shape().with_target_distance(1.0));
    let inside = || shape().with_origin(Vec3::X * 3.5);
    cases.push((rig.spawn(inside()), &all[..1]));
    let leaving = inside().with_ignore_origin_penetration(true);
    cases.push((rig.spawn(leaving), &all[1..2]));
    rig.step(1);
    for (index, (caster, expected)) in cases.into_iter().enumerate() {
        assert_eq!(struck(&rig, caster), expected, "case {index}");
    }
    assert_close(rig.get::<RayHits>(hollow)[0].distance, 0.5, 1e-5);
    assert_close(rig.get::<ShapeHits>(wary)[0].distance, 1.499, 1e-3);
    assert_eq!(rig.errors(), []);
}

#[test]
fn ignore_self_covers_every_collider_of_the_body() {
    let mut rig = Rig::weightless();
    let floor = rig.floor();
    let body = rig.cube(0.0, 5.0, 0.0);
    let foot = rig.spawn((Collider::sphere(0.5), at(0.0, -2.0, 0.0), ChildOf(body)));
    let eye = rig.spawn((down(), ball_down(), at(0.0, 2.0, 0.0), ChildOf(body)));
    let lamp = rig.spawn((Collider::sphere(0.5), at(9.0, 5.0, 0.0), down()));
    rig.insert(body, down());
    rig.step(1);
    assert_eq!(struck(&rig, body), [floor]);
    assert_eq!(struck(&rig, lamp), [floor]);
    assert_eq!(struck(&rig, eye), [floor, floor]);

    rig.get_mut::<RayCaster>(eye).ignore_self = false;
    rig.step(1);
    assert_eq!(struck(&rig, eye), [body, foot, floor, floor]);
}

#[test]
fn a_caster_follows_its_ancestors_without_lag_and_is_not_scaled() {
    let mut rig = Rig::new();
    let spin = AngularVelocity(Vec3::Y * 2.0);
    let place = at(1.0, 2.0, 3.0).with_scale(Vec3::splat(2.0));
    let turret = rig.spawn((RigidBody::Kinematic, spin, place));
    let tilt = at(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let arm = rig.spawn((tilt, ChildOf(turret)));
    let tip = rig.spawn((RayCaster::new(Vec3::X, Dir3::NEG_Y), ChildOf(arm)));
    rig.step(30);
    let outward = Quat::from_rotation_y(2.0 * 30.0 * DT) * Vec3::X;
    let caster = rig.get::<RayCaster>(tip);
    let origin = place.translation + 2.0 * outward + Vec3::Y;
    assert_near(caster.global_origin(), origin, 1e-3);
    assert_near(*caster.global_direction(), outward, 1e-3);
    assert_near(caster.get_global_point(3.0), origin + 3.0 * outward, 3e-3);
    assert_eq!(caster.get_point(3.0), vec3(1.0, -3.0, 0.0));
}

#[test]
fn a_shape_is_turned_within_its_entitys_frame() {
    let mut rig = Rig::new();
    rig.floor();
    // The rod goes from X to Y in the entity's frame, which then leans by 45 degrees about X.
    let (rod, own) = (Cuboid::new(2.0, 0.2, 0.2), Quat::from_rotation_z(FRAC_PI_2));
    let lean = Quat::from_rotation_x(0.5 * FRAC_PI_2);
    let caster = ShapeCaster::new(rod, Vec3::ZERO, own, lean.inverse() * Dir3::NEG_Y);
    let entity = rig.spawn((caster, at(0.0, 5.0, 0.0).with_rotation(lean)));
    rig.step(1);
    let hit = rig.get::<ShapeHits>(entity)[0];
    assert_close(hit.distance, 5.0 - 1.1 / SQRT_2, 1e-3);
    assert_near(hit.normal1, Vec3::Y, 1e-3);
    let turn = rig.get::<ShapeCaster>(entity).global_shape_rotation();
    assert_near(turn * Vec3::X, lean * Vec3::Y, 1e-5);
}

#[test]
fn hits_change_only_when_they_differ_and_go_with_their_caster() {
    let mut rig = Rig::new();
    let wall = block(&mut rig, 3.0);
    let eye = rig.spawn(RayCaster::from(Ray3d::new(Vec3::ZERO, Dir3::X)));
    let changed = |rig: &mut Rig| rig.entity(eye).get_ref::<RayHits>().unwrap().last_changed();
    rig.step(1);
    let first = changed(&mut rig);
    rig.step(3);
    assert_eq!(changed(&mut rig), first);

    rig.get_mut::<RayCaster>(eye).disable();
    rig.step(1);
    assert_eq!(struck(&rig, eye), []);
    rig.get_mut::<RayCaster>(eye).enable();
    rig.step(1);
    assert_eq!(struck(&rig, eye), [wall]);
    rig.entity(eye).remove::<RayCaster>();
    assert_eq!(struck(&rig, eye), []);
}

#[test]
fn a_bad_value_is_reported_once_and_the_caster_recovers() {
    let spoilers: [fn(&mut ShapeCaster); 7] = [
        |it| it.origin.y = f32::NAN,
        |it| it.origin.x = 1e30,
        |it| it.max_distance = -1.0,
        |it| it.max_distance = f32::NAN,
        |it| it.target_distance = f32::INFINITY,
        |it| it.shape_rotation = Quat::from_array([0.0; 4]),
        |it| it.shape = Collider::sphere(-1.0),
    ];
    let mut rig = Rig::new();
    let wall = block(&mut rig, 3.0);
    let [entity, neighbour] = [(); 2].map(|()| rig.spawn(ShapeCaster::default()));
    for spoil in spoilers {
        spoil(&mut rig.get_mut(entity));
        rig.step(3);
        let blamed = Vec::from_iter(rig.errors().into_iter().map(|error| error.entity));
        assert_eq!(blamed, [Some(entity)]);
        assert_eq!(struck(&rig, entity), []);
        assert_eq!(struck(&rig, neighbour), [wall]);

        rig.insert(entity, ShapeCaster::default());
        rig.step(1);
        assert_eq!(struck(&rig, entity), [wall]);
    }
}

#[test]
fn a_caster_under_a_bad_transform_or_in_a_cycle_is_reported() {
    let mut rig = Rig::new();
    let mount = rig.spawn(at(f32::NAN, 0.0, 0.0));
    let eye = rig.spawn((down(), ChildOf(mount)));
    let problems = |rig: &mut Rig| {
        rig.step(3);
        Vec::from_iter(rig.errors().into_iter().map(|error| error.problem))
    };
    assert_eq!(problems(&mut rig), [PhysicsProblem::InvalidAncestor]);
    rig.insert(mount, (Transform::IDENTITY, ChildOf(eye)));
    assert_eq!(problems(&mut rig), [PhysicsProblem::EndlessHierarchy]);
}

#[test]
fn hits_follow_scrubbing_speculative_steps_and_edits_in_a_pause() {
    let mut rig = Rig::with_history();
    let cube = altimeter(&mut rig);
    rig.step(60);
    let live = rig.get::<RayHits>(cube).clone();
    rig.control().scrub_to(10);
    rig.update();
    assert!(rig.position(cube).y > 19.5);
    assert_reads_its_height(&rig, cube);

    let saved = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    assert_reads_its_height(&rig, cube);
    rig.control().step();
    rig.update();
    assert_eq!(rig.physics().steps(), 11);
    assert_reads_its_height(&rig, cube);

    saved.restore(rig.world_mut()).unwrap();
    assert_eq!(*rig.get::<RayHits>(cube), live);
    rig.get_mut::<Transform>(cube).translation.y = 7.0;
    rig.update();
    assert_close(rig.get::<RayHits>(cube)[0].distance, 7.0, 1e-5);
    rig.get_mut::<RayCaster>(cube).direction = Dir3::Y;
    rig.update();
    assert!(rig.get::<RayHits>(cube).is_empty());
}

#[test]
fn a_restore_brings_back_a_despawned_caster_and_its_hits_at_once() {
    let mut rig = Rig::new();
    let cube = altimeter(&mut rig);
    rig.step(20);
    let hits = rig.get::<ShapeHits>(cube).clone();
    let saved = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    rig.step(20);
    rig.entity(cube).despawn();
    let cube = saved.restore(rig.world_mut()).unwrap().entity(cube);
    assert_eq!(*rig.get::<ShapeHits>(cube), hits);
    assert_reads_its_height(&rig, cube);
    rig.step(5);
    assert_reads_its_height(&rig, cube);
}

#[test]
fn in_another_app_the_hits_and_the_filter_name_its_own_entities() {
    let mut rig = Rig::new();
    let [near, far] = [3.0, 6.0].map(|x| block(&mut rig, x));
    let filter = SpatialQueryFilter::from_excluded_entities([near]);
    let caster = ShapeCaster::default().with_query_filter(filter.clone());
    let eye = rig.spawn((RayCaster::default().with_query_filter(filter), caster));
    rig.step(1);
    let bytes = PhysicsSnapshot::save(rig.world_mut()).unwrap().to_bytes();

    let mut other = Rig::new();
    (0..50).for_each(|_| _ = other.spawn(()));
    let saved = PhysicsSnapshot::from_bytes(&bytes.unwrap()).unwrap();
    let restored = saved.restore(other.world_mut()).unwrap();
    let [eye, far] = [eye, far].map(|it| restored.entity(it));
    assert_eq!(struck(&other, eye), [far, far]);
    other.get_mut::<RayCaster>(eye).origin.x = 1.0;
    other.step(1);
    assert_eq!(struck(&other, eye), [far, far]);
    assert_close(other.get::<RayHits>(eye)[0].distance, 4.5, 1e-5);
}

#[test]
fn casters_are_registered_for_reflection() {
    let rig = Rig::new();
    let registry = rig.world().resource::<AppTypeRegistry>().read();
    for name in ["RayCaster", "RayHits", "ShapeCaster", "ShapeHits"] {
        let kind = registry.get_with_type_path(&format!("bevy_impetus::{name}"));
        assert!(kind.unwrap().contains::<ReflectComponent>(), "{name}");
    }
}
