use std::f32::consts::PI;

use super::*;

#[test]
fn each_shape_weighs_its_volume_at_any_scale() {
    let cases = [
        (Cone::new(0.5, 3.0).collider(), PI / 4.0),
        (
            Collider::round_cuboid(1.0, 1.0, 1.0, 0.5),
            4.0 + 0.75 * PI + PI / 6.0,
        ),
        (Collider::round_cuboid(1.0, 2.0, 3.0, 0.0), 6.0),
        (
            Collider::round_cylinder(1.0, 2.0, 1.0),
            PI * (34.0 / 3.0 + PI),
        ),
        (
            Collider::capsule_endpoints(0.5, vec3(1.0, 2.0, 0.0), vec3(4.0, -2.0, 0.0)),
            1.25 * PI + PI / 6.0,
        ),
        (
            Collider::voxels_from_points(
                Vec3::splat(0.5),
                &[Vec3::splat(0.1), Vec3::splat(0.2), Vec3::splat(-0.1)],
            ),
            0.25,
        ),
    ];
    for (collider, volume) in cases {
        // An uneven scale makes a hull of 32 sides, which lies just inside.
        for (scale, tolerance) in [
            (Vec3::ONE, 1e-5),
            (vec3(2.0, -2.0, 2.0), 1e-5),
            (vec3(-1.0, 2.0, 3.0), 0.02),
        ] {
            let mut rig = Rig::weightless();
            let body = rig.spawn((
                RigidBody::Dynamic,
                collider.clone(),
                Transform::from_scale(scale),
            ));
            rig.step(1);
            let expected = volume * scale.element_product().abs();
            assert_close(
                rig.get::<ComputedMass>(body).value() / expected,
                1.0,
                tolerance,
            );
        }
    }
}

#[test]
fn a_cone_points_up_unless_it_is_mirrored() {
    for (scale, height) in [
        (Vec3::ONE, 0.5),
        (vec3(1.0, -1.0, 1.0), 1.0),
        (vec3(1.0, 2.0, -1.0), 1.0),
        (vec3(2.0, -3.0, 1.0), 3.0),
    ] {
        let mut rig = Rig::new();
        rig.spawn((Collider::cone(1.0, 2.0), Transform::from_scale(scale)));
        assert_close(
            from_above(&mut rig, 0.25, 0.0).unwrap().point.y,
            height,
            1e-4,
        );
    }
}

#[test]
fn segments_and_triangles_weigh_as_a_bar_and_a_sheet_and_bear_loads() {
    let mut rig = Rig::new();
    let corners = [
        vec3(-2.0, 1.0, -2.0),
        vec3(0.0, 1.0, 2.0),
        vec3(2.0, 1.0, -2.0),
    ];
    let sheet = Collider::from(Triangle3d { vertices: corners });
    let rail = |z: f32| Collider::segment(vec3(9.0, 1.0, z), vec3(11.0, 1.0, z));
    for collider in [sheet.clone(), rail(-0.3), rail(0.3)] {
        rig.spawn(collider);
    }
    let crates = [0.0, 10.0].map(|x| rig.cube(x, 2.0, 0.0));
    let loose = [sheet, rail(0.0)].map(|it| {
        rig.spawn((
            RigidBody::Dynamic,
            it,
            at(0.0, 0.0, 50.0),
            ColliderDensity(1000.0),
        ))
    });
    rig.run_for(2.0);
    for id in crates {
        assert_close(rig.position(id).y, 1.5, 2e-3);
    }
    for (id, mass) in loose.into_iter().zip([80.0, 0.2]) {
        assert_close(rig.get::<ComputedMass>(id).value(), mass, 1e-4 * mass);
    }
}

#[test]
fn bad_sizes_name_their_entity() {
    let cases = [
        (Collider::cone(0.0, 1.0), "cone's radius"),
        (Collider::cone(1.0, f32::NAN), "cone's height"),
        (Collider::round_cuboid(1.0, 1.0, 1.0, -0.1), "border radius"),
        (
            Collider::round_cylinder(1.0, -1.0, 0.1),
            "cylinder's height",
        ),
        (Collider::capsule_endpoints(0.5, Vec3::NAN, Vec3::X), "ends"),
        (Collider::segment(Vec3::X, Vec3::X), "segment's length"),
        (
            Collider::triangle(Vec3::ZERO, Vec3::X, Vec3::X * 2.0),
            "one line",
        ),
        (
            Collider::triangle(Vec3::ZERO, Vec3::X, Vec3::INFINITY),
            "finite",
        ),
        (
            Collider::voxels(Vec3::NEG_ONE, &[IVec3::ZERO]),
            "voxel's size",
        ),
        (
            Collider::sphere(1.0).with_holes([UVec2::ZERO]),
            "height field",
        ),
        (
            box_mesh(Vec3::ONE).with_materials([default()], [0; 11]),
            "11 material indices",
        ),
        (
            box_mesh(Vec3::ONE).with_materials([default()], [1; 12]),
            "names material 1",
        ),
        (
            box_mesh(Vec3::ONE).with_materials(
                [SurfaceMaterial::default().with_friction(f32::NAN)],
                [0; 12],
            ),
            "friction of material 0",
        ),
    ];
    let mut rig = Rig::new();
    for (collider, cause) in cases {
        let entity = rig.spawn((RigidBody::Dynamic, collider));
        rig.step(1);
        let error = shape_error(&mut rig, entity).to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[cfg(feature = "gltf")]
#[test]
fn a_constructor_with_sizes_needs_no_mesh() {
    let mut rig = Rig::new();
    let entity = rig.spawn(ColliderConstructor::Cone {
        radius: 1.0,
        height: 2.0,
    });
    rig.step(1);
    assert_eq!(*rig.get::<Collider>(entity), Collider::cone(1.0, 2.0));
    rig.insert(entity, ColliderConstructor::Sphere { radius: 3.0 });
    assert_close(from_above(&mut rig, 0.0, 0.0).unwrap().point.y, 3.0, 1e-5);
    rig.entity(entity).remove::<ColliderConstructor>();
    assert_eq!(from_above(&mut rig, 0.0, 0.0), None);
    assert_eq!(rig.errors(), []);
}
