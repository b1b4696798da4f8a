//! Components as the interface to a body.

use std::f32::consts::{FRAC_PI_2, PI};
use std::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::reflect::ReflectFromReflect;
use bevy_impetus::ColliderShape;
use bevy_impetus::prelude::*;

use crate::support::*;

#[test]
fn a_body_falls_and_its_transform_follows() {
    let mut rig = Rig::new();
    let cube = rig.cube(1.0, 10.0, 2.0);
    rig.run_for(1.0);
    assert_near(rig.velocity(cube), Vec3::NEG_Y * G, 1e-3);
    assert_near(
        rig.position(cube),
        Vec3::new(1.0, 10.0 - G / 2.0, 2.0),
        0.03,
    );
    assert_eq!(rig.get::<Transform>(cube).translation, rig.position(cube));
    assert_eq!(rig.physics().steps(), 60);
}

#[test]
fn a_kinematic_body_keeps_its_velocity_and_a_static_one_ignores_it() {
    let mut rig = Rig::new();
    let kinematic = rig.spawn((
        RigidBody::Kinematic,
        Collider::sphere(0.5),
        LinearVelocity(Vec3::X),
    ));
    let fixed = rig.spawn((
        RigidBody::Static,
        Collider::sphere(0.5),
        LinearVelocity(Vec3::Z),
    ));
    rig.run_for(2.0);
    assert_near(rig.position(kinematic), Vec3::X * 2.0, 1e-3);
    assert_eq!(rig.position(fixed), Vec3::ZERO);
}

#[test]
fn a_collider_without_a_body_is_static() {
    let mut rig = Rig::new();
    let slab = rig.spawn((Collider::cuboid(4.0, 1.0, 4.0), at(0.0, 2.0, 0.0)));
    let cube = rig.cube(0.0, 4.0, 0.0);
    rig.run_for(2.0);
    assert_close(rig.position(cube).y, 3.0, 0.01);
    assert_eq!(*rig.get::<Transform>(slab), at(0.0, 2.0, 0.0));
}

#[test]
fn a_body_may_be_spawned_by_position_and_rotation() {
    let mut rig = Rig::weightless();
    let (position, rotation) = (Vec3::new(1.0, 2.0, 3.0), Quat::from_rotation_y(1.0));
    let body = rig.spawn((
        RigidBody::Static,
        Collider::default(),
        Position(position),
        Rotation(rotation),
    ));
    sync_physics(rig.world_mut());
    assert_near(rig.get::<Transform>(body).translation, position, 1e-6);
    assert!(
        rig.get::<Transform>(body)
            .rotation
            .abs_diff_eq(rotation, 1e-6)
    );
    assert_eq!(rig.physics().steps(), 0);
}

#[test]
fn writing_a_pose_teleports_past_a_wall_and_keeps_the_velocity() {
    let writes: [fn(&mut Rig, Entity); 3] = [
        |rig, body| rig.get_mut::<Transform>(body).translation = Vec3::X * 100.0,
        |rig, body| rig.get_mut::<Position>(body).0 = Vec3::X * 100.0,
        |rig, body| rig.insert(body, at(100.0, 0.0, 0.0)),
    ];
    for write in writes {
        let mut rig = Rig::weightless();
        rig.spawn((Collider::cuboid(1.0, 20.0, 20.0), at(50.0, 0.0, 0.0)));
        let cube = rig.cube(0.0, 0.0, 0.0);
        rig.insert(cube, LinearVelocity(Vec3::Z * 6.0));
        rig.step(5);
        write(&mut rig, cube);
        rig.step(1);
        assert_near(
            rig.get::<Transform>(cube).translation,
            Vec3::new(100.0, 0.0, 0.1),
            1e-4,
        );
        assert_eq!(rig.velocity(cube), Vec3::Z * 6.0);
    }
}

#[test]
fn a_position_and_a_transforms_rotation_are_taken_together() {
    let mut rig = Rig::weightless();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(1);
    let turn = Quat::from_rotation_z(0.5);
    rig.get_mut::<Position>(cube).0 = Vec3::Y * 7.0;
    rig.get_mut::<Transform>(cube).rotation = turn;
    rig.step(1);
    assert_near(rig.get::<Transform>(cube).translation, Vec3::Y * 7.0, 1e-6);
    assert!(rig.rotation(cube).abs_diff_eq(turn, 1e-6));
}

#[test]
fn a_write_between_two_stages_is_kept() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    let write_once = |mut body: Single<(&mut Transform, &mut LinearVelocity)>| {
        body.0.translation = Vec3::X * 5.0;
        body.1.0 = Vec3::Z * 6.0;
    };
    let write_once = write_once
        .run_if(run_once)
        .after(PhysicsSystems::Ccd)
        .before(PhysicsSystems::Solve);
    rig.add_systems(FixedUpdate, write_once);
    rig.step(2);
    assert_near(rig.position(cube), Vec3::new(5.0, 0.0, 0.1), 0.002);
    assert_near(rig.velocity(cube), Vec3::new(0.0, -G * DT, 6.0), 1e-4);
}

#[test]
fn changing_the_kind_freezes_and_releases_a_body() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 10.0, 0.0);
    rig.run_for(0.5);
    let frozen_at = rig.position(cube);
    rig.insert(cube, RigidBody::Static);
    rig.run_for(0.5);
    assert_eq!(
        (rig.position(cube), rig.velocity(cube)),
        (frozen_at, Vec3::ZERO)
    );
    rig.insert(cube, (RigidBody::Dynamic, LinearVelocity(Vec3::X)));
    rig.run_for(0.5);
    assert_near(rig.velocity(cube), Vec3::new(1.0, -G / 2.0, 0.0), 1e-3);
}

#[test]
fn mass_comes_from_the_density_or_is_given_and_rescales_the_inertia() {
    let mut rig = Rig::weightless();
    let body = rig.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 2.0, 3.0),
        ColliderDensity(2.0),
    ));
    let assert_mass = |rig: &mut Rig, mass: f32| {
        rig.step(1);
        assert_close(rig.get::<ComputedMass>(body).value(), mass, 1e-4);
        let expected = Mat3::from_diagonal(Vec3::new(13.0, 10.0, 5.0) * mass / 12.0);
        assert!(
            rig.get::<ComputedAngularInertia>(body)
                .tensor()
                .abs_diff_eq(expected, 1e-3)
        );
    };
    assert_mass(&mut rig, 12.0);
    rig.insert(body, Mass(60.0));
    assert_mass(&mut rig, 60.0);
    rig.get_mut::<Mass>(body).0 = 3.0;
    assert_mass(&mut rig, 3.0);
    rig.entity(body).remove::<(Mass, ColliderDensity)>();
    assert_mass(&mut rig, 6.0);
}

#[test]
fn bevys_primitives_become_colliders_of_their_size() {
    let mut rig = Rig::weightless();
    let along_x = Quat::from_rotation_z(FRAC_PI_2);
    let colliders_and_volumes = [
        (Collider::from(Sphere::new(2.0)), 32.0 / 3.0 * PI),
        (Cuboid::new(1.0, 2.0, 3.0).into(), 6.0),
        (Cylinder::new(2.0, 3.0).into(), 12.0 * PI),
        (Capsule3d::new(1.0, 3.0).into(), (3.0 + 4.0 / 3.0) * PI),
        (
            Tetrahedron::new(Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z).into(),
            1.0 / 6.0,
        ),
        (
            Collider::compound([-2.0, 2.0].map(|x| (Vec3::X * x, along_x, Cuboid::default()))),
            2.0,
        ),
    ];
    for (collider, volume) in colliders_and_volumes {
        let body = rig.spawn((RigidBody::Dynamic, collider));
        sync_physics(rig.world_mut());
        assert_close(rig.get::<ComputedMass>(body).value(), volume, 1e-4 * volume);
    }
}

#[test]
fn gravity_scale_and_damping_act_and_can_be_changed() {
    let mut rig = Rig::new();
    let body = rig.cube(0.0, 0.0, 0.0);
    rig.insert(
        body,
        (
            GravityScale(-0.5),
            AngularDamping(1.0),
            AngularVelocity(Vec3::Y * 3.0),
        ),
    );
    rig.run_for(1.0);
    assert_close(rig.velocity(body).y, G / 2.0, 1e-3);
    assert_close(rig.spin(body).y, 3.0 * libm::expf(-1.0), 0.02);
    rig.get_mut::<GravityScale>(body).0 = 0.0;
    rig.insert(body, LinearDamping(2.0));
    rig.run_for(1.0);
    assert_close(rig.velocity(body).y, G / 2.0 * libm::expf(-2.0), 0.03);
}

#[test]
fn friction_can_be_changed_under_a_sliding_body() {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.insert(floor, Friction::ZERO);
    rig.insert(cube, (Friction::ZERO, LinearVelocity(Vec3::X * 5.0)));
    rig.run_for(1.0);
    assert_close(rig.velocity(cube).x, 5.0, 0.01);
    rig.insert(floor, Friction::new(0.4));
    rig.run_for(1.0);
    assert_close(rig.velocity(cube).x, 5.0 - 0.2 * G, 0.05);
}

#[test]
fn a_removed_component_that_a_body_needs_comes_back() {
    let mut rig = Rig::weightless();
    let cube = rig.cube(3.0, 0.0, 0.0);
    rig.insert(cube, LinearVelocity(Vec3::X * 6.0));
    rig.step(10);
    rig.entity(cube)
        .remove::<(LinearVelocity, Position, Transform)>();
    rig.step(10);
    assert_eq!(rig.velocity(cube), Vec3::ZERO);
    assert_near(rig.get::<Transform>(cube).translation, Vec3::X * 4.0, 1e-4);
}

#[test]
fn a_cloned_entity_is_a_body_of_its_own() {
    let mut rig = Rig::weightless();
    let original = rig.cube(0.0, 0.0, 0.0);
    rig.insert(original, LinearVelocity(Vec3::Z * 6.0));
    rig.step(10);
    let copy = rig.entity(original).clone_and_spawn();
    rig.get_mut::<Transform>(copy).translation.x = 5.0;
    rig.step(10);
    assert_near(rig.position(original), Vec3::new(0.0, 0.0, 2.0), 1e-4);
    assert_near(rig.position(copy), Vec3::new(5.0, 0.0, 2.0), 1e-4);
}

#[test]
fn a_collider_survives_reflection_and_serialisation() {
    let rig = Rig::new();
    let collider = Collider::capsule(0.25, 2.0);
    let registry = rig.world().resource::<AppTypeRegistry>().read();
    let from_reflect =
        registry.get_type_data::<ReflectFromReflect>(std::any::TypeId::of::<Collider>());
    let reflected = from_reflect
        .unwrap()
        .from_reflect(&collider)
        .unwrap()
        .take::<Collider>()
        .unwrap();
    let reread: Collider = ron::from_str(&ron::to_string(&reflected).unwrap()).unwrap();
    assert_eq!(
        *reread.shape(),
        ColliderShape::Capsule {
            radius: 0.25,
            length: 2.0
        }
    );
}

/// Bevy's own scenes store these paths, so moving a file must not change them.
#[test]
fn reflected_types_go_by_their_public_paths() {
    let rig = Rig::new();
    let registry = rig.world().resource::<AppTypeRegistry>().read();
    let tables = registry.iter().map(|it| it.type_info().type_path_table());
    let own = Vec::from_iter(tables.filter(|it| it.crate_name() == Some("bevy_impetus")));
    assert!(own.iter().any(|it| it.path() == "bevy_impetus::Integrator"));
    for table in own {
        let is_public = matches!(
            table.module_path(),
            Some(
                "bevy_impetus"
                    | "bevy_impetus::scene"
                    | "bevy_impetus::debug"
                    | "bevy_impetus::viewer"
            )
        );
        assert!(is_public, "{}", table.path());
    }
}

#[test]
fn diagnostics_count_what_is_simulated() {
    let mut rig = Rig::new();
    rig.floor();
    let cubes = [rig.cube(0.0, 0.5, 0.0), rig.cube(5.0, 0.5, 0.0)];
    rig.spawn(DistanceJoint::new(cubes[0], cubes[1]));
    rig.step(2);
    let counted = rig.diagnostics();
    assert_eq!(
        (
            counted.bodies,
            counted.awake_bodies,
            counted.manifolds,
            counted.joints
        ),
        (3, 2, 2, 1)
    );
    assert!(counted.total() > counted.solve && counted.solve > Duration::ZERO);
}

#[test]
fn another_schedule_steps_when_it_is_run_by_its_own_time() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Rollback;

    let mut rig = Rig::with_plugins(PhysicsPlugins::new(Rollback));
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(3);
    assert_eq!(rig.physics().steps(), 0);
    for millis in [10, 0, 40] {
        rig.world_mut()
            .resource_mut::<Time>()
            .advance_by(Duration::from_millis(millis));
        rig.world_mut().run_schedule(Rollback);
    }
    assert_eq!(rig.physics().steps(), 2);
    assert_close(rig.velocity(cube).y, -G * 0.05, 1e-4);
}

#[test]
fn writes_are_found_when_the_game_disables_entities_by_a_sparse_component() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Pooled;

    let mut rig = Rig::with_plugins((
        |app: &mut App| app.world_mut().register_disabling_component::<Pooled>(),
        PhysicsPlugins::default(),
    ));
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(2);
    rig.get_mut::<Transform>(cube).translation.x = 5.0;
    rig.step(1);
    assert_eq!(rig.position(cube).x, 5.0);
}

#[test]
fn every_body_is_shown_whether_few_or_thousands_are_awake() {
    let mut rig = Rig::weightless();
    let place = |index: usize| Vec3::new((index % 70) as f32, 0.0, (index / 70) as f32);
    let bodies = Vec::from_iter((0..4200).map(|index| {
        let velocity = LinearVelocity(Vec3::Y * f32::from(index % 100 == 0));
        rig.spawn((RigidBody::Dynamic, Position(place(index)), velocity))
    }));
    for steps in [12, 60] {
        rig.step(steps - rig.physics().steps() as usize);
        for (index, &body) in bodies.iter().enumerate() {
            let moves = index % 100 == 0;
            let expected = place(index) + Vec3::Y * f32::from(moves) * steps as f32 * DT;
            assert_near(rig.get::<Transform>(body).translation, expected, 1e-4);
            assert_eq!(rig.is_asleep(body), steps == 60 && !moves);
        }
    }
}
