use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy_impetus::ColliderShape;
use bevy_impetus::scene::SavedScene;

use super::*;
use crate::scene_format::load;

/// A closed outline of `(radius, height)`, turned about Y in 16 steps.
fn lathe(outline: &[Vec2]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (around, across) = (16, outline.len() as u32);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for i in 0..around {
        let (sin, cos) = libm::sincosf(TAU * i as f32 / around as f32);
        for (j, point) in (0..).zip(outline) {
            vertices.push(vec3(point.x * cos, point.y, point.x * sin));
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(di, dj)| (i + di) % around * across + (j + dj) % across);
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    (vertices, triangles)
}

/// Its radii are 0.5 and 0.1, so linked rings hang 0.8 apart.
fn ring_triangles() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let corner = |j| libm::sincosf(TAU * j as f32 / 6.0);
    lathe(&Vec::from_iter(
        (0..6)
            .map(corner)
            .map(|(sin, cos)| vec2(0.5 + 0.1 * cos, 0.1 * sin)),
    ))
}

fn ring() -> Collider {
    let (vertices, triangles) = ring_triangles();
    Collider::trimesh(vertices, triangles)
}

/// Upside down, with its mouth at 0 and its floor from 0.9 to 1.
fn bucket() -> Collider {
    let outline = [
        (0.5, 0.0),
        (0.6, 0.0),
        (0.6, 1.0),
        (0.0, 1.0),
        (0.0, 0.9),
        (0.5, 0.9),
    ];
    let (vertices, triangles) = lathe(&outline.map(Vec2::from));
    Collider::trimesh(vertices, triangles)
}

/// Five rings, of which the first is held.
fn chain(rig: &mut Rig, ring: &Collider, scale: f32, holder: RigidBody) -> [Entity; 5] {
    [0.0, 1.0, 2.0, 3.0, 4.0].map(|place| {
        let turn = Quat::from_rotation_y(place * FRAC_PI_2) * Quat::from_rotation_x(FRAC_PI_2);
        let pose = at(0.0, -0.6 * scale * place, 0.0)
            .with_rotation(turn)
            .with_scale(Vec3::splat(scale));
        let kind = if place == 0.0 {
            holder
        } else {
            RigidBody::Dynamic
        };
        rig.spawn((kind, ring.clone(), pose))
    })
}

#[test]
fn rings_of_any_size_and_mass_hang_in_each_other() {
    let (ring, mut faults) = (ring(), Vec::new());
    for (scale, load, holder) in [
        (1.0, 1.0, RigidBody::Static),
        (1.0, 1.0, RigidBody::Kinematic),
        (0.1, 1.0, RigidBody::Static),
        (10.0, 1.0, RigidBody::Static),
        (1.0, 10.0, RigidBody::Static),
        (1.0, 100.0, RigidBody::Static),
    ] {
        let mut rig = Rig::new();
        let [.., last] = chain(&mut rig, &ring, scale, holder);
        rig.insert(last, ColliderDensity(load));
        rig.run_for(6.0);
        let off = rig.position(last).y / scale + 3.2;
        faults.extend((off.abs() > 0.05).then_some((scale, load, holder, off)));
        rig.physics().validate().unwrap();
    }
    assert_eq!(faults, []);
}

#[test]
fn a_bucket_sits_over_a_post_of_any_kind() {
    let cells = Vec::from_iter((0..4).map(|y| ivec3(0, y, 0)));
    let mut heights = vec![vec![0.0; 8]; 8];
    (heights[3][3], heights[3][4], heights[4][3], heights[4][4]) = (2.0, 2.0, 2.0, 2.0);
    let bucket = bucket();
    let nested = Collider::compound([(Vec3::ZERO, Quat::IDENTITY, bucket.clone())]);
    for (post, place) in [
        (box_mesh(vec3(0.5, 2.0, 0.5)), at(0.0, 1.0, 0.0)),
        (
            Collider::voxels(Vec3::splat(0.5), &cells),
            at(-0.25, 0.0, -0.25),
        ),
        (
            Collider::heightfield(heights, vec3(1.4, 1.0, 1.4)),
            at(0.0, 0.0, 0.0),
        ),
    ] {
        for (shape, starts_static) in [(&bucket, false), (&nested, true)] {
            let mut rig = Rig::new();
            rig.spawn((post.clone(), place));
            let body = rig.spawn((RigidBody::Static, shape.clone(), at(0.0, 2.2, 0.0)));
            rig.step(starts_static.into());
            rig.insert(body, RigidBody::Dynamic);
            rig.run_for(2.0);
            assert_close(rig.position(body).y, 2.0 - 0.9, 0.015);
            rig.physics().validate().unwrap();
        }
    }
}

#[test]
fn a_moving_mesh_keeps_its_mass_and_its_triangles() {
    let mut rig = Rig::weightless();
    let body = rig.spawn((RigidBody::Dynamic, bucket()));
    let hit = from_above(&mut rig, 0.2, 0.05).unwrap();
    assert_close(hit.point.y, 1.0, 1e-5);
    assert!(hit.sub_shape.triangle.is_some());
    let polygon = 8.0 * libm::sinf(PI / 8.0);
    assert_close(
        rig.get::<ComputedMass>(body).value(),
        polygon * (0.36 - 0.25 * 0.9),
        1e-4,
    );
    // A mesh has no inside, though its pieces do.
    let in_wall = ask(&mut rig, |space| {
        space.point_intersections(vec3(0.55, 0.5, 0.0), ALL)
    });
    assert_eq!(in_wall, []);
}

#[test]
fn a_moving_mesh_slides_on_a_mesh_by_the_material_of_its_triangles() {
    let ice = SurfaceMaterial::default()
        .with_friction(0.1)
        .with_friction_combine(CoefficientCombine::Min);
    let (vertices, triangles) = box_triangles(vec3(1.0, 0.4, 1.0));
    let is_top = Vec::from_iter(
        triangles
            .iter()
            .map(|it| u32::from(it.iter().all(|&it| vertices[it as usize].y > 0.0))),
    );
    let sledge = Collider::trimesh(vertices, triangles).with_materials([ice, default()], is_top);
    let mut rig = Rig::new();
    rig.spawn((box_mesh(vec3(40.0, 1.0, 40.0)), at(0.0, -0.5, 0.0)));
    let body = rig.spawn((
        RigidBody::Dynamic,
        sledge,
        at(0.0, 0.2, 0.0),
        LinearVelocity(Vec3::X * 3.0),
    ));
    rig.run_for(1.0);
    assert_close(rig.velocity(body).x, 3.0 - 0.1 * G, 0.05);
}

#[test]
fn the_pieces_are_the_same_whenever_they_are_made_and_however_they_are_stored() {
    let (vertices, triangles) = ring_triangles();
    let ahead = Collider::convex_decomposition(vertices, triangles);
    let stored: Collider = ron::from_str(&ron::to_string(&ahead).unwrap()).unwrap();
    let [mut late, mut early] = [ring(), stored].map(|ring| {
        let mut rig = Rig::with_history();
        chain(&mut rig, &ring, 0.7, RigidBody::Static);
        rig.step(30);
        rig
    });
    let halfway = late.physics().hash();
    let mut restored = copy_of(&mut late, |_| ());
    let text = SavedScene::capture(late.world_mut()).unwrap().text;
    assert_eq!(text.matches("pieces:").count(), 4);
    assert_eq!(
        SavedScene::capture(load(&text).0.world_mut())
            .unwrap()
            .text
            .matches("pieces:")
            .count(),
        4
    );
    let [a, b, c] = [&mut late, &mut early, &mut restored].map(|rig| {
        rig.step(30);
        rig.physics().hash()
    });
    assert_eq!([a, a], [b, c]);
    late.control().scrub_to(30);
    late.step(1);
    assert_eq!(late.physics().hash(), halfway);
}

#[test]
fn options_limit_the_pieces_and_bad_ones_are_reported() {
    let with = |options| {
        let (vertices, triangles) = ring_triangles();
        Collider::convex_decomposition_with_config(vertices, triangles, options)
    };
    let coarse = with(DecompositionOptions {
        max_pieces: 5,
        ..default()
    });
    assert!(
        matches!(coarse.shape(), ColliderShape::Decomposed { pieces, .. } if pieces.len() <= 5)
    );
    let mut rig = Rig::new();
    let bad = rig.spawn(with(DecompositionOptions {
        concavity: f32::NAN,
        ..default()
    }));
    rig.step(1);
    assert!(matches!(
        shape_error(&mut rig, bad),
        ShapeError::BadSize { .. }
    ));
    crate::scene_errors::assert_refused(
        "(bodies: [(shape: ^TriangleMesh(vertices: [(0, 0, 0), (0, 0, 1), (1, 0, 0)], triangles: [(0, 1, 2)], pieces: []))])",
        "convex pieces",
    );
}
