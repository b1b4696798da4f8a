//! Bodies and colliders with parents.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{ColliderLoading, PhysicsProblem};

use crate::support::*;

#[track_caller]
fn assert_drawn_where_simulated(rig: &Rig, body: Entity) {
    assert_near(rig.drawn(body).translation(), rig.position(body), 1e-4);
    assert_close(
        rig.drawn(body).rotation().dot(rig.rotation(body)).abs(),
        1.0,
        1e-5,
    );
}

fn child_cube(rig: &mut Rig, parent: Entity, kind: RigidBody, transform: Transform) -> Entity {
    rig.spawn((kind, Collider::default(), transform, ChildOf(parent)))
}

#[test]
fn a_body_under_turned_parents_falls_straight_down_from_the_first_step() {
    let mut rig = Rig::new();
    let root = rig.spawn(at(10.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2)));
    let group = rig.spawn((at(5.0, 0.0, 0.0), ChildOf(root)));
    let cube = child_cube(&mut rig, group, RigidBody::Dynamic, at(0.0, 1.0, 0.0));
    rig.step(1);
    assert_near(rig.position(cube), Vec3::new(9.0, 5.0, 0.0), 0.003);
    rig.step(59);
    assert_near(rig.position(cube), Vec3::new(9.0, 5.0 - G / 2.0, 0.0), 0.03);
    assert_drawn_where_simulated(&rig, cube);
}

#[test]
fn a_body_under_a_moving_body_moves_as_a_flat_one() {
    let run = |nested: bool| {
        let mut rig = Rig::new();
        rig.floor();
        let parent = rig.cube(0.0, 4.0, 0.0);
        rig.insert(
            parent,
            (
                LinearVelocity(Vec3::NEG_X),
                AngularVelocity(Vec3::new(1.0, 2.0, 3.0)),
            ),
        );
        let child = rig.cube(3.0, if nested { -3.0 } else { 1.0 }, 0.0);
        if nested {
            rig.insert(child, ChildOf(parent));
        }
        for step in 0..120 {
            if step == 60 {
                rig.get_mut::<Transform>(parent).translation.z += 2.0;
            }
            rig.step(1);
            assert_drawn_where_simulated(&rig, child);
        }
        assert!(rig.is_asleep(child));
        rig.physics().hash()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn moving_a_plain_parent_moves_all_the_bodies_under_it() {
    let mut rig = Rig::weightless();
    let root = rig.spawn(Transform::IDENTITY);
    let wall = child_cube(&mut rig, root, RigidBody::Static, at(2.0, 0.0, 0.0));
    let hips = child_cube(&mut rig, root, RigidBody::Dynamic, at(0.0, 2.0, 0.0));
    let leg = child_cube(&mut rig, hips, RigidBody::Dynamic, at(0.0, 0.0, 2.0));
    rig.step(2);
    rig.insert(
        root,
        at(0.0, 10.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2)),
    );
    rig.step(1);
    assert_near(rig.position(wall), Vec3::new(0.0, 10.0, -2.0), 1e-5);
    assert_near(rig.position(hips), Vec3::new(0.0, 12.0, 0.0), 1e-5);
    assert_near(rig.position(leg), Vec3::new(2.0, 12.0, 0.0), 1e-5);
    assert_eq!(*rig.get::<Transform>(wall), at(2.0, 0.0, 0.0));
}

#[test]
fn a_static_body_goes_along_with_a_moving_parent() {
    let mut rig = Rig::weightless();
    let cart = rig.spawn((RigidBody::Kinematic, LinearVelocity(Vec3::X * 6.0)));
    let mast = child_cube(&mut rig, cart, RigidBody::Static, at(0.0, 2.0, 0.0));
    rig.run_for(1.0);
    sync_physics(rig.world_mut());
    assert_near(rig.position(mast), Vec3::new(6.0, 2.0, 0.0), 1e-3);
    assert_eq!(*rig.get::<Transform>(mast), at(0.0, 2.0, 0.0));
}

#[test]
fn a_body_that_changes_parents_keeps_its_transform() {
    let mut rig = Rig::weightless();
    let (left, right) = (rig.spawn(at(-5.0, 0.0, 0.0)), rig.spawn(at(5.0, 0.0, 0.0)));
    let cube = child_cube(&mut rig, left, RigidBody::Dynamic, at(0.0, 1.0, 0.0));
    rig.step(1);
    rig.insert(cube, ChildOf(right));
    rig.step(1);
    assert_near(rig.position(cube), Vec3::new(5.0, 1.0, 0.0), 1e-6);
    rig.get_mut::<Transform>(right).translation.x = 7.0;
    rig.step(1);
    assert_near(rig.position(cube), Vec3::new(7.0, 1.0, 0.0), 1e-6);
    rig.entity(cube).remove::<ChildOf>();
    rig.step(1);
    assert_near(rig.position(cube), Vec3::Y, 1e-6);
}

#[test]
fn a_child_collider_adds_its_mass_to_whichever_body_it_is_under() {
    let mut rig = Rig::weightless();
    let (first, second) = (rig.cube(0.0, 0.0, 0.0), rig.cube(0.0, 10.0, 0.0));
    let load = rig.spawn((
        Collider::default(),
        ColliderDensity(2.0),
        at(1.5, 0.0, 0.0),
        ChildOf(first),
    ));
    let masses = |rig: &Rig| [first, second].map(|body| rig.get::<ComputedMass>(body).value());
    rig.step(1);
    assert_eq!(masses(&rig), [3.0, 1.0]);
    rig.insert(load, ChildOf(second));
    rig.step(1);
    assert_eq!(masses(&rig), [1.0, 3.0]);
    assert_near(**rig.get::<ComputedCenterOfMass>(second), Vec3::X, 1e-5);
    let hit = rig.ray(Vec3::new(1.5, 20.0, 0.0), Dir3::NEG_Y).unwrap();
    assert_eq!((hit.entity, hit.body), (load, second));
    rig.get_mut::<Transform>(load).translation.x = 3.0;
    rig.step(1);
    assert_near(
        **rig.get::<ComputedCenterOfMass>(second),
        Vec3::X * 2.0,
        1e-5,
    );
    assert_near(rig.position(second), Vec3::Y * 10.0, 1e-5);
}

#[test]
fn a_thousand_child_cubes_weigh_as_the_block_that_they_fill_also_when_half_are_gone() {
    let mut rig = Rig::weightless();
    let ship = rig.spawn((RigidBody::Dynamic, at(100.0, 0.0, 0.0)));
    let cubes = Vec::from_iter((0..1000).map(|index| {
        let place = uvec3(index % 10, index / 100, index / 10 % 10).as_vec3() + 0.5;
        let place = Transform::from_translation(place);
        rig.spawn((Collider::default(), place, ChildOf(ship)))
    }));
    for layers in [10, 5] {
        for &cube in &cubes[100 * layers..] {
            rig.entity(cube).despawn();
        }
        rig.step(1);
        let size = vec3(10.0, layers as f32, 10.0);
        let mass = size.element_product();
        assert_eq!(rig.get::<ComputedMass>(ship).value(), mass);
        assert_near(**rig.get::<ComputedCenterOfMass>(ship), size / 2.0, 1e-3);
        let inertia = rig.get::<ComputedAngularInertia>(ship).tensor();
        let expected = (size.length_squared() - size * size) / 12.0;
        assert_near(inertia.diagonal() / mass, expected, 1e-2);
        assert_near(rig.position(ship), Vec3::X * 100.0, 1e-4);
    }
}

#[test]
fn a_body_stands_on_the_colliders_of_its_grandchildren() {
    let mut rig = Rig::new();
    rig.floor();
    let table = rig.spawn((RigidBody::Dynamic, at(0.0, 3.0, 0.0)));
    let legs = rig.spawn((at(0.0, -1.0, 0.0), ChildOf(table)));
    for x in [-1.0, 1.0] {
        rig.spawn((Collider::default(), at(x, -0.5, 0.0), ChildOf(legs)));
    }
    rig.run_for(2.0);
    assert_near(rig.position(table), Vec3::Y * 2.0, 0.02);
    assert_eq!(rig.diagnostics().bodies, 2);
}

#[test]
fn colliders_become_static_without_their_body_and_rejoin_a_new_one() {
    let mut rig = Rig::new();
    let body = rig.spawn((RigidBody::Dynamic, at(0.0, 5.0, 0.0)));
    let parts =
        [-1.0, 1.0].map(|x| rig.spawn((Collider::default(), at(x, 0.0, 0.0), ChildOf(body))));
    rig.step(1);
    rig.entity(body).remove::<RigidBody>();
    rig.step(1);
    assert!(
        parts.iter().all(|&part| rig.physics().has_body(part)) && !rig.physics().has_body(body)
    );
    rig.insert(body, RigidBody::Dynamic);
    rig.step(1);
    assert_eq!(
        (
            rig.diagnostics().bodies,
            rig.get::<ComputedMass>(body).value()
        ),
        (1, 2.0)
    );
}

#[test]
fn a_faulty_parent_is_named_and_does_not_spoil_its_children() {
    let mut rig = Rig::new();
    let root = rig.spawn(Transform::IDENTITY);
    let cubes = [0.0, 3.0].map(|x| child_cube(&mut rig, root, RigidBody::Dynamic, at(x, 0.0, 0.0)));
    rig.step(1);
    rig.get_mut::<Transform>(root).translation.x = f32::NAN;
    rig.step(59);
    assert_eq!(
        Vec::from_iter(rig.errors().iter().map(|error| error.entity)),
        [Some(root)]
    );
    assert_near(rig.position(cubes[1]), Vec3::new(3.0, -G / 2.0, 0.0), 0.03);
}

#[test]
fn a_cycle_of_parents_is_an_error_and_not_a_hang() {
    let mut rig = Rig::new();
    let first = rig.cube(0.0, 0.0, 0.0);
    let second = child_cube(&mut rig, first, RigidBody::Dynamic, at(3.0, 0.0, 0.0));
    rig.step(1);
    rig.insert(first, ChildOf(second));
    rig.step(1);
    let problems = Vec::from_iter(rig.errors().into_iter().map(|error| error.problem));
    assert_eq!(
        problems,
        [
            PhysicsProblem::EndlessHierarchy,
            PhysicsProblem::EndlessHierarchy
        ]
    );
    rig.entity(first).remove::<ChildOf>();
    rig.step(1);
    assert_eq!(rig.diagnostics().bodies, 2);
}

#[test]
fn a_body_waits_in_place_until_every_collider_below_it_has_loaded() {
    let mut rig = Rig::new();
    let body = rig.spawn((RigidBody::Dynamic, LinearVelocity(Vec3::X)));
    let group = rig.spawn((Transform::IDENTITY, ChildOf(body)));
    let [first, second] = [(); 2].map(|()| rig.spawn((ColliderLoading, ChildOf(group))));
    rig.step(10);
    rig.entity(first)
        .insert(Collider::default())
        .remove::<ColliderLoading>();
    rig.step(10);
    assert_eq!(rig.position(body), Vec3::ZERO);
    rig.entity(second).despawn();
    rig.run_for(1.0);
    assert_near(rig.velocity(body), Vec3::new(1.0, -G, 0.0), 1e-3);

    let (place, velocity) = (rig.position(body), rig.velocity(body));
    rig.insert(first, ColliderLoading);
    rig.step(10);
    assert_eq!(rig.position(body), place);
    rig.entity(first).remove::<ColliderLoading>();
    rig.step(1);
    assert_near(rig.velocity(body), velocity - Vec3::Y * G * DT, 1e-3);
}
