//! Scale and mirroring, on a body and above it.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_impetus::PhysicsProblem;
use bevy_impetus::prelude::*;

use crate::support::*;

fn scaled(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_scale(Vec3::new(x, y, z))
}

/// A cube of one metre as a box, a hull and a mesh.
fn cubes() -> [Collider; 3] {
    [
        Collider::default(),
        Collider::convex_hull(box_triangles(Vec3::ONE).0),
        box_mesh(Vec3::ONE),
    ]
}

#[test]
fn a_mirrored_root_puts_a_cube_on_the_other_side_with_its_faces_outward() {
    for cube in cubes() {
        let mut rig = Rig::weightless();
        let root = rig.spawn(scaled(-2.0, 1.0, 1.0));
        let body = rig.spawn((RigidBody::Static, ChildOf(root)));
        rig.spawn((cube, at(3.0, 0.0, 0.0), ChildOf(body)));
        sync_physics(rig.world_mut());
        let near = rig.ray(Vec3::ZERO, Dir3::NEG_X).unwrap();
        assert_close(near.distance, 5.0, 1e-5);
        assert_near(near.normal, Vec3::X, 1e-5);
        let far = rig.ray(Vec3::X * -10.0, Dir3::X).unwrap();
        assert_close(far.point.x, -7.0, 1e-5);
        rig.insert(body, RigidBody::Dynamic);
        sync_physics(rig.world_mut());
        assert_close(rig.get::<ComputedMass>(body).value(), 2.0, 1e-4);
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn a_collider_is_where_bevy_draws_it_under_any_turns_mirrors_and_shear() {
    let scales = [
        Vec3::splat(2.0),
        Vec3::new(-1.0, 1.0, 1.0),
        Vec3::new(0.5, 2.0, 1.0),
        Vec3::new(-1.5, -1.0, -0.7),
    ];
    let place = |scale: Vec3, turn: Vec3| Transform {
        translation: turn.zxy(),
        rotation: Quat::from_scaled_axis(turn),
        scale,
    };
    for index in 0..64 {
        let mut rig = Rig::weightless();
        let [outer, middle, inner] = [1, 4, 16].map(|every| scales[index / every % 4]);
        let root = rig.spawn(place(outer, Vec3::new(0.3, 1.0, -0.5)));
        let body = place(middle, Vec3::new(-1.1, 0.2, 0.4));
        let body = rig.spawn((RigidBody::Static, body, ChildOf(root)));
        let cube = place(inner, Vec3::new(0.6, -0.7, 2.0));
        let cube = rig.spawn((cubes()[index % 3].clone(), cube, ChildOf(body)));
        sync_physics(rig.world_mut());
        let drawn = rig.drawn(cube);
        for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let on_face = 0.5 * axis + 0.3 * axis.yzx() + 0.1 * axis.zxy();
            let [from, to] = [on_face + axis, on_face].map(|it| drawn.transform_point(it));
            let hit = rig.ray(from, Dir3::new(to - from).unwrap()).unwrap();
            assert_near(hit.point, to, 2e-3);
        }
    }
}

#[test]
fn a_body_tumbling_in_a_mirror_is_drawn_where_it_is() {
    let mut rig = Rig::new();
    let root = rig.spawn(scaled(-2.0, 2.0, 2.0).with_rotation(Quat::from_rotation_x(0.4)));
    let spin = AngularVelocity(Vec3::new(1.0, 2.0, 3.0));
    let cube = rig.cube(1.0, 0.0, 0.0);
    rig.insert(cube, (spin, ChildOf(root)));
    rig.step(20);
    assert_close(rig.get::<ComputedMass>(cube).value(), 8.0, 1e-4);
    let corner = rig.position(cube) + rig.rotation(cube) * Vec3::new(-1.0, 1.0, 1.0);
    assert_near(
        rig.drawn(cube).transform_point(Vec3::splat(0.5)),
        corner,
        1e-4,
    );
}

#[test]
fn a_scaled_ball_has_its_size_and_mass_from_the_first_step_and_can_grow() {
    let mut rig = Rig::new();
    rig.floor();
    let place = at(0.0, 1.5, 0.0).with_scale(Vec3::splat(3.0));
    let ball = rig.spawn((RigidBody::Dynamic, Collider::sphere(0.5), place));
    rig.step(1);
    let mass = rig.get::<ComputedMass>(ball).value();
    assert_close(mass, 4.0 / 3.0 * PI * 1.5f32.powi(3), 1e-3);
    rig.run_for(2.0);
    assert_close(rig.position(ball).y, 1.5, 0.005);
    assert!(rig.is_asleep(ball));
    rig.get_mut::<Transform>(ball).scale = Vec3::splat(4.0);
    rig.run_for(2.0);
    assert_close(rig.position(ball).y, 2.0, 0.005);
}

#[test]
fn a_scale_written_between_two_stages_is_taken_in() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    let grow = |mut cube: Single<&mut Transform>| cube.scale.x = 2.0;
    let grow = grow.run_if(run_once).after(PhysicsSystems::Ccd);
    rig.add_systems(FixedUpdate, grow.before(PhysicsSystems::Solve));
    rig.step(2);
    assert_eq!(rig.get::<ComputedMass>(cube).value(), 2.0);
}

#[test]
fn a_cube_scaled_to_nothing_is_named_once_and_collides_when_it_has_grown() {
    let mut rig = Rig::new();
    rig.floor();
    let (cube, neighbour) = (rig.cube(0.0, 0.5, 0.0), rig.cube(5.0, 0.5, 0.0));
    rig.run_for(1.0);
    let resting = rig.position(neighbour);
    let growth = (1..=60).map(|step| Vec3::splat(step as f32 / 60.0));
    for scale in [Vec3::new(1.0, 1.0, 0.0), Vec3::ZERO]
        .into_iter()
        .chain(growth)
    {
        rig.get_mut::<Transform>(cube).scale = scale;
        rig.step(1);
    }
    rig.run_for(1.0);
    let errors = Vec::from_iter(rig.errors().into_iter().map(|it| (it.entity, it.problem)));
    assert_eq!(errors, [(Some(cube), PhysicsProblem::Flattened)]);
    assert_near(rig.position(cube), Vec3::Y * 0.5, 0.01);
    assert!(rig.is_asleep(neighbour));
    assert_eq!(rig.position(neighbour), resting);
}

#[test]
fn a_sleeper_falls_when_its_pillar_is_scaled_down() {
    let mut rig = Rig::new();
    let pillar = rig.spawn((Collider::cuboid(2.0, 4.0, 2.0), Transform::IDENTITY));
    let cube = rig.cube(0.0, 2.5, 0.0);
    rig.run_for(2.0);
    assert!(rig.is_asleep(cube));
    rig.get_mut::<Transform>(pillar).scale.y = 0.5;
    rig.step(1);
    assert!(!rig.is_asleep(cube));
    rig.step(26);
    assert_close(rig.position(cube).y, 1.5, 0.01);
}
